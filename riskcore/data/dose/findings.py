"""What a reader finds: curves, and notices that name the patient, the structure and the cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from riskcore.base.notices import Notice
from riskcore.data.curves.curve import Curve
from riskcore.data.dose import limits


class UnusableDose(Exception):
    """Why something is left out: a variant of the notice `dose_left_out`, and its parameters."""

    def __init__(self, cause: str, /, **parameters: Any) -> None:
        self.entry, self.parameters = f"dose_left_out.{cause}", parameters


def numbered(name: str) -> Iterator[str]:
    """The name, then "name (2)" and so on."""
    yield name
    yield from (f"{name} ({number})".strip() for number in count(2))


@dataclass
class Findings:
    """Of one plan or, until its patient is known, of one file."""

    patient: str | None = None
    plan: str = ""
    file: str | None = None
    #: By structure.
    curves: dict[str, Curve] = field(default_factory=dict)
    #: Each notice's entry and parameters, and its structures.
    _noted: list[tuple[str, dict[str, Any], list[str]]] = field(default_factory=list)

    def add(self, structure: str, curve: Curve) -> None:
        if curve.mean > limits.MAX_MEAN_DOSE:
            raise UnusableDose("implausible", mean=curve.mean)
        if structure in self.curves:
            self.note("dose_doubt.same_name", structure)
        self.curves[next(name for name in numbered(structure) if name not in self.curves)] = curve

    def note(self, entry: str, structure: str | None = None, **parameters: Any) -> None:
        """What is said alike of several structures becomes one notice."""
        structures = next((each[2] for each in self._noted if each[:2] == (entry, parameters)), None)
        if structures is None:
            self._noted.append((entry, parameters, structures := []))
        if structure and structure not in structures:
            structures.append(structure)

    @contextmanager
    def attempt(self, structure: str | None = None) -> Iterator[None]:
        """What cannot be used in here becomes a notice, and the work goes on."""
        try:
            yield
        except UnusableDose as cause:
            self.note(cause.entry, structure, **cause.parameters)

    @property
    def notices(self) -> list[Notice]:
        where: dict[str, Any] = {"patient": self.patient, "plan": self.plan or None, "file": self.file}
        return [
            Notice.of(entry, structures=structures or None, **where, **parameters)
            for entry, parameters, structures in self._noted
        ]
