"""Dose files become plans, and those a table of metrics or a cohort's columns."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import pandas as pd

from riskcore.analysis.prepare.predictors import likely_id
from riskcore.base.errors import RiskcoreError
from riskcore.base.notices import Notice
from riskcore.base.tasks import Progress
from riskcore.data.cohort import Cohort
from riskcore.data.cohort.columns.kinds import is_patient_id
from riskcore.data.curves import SPREAD, CurveSet, Metric
from riskcore.data.dose import DoseOptions, DoseSource, Plans, read_curves
from riskcore.data.dose.findings import Findings
from riskcore.data.dose.joining import PlanJoin

#: A refusal quotes so many of the notices that explain it.
_CAUSES = 5


@dataclass(frozen=True)
class Doses:
    """What was read from dose files. All of it is patient data.

    Attributes:
        table: A row for each curve: `patient`, `plan`, `structure`, `volume_cc`, and each metric.
        curves: By (patient, plan, structure), each with the arrays `dose` in Gy and `share` of the volume.
        notices: What was decided, what is in doubt, and what was left out and why.
    """

    table: pd.DataFrame
    curves: CurveSet
    notices: list[Notice]


def read_plans(
    sources: Iterable[DoseSource],
    options: DoseOptions,
    jobs: int | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> Plans:
    """Raises `RiskcoreError` if not one curve can be had."""
    for name in options.metrics:  # before the reading, which may be long
        Metric.named(name)
    curves, notices = read_curves(sources, options, jobs, on_progress)
    if not curves:
        causes = [notice.message for notice in sorted(notices, key=lambda each: each.code != "dose_left_out")]
        advice = "Give DICOM-RT doses with their structures, Eclipse exports, or tables of doses and volumes."
        raise RiskcoreError(
            "\n".join(["No dose-volume curve could be read.", *(causes[:_CAUSES] or [advice])])
        )
    return Plans(curves, notices, options)


def plan_join(cohort: Cohort, plans: Plans, id: str | None) -> PlanJoin:
    """By the column `id`, or else by the one that looks like the patients' ids."""
    id = id or likely_id(cohort) or next(filter(is_patient_id, cohort.table), None)
    if id is None:
        raise RiskcoreError("Plans join a cohort by the patients’ ids. Say which column has them.")
    return PlanJoin(cohort, plans, id)


def measure_doses(plans: Plans) -> Doses:
    """With no metrics among the options, a spread of them."""
    curves, notices, options = plans.curves, list(plans.notices), plans.options
    named = dict.fromkeys(options.metrics or SPREAD)
    table = curves.table(list(named), options.alpha_beta)

    gaps: dict[tuple[str, str], Findings] = {}
    for (key, curve), absent in zip(curves.items(), table[list(named)].isna().to_numpy(), strict=True):
        if absent.any():
            findings = gaps.setdefault(key[:2], Findings(key.patient, key.plan))
            if options.alpha_beta and curve.as_eqd2(options.alpha_beta) is None:
                findings.note("dose_doubt.no_fractions", key.structure)
            else:
                names = [name for name, gap in zip(named, absent, strict=True) if gap]
                findings.note("dose_doubt.no_volume", key.structure, metrics=names)
    return Doses(table, curves, notices + [notice for each in gaps.values() for notice in each.notices])
