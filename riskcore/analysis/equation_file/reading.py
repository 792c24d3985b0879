"""JSON becomes an `EquationFile`, or a refusal that names the term or the key at fault."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from riskcore.analysis.equation_file.file import EquationFile
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import quoted


def checked(document: Mapping[str, Any]) -> EquationFile:
    try:
        # JSON can spell half a character (a lone surrogate), which can be neither stored nor shown.
        json.dumps(dict(document), ensure_ascii=False, skipkeys=True, default=str).encode()
        return EquationFile.model_validate(document)
    except UnicodeEncodeError as error:
        before = error.object[: error.start][-40:]
        raise RiskcoreError(
            f"The equation has half a character, \\u{ord(error.object[error.start]):x}, after “{before}”."
            " Type that text again."
        ) from None
    except ValidationError as error:
        # A misspelt key explains why another is missing.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise RiskcoreError(_refusal(first, document)) from None
    except (ValueError, RecursionError):
        raise RiskcoreError(
            "The equation is nested too deeply, or has too long a number. Check it."
        ) from None


_ITEMS = {"terms": "Term", "columns": "Input", "baseline": "Baseline", "examples": "Worked example"}
_ITEMS |= {"other_columns": "Other column", "exclusions": "Exclusion"}
_FAULTS = {
    "float_parsing": "is no number. Write it as 0.125",
    "float_type": "is no number. Write it as 0.125",
    "finite_number": "is no number. Write it as 0.125",
    "greater_than": "must be above {gt:g}",
    "greater_than_equal": "must be {ge:g} or more",
    "less_than": "must be below {lt:g}",
    "string_type": "must be text, in quotation marks",
    "tuple_type": "must be a list, in square brackets",
    "literal_error": "must be {expected}",
}


def _refusal(error: ErrorDetails, document: Any) -> str:
    """Names the row by its number and its input, and then the key."""
    place, key, part = "The equation", "", document
    for step in error["loc"]:
        if isinstance(step, int) and key in _ITEMS:
            part = part[step]
            name = (part.get("column") or part.get("name")) if isinstance(part, Mapping) else None
            place, key = f"{_ITEMS[key]} {step + 1}" + (f' ("{name}")' if name else ""), ""
        elif isinstance(part, Mapping):
            key, part = str(step), part.get(step)
    what, kind = {"column": "input"}.get(key, key.replace("_", " ")), error["type"]
    if kind == "extra_forbidden":
        return f'{place} has the key "{key}", which an equation file does not take. Check its spelling.'
    if kind in ("missing", "string_too_short"):
        return f"{place} {'has' if key == 'name' else 'names'} no {what}. Give it."
    if kind == "too_long":
        return f"{place} cannot be used: its {what} may number {error['ctx']['max_length']:,} at most."
    if kind == "model_type":
        return (
            f"{place} cannot be used: {f'its {what}' if key else 'it'} must be an object, in curly brackets."
        )
    if kind in _FAULTS:
        fault = _FAULTS[kind].format(**error.get("ctx", {}))
        return f"{place} cannot be used: its {what}, {quoted([str(error['input'])])}, {fault}."
    subject = f'"{key}" is wrong. ' if key and kind != "value_error" else ""
    return f"{place} cannot be used: {subject}{error['msg'].removeprefix('Value error, ')}."
