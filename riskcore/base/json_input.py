"""JSON that a user gives, in an option or a file."""

import json
from typing import Any

from pydantic_core import from_json

from riskcore.base.errors import RiskcoreError


def json_object(data: bytes, subject: str) -> dict[str, Any]:
    """The one object in `data`. A refusal begins with the `subject`, such as "The mapping".

    Unlike Python's own, this parser refuses deep nesting and half characters, which later steps cannot take.
    """
    try:
        document = from_json(data.decode(json.detect_encoding(data)).encode())
    except ValueError as error:
        raise RiskcoreError(f"{subject} is not valid JSON: {error}. Correct it.") from None
    if not isinstance(document, dict):
        raise RiskcoreError(f"{subject} must be one JSON object, in curly brackets.")
    return document
