"""The Costs page's views."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from riskcore import store
from riskcore.charts.costs import cost_chart, penalty_chart
from riskcore.evidence import costs
from riskcore.reports.downloads import named
from riskcore.study import Half, StudyData
from riskcore.ui import link, show
from riskcore.ui.access import View
from riskcore.ui.published import no_cohort
from riskcore.wording import words
from riskcore.wording.costs import advice, titled

_TITLES = {
    "strategy": "Per 100 patients",
    "caught": "Cases caught",
    "missed": "Cases missed",
    "false_alarms": "False alarms",
    "cost": "Total cost",
}


def where_to_cut(view: View) -> None:
    study, half = view.study, view.study.spec.chooses_on
    sentence = st.container()
    first, *rest = st.columns([2, 1], gap="large") if len(study.horizons) > 1 else [st.container()]
    with rest[0] if rest else first:
        horizon = show.horizon_picker(study)
    ratio = _ratio_slider(first, view, horizon)
    table = titled(costs.strategies(study, horizon, half, ratio), ratio)
    if len(study.halves) > 1 and half == "cv":
        table["validation_cost"] = costs.strategies(study, horizon, "validation", ratio)["cost"]
    with sentence:
        show.answer(advice(table, ratio, words.by_when(study, horizon) if horizon else ""))
        show.doubt(study, horizon)
    candidates = table[3:].sort_values("cost", kind="stable")
    leading = pd.concat([table[:3], candidates[:3]])
    _cost_table(leading, marked=[0])
    _save_button(view, horizon, ratio)
    show.chart(cost_chart(leading, ratio), named(table), "costs")
    if len(candidates) > 3:
        with st.expander(f"All {len(candidates)} candidates, the cheapest first"):
            _cost_table(candidates, marked=[])
    luck = " The three cheapest candidates are shown, and the cheapest of many is partly lucky."
    show.note(
        f"A case is {words.outcome(study, horizon)}. Counts are from {words.half(study, half)}. Cost is"
        f" counted in false alarms.{luck if len(candidates) > 3 else ''}"
    )


def cutoff_alone(view: View) -> None:
    """With no cohort there is nothing to count, but a team can still take a cut-off, such as the paper's."""
    study, sentence = view.study, st.container()
    horizon = show.horizon_picker(study)
    ratio = _ratio_slider(st.container(), view, horizon)
    with sentence:
        show.answer(
            f"Where one missed case is as bad as {words.ratio(ratio)} false alarms, flag patients whose risk"
            f" of {words.outcome(study, horizon)} is {words.cutoff(ratio)} or more."
        )
        show.doubt(study, horizon)
    _save_button(view, horizon, ratio)
    no_cohort.unlock(view, "the cases that this catches and the false alarms that it raises")


def _ratio_slider(place: DeltaGenerator, view: View, horizon: float | None) -> float:
    saved = view.record.cutoff(horizon)
    start = saved.ratio if saved and saved.ratio in costs.RATIOS else costs.natural_ratio(view.study, horizon)
    ratio: float = place.select_slider(
        "One missed case is as bad as this many false alarms",
        costs.RATIOS,
        format_func=words.ratio,
        key=link.choice("ratio", costs.RATIOS, start),
    )
    return ratio


def _cost_table(table: pd.DataFrame, marked: list[int]) -> None:
    cells = table.map(lambda cell: cell if isinstance(cell, str) else f"{cell:.1f}")
    show.table(cells.rename(columns=_TITLES | {"validation_cost": "Cost in validation"}), marked=marked)


def _save_button(view: View, horizon: float | None, ratio: float) -> None:
    saved = view.record.cutoff(horizon)
    with st.container(horizontal=True, vertical_alignment="center"):
        unchanged = saved is not None and saved.ratio == ratio
        if view.is_owner and st.button(
            f"Save {words.cutoff(ratio)} as our cut-off", type="primary", disabled=unchanged
        ):
            store.save_cutoff(view.id, store.Cutoff(ratio=ratio, horizon=horizon))
            st.rerun()
        decisions = [
            f"{words.cutoff(each.ratio)} on {each.saved.astimezone():%d %b %Y}"
            for each in reversed(view.record.cutoffs)
            if each.horizon == horizon
        ]
        where = " for this horizon" if len(view.study.horizons) > 1 else ""
        earlier = f" Before that: {'; '.join(decisions[1:4])}." if len(decisions) > 1 else ""
        show.note(
            f"Saved: {decisions[0]}. The Patient page uses it.{earlier}"
            if decisions
            else f"No cut-off has been saved yet{where}."
        )


def penalties(study: StudyData) -> None:
    table, sentence = costs.penalty_table(study), st.container()
    half: Half = study.spec.chooses_on
    if len(study.halves) > 1:
        half = st.radio(
            "Patients",
            study.halves,
            format_func=words.HALVES.get,
            horizontal=True,
            key=link.choice("half", study.halves, half),
        )
    swept = {
        learner: table[(table["learner"] == learner) & (table["half"] == half)]
        for learner in study.summary.swept
    }
    scored = {learner: rows.dropna() for learner, rows in swept.items() if rows["auc"].notna().any()}
    if scored:
        learner = max(scored, key=lambda name: scored[name]["tpr"].iloc[-1] - scored[name]["tpr"].iloc[0])
        low, high = scored[learner].iloc[0], scored[learner].iloc[-1]
        with sentence:
            show.answer(
                f"The penalty does most for “{words.learner(learner)}”: from {low['penalty']:g}:1 to"
                f" {high['penalty']:g}:1, cases caught go from {low['tpr']:.0%} to {high['tpr']:.0%}, and"
                f" other patients cleared from {low['tnr']:.0%} to {high['tnr']:.0%}."
            )
    columns = [column for _ in range(0, len(swept), 3) for column in st.columns(min(len(swept), 3))]
    for column, (learner, rows) in zip(columns, swept.items(), strict=False):
        with column:
            st.markdown(f"**{words.learner(learner)}**")
            show.chart(penalty_chart(rows), named(rows), f"penalty-{learner}")
    show.note(
        "A training penalty is only a knob that makes a classifier flag more patients. What a missed case"
        " really costs is for the team to say, under “Where to cut”."
    )
