"""A chart's table in the chart's own words, to download."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from riskcore.analysis.evidence.figures import MODELS
from riskcore.analysis.study import StudyData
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
    table = table.assign(**worded).drop(
        columns="members", errors="ignore"
    )  # a group's name tells people that
    return table.rename(columns=lambda name: headings.get(name, name.replace("_", " ").capitalize()))
