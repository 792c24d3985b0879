"""The risk model within groups of patients, as a forest plot, a sentence and a table."""

import pandas as pd

from riskcore.charts.evidence_rows import forest_chart
from riskcore.evidence.subgroups import FEWEST_TO_JUDGE, TOO_SHORT
from riskcore.formats import count, listed, number
from riskcore.reports.downloads import named
from riskcore.reports.exhibit import Exhibit
from riskcore.reports.tables import interval_cell


def forest(table: pd.DataFrame, title: str) -> Exhibit:
    auc, oe = ("; ".join(filter(None, table[f"{name}_method"].unique())) or "none" for name in ("auc", "oe"))
    short = " † Not followed long enough." if (table["remark"] == TOO_SHORT).any() else ""
    caption = (
        f"Events/patients are in brackets. * Under {FEWEST_TO_JUDGE} with the event, or without it: too small"
        f" to judge.{short} O/E above 1 means that risks are too low. 95% intervals for AUC: {auc}. For O/E:"
        f" {oe}."
    )
    return Exhibit(forest_chart(table), named(table), caption, f"The risk model by {title}", "subgroups")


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
    said.append(
        "Among many groups, some stand out by chance."
        if said
        else f"No clear fault shows in the {count(len(judged), 'group')} that can be judged, which does not"
        " prove that there is none."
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
            "AUC": interval_cell(row, "auc"),
            "O/E": interval_cell(row, "oe"),
        }
        for _, row in table.iterrows()
    ]
    return pd.DataFrame(rows)
