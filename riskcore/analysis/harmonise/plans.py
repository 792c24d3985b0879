"""Treatment plans fill in a study's dose inputs: one patient's, or the columns of a later file."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from riskcore.analysis.study import StudyData
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import quoted
from riskcore.base.notices import Notice
from riskcore.data.cohort import Cohort, Column
from riskcore.data.cohort.columns.cells import Cells, RawTable
from riskcore.data.cohort.columns.labels import name_key, tidy
from riskcore.data.cohort.derived.rules import Inputs
from riskcore.data.cohort.joining import spelt_as
from riskcore.data.curves import Curve, CurveKey, CurveSet, Metric
from riskcore.data.dose.joining import whole_fractions
from riskcore.data.dose.names import find_structure
from riskcore.data.dose.options import is_phase
from riskcore.data.dose.plans import DECIMALS, Plans, Structures, measured, subject, summarised
from riskcore.models.risk.dose_volume import dose_volumes
from riskcore.models.risk.plan_inputs import PlanInput, by_structure, coarse_recipe, dose_columns, plan_inputs


@dataclass(frozen=True, eq=False)
class PlanReader:
    """How a study takes the doses for these of its columns from a plan."""

    study: StudyData
    columns: Sequence[Column]
    #: What the user says that the plans' structures are. An empty name is none of the study's.
    names: Mapping[str, str]

    @cached_property
    def structures(self) -> dict[str, dict[str, PlanInput]]:
        return by_structure(plan_inputs(self.columns, self.study.model.dose_volumes))

    @cached_property
    def _spellings(self) -> dict[str, set[str]]:
        """What the cohort's plans called each structure. The rare names stay with the patients."""
        found = {
            structure: {name for each in own.values() for name in each.source.spellings}
            for structure, own in self.structures.items()
        }
        for key, curve in (self.study.patients.curves if self.study.patients else {}).items():
            found.get(key.structure, set()).add(curve.named)
        return found

    def find(self, structure: str, plan: Structures) -> str | None:
        """The plan's name for a structure: as the user said, as in the cohort, or one spelt alike."""
        said = [
            name for name in plan if self.names.get(name) and find_structure(self.names[name], [structure])
        ]
        free = [name for name in plan if name not in self.names]
        known = said or [name for name in free if name in self._spellings[structure]]
        return find_structure(structure, known or free) if len(known) != 1 else known[0]

    def curves(self, plan: Structures, fractions: int | None = None) -> dict[str, Curve]:
        """By the study's name for each structure. `fractions` is for a plan that does not state its own."""
        found = {}
        for structure in self.structures:
            if name := self.find(structure, plan):
                own = None if plan[name].summed_eqd2 else plan[name].fractions or fractions
                found[structure] = replace(plan[name], named=name, fractions=own)
        return found

    def values(self, plans: Sequence[Mapping[str, Curve]]) -> pd.DataFrame:
        """A row for each of these results of `curves`, with every column that a plan can fill in."""
        found: dict[str, np.ndarray] = {}
        for structure, own in self.structures.items():
            values = measured([plan.get(structure) for plan in plans], [each.source for each in own.values()])
            found |= zip(own, (values / [each.scale for each in own.values()]).round(DECIMALS).T, strict=True)
        return pd.DataFrame(found)

    def gaps(self, patients: Mapping[str, Sequence[Mapping[str, Curve]]]) -> Iterator[Notice]:
        """What is said of the structures in these patients' plans, which are results of `curves`."""
        for structure, own in self.structures.items():
            ratio = next(iter(own.values())).source.alpha_beta
            curves = [(patient, plan.get(structure)) for patient, plans in patients.items() for plan in plans]
            for entry, ids in (
                ("absent", {patient: None for patient, curve in curves if not curve}),
                (
                    "fractions",
                    {p: None for p, curve in curves if curve and ratio and not curve.as_eqd2(ratio)},
                ),
            ):
                if ids:
                    yield Notice.of(
                        f"plan_structure.{entry}", structure=structure, number=len(ids), ids=[*ids]
                    )
            named = {curve.named for _, curve in curves if curve} - {structure, *self._spellings[structure]}
            if taken := sorted(named - set(self.names)):
                yield Notice.of("plan_structure.spelling", structure=structure, names=taken)

    def doubts(self, plans: Plans) -> list[Notice]:
        """The reading's warnings that bear on these structures."""
        named = {name for each in plans.notices for name in each.facts.get("structures", ())}
        used = (name for name in named if any(self.find(own, {name: _ANY}) for own in self.structures))
        return plans.doubts({*used, *self.structures})


