"""Plans that have been read, and how a patient's plan and a structure's curve are picked from them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from riskcore.base.notices import Notice
from riskcore.data.cohort.columns.labels import tidy
from riskcore.data.cohort.joining import spelt_as
from riskcore.data.cohort.schema import Column, PlanMetric
from riskcore.data.curves import Curve, CurveSet, CurveStack, Metric
from riskcore.data.dose.options import DoseOptions, is_phase

#: Curves are kept in single precision, so further decimals of a metric would be noise.
DECIMALS = 4
#: One plan's curves, by structure.
Structures = Mapping[str, Curve]


@dataclass(frozen=True, eq=False)
class Plans:
    """All of it is patient data."""

    curves: CurveSet
    #: Of the reading.
    notices: Sequence[Notice] = ()
    options: DoseOptions = field(default_factory=DoseOptions)

    @cached_property
    def by_patient(self) -> dict[str, dict[str, Structures]]:
        """Each patient's plans by label. Of several, only those that the options name, if they name any."""
        found: dict[str, dict[str, Structures]] = defaultdict(dict)
        for (patient, label), structures in self.curves.plans().items():
            found[tidy(patient)][label] = structures
        return {
            patient: {label: own for label, own in plans.items() if is_phase(label, self.options.plan)}
            or plans
            for patient, plans in found.items()
        }

    def by_id(self, ids: pd.Series) -> dict[str, dict[str, Structures]]:
        """The same, with each patient's id spelt as in a table, by the rules of any join."""
        spelt = spelt_as(pd.Series(list(self.by_patient), dtype="str"), ids)
        return dict(zip(spelt, self.by_patient.values(), strict=True))

    def doubts(self, structures: Collection[str]) -> list[Notice]:
        """The reading's warnings on these structures, as the plans name them, or on whole plans.

        Whoever uses the plans says what becomes of a patient who has several.
        """
        return [
            notice
            for notice in self.notices
            if notice.severity == "warning"
            and notice.entry != "dose_doubt.several_plans"
            and any(name in structures for name in notice.facts.get("structures") or structures)
        ]


def subject(notice: Notice) -> str:
    """The patient or the file of a reading's notice. As patient data, it is only in its words."""
    return notice.message.partition('"')[2].partition('"')[0]


def summarised(notices: Sequence[Notice]) -> list[Notice]:
    """One notice for each kind of warning, since a cohort's plans may give hundreds."""
    kinds: dict[str, list[str]] = defaultdict(list)
    for notice in (each for each in notices if each.code != "plan_doubts"):
        kinds[notice.entry].append(notice.message)
    return [each for each in notices if each.code == "plan_doubts"] + [
        Notice.of(
            "plan_doubts",
            left_out=entry.startswith("dose_left_out"),
            said=" ".join(said[:3]),
            more=max(len(said) - 3, 0) or None,
        )
        for entry, said in kinds.items()
    ]


def metric_column(structure: str, metric: Metric, alpha_beta: float | None = None) -> Column:
    """The column for one metric of a structure, such as "Heart V20Gy[%]" or "Heart EQD2 Mean[Gy]"."""
    label = " ".join([structure, *(["EQD2"] if alpha_beta else []), metric.label()])
    source = PlanMetric(structure=structure, metric=metric.name, alpha_beta=alpha_beta)
    return Column(
        name=f"{label}[{metric.unit}]", kind="numeric", label=label, unit=metric.unit, from_plan=source
    )


def measured(curves: Sequence[Curve | None], sources: Sequence[PlanMetric]) -> np.ndarray:
    """Curves of one structure by its metrics. NaN for no curve, and for EQD2 without the fractions."""
    stacks = {
        ratio: CurveStack([curve.as_eqd2(ratio) if curve and ratio else curve for curve in curves])
        for ratio in {source.alpha_beta for source in sources}
    }
    values = [stacks[source.alpha_beta].measure(source.metric) for source in sources]
    return np.column_stack(values).round(DECIMALS)
