"""A column's name becomes a label and a unit that people can read."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from riskcore.data.cohort.columns.units import looks_like_unit, split_unit
from riskcore.data.cohort.schema import Column

_CAPITALS = (
    "ID BMI BSA FEV1 FVC ECG EEG CT MRI PET BP SBP DBP HR CRP ESR ALT AST CPK BUN GFR eGFR HbA1c PSA WBC LDH "
    "LDL HDL INR ICU MI AF VT VF SVT AV LBBB RBBB CABG CHD CVD COPD HIV HPV ER PgR HER2 ECOG ASA NYHA TNM "
    "CED EQD2 IMRT RT PTV CTV GTV ERCP PEP MGUS ADL pH PaO2 FiO2 SpO2 NSAIDs ST DOB MRN NHS CNS TBI POI "
    "LVEF"
)
_CAPITALISED = {word.lower(): word for word in _CAPITALS.split()}


def tidy(text: str) -> str:
    """One space between words, and one way of writing each accent."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def name_key(name: str) -> str:
    """What is left of a column's name when case, spaces and the marks between words are ignored."""
    return re.sub(r"[\s_.\-]+", "", unicodedata.normalize("NFKC", name).casefold())


def id_key(text: str) -> str:
    """An id without its case, or the spaces and dashes beside its letters. 1-23 and 12-3 stay apart."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r"(?<=[^\W\d_])[\s._\u2010-\u2015-]+|[\s._\u2010-\u2015-]+(?=[^\W\d_])", "", folded)


def name_words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def readable(name: str, numeric: bool) -> tuple[str, str]:
    """A label and a unit. Only a name that looks like a code is reworded, and only a number has a unit."""
    unit = ""
    bracketed = re.fullmatch(r"(.*\S) *(?:\(([^()=]{1,15})\)|\[([^\[\]=]{1,15})\])", name)
    if numeric and bracketed and looks_like_unit(inside := bracketed[2] or bracketed[3]):
        name, unit = bracketed[1], inside
    if not re.fullmatch(r"[^\W_]+([_.]+[^\W_]+)*", name):
        return name, unit
    words = re.split(r"_+|(?<!\d)\.+|\.+(?!\d)", name)
    if numeric and not unit:
        words, unit = split_unit(words)
    words = [_CAPITALISED.get(word, word) for word in words]
    if words[0].islower():
        words[0] = words[0][0].upper() + words[0][1:]
    return " ".join(words), unit


def distinct_names(names: Iterable[str]) -> list[str]:
    """The second "BP" becomes "BP (2)"."""
    given = list(names)
    taken, result = set(given), dict[str, None]()
    for name in given:
        candidate, number = name, 1
        while candidate in result or (number > 1 and candidate in taken):
            number += 1
            candidate = f"{name} ({number})"
        result[candidate] = None
    return list(result)


def distinct_labels(columns: Sequence[Column], settled: Sequence[Column] = ()) -> tuple[Column, ...]:
    """Columns that would share a label are told apart by their names. The `settled` ones keep theirs."""
    uses = Counter(column.label for column in (*settled, *columns))
    labels = [column.label if uses[column.label] == 1 else _with_name(column) for column in columns]
    labels = distinct_names([*(column.label for column in settled), *labels])[len(settled) :]
    renamed = (
        column if column.label == label else column.model_copy(update={"label": label})
        for column, label in zip(columns, labels, strict=True)
    )
    return (*settled, *renamed)


def _with_name(column: Column) -> str:
    from_name = name_key(column.name).startswith(name_key(column.label))
    return column.name if from_name else f"{column.label} [{column.name}]"