_ANY = Curve(np.zeros(2), np.array([1.0, 0.0]))


def of_one_patient(plans: Plans, most: int) -> dict[str, Structures]:
    """By label. Tables that name neither patient nor plan go by their files' names."""
    found = {
        label or patient: structures
        for patient, own in plans.by_patient.items()
        for label, structures in own.items()
    }
    if len(plans.by_patient) > 1 and any(key.plan for key in plans.curves):
        raise RiskcoreError(
            f"These files are of several patients: {quoted(plans.by_patient)}. Keep one patient’s, or use “A"
            " list of patients”."
        )
    if len(found) > most:
        raise RiskcoreError(
            f"These files hold {len(found):,} plans, and up to {most} can be compared. Give fewer."
        )
    return found


def _texts(cells: Cells) -> list[str]:
    return [tidy(text) for text in cells.values.take(cells.index).to_pylist()]


def with_columns(raw: RawTable, values: pd.DataFrame, replaced: Sequence[str] = ()) -> RawTable:
    """The table with these numbers as columns, in place of those `replaced` and any so named."""
    added = [
        Cells.of(str(name), pa.array(["" if np.isnan(each) else f"{each:.10g}" for each in own]), native=True)
        for name, own in values.items()
    ]
    kept = [cells for cells in raw.columns if cells.name not in (*replaced, *values)]
    return replace(raw, columns=[*kept, *added], notices=list(raw.notices))


class PlannedRows(NamedTuple):
    #: The table, with the notices of the plans.
    raw: RawTable
    #: For each of its rows: the doses, and what is said of them.
    doses: pd.DataFrame
    said: list[list[Notice]]
    curves: CurveSet


def planned(
    raw: RawTable, reader: PlanReader, plans: Plans, id: str, label: str | None, repeats: bool
) -> PlannedRows:
    """Give each row of a table its patient's plan, by the column `id`.

    The column `label` says which plan a row is for. Without one, a row is repeated for each of its patient's
    plans if it `repeats`, and otherwise gets none of several.
    """
    if not reader.structures:
        raise RiskcoreError("This model takes no dose that a plan could give. Leave out the plans.")
    by_name = {cells.name: cells for cells in raw.columns}
    ids, labels = _texts(by_name[id]), _texts(by_name[label]) if label else [""] * len(raw.rows)
    by_id, rows_of = plans.by_id(pd.Series(ids, dtype="str")), Counter(ids)
    if by_id.keys().isdisjoint(ids):
        raise RiskcoreError(
            f'No value of "{id}" is the id of a plan. It has {quoted(ids, 3)}, and the plans have'
            f" {quoted(by_id, 3)}. Write the ids alike, leading zeros included."
        )
    fractions = _fractions(raw, reader, plans, ids)
    rows: list[tuple[int, str, dict[str, Curve]]] = []
    found: dict[str, list[dict[str, Curve]]] = {}
    unmatched: dict[str, dict[str, None]] = {"plan_absent": {}, "plan_several": {}}
    for at, (patient, wanted) in enumerate(zip(ids, labels, strict=True)):
        own = by_id.get(patient, {})
        # A row's plan need not be named as the file's is, where the patient has one row and one plan.
        if wanted and (len(own) > 1 or rows_of[patient] > 1):
            own = {name: each for name, each in own.items() if is_phase(name, [wanted])}
        if len(own) == 1 or (own and repeats and not label):
            rows += [(at, name, reader.curves(each, fractions.get(patient))) for name, each in own.items()]
            found.setdefault(patient, []).extend(curves for _, _, curves in rows[-len(own) :])
        else:
            unmatched["plan_several" if own else "plan_absent"][patient] = None
            rows.append((at, "", {}))
    unmatched["plan_unused"] = dict.fromkeys(sorted(by_id.keys() - rows_of.keys()))
    doubts = reader.doubts(plans)
    notices = [*reader.gaps(found), *summarised(doubts)]
    notices += [Notice.of(entry, number=len(own), ids=[*own]) for entry, own in unmatched.items() if own]
    values = reader.values([curves for _, _, curves in rows]).dropna(axis=1, how="all")
    if values.empty:
        causes = " ".join(each.message for each in notices if each.severity == "warning")
        offered = quoted(dict.fromkeys(key.structure for key in plans.curves), 20)
        raise RiskcoreError(f"The plans give none of the model’s doses. {causes} They have {offered}.")
    if len(rows) > len(ids):
        raw = _repeated(raw, [at for at, _, _ in rows], [name for _, name, _ in rows])
    kept = {CurveKey(ids[at], name, each): own[each] for at, name, own in rows for each in own}
    about, subjects = defaultdict(list), pd.Series([tidy(subject(each)) for each in doubts], dtype="str")
    for patient, notice in zip(spelt_as(subjects, pd.Series(ids, dtype="str")), doubts, strict=True):
        about[patient].append(notice)
    said = []
    for at, _, curves in rows:
        why = [
            Notice.of(entry, number=1, ids=[ids[at]]) for entry, own in unmatched.items() if ids[at] in own
        ]
        said.append([*about[ids[at]], *(why if why and not curves else reader.gaps({ids[at]: [curves]}))])
    return PlannedRows(replace(raw, notices=[*raw.notices, *notices]), values, said, CurveSet(kept))


