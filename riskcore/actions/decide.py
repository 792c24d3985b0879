"""A team's decision on the use of a model goes into the study's record."""

from dataclasses import dataclass
from datetime import UTC, date, datetime

from riskcore import store
from riskcore.actions.opened import OpenStudy


def decide(study_id: str, decision: store.Decision) -> bool:
    """Add it to the earlier ones. Returns False, and adds nothing, if it only repeats the one in force."""
    with store.locked(study_id):
        old = store.record(study_id).decision(decision.horizon)
        if old and decision.model_copy(update={"saved": old.saved}) == old:
            return False
        store.save_cutoff(study_id, decision)
    return True


@dataclass(frozen=True)
class EarlierDecision:
    """A decision to use an earlier version. It flags nobody under a newer one until it is carried over."""

    #: The id and the name of that version.
    study: str
    name: str
    decision: store.Decision


def to_review(record: store.Record, horizons: tuple[float | None, ...]) -> list[EarlierDecision]:
    """At each horizon that has no decision yet, that of the latest earlier version which had one there."""
    waiting, found, seen = [each for each in horizons if record.decision(each) is None], [], set[str]()
    while waiting and (earlier := store.earlier_version(record)).keys() - seen:
        ((study_id, record),) = earlier.items()
        seen.add(study_id)
        found += [
            EarlierDecision(study_id, record.name, each) for each in map(record.cutoff, waiting) if each
        ]
        waiting = [each for each in waiting if record.decision(each) is None]
    return found


def carry_over(opened: OpenStudy, earlier: EarlierDecision, who: str) -> None:
    """Take the same cut-off and action for the newer version, as a decision of today."""
    old = earlier.decision
    changes = {
        "saved": datetime.now(UTC),
        "who": who.strip(),
        "reason": f"Carried over from “{earlier.name}”{old.reason and f': {old.reason}'}"[:500],
        "review": old.review if old.review and old.review >= date.today() else None,
    }
    decide(opened.needs_id("decision"), old.model_copy(update=changes))
