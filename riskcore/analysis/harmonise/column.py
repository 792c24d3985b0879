"""One column of a later file in the study's terms: its values mapped, and its unit converted."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from riskcore.analysis.harmonise import units
from riskcore.analysis.harmonise.mapping import Doubt, FileMapping
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import number_text, quoted
from riskcore.base.notices import Notice
from riskcore.data.cohort import Column, Override
from riskcore.data.cohort.columns.cells import Cells, RawTable
from riskcore.data.cohort.columns.convert import Converted, convert, implausible
from riskcore.data.cohort.columns.labels import name_key, readable
from riskcore.data.cohort.columns.levels import level_key, match_level
from riskcore.data.cohort.columns.numbers import to_number
from riskcore.data.cohort.columns.usual import UsualValues

#: With more values than this, a column's are not listed or matched one by one.
MOST_VALUES = 60
#: The faults of a value that cannot be read in the study's terms, and so counts as unknown.
UNREAD = ("unknown_level", "not_a_number", "only_a_bound")


@dataclass
class ColumnReading:
    """How one of the study's columns is read from the file. Every mask here is of the distinct values."""

    column: Column
    cells: Cells
    #: What notices call it.
    name: str
    mapping: FileMapping
    usual: UsualValues
    converted: Converted = field(init=False)
    #: The values that the mapping names.
    mapped: np.ndarray = field(init=False)
    #: The numbers before any conversion of their unit, which the data checks take.
    as_written: Any = None
    #: The file has other codes than the study, so that none of its values is used.
    has_other_codes: bool = False
    notices: list[Notice] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    #: By a distinct value's position, what is said beside each row that has it.
    beside: dict[int, list[Notice]] = field(default_factory=lambda: defaultdict(list))

    @property
    def is_confirmed(self) -> bool:
        return self.column.name in self.mapping.confirmed

    @property
    def has_strange_levels(self) -> bool:
        return self.has_other_codes or bool(np.any(self.converted.faults.get("unknown_level", False)))

    @property
    def unread_rows(self) -> int:
        """How many rows have a value that is `UNREAD`."""
        faults = self.converted.faults
        return sum(int(self.cells.counts[faults[each]].sum()) for each in UNREAD if each in faults)

    @property
    def meanings(self) -> dict[str, str | None]:
        """What the mapping says that the file's values stand for."""
        return self.mapping.values.get(self.column.name, {})

    @property
    def stated_unit(self) -> str:
        """The unit that the file states in a row of units, a variable label or a name of its own."""
        stated = self.cells.unit or readable(self.cells.label, numeric=True)[1]
        is_renamed = name_key(self.cells.name) != name_key(self.column.name)
        return stated or (readable(self.cells.name, numeric=True)[1] if is_renamed else "")

    def texts(self) -> list[str]:
        """Each distinct value, by its label where the file gives one."""
        labels = {level_key(code): label for code, label in self.cells.value_labels.items()}
        texts = self.cells.values.to_pylist()
        return [labels.get(level_key(text), text) for text in texts] if labels else texts

    def tally(self, which: np.ndarray) -> tuple[dict[str, int], dict[str, Any]]:
        """The rows of these distinct values, and what each is read as, which is None for a gap."""
        texts, counts, read = self.texts(), Counter[str](), {}
        for at in np.flatnonzero(which).tolist():
            value, text = self.converted.values[at], texts[at]
            text = text if to_number(text) is None else level_key(text)
            counts[text] += int(self.cells.counts[at])
            read[text] = None if pd.isna(value) else value
        return dict(counts), read

    def notice(self, entry: str, **facts: Any) -> Notice:
        facts.setdefault("name", self.name)
        return Notice.of(entry, self.column.name, **facts)

    def note(self, which: np.ndarray, notice: Notice) -> None:
        """Put a warning beside the rows that have these values."""
        for at in np.flatnonzero(which).tolist() if notice.severity == "warning" else ():
            self.beside[at].append(notice)

    def doubt(self, notice: Notice, meanings: dict[str, str | None] | None = None, **more: Any) -> None:
        """Add a doubt, which these `meanings` of the file's values would settle. `more` is as in `Doubt`."""
        if meanings:
            more["remedy"] = FileMapping(values={self.column.name: meanings})
        self.notices.append(notice)
        self.doubts.append(Doubt(self.column.name, notice, **more))

    def read(self, raw: RawTable, override: Override) -> None:
        """Convert the cells. The rest of the `raw` table may show how numbers and dates are spelt."""
        if self.column.kind == "numeric":
            self._read_numbers(raw, override)
        else:
            self._map_values(convert(self.cells, self.column, raw, override))

    def meaning(self, text: str | None) -> str | float | None:
        """The study's value that a mapping calls `text`."""
        column, is_number = self.column, self.column.kind == "numeric"
        if text is None or column.kind in ("text", "identifier"):
            return text
        if (meant := to_number(text) if is_number else match_level(text, column.levels, column)) is not None:
            return meant
        takes = {"numeric": "a number", "date": "no other date"}.get(column.kind) or quoted(column.levels, 12)
        raise RiskcoreError(
            f'The mapping reads a value of "{column.name}" as "{text}", but the study takes {takes} there.'
            " Correct the mapping, with null for a value that is not known."
        )

    def _map_values(self, converted: Converted) -> None:
        self.converted, self.mapped = converted, np.zeros(len(self.cells.values), bool)
        if not self.meanings:
            return
        meanings, done = {level_key(text): self.meaning(to) for text, to in self.meanings.items()}, {}
        converted.values = converted.values.copy()
        for at, texts in enumerate(zip(self.cells.values.to_pylist(), self.texts(), strict=True)):
            if keys := [key for key in map(level_key, texts) if key in meanings]:
                converted.values[at] = meant = meanings[keys[0]]
                self.mapped[at] = True
                done[texts[1]] = number_text(meant) if isinstance(meant, float) else meant or "unknown"
        converted.faults = {code: which & ~self.mapped for code, which in converted.faults.items()}
        if changed := [(text, meant) for text, meant in done.items() if level_key(text) != level_key(meant)]:
            self.notices.append(self.notice("values_mapped", pairs=changed))

    def _read_numbers(self, raw: RawTable, override: Override) -> None:
        """Convert numbers. Bounds such as "<5" and the plausible range are judged in the study's unit."""
        column, numbers = self.column, self.cells.numbers
        unit, factor = self.mapping.units.get(column.name), self.mapping.factors.get(column.name)
        as_in_file: dict[str, Any] = {"low": None, "high": None}
        if unit or factor:  # the study's spelling settles 1.234 only for numbers of the study's size
            written = [each for each, _ in Counter(numbers.units.values()).most_common(1)]
            own = next(filter(None, (unit, self.stated_unit, *written)), column.unit)
            as_in_file |= {"unit": own, "decimal": None, "thousands": None}
        self._map_values(
            convert(self.cells, column.model_copy(update=as_in_file), raw, override, bands=False)
        )
        if not (unit or factor):
            self._read_other_units(raw, override)
        converted, as_written, change = self.converted, self.converted.values, self._conversion(unit, factor)
        converted.values = units.tidied(change(as_written)) if change else as_written.copy()
        if (bounded := (numbers.limit != 0) & ~self.mapped & ~np.isnan(converted.values)).any():
            limits = change(numbers.value) if change else numbers.value
            converted.leave_open(self.cells, bounded, self.usual.bands(limits, numbers.limit), column)
        converted.faults["implausible"] = implausible(converted.values, column)
        converted.values[converted.faults["implausible"]] = np.nan
        self.as_written = np.where(np.isnan(converted.values), np.nan, as_written)

    def _read_other_units(self, raw: RawTable, override: Override) -> None:
        """Convert the cells that state a unit of their own, as "3800 cGy" does. A bound stays unreadable."""
        column, numbers, faults = self.column, self.cells.numbers, self.converted.faults
        for unit in sorted(set(numbers.units.values())):
            which = np.isin(
                np.arange(len(self.mapped)), [at for at, own in numbers.units.items() if own == unit]
            )
            which &= faults["not_a_number"] & (numbers.limit == 0)
            if not which.any() or (change := units.conversion(unit, column)) is None:
                continue
            unsettled = dict.fromkeys(("low", "high", "decimal", "thousands"))
            theirs = convert(self.cells, column.model_copy(update=unsettled | {"unit": unit}), raw, override)
            self.converted.values[which] = units.tidied(change(theirs.values[which]))
            for code, faulty in faults.items():
                faulty[which] = theirs.faults[code][which]
            self.notices.append(self.notice("converted", unit=unit, own=column.unit))

    def _conversion(self, unit: str | None, factor: float | None) -> units.Conversion | None:
        """What the mapping asks for. A unit that the file states must be the mapping's or the study's."""
        column, stated = self.column, self.stated_unit
        if factor:
            self.notices.append(self.notice("converted.factor", factor=factor))
            return lambda values: values * factor
        taken = column.model_copy(update={"unit": unit}) if unit else column
        if units.differs(stated, taken) and not self.is_confirmed:
            entry = "unit_stated.mapped" if unit else "unit_stated"
            notice = self.notice(entry, name=self.cells.name, unit=stated, own=taken.unit)
            remedy = FileMapping(units={column.name: stated}) if units.conversion(stated, column) else None
            self.doubt(notice, remedy=remedy, refuses=True)
        if not unit:
            return None
        if (change := units.conversion(unit, column)) is None:
            own = f"is in {column.unit}" if column.unit else "has no stated unit"
            raise RiskcoreError(
                f'"{column.name}" {own} in the study, and {unit} cannot be converted to that. Check the unit,'
                " or give the factor by which to multiply the file's numbers."
            )
        if not units.same_unit(unit, column.unit):
            self.notices.append(self.notice("converted", unit=unit, own=column.unit))
        return change