def _fractions(raw: RawTable, reader: PlanReader, plans: Plans, ids: list[str]) -> dict[str, int]:
    """From the column that the user names, or that gave the cohort's."""
    own = (each.source.fractions for inputs in reader.structures.values() for each in inputs.values())
    name = plans.options.fractions_column or next(filter(None, own), None)
    for cells in (each for each in raw.columns if name and name_key(each.name) == name_key(name)):
        return whole_fractions(
            pd.Series(ids), np.where(cells.numbers.bare, cells.numbers.value, np.nan)[cells.index]
        )
    return {}


def _repeated(raw: RawTable, positions: list[int], labels: list[str]) -> RawTable:
    """With a column "plan". A row that comes again is numbered on from the file's last."""
    again = pd.Series(positions).duplicated().to_numpy()
    rows = np.where(again, raw.rows.max() + again.cumsum(), raw.rows[positions])
    columns = [replace(cells, index=cells.index[positions]) for cells in raw.columns]
    return replace(raw, columns=[*columns, Cells.of("plan", pa.array(labels))], rows=rows)


class CoarseDoses(NamedTuple):
    values: pd.DataFrame
    notices: list[Notice]
    #: The file's columns that gave them.
    sources: tuple[str, ...]
    #: By a warning that no curve passes through a row's values, the numbers of those rows.
    impossible: dict[Notice, pd.Index]


def from_coarse_curves(given: Cohort, absent: Sequence[Column]) -> CoarseDoses:
    """Those of the `absent` columns that are a physical gEUD, from a file's own Dx and Vx columns."""
    organs, inputs = (
        dose_columns(given.columns, given.table),
        Inputs(given.table, {c.name: c for c in given.columns}),
    )
    found, notices, sources = {}, [], list[str]()
    for column, source in ((each, each.from_plan) for each in absent if each.from_plan):
        own = organs.get(find_structure(source.structure, organs) or "", {})
        own = {name: each for name, each in own.items() if each.source.alpha_beta == source.alpha_beta}
        if any(each.source.metric == source.metric for each in own.values()):
            continue  # the file has the very figure, for a mapping to name
        if recipe := coarse_recipe(own, given.table, column.name, Metric.named(source.metric).at):
            found[column.name] = recipe.formula(inputs)
            sources += recipe.sources
            notices.append(
                Notice.of("lkb_doses.coarse", structure=source.structure, number=len(recipe.points))
            )
    impossible = {
        Notice.of("impossible_curve", organ=curve.organ or None): given.table.index[wrong]
        for curve in dose_volumes([column for column in given.columns if column.name in sources])
        if (wrong := curve.conflicts(given.table[list(curve.points)].to_numpy(float))).any()
    }
    return CoarseDoses(pd.DataFrame(found), notices, tuple(sources), impossible)
