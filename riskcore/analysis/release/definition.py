"""A study as it is given to somebody who may not see its patients."""

from dataclasses import replace

from riskcore.analysis.prepare.flow import Step
from riskcore.analysis.study import StudyData
from riskcore.data.cohort import Column
from riskcore.data.cohort.derived.rules import names_patients


def aggregate_only(study: StudyData) -> StudyData:
    """No row or score, and no cell in a notice, an exclusion or a list of levels. Every notice stays.

    An exclusion by id stays in the counts. Its rule goes, as it means nothing in another cohort.
    """
    study = study.without_patients()
    spec = study.spec
    by_id, rules = exclusions_by_id(study), dict(enumerate(spec.exclusions, start=1))
    spec = spec.model_copy(
        update={"exclusions": tuple(rule for at, rule in rules.items() if at not in by_id)}
    )
    if by_id and study.has_cohort:
        study = study.with_summary(
            flow=tuple(
                Step.of("patients", "excluded", step.removed, step.remaining) if at in by_id else step
                for at, step in enumerate(study.summary.flow)
            )
        )
    used = {spec.outcome, spec.centre, *spec.excluded_on, *study.model.columns}
    used |= {source for column in study.columns for source in column.sources}
    return replace(
        study,
        spec=spec,
        columns=tuple(column if column.name in used else _without_cells(column) for column in study.columns),
    )


def exclusions_by_id(study: StudyData) -> set[int]:
    """The flow's steps that name patients. It begins with the file, and then has one for each exclusion."""
    rules = enumerate(study.spec.exclusions, start=1)
    return {at for at, rule in rules if names_patients(rule, study.columns, study.spec.id)}


def _without_cells(column: Column) -> Column:
    return column.model_copy(update=dict.fromkeys(("levels", "codes", "renamed", "off_scale", "steps"), ()))
