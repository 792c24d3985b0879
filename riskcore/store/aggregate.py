"""A study as it is given to somebody who may not see its patients."""

from dataclasses import replace

from riskcore.cohort import Column, describe
from riskcore.cohort.recipes import Rule
from riskcore.studies.study import Study


def aggregate_only(study: Study) -> Study:
    """No row, score or notice that quotes a cell, and no id that an exclusion or a list of levels holds.

    An exclusion by id stays in the counts. Its rule goes, as it means nothing in another cohort.
    """
    study = study.without_patients()
    spec, summary = study.spec, study.summary
    ids = {spec.id, *(column.name for column in study.columns if column.kind == "identifier")}
    by_id = [rule for rule in spec.exclusions if any(c.column in ids and c.value for c in rule.conditions)]
    spec = spec.model_copy(update={"exclusions": tuple(r for r in spec.exclusions if r not in by_id)})
    flow = tuple(step.model_copy(update={"reason": _reworded(step.reason, by_id)}) for step in summary.flow)
    used = {spec.outcome, spec.centre, *study.model.columns}
    used |= {source for column in study.columns for source in column.sources}
    used |= {condition.column for rule in spec.exclusions for condition in rule.conditions}
    return replace(
        study,
        spec=spec,
        summary=summary.model_copy(update={"flow": flow}),
        notices=tuple(
            each.model_copy(update={"message": _reworded(each.message, by_id)}) for each in study.notices
        ),
        columns=tuple(column if column.name in used else _without_cells(column) for column in study.columns),
    )


def _reworded(text: str, rules: list[Rule]) -> str:
    for words in sorted(map(describe, rules), key=len, reverse=True):
        text = text.replace(words, "the id is one that was listed")
    return text


def _without_cells(column: Column) -> Column:
    return column.model_copy(update={"levels": (), "codes": ()})
