"""A chart's table in the chart's own words, to download."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from riskcore.analysis.evidence.aggregates import COUNTS
from riskcore.analysis.evidence.figures import MODELS
from riskcore.analysis.evidence.pooling import CARRIED
from riskcore.analysis.study import StudyData
from riskcore.base.formats import WITHHELD
from riskcore.output.charts.compare import RATES
from riskcore.output.wording import words
from riskcore.stats.learners.registry import LEARNERS
from riskcore.stats.metrics.figures import FIGURES

LOW, HIGH = "95% interval, low", "95% interval, high"
_HEADINGS = {
    **RATES,
    **{key: figure.chart or figure.heading for key, figure in FIGURES.items()},
    "name": "Candidate",
    "learner": "Classifier",
    "half": "Measured on",
    "tp": "Caught",
    "fn": "Missed",
    "fp": "False alarms",
    "tn": "Cleared",
    "fpr": "False alarms (1 − specificity)",
    "cutoff": "Cut-off",
    "threshold": "Cut-off",
    "low": LOW,
    "high": HIGH,
    **{
        f"{key}_{part}": f"{figure.heading}, interval’s {part}"
        for key, figure in FIGURES.items()
        for part in ("low", "high", "method")
    },
    "at_risk": "Patients at risk",
    "impurity": "Share of impurity decrease",
    "permutation": "AUC lost when shuffled",
    "permutation_sd": "AUC lost when shuffled, SD",
    "gain": "Information gain (bits)",
}


def named(table: pd.DataFrame, study: StudyData | None = None, **headings: str) -> pd.DataFrame:
    """A table for download, with the names that charts show in place of inner ones, in headings and cells.

    The study names the predictors and the time axis. `headings` name further columns, or overrule.
    """
    legends = {name: model.legend or model.title for name, model in MODELS.items()}
    cells: dict[str, Callable[[Any], str]] = {
        "name": words.candidate,
        "learner": lambda name: LEARNERS[name].title,
        "model": lambda model: legends.get("baseline" if model == "enalr" else model, model),
        "half": lambda half: words.HALVES.get(half, half.capitalize()),
    }
    if study:
        cells["predictor"] = study.label
        if study.spec.time:
            headings = dict.fromkeys(("time", "horizon"), words.time_axis(study)) | headings
    worded = {
        name: table[name].map(word, na_action="ignore") for name, word in cells.items() if name in table
    }
    headings = _HEADINGS | headings
    # A group's name tells people who its members are.
    inner = ["members", *table.filter(like=CARRIED)]
    table = table.assign(**worded | _withheld(table)).drop(columns=inner, errors="ignore")
    return table.rename(columns=lambda name: headings.get(name, name.replace("_", " ").capitalize()))


def _withheld(table: pd.DataFrame) -> dict[str, pd.Series]:
    """The columns of counts that have a gap because a count is withheld, with the word in its place."""
    if "remark" in table:
        rows = table["remark"] == WITHHELD
    else:
        rows = table["auc"].notna() if {"tp", "auc"} <= {*table} else pd.Series(False, table.index)
    gaps = {name: rows & table[name].isna() for name in ("patients", "events", *COUNTS) if name in table}
    return {name: table[name].astype(object).mask(gap, WITHHELD) for name, gap in gaps.items() if gap.any()}
