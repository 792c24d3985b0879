"""The steps and reference levels by which a study's ratios are stated, which it keeps."""

from collections.abc import Mapping
from typing import Any

from riskcore import store
from riskcore.actions.opened import OpenStudy
from riskcore.analysis.explanation.effects import RatioChoices, widest_step
from riskcore.analysis.explanation.parts import Parts
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import quoted, significant
from riskcore.data.cohort import match_level


def choose_ratios(
    opened: OpenStudy,
    steps: Mapping[str, float | str | None] | None = None,
    references: Mapping[str, str | None] | None = None,
) -> RatioChoices:
    """Add these choices to the study's, and keep them if the study is kept. None restores a default."""
    parts, given = Parts.of(opened.study.model), {"steps": steps or {}, "references": references or {}}
    checked = _checked(parts, RatioChoices(**{field: _set(own) for field, own in given.items()}))

    def merged(record: store.Record) -> RatioChoices:
        old, new = dict(record.ratios), dict(checked)
        return RatioChoices(**{each: _set(old[each] | dict(own) | new[each]) for each, own in given.items()})

    if opened.id is None or not any(given.values()):
        return merged(opened.record)
    store.update(opened.id, lambda record: {"ratios": merged(record)})
    return store.record(opened.id).ratios


def _set(choices: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in choices.items() if value is not None}


def _checked(parts: Parts, choices: RatioChoices) -> RatioChoices:
    """With each level as the model spells it."""
    names, references = [column.name for column in parts.predictors], {}
    for name in (each for each in (*choices.steps, *choices.references) if each not in names):
        raise RiskcoreError(f'"{name}" is no predictor of this model, which has {quoted(names, 12)}.')
    for name, step in choices.steps.items():
        if not (widest := widest_step(parts, names.index(name))):
            raise RiskcoreError(f'"{name}" has no ratio per step. For a category, choose a reference level.')
        if step <= 0:
            raise RiskcoreError("A step must be above zero.")
        if step > widest:
            raise RiskcoreError(
                f'The curve of "{name}" spans only {significant(widest)}. Choose a step no larger than that.'
            )
    for name, text in choices.references.items():
        column = parts.predictors[names.index(name)]
        if not column.levels:
            raise RiskcoreError(f'"{name}" is a number, and has no reference level. Choose its step.')
        if (level := match_level(text, column.levels, column)) is None:
            raise RiskcoreError(f'"{name}" has no level "{text}". Choose from {quoted(column.levels, 12)}.')
        references[name] = level
    return RatioChoices(steps=choices.steps, references=references)
