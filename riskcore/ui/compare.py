"""The Compare page's views. The threshold lines also serve a risk model's cut-offs."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from riskcore.charts import compare as charts
from riskcore.metrics import Choice
from riskcore.metrics.selection import LOWER, UPPER
from riskcore.studies import words
from riskcore.studies.ranking import FIGURES, ranking
from riskcore.studies.study import Study
from riskcore.ui import link, show
from riskcore.ui.text import md

#: The notices that say where a learner did not see the whole cohort.
SHORTCUTS = (
    "grid_sampled",
    "imputation_sampled",
    "smote_sampled",
    "learner_sampled",
    "levels_pooled",
    "inputs_screened",
)


def lines() -> tuple[float, float]:
    """The lower and the upper line, as in the link."""
    lower, upper = (
        st.session_state[link.number(name, 0, 1, at)] for name, at in (("lower", LOWER), ("upper", UPPER))
    )
    return lower, upper


def line_sliders() -> None:
    labels = {"lower": "Lower line: both rates must reach", "upper": "Upper line: one of them must reach"}
    for column, (name, label) in zip(st.columns(2, gap="large"), labels.items(), strict=True):
        column.slider(label, 0.0, 1.0, step=0.01, format="percent", key=link.key(name))


def verdict(study: Study, table: pd.DataFrame, choice: Choice) -> str:
    best, count = table.iloc[choice.winner], int(choice.finalists.sum())
    name, rates = words.candidate(best["name"]), words.rates(best)
    if choice.hero is None:
        opening = f"None of the {len(table)} candidates crosses both lines. The nearest is “{name}”"
    else:
        opening = (
            f"{count} of {len(table)} candidates cross{'es' * (count == 1)} both lines. The hero is “{name}”"
        )
    sentence = f"{opening}: it {rates}."
    if study.spec.chooses_on == "cv" and len(study.halves) > 1:
        held = ranking(study).loc[best["name"]]
        sentence += (
            f" In validation it catches {held['validation_tpr']:.0%} and clears {held['validation_tnr']:.0%}."
        )
    return sentence


def picked(table: pd.DataFrame, choice: Choice) -> str:
    """The candidate that was clicked, or else the hero or the nearest."""
    clicked = st.session_state[link.choice("model", list(table["name"]), None)]
    return clicked or str(table["name"][choice.winner])


def _on_click(chart: str) -> Callable[[], None]:
    def pick() -> None:
        for point in st.session_state[f"chart-{chart}"].selection.points:
            if data := point.get("customdata"):
                link.put("model", data["0"] if isinstance(data, dict) else data[0])
                st.session_state["just_clicked"] = chart

    return pick


def trade_off(study: Study, table: pd.DataFrame, choice: Choice, at: tuple[float, float]) -> None:
    line_sliders()
    left, right = st.columns([3, 2], gap="large")
    name = picked(table, choice)
    with left:
        figure = charts.trade_off(charts.candidate_points(table), choice, *at, name)
        data = table.assign(finalist=choice.finalists)
        show.chart(figure, data, "trade-off", on_select=_on_click("trade-off"), selection_mode="points")
    with right:
        confusion(study, name)
    if choice.hero is not None:
        st.subheader("Finalists", anchor=False)
        finalists = table[choice.finalists].sort_values(["tpr", "auc"], ascending=False)["name"]
        rows = ranking(study).loc[finalists]
        titles = {name: title for name, title in _titles(study).items() if not name.endswith("rank")}
        show.table(
            rows[list(titles)]
            .map(lambda cell: cell if isinstance(cell, str) else f"{cell:.2f}")
            .rename(columns=titles),
            marked=[0],
        )


def _titles(study: Study) -> dict[str, str]:
    halves = {"cv": "Training" if len(study.halves) > 1 else "CV", "validation": "Validation"}
    figures = FIGURES | {"rank": "rank"}
    return {"model": "Candidate"} | {
        f"{half}_{name}": f"{halves[half]} {title}"
        for half in study.halves
        for name, title in figures.items()
    }


def confusion(study: Study, name: str) -> None:
    """A candidate's confusion matrix in patients, in each half. A click on a radar brings it up close."""
    if st.session_state.pop("just_clicked", "").startswith("radar"):
        st.dialog(words.candidate(name))(_matrices)(study, name)
    st.selectbox(
        "Click a candidate in a chart, or choose one",
        list(dict.fromkeys(study.candidates["name"])),
        index=None,
        format_func=words.candidate,
        placeholder=words.candidate(name),
        key=link.key("model"),
    )
    _matrices(study, name)


def _matrices(study: Study, name: str) -> None:
    for row in study.candidates[study.candidates["name"] == name].to_dict("records"):
        if row["failure"]:
            st.error(f"This candidate failed. {md(row['failure'])}")
            return
        tp, fp, fn, tn = (int(row[count]) for count in ("tp", "fp", "fn", "tn"))
        title = words.HALVES[row["half"]] if len(study.halves) > 1 else "Cross-validated"
        st.markdown(f"**{title}**: {tp + fp + fn + tn:,} patients, AUC {row['auc']:.2f}")
        cells = [
            ["Had the event", f"{tp:,} caught", f"{fn:,} missed"],
            ["Did not", f"{fp:,} false alarms", f"{tn:,} cleared"],
        ]
        show.table(pd.DataFrame(cells, columns=["", "Flagged", "Not flagged"]))


def radars(table: pd.DataFrame, clickable: bool = False) -> None:
    """For one half of the candidates table, which may still be growing."""
    if table.empty:
        return
    found = list(charts.radar_tables(table).items())
    for start in range(0, len(found), 3):
        for i, (column, (title, rows)) in enumerate(
            zip(st.columns(3), found[start : start + 3], strict=False), start
        ):
            with column:
                st.markdown(f"**{title}**", text_alignment="center")
                options = (
                    {"on_select": _on_click(f"radar-{i + 1}"), "selection_mode": "points"}
                    if clickable
                    else {}
                )
                show.chart(
                    charts.radar(rows),
                    rows.drop(columns="spoke") if clickable else None,
                    f"radar-{i + 1}",
                    **options,
                )


def ranks(study: Study) -> None:
    table, titles = ranking(study), _titles(study)
    if (table["failure"] != "").any():
        titles["failure"] = "Why it failed"

    def pick() -> None:
        for row in st.session_state["ranks"].selection.rows:
            link.put("model", table.index[row])

    formats = {
        name: st.column_config.NumberColumn(title, format="%d" if name.endswith("rank") else "%.2f")
        for name, title in titles.items()
        if name not in ("model", "failure")
    }
    st.dataframe(
        table[list(titles)],
        hide_index=True,
        height=min(460, 38 + 35 * len(table)),
        column_config=titles | formats,
        key="ranks",
        on_select=pick,
        selection_mode="single-row",
        placeholder="failed",
    )
    show.download(table.reset_index(), "candidates")


def failures(table: pd.DataFrame) -> None:
    for reason, rows in table[table["failure"] != ""].groupby("failure"):
        st.warning(md(f"Failed: {'; '.join(rows['name'].map(words.candidate))}. {reason}"))
