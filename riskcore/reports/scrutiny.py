"""Subgroups and the hero's corrected figures, in words, for the Evidence page and the report alike."""

import pandas as pd

from riskcore.charts.evidence_rows import forest_chart
from riskcore.evidence.subgroups import FEWEST_TO_JUDGE, TOO_SHORT
from riskcore.formats import count, listed, number, with_interval
from riskcore.metrics import Estimate
from riskcore.metrics.selection import LOWER, UPPER
from riskcore.reports.exhibit import Exhibit
from riskcore.study import StudyData, Table
from riskcore.wording import words

_RATES = {"tpr": "Cases caught (TPR)", "tnr": "Others cleared (TNR)", "auc": "AUC"}


def _estimate(row: pd.Series, name: str) -> Estimate:
    return Estimate(row[name], row[f"{name}_low"], row[f"{name}_high"], "")


def forest(table: pd.DataFrame, title: str) -> Exhibit:
    auc, oe = ("; ".join(filter(None, table[f"{name}_method"].unique())) or "none" for name in ("auc", "oe"))
    short = " † Not followed long enough." if (table["remark"] == TOO_SHORT).any() else ""
    caption = (
        f"Events/patients are in brackets. * Under {FEWEST_TO_JUDGE} with the event, or without it: too small"
        f" to judge.{short} O/E above 1 means that risks are too low. 95% intervals for AUC: {auc}. For O/E:"
        f" {oe}."
    )
    return Exhibit("subgroups", f"The risk model by {title}", caption, forest_chart(table), table)


def subgroup_sentence(table: pd.DataFrame) -> str:
    whole, groups = table.iloc[0], table.iloc[1:]
    judged = groups[groups["remark"] == ""]
    if judged.empty:
        return f"None of the {count(len(groups), 'group')} has enough events and follow-up to be judged."
    findings = {
        "It tells patients apart less well in": judged["auc_high"] < whole["auc"],
        "Its risks are too low in": judged["oe_low"] > 1,
        "Its risks are too high in": judged["oe_high"] < 1,
    }
    said = [
        f"{text} {listed(f'“{g}”' for g in judged['group'][rows])}."
        for text, rows in findings.items()
        if rows.any()
    ]
    said = (
        [*said, "Among many groups, some stand out by chance."]
        if said
        else [
            f"No clear fault shows in the {count(len(judged), 'group')} that can be judged, which does not"
            " prove that there is none."
        ]
    )
    if rest := len(groups) - len(judged):
        said.append(f"{count(rest, 'group')} cannot be judged.")
    return " ".join(said)


def subgroup_cells(table: pd.DataFrame) -> pd.DataFrame:
    rows = [
        {
            "Group": row["group"] + (f" ({row['remark']})" if row["remark"] else ""),
            "Patients": f"{row['patients']:,}",
            "Events": number(row["events"], ".0f"),
            "Predicted": number(row["predicted"], ".1%"),
            "Observed": number(row["observed"], ".1%"),
            "AUC": with_interval(_estimate(row, "auc")),
            "O/E": with_interval(_estimate(row, "oe")),
        }
        for _, row in table.iterrows()
    ]
    return pd.DataFrame(rows)


def lines_words(lines: tuple[float, float]) -> str:
    return "the lines at {:.0%} and {:.0%}".format(*lines)


def winner(study: StudyData, lines: tuple[float, float]) -> tuple[str, bool]:
    """The candidate that these lines pick, and whether it is a hero and not merely the nearest."""
    table, choice = study.contest(*lines)
    return str(table["name"][choice.winner]), choice.hero is not None


def winner_sentence(study: StudyData, lines: tuple[float, float]) -> str:
    name, crosses = winner(study, lines)
    role = "the hero is" if crosses else "no candidate crosses both. The nearest is"
    return f"With {lines_words(lines)}, {role} “{words.candidate(name)}”."


def hero_sentence(study: StudyData, lines: tuple[float, float] = (LOWER, UPPER)) -> str:
    """The study's `optimism` and `ties` must be those for these lines."""
    corrected, ties = study.tables[Table.OPTIMISM].set_index("figure"), study.tables[Table.TIES]
    seen, tied = _as_picked(study)["auc"], int(ties["tied"].sum()) - 1
    return (
        f"{winner_sentence(study, lines)} It was picked from {len(ties)} with an AUC of {seen:.2f}. Allowing"
        " for that pick, expect"
        f" {with_interval(Estimate(*corrected.loc['auc', ['value', 'low', 'high', 'method']]))}."
        f" {count(tied, 'other') if tied else 'No other'} {'are' if tied > 1 else 'is'} statistically tied"
        " with it."
    )


def _as_picked(study: StudyData) -> pd.Series:
    return study.contest()[0].set_index("name").loc[study.tables[Table.OPTIMISM]["name"].iloc[0]]


def hero_cells(study: StudyData) -> pd.DataFrame:
    corrected = study.tables[Table.OPTIMISM].set_index("figure")
    own = study.candidates[study.candidates["name"] == corrected["name"].iloc[0]].set_index("half")
    chosen_on, rows = study.spec.chooses_on, []
    for figure, title in _RATES.items():
        estimate = Estimate(*corrected.loc[figure, ["value", "low", "high", "method"]])
        row = {
            "Figure": title,
            "As picked": number(own[figure][chosen_on]),
            "Corrected (95% interval)": with_interval(estimate),
        }
        if chosen_on == "cv" and "validation" in own.index:
            row["In the validation patients"] = number(own[figure]["validation"])
        rows.append(row)
    return pd.DataFrame(rows)


def hero_note(study: StudyData) -> str:
    corrected, picked = study.tables[Table.OPTIMISM].set_index("figure"), _as_picked(study)
    note = (
        f"The pick was made in {words.half(study, study.spec.chooses_on)}. {corrected['method'].iloc[0]}:"
        " each picks its own winner by the same rule, and scores it on the patients that it left out."
    )
    risen = [name.upper() for name in _RATES if round(corrected["value"][name], 2) > round(picked[name], 2)]
    if not risen:
        return note
    return (
        f"{note} The corrected {listed(risen)} {'lie' if len(risen) > 1 else 'lies'} above the"
        " picked, because a correction is the average over all those winners, and others among them do"
        " better on one figure at the price of another. It is what to expect of this way of picking, and no"
        " sign that this candidate is better than it looked."
    )


TIES_NOTE = (
    "Each difference is a candidate’s figure less that of the one picked, in the patients on whom it was"
    " picked, with a paired 95% interval (DeLong’s for the AUC, normal for the rates). A candidate is tied"
    " where none of the three shows it to be worse."
)


def tie_cells(study: StudyData) -> pd.DataFrame:
    ties = study.tables[Table.TIES]
    ties = ties[ties["tied"] & (ties["name"] != study.tables[Table.OPTIMISM]["name"].iloc[0])]
    rows = [
        [words.candidate(row["name"]), *(with_interval(_estimate(row, name), "+.2f") for name in _RATES)]
        for _, row in ties.sort_values("auc", ascending=False).iterrows()
    ]
    return pd.DataFrame(rows, columns=["Tied candidate", *_RATES.values()])
