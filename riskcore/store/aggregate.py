"""A study as it is given to somebody who may not see its patients."""

from collections.abc import Iterator
from dataclasses import replace

from riskcore.analysis.prepare.flow import Step
from riskcore.analysis.study import StudyData
from riskcore.base.notices import Notice
from riskcore.data.cohort import Column
from riskcore.data.cohort.derived.rules import names_patients


def aggregate_only(study: StudyData) -> StudyData:
    """No row or score, and no cell in a notice, an exclusion or a list of levels. Every notice stays.

    An exclusion by id stays in the counts. Its rule goes, as it means nothing in another cohort.
    """
    study = study.without_patients()
    spec, summary = study.spec, study.summary
    # The flow begins with the file, and then has a step for each exclusion.
    rules = dict(enumerate(spec.exclusions, start=1))
    by_id = {at for at, rule in rules.items() if names_patients(rule, study.columns, spec.id)}
    spec = spec.model_copy(
        update={"exclusions": tuple(rule for at, rule in rules.items() if at not in by_id)}
    )
    flow = tuple(
        Step.of("patients", "excluded", step.removed, step.remaining) if at in by_id else step
        for at, step in enumerate(summary.flow)
    )
    used = {spec.outcome, spec.centre, *study.model.columns}
    used |= {source for column in study.columns for source in column.sources}
    used |= {condition.column for rule in spec.exclusions for condition in rule.conditions}
    return replace(
        study,
        spec=spec,
        summary=summary.model_copy(update={"flow": flow}),
        notices=tuple(_without_ids(study, by_id)),
        columns=tuple(column if column.name in used else _without_cells(column) for column in study.columns),
    )


def _without_ids(study: StudyData, by_id: set[int]) -> Iterator[Notice]:
    """Format 1 does not mark the notices that quote an exclusion by id.

    Those of rows left out follow the steps that removed any. Those of rows in doubt could be of any rule.
    """
    removing = ((at, step.removed) for at, step in enumerate(study.summary.flow) if step.removed)
    for notice in study.notices:
        if by_id and not notice.entry and notice.code == "excluded":
            at, removed = next(removing)
            yield Notice.of("excluded", number=removed) if at in by_id else notice
        elif by_id and not notice.entry and notice.code == "exclusion_unknown":
            yield Notice.of("exclusion_unknown")
        else:
            yield notice


def _without_cells(column: Column) -> Column:
    return column.model_copy(update=dict.fromkeys(("levels", "codes", "renamed", "off_scale", "steps"), ()))
