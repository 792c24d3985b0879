"""Four plain answers from the tables of evidence.

Each is decided by an interval and not by the estimate, so that little data never reads as a good result.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from riskcore.analysis.evidence.figures import Tables, estimates
from riskcore.analysis.study import Table, at_horizon
from riskcore.base.formats import count, cutoff_text, with_interval
from riskcore.base.notices import Notice
from riskcore.base.notices.visits import DISAGREEING
from riskcore.base.notices.wording import say
from riskcore.stats.metrics import Estimate
from riskcore.stats.metrics.sample_size import EVENTS_TO_CHECK

Grade = Literal["yes", "partly", "no", "unsure"]
UNSURE = "Too uncertain to say"
#: O/E and slope count as right within the first range, and as roughly right within the second.
RIGHT, ROUGH = (0.8, 1.25), (2 / 3, 1.5)
#: Where a smaller share of the patients has rows that disagree on the outcome, the answers still stand.
FEW_DISAGREE = 0.02


@dataclass(frozen=True)
class Line:
    grade: Grade
    answer: str
    reason: str
    #: Its finding leaves the other questions without an answer.
    overrules: bool = False


QUESTIONS = {
    "data": "Is there enough data?",
    "discrimination": "Does it tell patients apart?",
    "calibration": "Are its risks right?",
    "benefit": "Would using it help?",
}
#: All the tables that `verdict` reads.
TABLES = ("intervals", "calibration", "decision", "counts", "sample_size", "recalibration")


def verdict(tables: Tables, horizon: float | None, cutoff: float | None = None) -> dict[str, Line]:
    """A line for each of `QUESTIONS`. `cutoff` is the risk at which the team flags, if it has decided.

    A bare score has only the first two. Where a patient's rows disagree on the outcome, the first says so.
    """
    lines, counts = _lines(tables, horizon, cutoff), at_horizon(tables[Table.COUNTS], horizon).iloc[0]
    if "people" in counts:
        people = count(int(counts["people"]), "patient")
        rows = f"These are counts of rows: {int(counts['patients']):,}, of {people}."
        lines["data"] = replace(lines["data"], reason=f"{lines['data'].reason} {rows}")
    if "disagreeing" not in counts:
        return lines
    said = say(DISAGREEING, number=int(counts["disagreeing"]))
    if counts["disagreeing"] < FEW_DISAGREE * counts.get("people", counts["patients"]):
        return lines | {"data": replace(lines["data"], reason=f"{lines['data'].reason} {said}.")}
    unsure = Line("unsure", "Cannot be said", "It takes one outcome for each patient.")
    return dict.fromkeys(lines, unsure) | {"data": Line("no", "Not as it stands", f"{said}.", overrules=True)}


def _lines(tables: Tables, horizon: float | None, cutoff: float | None) -> dict[str, Line]:
    found = estimates(tables, horizon)
    size = at_horizon(tables[Table.SAMPLE_SIZE], horizon).iloc[0] if Table.SAMPLE_SIZE in tables else None
    lines = {
        "data": enough_data(at_horizon(tables[Table.COUNTS], horizon).iloc[0], size),
        "discrimination": tells_apart(found["auc"]),
    }
    if Table.CALIBRATION not in tables:
        return lines
    curve, decision = (of_model(tables[name], horizon) for name in ("calibration", "decision"))
    calibration = risks_right(found["oe"], found["slope"], curve)
    if Table.RECALIBRATION in tables and calibration.grade == "yes":
        reason = f"{calibration.reason} They were recalibrated to this cohort, so that is to be expected."
        calibration = Line("partly", "In these patients", reason)
    return lines | {
        "calibration": calibration,
        "benefit": would_help(decision, found["observed_risk"].value, cutoff),
    }


def advice(
    lines: dict[str, Line],
    is_own: bool,
    notices: Iterable[Notice] = (),
    elsewhere: Grade | None = None,
    drifting: bool = False,
) -> str:
    """One sentence from the four lines, in which the gravest finding decides.

    `is_own` says that the patients who checked the model come from the cohort that it was built on.
    `elsewhere` is how that model did in its kept validations, if it has any.
    """
    data, apart, right, helps = (lines[name].grade if name in lines else None for name in QUESTIONS)
    if any(notice.code == "leak" for notice in notices):
        said = "do not rely on these figures while a column may give the outcome away"
    elif lines["data"].overrules:
        said = "do not rely on these figures until each patient has one outcome"
    elif any(notice.is_unmatched for notice in notices):
        said = "do not rely on these figures until the file's codes and units are matched to the study's"
    elif apart == "no":
        said = "do not use it, since it hardly tells patients apart"
    elif right == "no":
        said = "do not quote its risks to patients like these until they have been recalibrated"
    elif drifting:
        said = "its risks have drifted, so update it on recent patients before quoting them"
    elif any(notice.code == "shared_patients" for notice in notices):
        said = "this check flatters it, so do it again without the patients that it was built on"
    elif elsewhere == "no":
        said = "it did not hold up in another cohort, so check it on your own patients before using it"
    elif apart == "unsure":
        said = "it is too early to say whether it works, so gather more patients before using it"
    elif right is None:
        said = "it tells patients apart, but a score is no risk, so it cannot be quoted as one"
    elif helps == "no":
        said = "it tells patients apart, but do not flag at this cut-off, since that does not help"
    elif "unsure" in (right, helps):
        unshown = "its risks are right" if right == "unsure" else "using it would help"
        said = f"it tells patients apart, but it will take more patients to show that {unshown}"
    elif data != "yes":
        said = "it is promising, but rests on too few patients, so confirm it on more before relying on it"
    elif elsewhere == "yes":
        said = "it works in this cohort and has held up elsewhere, which supports a trial of its use"
    elif elsewhere:
        said = "it works in this cohort, but it will take more patients to show that it holds elsewhere"
    elif is_own:
        said = "it works in this cohort, and is worth validating at another hospital before use"
    else:
        said = "it holds up in these patients, which supports a trial of its use in others like them"
    return f"Overall: {said}."


def caveat(tables: Tables, horizon: float | None) -> str | None:
    """What whoever reads one patient's risk must know, where the model failed its check or escaped it."""
    found = estimates(tables, horizon)
    apart = tells_apart(found["auc"])
    right = risks_right(found["oe"], found["slope"], of_model(tables[Table.CALIBRATION], horizon))
    if apart.grade == "no":
        return "Checked on held-out patients, this model hardly told those who had the event from the others."
    if right.grade == "no":
        faults = " and ".join(faults_of(found["oe"], found["slope"]))
        return f"Checked on held-out patients, this model’s risks were {faults}."
    if "unsure" in (apart.grade, right.grade):
        return "The check on held-out patients was too uncertain to show that this model’s risks are right."
    return None


