"""The studies that can be rivals, and a study's kept comparison with its rivals on its own patients."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

from riskcore.analysis.evidence.figures import Tables
from riskcore.analysis.harmonise.sought import known_names
from riskcore.analysis.study import StudyData
from riskcore.analysis.validation.comparison import TABLES, with_rivals
from riskcore.analysis.validation.rivals import ColumnRival, Rival, StudyRival
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import quoted
from riskcore.store.amending import amend
from riskcore.store.archive import locate
from riskcore.store.documents import digest
from riskcore.store.files import pack_table
from riskcore.store.folders import exists, ids, is_finished, locked, record, tables
from riskcore.store.format import COMPARISON
from riskcore.store.mappings import MappingSource, find_mapping, mappings

_QUALIFIED = re.compile(r"(.+)@(score|risk|\d+(?:\.\d+)?)")
_WORDS: dict[str, Literal["score", "risk"]] = {"score": "score", "risk": "risk"}


def study_names(owner: str | None) -> dict[str, str]:
    """An owner's finished studies, by id. Namesakes are told apart by their ids."""
    found = {}
    for study_id in ids():
        with suppress(RiskcoreError):
            if (own := record(study_id)).owner == owner and is_finished(study_id):
                found[study_id] = own.name
    uses = Counter(found.values())
    names = {each: f"{name} ({each})" if uses[name] > 1 else name for each, name in found.items()}
    return dict(sorted(names.items(), key=lambda item: item[1].casefold()))


def find_rivals(
    references: Iterable[str | Path | StudyData], mapping: MappingSource | None = None
) -> dict[str, Rival]:
    """The rivals, by how each was named: a study, its id or its file, or else COLUMN[@score|@risk|@HORIZON].

    Each study takes from the `mapping` what that says of its own columns.
    """
    found: dict[str, Rival] = {}
    for number, reference in enumerate(references, start=1):
        if isinstance(reference, StudyData):
            name = f"Rival {number}: {reference.origin.name}"
            found[name] = StudyRival(name, reference)
        elif exists(text := str(reference)) or isinstance(reference, Path) or os.path.isfile(text):
            study, own = locate(text)
            found[text] = StudyRival(study_names(own.owner).get(text, own.name), study)
        elif match := _QUALIFIED.fullmatch(text):
            found[text] = ColumnRival(match[1], _WORDS.get(match[2]) or float(match[2]))
        else:
            found[text] = ColumnRival(text)
    return found if mapping is None else _with_mapping(found, mapping)


def _with_mapping(rivals: dict[str, Rival], mapping: MappingSource) -> dict[str, Rival]:
    studies = {reference: each for reference, each in rivals.items() if isinstance(each, StudyRival)}
    keeper = next((each for each in studies if exists(each) and str(mapping) in mappings(each)), None)
    matching = find_mapping(mapping, keeper)
    strange = {
        reference: set(matching.named) - set(known_names(each.study)) for reference, each in studies.items()
    }
    if unknown := [name for name in matching.named if all(name in each for each in strange.values())]:
        raise RiskcoreError(f"The rivals' mapping names {quoted(unknown)}, which no rival study uses.")
    return rivals | {
        reference: replace(each, mapping=matching.without(strange[reference]))
        for reference, each in studies.items()
    }


def keep_comparison(study_id: str, added: Tables, without: Collection[str] = ()) -> None:
    """Add these rivals to those that it keeps, in place of any of the same name, or remove some."""
    with locked(study_id):
        now = with_rivals(tables(study_id, TABLES), added, without)
        packed = {f"{name}.parquet": pack_table(table) for name, table in now.items()}
        own = f"{COMPARISON}/{digest(b''.join(packed.values()))[:8]}"
        # An imported study has them among its other tables.
        gone = (f"{COMPARISON}/", *(f"tables/{name}" for name in packed))
        amend(study_id, {f"{own}/{name}": data for name, data in packed.items()}, gone)
