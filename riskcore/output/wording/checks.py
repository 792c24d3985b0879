"""Where a model has been checked, and how it did there."""

from riskcore.analysis.evidence.finding import Finding, counted, failures, held_elsewhere, kept_finding
from riskcore.analysis.evidence.pooling import OVERLAP, REPEAT, why_apart
from riskcore.analysis.study import KeptValidation, StudyData
from riskcore.base.formats import count, listed, number
from riskcore.output.wording import words
from riskcore.output.wording.origin import origin_words
from riskcore.output.wording.verdict import UNSURE, Line, caveat, what_showed

#: So many cohorts are named in a sentence: those in which the model failed, and then the latest.
MOST_NAMED = 3
ELSEWHERE = "Does it hold elsewhere?"


def where_checked(study: StudyData, horizon: float | None) -> str:
    """Where the model has been checked, and how it did, for whoever is about to trust it."""
    if not study.has_cohort:
        return in_cohorts(study, horizon) or "It has not been checked on any patients here."
    own = f"its own held-out patients: {_how(Finding(study.tables, horizon))}."
    return (
        f"{said} In {own}" if (said := in_cohorts(study, horizon)) else f"It has been checked only on {own}"
    )


def in_cohorts(study: StudyData, horizon: float | None, most: int = MOST_NAMED) -> str:
    """How it did in its kept validations, of which the `most` telling are named. Empty without any."""
    kept = [each for each in study.validations if why_apart(each, study.validations) != REPEAT]
    if not kept:
        return ""
    faulty = {each.id for each in kept if kept_finding(each, horizon).failed}
    kept.sort(key=lambda each: (each.id in faulty, each.date), reverse=True)
    opening = f"It has been checked on {count(len(kept), origin_words(study.origin).further_cohort)}"
    if len(kept) > most:
        opening += f", and a clear fault showed in {len(faulty)}" if faulty else ", and no clear fault showed"
    return " ".join([f"{opening}.", *(_in_cohort(study, each, horizon) for each in kept[:most])])


def elsewhere_line(study: StudyData, horizon: float | None) -> Line:
    """The verdict's answer to `ELSEWHERE`."""
    grade = held_elsewhere(study, horizon)
    answer = {None: "Not known", "yes": "So far", "no": "Not everywhere"}.get(grade, UNSURE)
    if grade == "no" and failures(study, horizon) == counted(study):
        answer = "No"
    return Line(
        grade or "unsure", answer, in_cohorts(study, horizon) or "No validation on another cohort is kept."
    )


def _failed_elsewhere(study: StudyData, horizon: float | None) -> str | None:
    """A warning for whoever reads one patient's risk, if the model failed in any kept validation."""
    names = [f"“{each.name}”" for each in failures(study, horizon)]
    return f"This model did not hold up when it was checked on {listed(names, 3)}." if names else None


def caveats(study: StudyData, horizon: float | None) -> str | None:
    """What whoever acts on a risk must know, where the model failed a check or escaped one."""
    own = caveat(Finding(study.tables, horizon)) if study.has_cohort else None
    return " ".join(filter(None, [_leaks(study), own, _failed_elsewhere(study, horizon)])) or None


def _leaks(study: StudyData) -> str | None:
    named = {each.column for each in study.notices if each.code == "leak"}
    labels = [f"“{column.label}”" for column in study.model.predictors if column.name in named]
    return (
        f"{listed(labels)} may give the outcome away, so the model may look better than it is."
        if labels
        else None
    )


def _in_cohort(study: StudyData, kept: KeptValidation, horizon: float | None) -> str:
    found = kept_finding(kept, horizon)
    facts = [count(kept.patients, "synthetic patient" if kept.synthetic else "patient")]
    if why_apart(kept, study.validations) == OVERLAP:
        facts.append("among them some that it was built on")
    if found.horizon is not None and found.horizon != horizon:
        facts.append(f"at {words.horizon(study, found.horizon)}")
    return f"In “{kept.name}” ({', '.join(facts)}): {_how(found)}."


def _how(finding: Finding) -> str:
    return f"AUC {number(finding.discrimination.auc.value)}, {what_showed(finding)}"