def of_model(table: pd.DataFrame, horizon: float | None, model: str = "risk") -> pd.DataFrame:
    return at_horizon(table[table["model"] == model], horizon)


def enough_data(counts: pd.Series, size: pd.Series | None) -> Line:
    events, others = int(counts["events"]), int(counts["non_events"])
    rarer = min(events, others)
    shares, reasons = [rarer / EVENTS_TO_CHECK], []
    if size is not None:
        have, needed = int(size["patients"]), int(size["needed_patients"])
        who = "patients" if np.isnan(size["horizon"]) else "patients with a known outcome"
        shares.append(have / needed)
        reasons.append(
            f"Building it takes about {needed:,} {who} (Riley’s sample size), and there are {have:,}."
        )
    what = "events" if events <= others else "patients without the event"
    by = "" if pd.isna(counts.get("horizon")) else " by the horizon"
    reasons.append(f"Checking it takes about {EVENTS_TO_CHECK} {what}{by}, and it was checked on {rarer:,}.")
    if min(shares) >= 1:
        return Line("yes", "Yes, to check it" if size is None else "Yes", " ".join(reasons))
    if min(shares) >= 0.5:
        return Line("partly", "Not quite", " ".join(reasons))
    return Line("no", "No", " ".join(reasons))


def tells_apart(auc: Estimate) -> Line:
    if not np.isfinite(auc.value):
        return Line("unsure", UNSURE, "It takes patients both with and without the event.")
    reason = (
        f"Of two patients, the one who has the event gets the higher risk {100 * auc.value:.0f} times in 100,"
        f" where a coin manages 50: AUC {with_interval(auc)}."
    )
    if auc.high < 0.6:
        return Line("no", "No" if auc.low <= 0.5 else "Hardly", reason)
    if not (auc.low > 0.5 and auc.high - auc.low <= 0.2):
        return Line("unsure", UNSURE, reason)
    if auc.low >= 0.7:
        return Line("yes", "Yes, well" if auc.low >= 0.8 else "Yes", reason)
    return Line("partly", "Moderately" if auc.low >= 0.6 else "Somewhat", reason)


