"""A team's decision on the use of a model goes into the study's record."""

from riskcore import store


def decide(study_id: str, decision: store.Decision) -> bool:
    """Add it to the earlier ones. Returns False, and adds nothing, if it only repeats the one in force."""
    with store.locked(study_id):
        old = store.record(study_id).decision(decision.horizon)
        if old and decision.model_copy(update={"saved": old.saved}) == old:
            return False
        store.save_cutoff(study_id, decision)
    return True
