"""Where a model has been checked, and how it did there."""

from riskcore.analysis.evidence.drift import alarms
from riskcore.analysis.evidence.figures import Tables, estimates
from riskcore.analysis.evidence.pooling import OVERLAP, REPEAT, why_apart
from riskcore.analysis.study import KeptValidation, StudyData, Table, at_horizon
from riskcore.base.formats import capitalised, count, listed, number
from riskcore.output.wording import words
from riskcore.output.wording.verdict import (
    UNSURE,
    Grade,
    Line,
    caveat,
    faults_of,
    of_model,
    risks_right,
    tells_apart,
)

#: So many cohorts are named in a sentence: those in which the model failed, and then the latest.
MOST_NAMED = 3
ELSEWHERE = "Does it hold elsewhere?"


def where_checked(study: StudyData, horizon: float | None) -> str:
    """Plain text for whoever is about to trust the model. It needs no patient's row."""
    if not study.has_cohort:
        return in_cohorts(study, horizon) or "It has not been checked on any patients here."
    own = f"its own held-out patients: {_how(study.tables, horizon)}."
    return (
        f"{said} In {own}" if (said := in_cohorts(study, horizon)) else f"It has been checked only on {own}"
    )


def in_cohorts(study: StudyData, horizon: float | None, most: int = MOST_NAMED) -> str:
    """How it did in its kept validations, of which the `most` telling are named. Empty without any."""
    kept = [each for each in study.validations if why_apart(each, study.validations) != REPEAT]
    if not kept:
        return ""
    faulty = {each.id for each in kept if failed(each, horizon)}
    kept.sort(key=lambda each: (each.id in faulty, each.date), reverse=True)
    opening = f"It has been checked on {count(len(kept), 'other cohort' if study.has_cohort else 'cohort')}"
    if len(kept) > most:
        opening += f", and a clear fault showed in {len(faulty)}" if faulty else ", and no clear fault showed"
    return " ".join([f"{opening}.", *(_in_cohort(study, each, horizon) for each in kept[:most])])


def elsewhere_line(study: StudyData, horizon: float | None) -> Line:
    """The verdict's answer to `ELSEWHERE`."""
    grade = held_elsewhere(study, horizon)
    answer = {None: "Not known", "yes": "So far", "no": "Not everywhere"}.get(grade, UNSURE)
    if grade == "no" and all(failed(each, horizon) for each in _counted(study)):
        answer = "No"
    return Line(
        grade or "unsure", answer, in_cohorts(study, horizon) or "No validation on another cohort is kept."
    )


def failed_elsewhere(study: StudyData, horizon: float | None) -> str | None:
    """A warning for whoever reads one patient's risk, if the model failed in any kept validation."""
    names = [f"“{each.name}”" for each in _counted(study) if failed(each, horizon)]
    return f"This model did not hold up when it was checked on {listed(names, 3)}." if names else None


def caveats(study: StudyData, horizon: float | None) -> str | None:
    """What whoever acts on a risk must know, where the model failed a check or escaped one."""
    own = caveat(study.tables, horizon) if study.has_cohort else None
    return " ".join(filter(None, [_leaks(study), own, failed_elsewhere(study, horizon)])) or None


def _leaks(study: StudyData) -> str | None:
    named = {each.column for each in study.notices if each.code == "leak"}
    labels = [f"“{column.label}”" for column in study.model.predictors if column.name in named]
    return (
        f"{listed(labels)} may give the outcome away, so the model may look better than it is."
        if labels
        else None
    )


def held_elsewhere(study: StudyData, horizon: float | None) -> Grade | None:
    """ "no" if any check elsewhere failed, "yes" if one clearly passed, and None without any."""
    if failed_elsewhere(study, horizon):
        return "no"
    if not (kept := independent(study)):
        return None
    passed = any(_grades(each, horizon) <= {"yes", "partly"} for each in kept if horizon in each.horizons)
    return "yes" if passed else "unsure"


def independent(study: StudyData) -> list[KeptValidation]:
    """The validations on other patients than the model's own."""
    return [each for each in _counted(study) if why_apart(each, study.validations) != OVERLAP]


def _counted(study: StudyData) -> list[KeptValidation]:
    """Synthetic patients say nothing of a real model, and the same patients count once."""
    real = not study.summary.built_on_synthetic
    return [
        each
        for each in study.validations
        if why_apart(each, study.validations) != REPEAT and not (real and each.synthetic)
    ]


def nearest(kept: KeptValidation, horizon: float | None) -> float | None:
    """Of the horizons that this cohort was followed long enough to judge."""
    return min(kept.horizons, key=lambda each: abs((each or 0) - (horizon or 0)))


def failed(kept: KeptValidation, horizon: float | None) -> bool:
    """It hardly told these patients apart, or its risks were clearly wrong, or they drifted."""
    at = nearest(kept, horizon)
    return "no" in _grades(kept, at) or bool(_drift(kept.tables, at))


def _grades(kept: KeptValidation, horizon: float | None) -> set[Grade]:
    found, curve = estimates(kept.tables, horizon), of_model(kept.tables[Table.CALIBRATION], horizon)
    return {tells_apart(found["auc"]).grade, risks_right(found["oe"], found["slope"], curve).grade}


def _in_cohort(study: StudyData, kept: KeptValidation, horizon: float | None) -> str:
    at = nearest(kept, horizon)
    facts = [count(kept.patients, "synthetic patient" if kept.synthetic else "patient")]
    if why_apart(kept, study.validations) == OVERLAP:
        facts.append("among them some that it was built on")
    if at is not None and at != horizon:
        facts.append(f"at {words.horizon(study, at)}")
    return capitalised(f"in “{kept.name}” ({', '.join(facts)}): {_how(kept.tables, at)}.")


def _how(tables: Tables, horizon: float | None) -> str:
    return f"AUC {number(estimates(tables, horizon)['auc'].value)}, {what_showed(tables, horizon)}"


def what_showed(tables: Tables, horizon: float | None) -> str:
    """It names every ground on which a model has `failed`."""
    found = estimates(tables, horizon)
    weak = "hardly tells patients apart" if tells_apart(found["auc"]).grade == "no" else ""
    right = risks_right(found["oe"], found["slope"], of_model(tables[Table.CALIBRATION], horizon))
    risks = {
        "yes": "risks close to what happened",
        "partly": "risks roughly right",
        "no": f"risks {' and '.join(faults_of(found['oe'], found['slope']))}",
        "unsure": "too uncertain to say if risks are right",
    }[right.grade]
    return ", ".join(filter(None, [weak, risks, _drift(tables, horizon)]))


def _drift(tables: Tables, horizon: float | None) -> str:
    raised = alarms(at_horizon(tables[Table.CUSUM], horizon)) if Table.CUSUM in tables else []
    if not raised:
        return ""
    since = "since" if raised[-1].ongoing else "for a time from"
    return f"{raised[-1].side} events than predicted {since} {raised[-1].began['when']}"
