"""A later file, opened once and read in a study's terms. Whatever is done with the file takes this object."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd
from pandas.api.typing import SeriesGroupBy

from riskcore.analysis.harmonise.doubts import with_doubts
from riskcore.analysis.harmonise.mapping import FileMapping
from riskcore.analysis.harmonise.names import own_id
from riskcore.analysis.harmonise.plans import PlanReader, from_coarse_curves, planned, with_columns
from riskcore.analysis.harmonise.rows import Rows, read_rows
from riskcore.analysis.harmonise.sought import check_names, for_risks, for_validation, id_name, usual_values
from riskcore.analysis.harmonise.visits import as_patients, with_sources
from riskcore.analysis.study import StudyData
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import quoted
from riskcore.base.notices import Notice
from riskcore.data.cohort import Cohort, Column, Kind, Override, ReadOptions, Source, read_cohort
from riskcore.data.cohort.columns.cells import RawTable
from riskcore.data.cohort.columns.inference import read_column
from riskcore.data.cohort.columns.labels import name_key
from riskcore.data.cohort.files.opening import open_table
from riskcore.data.cohort.joining import read_visits
from riskcore.data.curves import CurveSet, Metric
from riskcore.data.dose import Plans

#: How a list may call the column that names each row's plan.
PLAN_COLUMNS = ("plan", "planname", "scenario")


@dataclass(frozen=True, eq=False, repr=False)
class HarmonisedFile(Rows):
    """A later file's patients and its doubts, with any of its other columns by patient."""

    study: StudyData
    #: Those of the study's that were asked for, which the table has.
    columns: tuple[Column, ...]
    options: ReadOptions
    #: Those behind its doses, where plans came with it.
    curves: CurveSet | None = None
    #: Its own Dx and Vx columns from which a gEUD was worked out.
    dose_sources: tuple[str, ...] = ()

    @cached_property
    def as_given(self) -> Cohort:
        """All the file's own rows and columns, typed as a first file would be."""
        return read_cohort(self.raw, self.options.model_copy(update={"merge_rows_by": None}))

    def typed(self, name: str, kind: Kind) -> tuple[Column, pd.Series]:
        """One of the file's own columns as this kind, with its value in each of the file's rows."""
        override = self.options.columns.get(name, Override()).model_copy(update={"kind": kind})
        read = read_column(self.raw.columns[self.header.index(name)], self.raw, override)
        return read.column, pd.Series(read.values, self.patient.index, name=name)

    def by_patient(self, values: pd.Series) -> SeriesGroupBy:
        """Values of the file's rows, grouped by whose they are, in the table's order and under its index."""
        return values.groupby(pd.Categorical(self.patient, self.table.index), observed=False)

    def texts(self, name: str) -> pd.Series:
        """One of the file's own columns as it was typed, for each patient."""
        return self.by_patient(self.typed(name, "text")[1]).first().set_axis(self.table.index)

    @property
    def _is_list(self) -> bool:
        """Only a list asks for its ids as identifiers, since it gives them back."""
        name = id_name(self.study)
        return any((each.name, each.kind) == (name, "identifier") for each in self.columns)

    @cached_property
    def id_column(self) -> str | None:
        """The file's column of ids. Where none is matched, a list's own is taken under whatever name."""
        if (name := id_name(self.study)) in self.readings:
            return self.readings[name].cells.name
        return own_id(self.unread, self.raw) if self._is_list and name not in self.mapping.absent else None

    @property
    def plan_column(self) -> str | None:
        """The column in which a list names each row's plan. The model may take it as an input too."""
        named = (name for name in self.header if name_key(name) in PLAN_COLUMNS and name != self.id_column)
        return next(named, None) if self._is_list and not self.of_visits else None

    @property
    def unused(self) -> tuple[str, ...]:
        used = (self.id_column, self.plan_column, *self.dose_sources)
        return tuple(cells.name for cells in self.unread if cells.name not in used)

    @property
    def unused_notices(self) -> list[Notice]:
        return [Notice.of("unused_columns", names=self.unused)] if self.unused else []

    def require(self, inputs: Sequence[Column]) -> list[Column]:
        """Return the inputs that it lacks. Raises `RiskcoreError` if the file can give no risks."""
        self.refuse()
        lacking = [column for column in inputs if column.name in self.absent]
        names, has = quoted(column.name for column in lacking), quoted(self.header, 12)
        if len(lacking) == len(inputs):
            raise RiskcoreError(
                f"The file has none of the model's inputs. It has {has}, and the model takes {names}. Match"
                " the columns, or name them as in the study's cohort."
            )
        if lacking and not self.study.model.estimates_unknowns:
            raise RiskcoreError(
                f"The file lacks {names}, without which this equation gives no risk. It has {has}. Match its"
                " columns, or add what is missing."
            )
        return lacking


