"""The only code that knows an older format. What it is given has passed its checksum, and is never rewritten.

A migration is a pure function from one format to the next. Each older format has a module for its own.
"""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import pandas as pd

from riskcore.analysis.study import StudyData
from riskcore.store.migrate import format1, format2

FORMAT = 3
#: By the format that they start from. Format 2 only added fields to format 1, each with a default.
_DOCUMENTS: dict[int, dict[str, Callable[[dict[str, Any]], dict[str, Any]]]] = {2: format2.DOCUMENTS}
_STUDIES: dict[int, Callable[[StudyData], StudyData]] = {1: format1.cross_checked, 2: format2.study}


def has_checksums(stored_format: int) -> bool:
    """Whether its documents vouch for themselves. If not, `study` needs the patients to check them."""
    return stored_format > 1


def stated_format(model_document: dict[str, Any]) -> int:
    """The format of a `model.json`, which stated none in format 1."""
    return int(model_document.get("format", 1))


def document(stored: dict[str, Any], name: str) -> dict[str, Any]:
    """The JSON file of this name with today's fields. Its `format` still says how it was found."""
    for start in range(stored["format"], FORMAT):
        if step := _DOCUMENTS.get(start, {}).get(name):
            stored = step(deepcopy(stored))
    return stored


def table(stored: pd.DataFrame, name: str) -> pd.DataFrame:
    """A table of a study or of a kept validation, with today's columns.

    Only its columns tell its format: an older study may have gained tables, or a new manifest, since.
    """
    return format2.table(stored, name)


def study(stored: StudyData, stored_format: int) -> StudyData:
    """A study whose documents are migrated, with the changes that take more than one of its files."""
    for start in range(stored_format, FORMAT):
        stored = _STUDIES[start](stored)
    return stored
