"""The real cohorts that the benchmarks read, and a study that fits little but the risk model."""

from typing import Any

from benchmarks.weka_tables import SHARED
from riskcore import Cohort, Study, read_cohort, run_study

FOLDER = SHARED / "cohorts"
RADIOTHERAPY = "radiotherapy_osteoradionecrosis"
SIX = (
    RADIOTHERAPY,
    "mi_pulmonary_oedema",
    "support_cancer",
    "thoracic_surgery",
    "ercp_pancreatitis",
    "preterm_birth",
)
#: Folds do not bear on the kept model.
LEAN: dict[str, Any] = {"folds": 2, "learners": ["rf"], "resamplers": ["none"], "sweep": []}


def real(name: str) -> Cohort:
    return read_cohort(FOLDER / f"{name}.csv")


def risk_study(cohort: Cohort, **settings: Any) -> Study:
    """The outcome is the last column. Folds do not bear on validation figures or on the kept model."""
    names = [column.name for column in cohort.columns]
    centre = "centre" if "centre" in names else None
    return run_study(
        cohort, **LEAN | {"outcome": names[-1], "centre": centre, "validation": "split"} | settings
    )
