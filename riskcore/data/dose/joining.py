"""Plans join a cohort by id: their curves become its side table, and their metrics its columns."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import quoted
from riskcore.base.notices import Notice
from riskcore.base.privacy import fewest_people
from riskcore.data.cohort import Cohort, Column, as_text, limits
from riskcore.data.cohort.columns.labels import distinct_labels, tidy
from riskcore.data.cohort.derived.rules import Inputs
from riskcore.data.cohort.schema import PlanMetric
from riskcore.data.curves import SPREAD, Curve, CurveKey, CurveSet, Metric
from riskcore.data.dose.names import find_structure, propose_names
from riskcore.data.dose.plans import Plans, Structures, measured, metric_column, summarised


@dataclass(frozen=True, eq=False)
class PlanJoin:
    """Whose plan is whose, and what each structure is called."""

    cohort: Cohort
    plans: Plans
    #: The cohort's column of ids.
    id: str

    @cached_property
    def ids(self) -> pd.Series:
        return as_text(self.cohort.table[self.cohort.column(self.id).name])

    @cached_property
    def by_id(self) -> dict[str, dict[str, Structures]]:
        return self.plans.by_id(self.ids)

    @cached_property
    def _patients(self) -> dict[str, int]:
        """Each of the cohort's patients, with the number of their plans."""
        return {each: len(self.by_id.get(each, ())) for each in self.ids.dropna().unique()}

    @property
    def without_plan(self) -> list[str]:
        return [patient for patient, plans in self._patients.items() if not plans]

    @property
    def with_several(self) -> list[str]:
        return [patient for patient, plans in self._patients.items() if plans > 1]

    @property
    def without_patient(self) -> list[str]:
        return [patient for patient in self.by_id if patient not in self._patients]

    @cached_property
    def matched(self) -> dict[str, tuple[str, Structures]]:
        """The patients who have just one plan, with its label and its curves."""
        alone = (patient for patient, plans in self._patients.items() if plans == 1)
        return {patient: next(iter(self.by_id[patient].items())) for patient in alone}

    @cached_property
    def uses(self) -> Counter[str]:
        """How many of those plans have each name."""
        return Counter(name for _, structures in self.matched.values() for name in structures)

    @cached_property
    def proposed(self) -> dict[str, str]:
        return propose_names(structures for _, structures in self.matched.values())

    @cached_property
    def names(self) -> dict[str, str]:
        """The one name for each of the plans' names: the user's, or else that proposed. Empty for none."""
        return {name: tidy(self.plans.options.names.get(name, own)) for name, own in self.proposed.items()}

    @property
    def unconfirmed(self) -> list[str]:
        """The names that only a proposal has changed."""
        return [
            name for name, own in self.names.items() if own != name and name not in self.plans.options.names
        ]

    @cached_property
    def held(self) -> Counter[str]:
        """How many patients have each structure, under any of its names."""
        plans = (structures for _, structures in self.matched.values())
        return Counter(name for own in plans for name in dict.fromkeys(map(self.names.get, own)) if name)

    @cached_property
    def structures(self) -> list[str]:
        """Those that give columns: the user's, or else all that at least half of the plans have."""
        if (asked := self.plans.options.structures) is None:
            return [name for name, number in self.held.items() if 2 * number >= len(self.matched)]
        found = {name: find_structure(name, self.held) for name in asked}
        if self.matched and (absent := [name for name, own in found.items() if own is None]):
            raise RiskcoreError(
                f"No plan has the structure {quoted(absent)}. They have {quoted(self.held, 20)}."
            )
        return list(dict.fromkeys(filter(None, found.values())))

    def curves(self, structure: str) -> dict[str, Curve]:
        """By patient. Where a plan has two structures under this name, nothing says which is meant."""
        found = {}
        for patient, (_, structures) in self.matched.items():
            if len(own := [name for name in structures if self.names[name] == structure]) == 1:
                curve = structures[own[0]]
                fractions = None if curve.summed_eqd2 else curve.fractions or self._fractions.get(patient)
                found[patient] = replace(curve, fractions=fractions, named=curve.named or own[0])
        return found

    @cached_property
    def _fractions(self) -> dict[str, int]:
        if (name := self.plans.options.fractions_column) is None:
            return {}
        numbers = Inputs(self.cohort.table, {name: self.cohort.column(name)}).numbers(name)
        return whole_fractions(self.ids, numbers)

    def joined(self) -> Cohort:
        """The cohort with these plans' columns, in place of any that earlier plans gave it."""
        self._check()
        cohort, options = self.cohort, self.plans.options
        kept = [column for column in cohort.columns if not column.from_plan]
        metrics = list(dict.fromkeys(map(Metric.named, options.metrics or SPREAD)))
        limits.check_shape(len(cohort.table), len(kept) + len(metrics) * len(self.structures))
        tables, added = [cohort.table[[column.name for column in kept]]], list[Column]()
        curves: dict[CurveKey, Curve] = {}
        notices = [
            *(each for each in cohort.notices if not each.code.startswith("plan_")),
            *self._unmatched(),
        ]
        for structure in self.structures:
            own = self.curves(structure)
            columns, sources = zip(*self._columns(structure, own, metrics), strict=True)
            values = pd.DataFrame(measured([*own.values()], sources), [*own], [c.name for c in columns])
            tables.append(values.reindex(self.ids.to_numpy()).set_axis(cohort.table.index))
            added += columns
            curves |= {
                CurveKey(patient, self.matched[patient][0], structure): own[patient] for patient in own
            }
            notices += self._gaps(structure, own)
        if taken := [column.name for column in added if column.name in tables[0]]:
            raise RiskcoreError(
                f"The table already has {quoted(taken)}, which the plans would give too. Remove those columns"
                " from the file, or leave out the plans."
            )
        used = {name for name, own in self.names.items() if own in self.structures}
        lost = (name for each in self.plans.notices for name in each.facts.get("structures", ()))
        used |= {name for name in set(lost) if find_structure(name, self.structures)}
        return replace(
            cohort,
            table=pd.concat(tables, axis=1),
            columns=distinct_labels(added, settled=kept),
            notices=(*notices, *summarised(self.plans.doubts(used))),
            curves=CurveSet(curves),
        )

    def _check(self) -> None:
        if self.with_several and not self.matched:
            labels = quoted(self.by_id[self.with_several[0]])
            raise RiskcoreError(
                f"Every patient has several plans, such as {labels}. Say which plan was given, or which are"
                " phases to be added up."
            )
        if not self.matched:
            raise RiskcoreError(
                f'No value of "{self.id}" is the id of a plan. It has {quoted(self._patients, 3)}, and the'
                f" plans have {quoted(self.by_id, 3)}. Choose the column with the same ids, written alike."
            )

    def _columns(
        self, structure: str, curves: dict[str, Curve], metrics: list[Metric]
    ) -> Iterator[tuple[Column, PlanMetric]]:
        """A spelling that few plans have may be a note on a patient, so it stays with the curves."""
        uses, options = Counter(curve.named for curve in curves.values()), self.plans.options
        spellings = tuple(sorted(name for name, number in uses.items() if number >= fewest_people()))
        for metric in metrics:
            column = metric_column(structure, metric, options.alpha_beta)
            assert column.from_plan
            more = {"spellings": spellings, "id": self.id, "fractions": options.fractions_column}
            source = column.from_plan.model_copy(update=more)
            yield column.model_copy(update={"from_plan": source}), source

    def _unmatched(self) -> Iterator[Notice]:
        yield Notice.of("plan_joined", number=len(self.matched), structures=len(self.structures))
        if taken := [
            (name, self.names[name]) for name in self.unconfirmed if self.names[name] in self.structures
        ]:
            yield Notice.of("plan_names", pairs=taken)
        for entry, ids in (
            ("plan_absent", self.without_plan),
            ("plan_several", self.with_several),
            ("plan_unused", self.without_patient),
        ):
            if ids:
                yield Notice.of(entry, number=len(ids), ids=ids)

    def _gaps(self, structure: str, curves: dict[str, Curve]) -> Iterator[Notice]:
        lacking = [patient for patient in self.matched if patient not in curves]
        twice = [each for each in lacking if structure in map(self.names.get, self.matched[each][1])]
        ratio = self.plans.options.alpha_beta
        for entry, ids in (
            ("plan_structure.absent", [each for each in lacking if each not in twice]),
            ("plan_structure.twice", twice),
            ("plan_structure.fractions", [p for p in curves if ratio and not curves[p].as_eqd2(ratio)]),
        ):
            if ids:
                yield Notice.of(entry, structure=structure, number=len(ids), ids=ids)


def whole_fractions(ids: pd.Series, numbers: np.ndarray) -> dict[str, int]:
    """By patient, where a column holds one number that can count fractions."""
    usable = pd.Series(numbers, ids.to_numpy()).loc[lambda own: (own >= 1) & (own <= 200) & (own % 1 == 0)]
    grouped = usable.groupby(level=0)
    return {str(patient): int(number) for patient, number in grouped.first()[grouped.nunique() == 1].items()}
