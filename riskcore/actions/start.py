"""A study is set to start from models that are already known."""

from collections.abc import Sequence

from riskcore.actions.opened import OpenStudy
from riskcore.analysis.validation.starting import KnownMatch, KnownModel
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import count, quoted
from riskcore.data.cohort import Cohort
from riskcore.data.spec import Spec
from riskcore.output.wording import words
from riskcore.store.mappings import MappingSource


def known_model(opened: OpenStudy) -> KnownModel:
    study = opened.study
    source = study.model.metadata.paper.source or (words.built_on(study) if study.has_cohort else "")
    return KnownModel.of(opened.record.name, study, source)


def start_from(
    cohort: Cohort,
    spec: Spec,
    studies: Sequence[OpenStudy],
    mappings: Sequence[MappingSource | None] = (),
    without: Sequence[str] = (),
    independent: bool | None = None,
) -> Spec:
    """The spec with these starting points, each read by the mapping in the same place.

    `without` names the inputs that the cohort is to do without, of whichever of them takes those.
    """
    if mappings and len(mappings) != len(studies):
        raise RiskcoreError(
            f"There {'is' if len(mappings) == 1 else 'are'} {count(len(mappings), 'mapping')} for"
            f" {count(len(studies), 'model')} to start from. Give one for each, in the same order, with {{}}"
            " where none is needed."
        )
    inputs = [{column.name for column in each.study.model.inputs} for each in studies]
    if strange := [name for name in without if not any(name in own for own in inputs)]:
        raise RiskcoreError(f"No model to start from has the input {quoted(strange)}. Check its spelling.")
    for opened, own, given in zip(studies, inputs, mappings or [None] * len(studies), strict=True):
        mapping = opened.mapping(given, absent=[name for name in without if name in own])
        spec = KnownMatch.of(known_model(opened), cohort, spec, mapping).started(spec, independent)
    return spec
