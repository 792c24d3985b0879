"""What the user says about a later file, and the doubts that it settles."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from riskcore.base.notices import Choices, Notice

_BY_COLUMN = ("columns", "values", "units", "factors")
_LISTS = ("absent", "confirmed")


class FileMapping(Choices):
    """A mapping, by the study's names for its columns. Whatever is as in the study needs no mention."""

    #: The file's name for a column.
    columns: dict[str, str] = Field(default_factory=dict)
    #: What the file's values stand for. None is "not known".
    values: dict[str, dict[str, str | None]] = Field(default_factory=dict)
    #: The file's unit, from which its numbers are converted.
    units: dict[str, str] = Field(default_factory=dict)
    #: What the file's numbers are multiplied by. This overrules a unit.
    factors: dict[str, Annotated[float, Field(gt=0)]] = Field(default_factory=dict)
    #: Not to be taken from the file, though it has a column of that name.
    absent: tuple[str, ...] = ()
    #: Right as they are, though they do not look like the study's.
    confirmed: tuple[str, ...] = ()
    #: The file's own outcome values.
    event: str | None = None
    censored: tuple[str, ...] = ()
    #: Leave out the patients who are in both cohorts.
    without_shared: bool = False

    @property
    def named(self) -> list[str]:
        """The columns of which anything is said."""
        return list(dict.fromkeys(name for part in (*_BY_COLUMN, *_LISTS) for name in getattr(self, part)))

    def document(self) -> dict[str, Any]:
        """The mapping as a mapping file holds it."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def plus(self, other: "FileMapping") -> "FileMapping":
        """This mapping with all that the other says too. Where both speak, the other holds."""
        changes = other.model_dump(exclude_defaults=True)
        changes |= {part: getattr(self, part) | getattr(other, part) for part in _BY_COLUMN}
        changes |= {part: tuple(dict.fromkeys(getattr(self, part) + getattr(other, part))) for part in _LISTS}
        changes["values"] |= {name: self.values.get(name, {}) | own for name, own in other.values.items()}
        changes["absent"] = tuple(name for name in changes["absent"] if name not in other.columns)
        changes["factors"] = {n: f for n, f in self.factors.items() if n not in other.units} | other.factors
        return self.model_copy(update=changes)

    def without(self, names: Collection[str], *parts: str) -> "FileMapping":
        """This mapping less what it says of these columns: in the fields `parts`, or else in all."""
        changes: dict[str, Any] = {}
        for part in parts or (*_BY_COLUMN, *_LISTS):
            said = getattr(self, part)
            kept = [name for name in said if name not in names]
            changes[part] = tuple(kept) if part in _LISTS else {name: said[name] for name in kept}
        return self.model_copy(update=changes)


@dataclass(frozen=True)
class Doubt:
    """A sign that a column of the file does not mean what the study's does."""

    #: The study's name for the column to put right.
    column: str
    notice: Notice
    #: What would put it right, if the file shows that.
    remedy: FileMapping | None = None
    #: The file cannot be used until it is put right.
    refuses: bool = False
    #: The user can settle it by saying that the column is right as it is.
    confirmable: bool = True
    #: Only saying what each of the file's values stands for settles it.
    asks_meanings: bool = False

    @property
    def is_open(self) -> bool:
        return self.notice.severity == "warning"
