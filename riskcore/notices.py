"""Cleaning decisions and warnings as data, shown alike by pages, commands and reports."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    """The base of every spec and stored record: immutable, and strict about unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Notice(Frozen):
    """Something that was decided for the user, or that the user must know.

    A notice that quotes a cell, an id or a row is patient data: it sets `quotes_cells`, and is left out
    of reports, shared views and exports without patients.
    """

    code: str
    severity: Literal["info", "warning"] = "info"
    column: str | None = None
    message: str
    quotes_cells: bool = False