def harmonise(
    study: StudyData,
    source: Source,
    columns: Sequence[Column],
    mapping: FileMapping | None = None,
    options: ReadOptions | None = None,
    by_label: bool = False,
) -> HarmonisedFile:
    """Open a file, and read these of the study's `columns` from it, as one row a patient.

    What a mapping can put right is among the doubts, and is refused only once the file is used. With
    `by_label`, notices call columns by their labels. Another's `raw` table is a source that is open already.
    """
    mapping, options, visits = mapping or FileMapping(), options or ReadOptions(), study.spec.visits
    check_names(study, mapping)
    sought = with_sources(columns, visits)
    raw = open_table(source, options, {name_key(mapping.columns.get(c.name, c.name)) for c in sought})
    # A workbook is joined as the study's was, if it has the same sheets and no one of them is asked for.
    is_open = isinstance(source, RawTable)
    if visits and visits.sheets and {*visits.sheets} <= {*raw.sheets} and not (options.sheet or is_open):
        ids = {sheet: mapping.columns.get(name, name) for sheet, name in visits.sheets.items()}
        raw = open_table(read_visits(source, options, visits.model_copy(update={"sheets": ids})), options)
    rows = read_rows(raw, sought, mapping, options, usual_values(study, sought), by_label)
    rows = with_doubts(study, as_patients(rows, columns, visits) if visits else rows, columns, by_label)
    file = HarmonisedFile(**vars(rows), study=study, columns=tuple(columns), options=options)
    # A gEUD is seldom a column of a spreadsheet, which may have the Dx and Vx that give it.
    lacking = [c for c in columns if c.name in file.absent and c.name not in mapping.absent]
    if geuds := [c for c in lacking if c.from_plan and Metric.named(c.from_plan.metric).gives == "geud"]:
        values, notices, sources, impossible = from_coarse_curves(file.as_given, geuds)
        if notices and not values.columns.isin(file.header).any():
            raw = with_columns(replace(raw, notices=[*raw.notices, *notices]), values)
            file = harmonise(study, raw, columns, mapping.without([*values]), options, by_label)
            for notice, wrong in impossible.items():
                file = file.noting(notice, file.table.index.isin(file.patient[wrong]))
            return replace(file, dose_sources=sources)
    return file


def with_plans(file: HarmonisedFile, plans: Plans | None) -> HarmonisedFile:
    """The file with its doses taken from each patient's plan. A list gets a row for each of several plans."""
    if plans is None:
        return file
    if (ids := file.id_column or own_id(file.unread, file.raw)) is None:
        raise RiskcoreError("The file has no column of patient ids, by which plans could join it. Add one.")
    reader, is_list = PlanReader(file.study, file.columns, plans.options.names), file._is_list
    raw, values, said, curves = planned(
        file.raw, reader, plans, ids, file.plan_column, is_list and not file.of_visits
    )
    if replaced := [file.readings[name].cells.name for name in values if name in file.readings]:
        raw.notices.append(Notice.of("plan_replaces", names=replaced))
    raw, mapping = with_columns(raw, values, replaced), file.mapping.without([*values])
    file = harmonise(file.study, raw, file.columns, mapping, file.options, is_list)
    own = dict(zip(file.patient, said, strict=True))
    beside = tuple(
        (*own.get(at, ()), *cells) for at, cells in zip(file.table.index, file.cell_notices, strict=True)
    )
    return replace(file, cell_notices=beside, curves=curves)


def read_list(
    study: StudyData, source: Source, mapping: FileMapping | None = None, options: ReadOptions | None = None
) -> HarmonisedFile:
    """A file of patients who are to get a risk."""
    return harmonise(study, source, for_risks(study), mapping, options, by_label=True)


def read_with_outcomes(
    study: StudyData, source: Source, mapping: FileMapping | None = None, options: ReadOptions | None = None
) -> HarmonisedFile:
    """A file of patients on whom the model is to be judged."""
    return harmonise(study, source, for_validation(study), mapping, options)
