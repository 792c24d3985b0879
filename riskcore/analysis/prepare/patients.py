"""One row a patient: visits are collapsed, and rows that still are one patient are known as such."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from riskcore.analysis.prepare.follow_up import settle_follow_up
from riskcore.analysis.prepare.outcomes import Outcomes
from riskcore.base.errors import RiskcoreError
from riskcore.base.notices import Notice
from riskcore.data.cohort import Cohort, Column, derive
from riskcore.data.cohort.rows.imputations import find_imputations
from riskcore.data.cohort.visits.collapse import collapse, is_collapsed
from riskcore.data.cohort.visits.repeats import SIGNS, Repeats, find_repeats, numbered
from riskcore.data.spec import Spec
from riskcore.models.risk.model import roots


def whole_cohort(cohort: Cohort, spec: Spec) -> tuple[Cohort, Spec]:
    """Every patient, with the derived columns, and the spec with all that was decided about the rows."""
    cohort, spec = by_patient(cohort, spec)
    return settle_follow_up(derive(cohort, spec.derived), spec)


def by_patient(cohort: Cohort, spec: Spec) -> tuple[Cohort, Spec]:
    if spec.rows_are_patients:
        cohort = replace(cohort, notices=tuple(each for each in cohort.notices if each.code not in SIGNS))
    elif not is_collapsed(cohort) and (stacked := find_imputations(cohort)):
        cohort = stacked.unstacked(cohort)
    if spec.visits and not is_collapsed(cohort):
        given = spec.visits
        dated = given.when is not None and cohort.column(given.when).kind == "date"
        cohort, visits = collapse(cohort, given)
        spec = spec.model_copy(update={"visits": visits, "id": visits.id})
        # The time to a visit is in the visits' unit, unless plain numbers were only taken to be days.
        if (
            visits.outcome
            and spec.time == visits.outcome.time
            and (dated or given.unit or visits.unit != "days")
        ):
            spec = spec.with_follow_up(unit=visits.unit)
    elif spec.visits and not spec.visits.read_as:
        raise RiskcoreError("This cohort already has one row a patient. Give the table of visits itself.")
    return cohort, spec


def _roots(name: str, cohort: Cohort) -> list[Column]:
    columns = {column.name: column for column in cohort.columns}
    return [columns[root] for root in roots(cohort.column(name).name, columns)]


def check_outcome(whole: Cohort, spec: Spec) -> None:
    """An outcome that differs between visits is never taken from the baseline for want of a rule."""
    for name in filter(None, (spec.outcome, spec.time)):
        if all(column.taken == "baseline" for column in _roots(name, whole)):
            raise RiskcoreError(
                f'"{name}" changes between a patient’s visits, and only its value at the baseline was taken.'
                " Say how the visits make the outcome: whether it ever happened, or its worst or last value."
            )
    made = spec.visits and spec.visits.outcome
    if made and made.timed and spec.outcome == made.name and not spec.follow_up:
        raise RiskcoreError(f'"{made.name}" is a time to an event. Give the horizons at which to predict it.')


def late_predictors(cohort: Cohort, predictors: Sequence[Column]) -> list[Notice]:
    columns = {column.name: column for column in cohort.columns}
    return [
        Notice.of("leak.window", column.name, name=column.label)
        for column in predictors
        if any(columns[root].late for root in roots(column.name, columns))
    ]


def repeats_in(whole: Cohort, spec: Spec) -> Repeats:
    """Which rows are one patient, unless the user or a recipe has settled that none are."""
    if spec.rows_are_patients or is_collapsed(whole):
        return Repeats(pd.Series(range(len(whole.table)), whole.table.index), spec.id, ())
    return find_repeats(whole, spec.id)


def patients_among(repeats: Repeats, cohort: Cohort, notices: list[Notice]) -> np.ndarray:
    """For each analysed row, a number that the rows of one patient share."""
    patient = numbered(repeats.patient[cohort.table.index])
    sizes, counts = np.bincount(patient), {"rows": len(patient), "patients": patient.max() + 1}
    notices += repeats.notices
    if sizes.max() > 1 and repeats.is_inferred:
        notices.append(Notice.of("repeated_patients.found", repeats.id, **counts))
    elif sizes.max() > 1:
        notices.append(Notice.of("repeated_patients", repeats.id, ids=(sizes > 1).sum(), **counts))
    return patient


def disagreeing(outcomes: Outcomes, patient: np.ndarray) -> int:
    """How many patients have rows with different outcomes, or different times."""
    rows = pd.DataFrame({"patient": patient, "status": outcomes.status, "time": outcomes.time})
    return int((rows.drop_duplicates()["patient"].value_counts() > 1).sum())
