"""A check's finding in words: four plain answers, the advice that follows, and its short forms."""

from math import isfinite
from typing import NamedTuple

from riskcore.analysis.evidence.answers import Benefit, Calibration, Discrimination, Fault, Grade
from riskcore.analysis.evidence.figures import Tables
from riskcore.analysis.evidence.finding import Conclusion, Finding, Question
from riskcore.base.formats import count, cutoff_text, with_interval
from riskcore.base.notices.visits import DISAGREEING
from riskcore.base.notices.wording import say
from riskcore.stats.metrics.sample_size import EVENTS_TO_CHECK

UNSURE = "Too uncertain to say"
QUESTIONS: dict[str, str] = {
    "data": "Is there enough data?",
    "discrimination": "Does it tell patients apart?",
    "calibration": "Are its risks right?",
    "benefit": "Would using it help?",
}
_APART = {
    "none": "No",
    "hardly": "Hardly",
    "uncertain": UNSURE,
    "slight": "Somewhat",
    "moderate": "Moderately",
    "good": "Yes",
    "high": "Yes, well",
}
#: For each degree of calibration: the answer, its reason, and the risks in a few words.
_RIGHT = {
    "wrong": ("No", "They are {faults}.", "risks {faults}"),
    "slightly_wrong": ("Not quite", "They are somewhat {faults}.", "risks roughly right"),
    "uncertain": (
        UNSURE,
        "They may be right, but a large error is not ruled out.",
        "too uncertain to say if risks are right",
    ),
    "bent": ("On average", "The curve shows that risks near {risk} are off.", "risks roughly right"),
    "rough": ("Roughly", "No clear error shows, and a large one is unlikely.", "risks roughly right"),
    "recalibrated": ("In these patients", "They are close to what happened.", "risks close to what happened"),
    "close": ("Yes", "They are close to what happened.", "risks close to what happened"),
}
_FAULTS: dict[Fault, str] = {
    "too_low": "too low overall",
    "too_high": "too high overall",
    "too_flat": "too close to the average",
    "too_extreme": "too extreme",
}
_ADVICE: dict[Conclusion, str] = {
    "leak": "do not rely on these figures while a column may give the outcome away",
    "outcomes_disagree": "do not rely on these figures until each patient has one outcome",
    "unmatched": "do not rely on these figures until the file's codes and units are matched to the study's",
    "no_discrimination": "do not use it, since it hardly tells patients apart",
    "risks_wrong": "do not quote its risks to patients like these until they have been recalibrated",
    "drifting": "its risks have drifted, so update it on recent patients before quoting them",
    "shared_patients": "this check flatters it, so do it again without the patients that it was built on",
    "failed_elsewhere": (
        "it did not hold up in another cohort, so check it on your own patients before using it"
    ),
    "too_early": "it is too early to say whether it works, so gather more patients before using it",
    "only_a_score": "it tells patients apart, but a score is no risk, so it cannot be quoted as one",
    "no_benefit": "it tells patients apart, but do not flag at this cut-off, since that does not help",
    "risks_unproven": (
        "it tells patients apart, but it will take more patients to show that its risks are right"
    ),
    "benefit_unproven": (
        "it tells patients apart, but it will take more patients to show that using it would help"
    ),
    "few_patients": (
        "it is promising, but rests on too few patients, so confirm it on more before relying on it"
    ),
    "holds_elsewhere": "it works in this cohort and has held up elsewhere, which supports a trial of its use",
    "unproven_elsewhere": (
        "it works in this cohort, but it will take more patients to show that it holds elsewhere"
    ),
    "works_at_home": "it works in this cohort, and is worth validating at another hospital before use",
    "holds_here": "it holds up in these patients, which supports a trial of its use in others like them",
}


class Line(NamedTuple):
    grade: Grade
    answer: str
    reason: str


def verdict(finding: Finding) -> dict[Question, Line]:
    """A line for each of the `QUESTIONS` that the finding grades."""
    if finding.outcomes_disagree:
        unsaid = "Cannot be said", "It takes one outcome for each patient."
        said = dict.fromkeys(finding.grades, unsaid) | {"data": ("Not as it stands", _disagreeing(finding))}
    else:
        said = {"data": _enough_data(finding), "discrimination": _tells_apart(finding.discrimination)}
        if finding.gives_risks:
            said |= {"calibration": _risks_right(finding.calibration), "benefit": _helps(finding.benefit)}
    return {question: Line(grade, *said[question]) for question, grade in finding.grades.items()}


