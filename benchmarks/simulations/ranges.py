"""How often the range of one risk holds a new synthetic patient's true risk.

Usage: python -m benchmarks.simulations.ranges
"""

import numpy as np

from benchmarks.cohorts import LEAN
from riskcore import example, run_study
from riskcore.analysis.patient.view import plan_of
from riskcore.models.risk.patient_risk import PatientRisk

PATIENTS = 400

if __name__ == "__main__":
    for name in ("desquamation", "ovarian"):
        made, new = example(name), example(name, seed=1, patients=PATIENTS)
        for kind in ("equation", "ensemble"):
            study = run_study(made.cohort, made.spec, **LEAN, model=kind, validation="split")
            model = study.model
            plans = [plan_of(row, study) for _, row in new.cohort.table.iterrows()]
            low, high = np.stack([PatientRisk(model).interval(plan) for plan in plans], axis=1)
            true = new.true_risk.to_numpy()
            exact, near = (((low - slack <= true) & (true <= high + slack)).mean() for slack in (0, 0.01))
            print(
                f"{name} (synthetic), the {kind}: holds the true risk for {exact:.0%}, is within a point"
                f" of it for {near:.0%}, median width {np.median(high - low):.1%}"
            )
