"""The TRIPOD+AI checklist (Collins et al. 2024), with what a study can fill in. The rest is the author's."""

from collections.abc import Sequence
from typing import NamedTuple

from riskcore.analysis.evidence.figures import estimates
from riskcore.analysis.evidence.finding import Finding
from riskcore.analysis.study import StudyData, Table, at_horizon
from riskcore.base.formats import with_interval
from riskcore.output.reports import methods
from riskcore.output.reports.model import specification
from riskcore.output.wording import words
from riskcore.output.wording.checks import where_checked
from riskcore.output.wording.fitting import how_judged
from riskcore.output.wording.origin import origin_words
from riskcore.output.wording.rows import analysed
from riskcore.output.wording.verdict import verdict
from riskcore.store import Record

#: Our own short names for the items. The checklist itself has their full wording.
TOPICS = {
    "1": "Title",
    "2": "Abstract",
    "3": "Background, intended use and known inequalities",
    "4": "Objectives",
    "5": "Sources and dates of the data",
    "6": "Setting, eligibility and treatments",
    "7": "Data preparation",
    "8a": "Outcome",
    "8b, 8c": "Who assessed the outcome, and blinding",
    "9a": "Choice of predictors",
    "9b, 9c": "How and when predictors were measured, and by whom",
    "10": "Sample size",
    "11": "Missing data",
    "12": "Analytical methods",
    "13": "Class imbalance",
    "14": "Fairness",
    "15": "Model output and thresholds",
    "16": "Differences between training and evaluation data",
    "17": "Ethical approval",
    "18": "Funding, conflicts, protocol, registration and sharing",
    "19": "Patient and public involvement",
    "20": "Participants",
    "21": "Numbers in each analysis",
    "22": "Model specification",
    "23": "Model performance",
    "24": "Model updating",
    "25": "Interpretation",
    "26": "Limitations",
    "27a": "Poor or unavailable inputs",
    "27b, 27c": "Users’ expertise, and next steps",
}


class Item(NamedTuple):
    number: str
    topic: str
    #: Empty where only the author can answer.
    answer: str


def checklist(study: StudyData, record: Record, horizon: float | None) -> Sequence[Item]:
    answers = _methods(study, record, horizon) | _results(study, horizon)
    return [Item(number, topic, answers.get(number, "")) for number, topic in TOPICS.items()]


def _methods(study: StudyData, record: Record, horizon: float | None) -> dict[str, str]:
    saved = [(each, record.cutoff(each)) for each in study.horizons]
    cutoffs = [
        f"{words.cutoff(cutoff.ratio)} {words.by_when(study, time) if time else ''}".strip()
        + f" (one missed case as bad as {words.ratio(cutoff.ratio)} false alarms)"
        for time, cutoff in saved
        if cutoff
    ]
    imbalance = (
        "The risk model was fitted without any correction for imbalance, which would distort its risks."
    )
    if not study.candidates.empty:
        imbalance += " Resampling and penalties served the candidates only: see Methods."
    return {
        "7": f"{methods.data(study)} See also “What was decided for this cohort”.",
        "8a": methods.outcome(study),
        "9a": methods.predictors(study),
        "10": verdict(Finding(study.tables, horizon))["data"].reason + _at(study, horizon),
        "11": f"Table 1 counts the gaps. {methods.missing_data(study)}",
        "12": f"{methods.risk_model(study)} {how_judged(study)}",
        "13": "" if study.model.metadata.published else imbalance,
        "16": methods.external_validation(study),
        "15": (
            f"The output is a patient’s risk of {words.outcome(study)}. "
            + (
                f"Patients are flagged from {'; '.join(cutoffs)}."
                if cutoffs
                else "No cut-off has been chosen."
            )
        ),
    }


def _at(study: StudyData, horizon: float | None) -> str:
    return "" if horizon is None else f" This is at {words.horizon(study, horizon)}."


def _events_by(study: StudyData, horizon: float | None) -> str:
    if horizon is None:
        return ""
    events = at_horizon(study.tables[Table.COUNTS], horizon)["events"].iloc[0]
    return f" Of those, {events:,} came {words.by_when(study, horizon)}."


def _results(study: StudyData, horizon: float | None) -> dict[str, str]:
    updates = [origin_words(study.origin).update]
    updates += [methods.recalibration(study)] if Table.RECALIBRATION in study.tables else []
    summary, found = study.summary, estimates(study.tables, horizon)
    headline = {"AUC": "auc", "O/E": "oe", "calibration slope": "slope", "scaled Brier score": "scaled_brier"}
    figures = ", ".join(f"{title} {with_interval(found[name])}" for title, name in headline.items())
    by_centre = ", which also give the performance at each centre" if Table.CENTRES in study.tables else ""
    return {
        "20": "See the flow diagram and Table 1.",
        "21": (
            f"{analysed(summary)} with {words.events_in_all(study, summary.events)}"
            f" {origin_words(study.origin).made} the final model. It was evaluated on"
            f" {summary.held_out_patients:,}, with {words.events_in_all(study, summary.held_out_events)}."
            f"{_events_by(study, horizon)}"
        ),
        "22": specification(study),
        "23": f"{figures}.{_at(study, horizon)} See the tables and charts above{by_centre}."
        + (f" {where_checked(study, horizon)}" if study.validations else ""),
        "24": " ".join(updates).strip() or "The model was not updated.",
        "27a": (
            "An unknown input is estimated from the known ones, and a span replaces the risk where that"
            " matters. A value outside the cohort’s range, an unseen category or an unusual combination gets"
            " a warning."
            if study.model.estimates_unknowns
            else "An unknown input gives no risk. A value outside the equation’s valid range gets a warning."
        ),
    }