def advice(finding: Finding) -> str:
    return f"Overall: {_ADVICE[finding.conclusion]}."


def caveat(finding: Finding) -> str | None:
    """What whoever reads one patient's risk must know, where the model failed its check or escaped it."""
    if finding.discrimination.grade == "no":
        return "Checked on held-out patients, this model hardly told those who had the event from the others."
    if finding.calibration.grade == "no":
        return f"Checked on held-out patients, this model’s risks were {_faults(finding.calibration)}."
    if finding.accuracy == "unsure":
        return "The check on held-out patients was too uncertain to show that this model’s risks are right."
    return None


def what_showed(finding: Finding) -> str:
    """The finding in a phrase, which names every ground on which a model has `failed`."""
    said = ["hardly tells patients apart"] if finding.discrimination.grade == "no" else []
    said.append(_RIGHT[finding.calibration.degree][2].format(faults=_faults(finding.calibration)))
    for last in finding.alarms[-1:]:
        since = "since" if last.ongoing else "for a time from"
        said.append(f"{last.side} events than predicted {since} {last.began['when']}")
    return ", ".join(said)


def _disagreeing(finding: Finding) -> str:
    return f"{say(DISAGREEING, number=int(finding.counts['disagreeing']))}."


def _enough_data(finding: Finding) -> tuple[str, str]:
    data, counts, timed, said = finding.data, finding.counts, finding.horizon is not None, []
    if data.built_on:
        (have, needed), who = data.built_on, "patients with a known outcome" if timed else "patients"
        said.append(
            f"Building it takes about {needed:,} {who} (Riley’s sample size), and there are {have:,}."
        )
    what = "events" if data.events_are_rarer else "patients without the event"
    by = " by the horizon" if timed else ""
    said.append(
        f"Checking it takes about {EVENTS_TO_CHECK} {what}{by}, and it was checked on {data.rarer:,}."
    )
    if "people" in counts:
        people = count(int(counts["people"]), "patient")
        said.append(f"These are counts of rows: {int(counts['patients']):,}, of {people}.")
    if "disagreeing" in counts:
        said.append(_disagreeing(finding))
    answers = {"yes": "Yes" if data.built_on else "Yes, to check it", "partly": "Not quite", "no": "No"}
    return answers[data.grade], " ".join(said)


def _tells_apart(found: Discrimination) -> tuple[str, str]:
    if not isfinite(found.auc.value):
        return UNSURE, "It takes patients both with and without the event."
    return _APART[found.degree], (
        f"Of two patients, the one who has the event gets the higher risk {100 * found.auc.value:.0f} times"
        f" in 100, where a coin manages 50: AUC {with_interval(found.auc)}."
    )


def _faults(found: Calibration) -> str:
    return " and ".join(_FAULTS[each] for each in found.faults)


def _risks_right(found: Calibration) -> tuple[str, str]:
    answer, reason, _ = _RIGHT[found.degree]
    reason = reason.format(faults=_faults(found), risk=cutoff_text(found.bent_at))
    reason += f" Observed over expected events (O/E) {with_interval(found.oe)},"
    reason += f" slope {with_interval(found.slope)}."
    if found.degree == "recalibrated":
        reason += " They were recalibrated to this cohort, so that is to be expected."
    return answer, reason


def _helps(found: Benefit) -> tuple[str, str]:
    wanted, counted = cutoff_text(found.cutoff), cutoff_text(found.counted_at)
    if found.gain is None:
        return UNSURE, f"Too few patients lie on one side of {wanted}."
    saved = "the saved cut-off" if counted == wanted else f"near the saved cut-off of {wanted}"
    gain = with_interval([100 * each for each in found.gain[:3]], ".1f")
    reason = (
        f"Flagging at {counted} ({saved if found.saved else 'near the average risk'}) nets {gain} more cases"
        " per 100 patients than flagging everybody or nobody, after allowing for false alarms."
    )
    if found.ahead:
        reason += " It is clearly ahead from {} to {}.".format(*map(cutoff_text, found.ahead))
    return {"yes": "Yes", "no": "No", "unsure": UNSURE}[found.grade], reason


def checked_on(tables: Tables, horizon: float | None) -> str:
    """ "1,029 patients with 96 events", and "by the horizon" where there is one."""
    counts = Finding(tables, horizon).counts
    events = count(int(counts["events"]), "event") + ("" if horizon is None else " by the horizon")
    who = count(int(counts.get("people", counts["patients"])), "patient")
    if "people" in counts:
        return f"{int(counts['patients']):,} rows of {who}, with {events}"
    return f"{who} with {events}"
