"""The bases of all specs, settings and stored records."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from riskcore.base.errors import RiskcoreError


class Frozen(BaseModel):
    """The base of every spec and stored record: immutable, and strict about unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Choices(Frozen):
    """Settings that users give, so that a bad one is a refusal like any other."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    def __init__(self, /, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            first = error.errors()[0]
            path = ".".join(part for part in first["loc"] if isinstance(part, str))
            subject = f'The setting "{path}"' if path else "These settings"
            raise RiskcoreError(
                f"{subject} cannot be used: {first['msg'].removeprefix('Value error, ')}."
            ) from None

    @classmethod
    def of(cls, fields: Mapping[Any, Any]) -> Self:
        """From a user's own dict, whose keys may be anything."""
        return cls(**{str(name): value for name, value in fields.items()})
