"""A model is tested on another cohort, and a newer version is made if it needs one."""

from dataclasses import dataclass
from typing import Literal

from riskcore import store
from riskcore.actions import jobs
from riskcore.actions.opened import OpenStudy
from riskcore.analysis.prepare.prepared import prepare
from riskcore.analysis.study import StudyData
from riskcore.analysis.validation.external import Validation
from riskcore.analysis.validation.updating import Advice, Change, advise, chosen, lineage_of, refit_definition
from riskcore.base.tasks import Runner
from riskcore.output.wording import words
from riskcore.output.wording.updating import new_name


@dataclass(frozen=True)
class UpdateResult:
    method: Change | Literal["none"]
    advice: Advice
    #: The newer version, unless none was needed or a worker is still fitting it, and its id if it is kept.
    study: StudyData | None = None
    id: str | None = None


def update(
    opened: OpenStudy,
    found: Validation,
    method: str,
    runner: Runner | None,
    keep: bool = False,
    name: str | None = None,
) -> UpdateResult:
    """Follow the `method`, or with "auto" the closed test.

    A refit is made by the `runner`. Without one it is left to a worker, as any study's fit is, and so kept.
    """
    study, parent, advice = opened.study, opened.record.name, advise(opened.study, found)
    if (change := chosen(method, advice)) == "none":
        return UpdateResult(change, advice)
    from riskcore.actions.fit import fit_study, recalibrated

    record = store.Record(name=store.study_name(name, new_name(parent, change, found.cohort.name)))
    lineage = lineage_of(parent, found, change, advice)
    if change in ("intercept", "slope"):
        newer = recalibrated(study, found, lineage)
    else:
        cohort, spec = refit_definition(study, found, change, lineage, words.event(study))
        prepared = prepare(cohort, spec)  # for a worker too, so that a refusal leaves no study behind
        if runner is None:
            return UpdateResult(change, advice, id=jobs.start_new(record, cohort, spec, opened.id, lineage))
        newer = fit_study(prepared, runner, lineage)
    kept_id = store.create_version(opened.id, record, newer) if keep else None
    return UpdateResult(change, advice, newer, kept_id)
