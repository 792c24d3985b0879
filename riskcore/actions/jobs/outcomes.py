"""Several outcomes of one draft become a study each, and a consultation of them all."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from riskcore import store
from riskcore.actions import consult
from riskcore.actions.jobs import control, drafts
from riskcore.actions.jobs.drafts import Draft
from riskcore.data.cohort import Cohort
from riskcore.data.spec import Spec


class OutcomeRun(NamedTuple):
    name: str
    draft: Draft
    #: None while it has a question of its own. It then stays a draft.
    spec: Spec | None


def start_all(study_id: str, cohort: Cohort, own: OutcomeRun, others: Sequence[OutcomeRun]) -> str:
    """Start the draft's study and one for each other outcome, or none. Returns the consultation's id."""
    assert own.spec
    with store.locked(study_id), ExitStack() as undoing:
        record, files = (
            store.record(study_id),
            {file: drafts.contents(study_id, file) for file in own.draft.files},
        )
        made = []
        for each in others:
            named = store.Record(
                name=store.study_name(None, f"{record.name}: {each.name}"), owner=record.owner
            )
            made.append(undoing.enter_context(store.all_or_nothing(drafts.create(named, each.draft, files))))
        name = store.study_name(None, f"{record.name}: all outcomes")
        together = undoing.enter_context(
            store.all_or_nothing(consult.create([study_id, *made], name, record.owner))
        )
        control.start(study_id, cohort, own.spec)
    # Should this run be stopped and set up again, the other outcomes have their studies already.
    drafts.replace(study_id, own.draft.alone())
    store.rename(study_id, store.study_name(None, f"{record.name}: {own.name}"))
    for made_id, each in zip(made, others, strict=True):
        if each.spec:
            control.start(made_id, cohort, each.spec)
    return together
