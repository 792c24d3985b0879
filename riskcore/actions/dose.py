"""Dose files become a table of metrics."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from riskcore.base.errors import RiskcoreError
from riskcore.base.notices import Notice
from riskcore.base.tasks import Progress
from riskcore.data.dose import SPREAD, CurveSet, DoseOptions, DoseSource, Metric, read_curves
from riskcore.data.dose.findings import Findings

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


def measure_doses(
    sources: Iterable[DoseSource],
    metrics: Sequence[str],
    options: DoseOptions,
    jobs: int | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    cancelled: Callable[[], bool] = lambda: False,
) -> Doses:
    """With no `metrics`, a spread of them. Raises `RiskcoreError` if not one curve can be had."""
    named = {name: Metric.named(name) for name in metrics or SPREAD}
    curves, notices = read_curves(sources, options, jobs, on_progress, cancelled)
    if not curves:
        causes = [notice.message for notice in sorted(notices, key=lambda each: each.code != "dose_left_out")]
        advice = "Give DICOM-RT doses with their structures, Eclipse exports, or tables of doses and volumes."
        raise RiskcoreError(
            "\n".join(["No dose-volume curve could be read.", *(causes[:_CAUSES] or [advice])])
        )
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
