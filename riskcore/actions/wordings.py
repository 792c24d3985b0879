"""A study is given its words for patients."""

from collections.abc import Mapping
from typing import Any

from riskcore import store
from riskcore.actions.opened import OpenStudy
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import quoted
from riskcore.data.wordings import Wording
from riskcore.output.wording.handout import subject
from riskcore.store.languages import known_code


def give_wordings(opened: OpenStudy, given: Mapping[str, Any]) -> None:
    """Keep each language's words in place of its earlier ones. Nothing is kept if any cannot be used."""
    wordings = {known_code(code): _checked(opened, own) for code, own in given.items()}
    store.save_wordings(opened.needs_id("wording"), wordings)


def _checked(opened: OpenStudy, given: object) -> Wording:
    if not isinstance(given, Mapping):
        raise RiskcoreError('Give the words by language, as in {"es": {"outcome": "sequedad de boca"}}.')
    wording, model = Wording.of(given), opened.study.model
    kept = store.wordings_of(opened.study, opened.record).values()
    # An earlier version of the model, or an example's other predictors, may have left words behind.
    names = {*model.columns, *(subject(model, name) for name in model.columns)}
    if strange := wording.inputs.keys() - names.union(*(each.inputs for each in kept)):
        raise RiskcoreError(
            f"The model has no input {quoted(sorted(strange))}. It has {quoted(sorted(names))}."
        )
    for name, own in wording.levels.items():
        levels = {*model.columns[name].levels} if name in model.columns else set()
        if strange := own.keys() - levels.union(*(each.levels.get(name, ()) for each in kept)):
            raise RiskcoreError(f'The model has no category {quoted(sorted(strange))} of "{name}".')
    return wording
