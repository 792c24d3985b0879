"""The part of a mapping that may be kept: a hospital's ways of writing, and no patient's own value."""

import numpy as np
import pandas as pd

from riskcore.analysis.harmonise.file import HarmonisedFile
from riskcore.analysis.harmonise.mapping import FileMapping
from riskcore.base.privacy import fewest_people
from riskcore.data.cohort.columns.levels import grade_of, level_key
from riskcore.data.cohort.columns.scales import is_customary_code

#: "Grade III" is a code, and a longer text with a number in it may be a note.
_LONGEST_GRADE = 10


def codebook(mapping: FileMapping, file: HarmonisedFile, known: FileMapping) -> FileMapping:
    """The mapping, less the values that only a few of the file's patients have, unless they are `known`.

    A code or a grade stays however rare it is, once enough patients have a value in its column, or every
    level has a code.
    """
    values = {}
    for name, meanings in mapping.values.items():
        people, column = (
            _people_with(file, name),
            file.readings[name].column if name in file.readings else None,
        )
        is_whole = bool(column and column.levels and {*column.levels} <= {*meanings.values()})
        is_coded = is_whole or (
            column and (column.levels or column.steps) and people.sum() >= fewest_people()
        )
        values[name] = {
            text: meant
            for text, meant in meanings.items()
            if text in known.values.get(name, ())
            or people.get(level_key(text), 0) >= fewest_people()
            or (is_coded and _is_code(text))
        }
    return mapping.model_copy(update={"values": {name: own for name, own in values.items() if own}})


def people_in(file: HarmonisedFile) -> np.ndarray:
    """A number for each row of the file, which the rows of one id share. A list may have several."""
    if file.id_column is None:
        return pd.factorize(file.patient)[0]
    ids = pd.factorize(file.typed(file.id_column, "text")[1])[0]
    return np.where(ids < 0, -1 - np.arange(len(ids)), ids)


def _people_with(file: HarmonisedFile, name: str) -> pd.Series:
    """How many people have each value of one of the study's columns."""
    if (reading := file.readings.get(name)) is None:
        return pd.Series(dtype=int)
    keys = np.array([level_key(text) if text else None for text in reading.texts()], dtype=object)
    return pd.Series(people_in(file)).groupby(keys[reading.cells.index]).nunique()


def _is_code(text: str) -> bool:
    grade = grade_of(text) if len(text) <= _LONGEST_GRADE else None
    return len(text) <= 2 or is_customary_code(text) or (grade is not None and grade <= 10)