def risks_right(oe: Estimate, slope: Estimate, curve: pd.DataFrame) -> Line:
    figures = f"Observed over expected events (O/E) {with_interval(oe)}, slope {with_interval(slope)}."
    faults = faults_of(oe, slope)
    if faults and all(_within(RIGHT, each.value) for each in faults.values()):
        return Line("partly", "Not quite", f"They are somewhat {' and '.join(faults)}. {figures}")
    if faults:
        return Line("no", "No", f"They are {' and '.join(faults)}. {figures}")
    if not all(_within(ROUGH, each.low, each.high) and _within(RIGHT, each.value) for each in (oe, slope)):
        return Line("unsure", UNSURE, f"They may be right, but a large error is not ruled out. {figures}")
    astray = np.maximum(curve["low"] - curve["predicted"], curve["predicted"] - curve["high"])
    if (astray > 0.02).any():
        where = cutoff_text(curve["predicted"][astray.idxmax()])
        return Line("partly", "On average", f"The curve shows that risks near {where} are off. {figures}")
    if all(_within(RIGHT, each.low, each.high) for each in (oe, slope)):
        return Line("yes", "Yes", f"They are close to what happened. {figures}")
    return Line("partly", "Roughly", f"No clear error shows, and a large one is unlikely. {figures}")


def faults_of(oe: Estimate, slope: Estimate) -> dict[str, Estimate]:
    possible = {
        "too low overall" if oe.value > 1 else "too high overall": oe,
        "too close to the average" if slope.value > 1 else "too extreme": slope,
    }
    return {fault: each for fault, each in possible.items() if _off(each)}


def _within(limits: tuple[float, float], *values: float) -> bool:
    return all(limits[0] <= value <= limits[1] for value in values)


def _off(estimate: Estimate) -> bool:
    """Clearly not 1, and perhaps by enough to matter."""
    return not _within(RIGHT, estimate.low, estimate.high) and (estimate.low > 1 or estimate.high < 1)


def would_help(decision: pd.DataFrame, rate: float, cutoff: float | None) -> Line:
    """Judged at one cut-off fixed beforehand, since among many some would look good by chance."""
    wanted = rate if cutoff is None else cutoff
    whose = "near the average risk" if cutoff is None else "the saved cut-off"
    distance = (decision["threshold"] - wanted).abs().to_numpy()
    if not 0 < rate < 1 or not (distance <= max(0.001, min(0.1 * wanted, 0.01))).any():
        return Line("unsure", UNSURE, f"Too few patients lie on one side of {cutoff_text(wanted)}.")
    position = int(distance.argmin())
    row = decision.iloc[position]
    if cutoff is not None and cutoff_text(row["threshold"]) != cutoff_text(cutoff):
        whose = f"near the saved cut-off of {cutoff_text(cutoff)}"
    gain = with_interval(Estimate(100 * row["gain"], 100 * row["low"], 100 * row["high"], ""), ".1f")
    reason = (
        f"Flagging at {cutoff_text(row['threshold'])} ({whose}) nets {gain} more cases per 100 patients than"
        " flagging everybody or nobody, after allowing for false alarms."
    )
    if row["low"] > 0:
        first, last = _run_around(decision, position)
        return Line("yes", "Yes", f"{reason} It is clearly ahead from {first} to {last}.")
    return Line("no", "No", reason) if row["high"] <= 0 else Line("unsure", UNSURE, reason)


def _run_around(decision: pd.DataFrame, position: int) -> tuple[str, str]:
    run = np.cumsum(~(decision["low"].to_numpy() > 0))
    ahead = decision["threshold"][(run == run[position]) & (decision["low"] > 0)]
    return cutoff_text(ahead.min()), cutoff_text(ahead.max())


def checked_on(tables: Tables, horizon: float | None) -> str:
    """ "1,029 patients with 96 events", and "by the horizon" where there is one."""
    counts = at_horizon(tables[Table.COUNTS], horizon).iloc[0]
    events = count(int(counts["events"]), "event") + ("" if horizon is None else " by the horizon")
    who = count(int(counts.get("people", counts["patients"])), "patient")
    return (
        f"{int(counts['patients']):,} rows of {who}, with {events}"
        if "people" in counts
        else f"{who} with {events}"
    )
