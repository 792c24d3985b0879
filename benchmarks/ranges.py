"""How often the range from 30 refits holds a new synthetic patient's true risk.

Usage: python -m benchmarks.ranges
"""

from dataclasses import replace

import numpy as np

from riskcore import example, run_study
from riskcore.fitting.ensemble import refit_on_samples
from riskcore.patient.view import plan_of
from riskcore.risk.patient_risk import PatientRisk
from riskcore.tasks import Runner

PATIENTS = 400
LEAN = {"folds": 2, "learners": ["rf"], "resamplers": ["none"], "sweep": []}

if __name__ == "__main__":
    for name in ("desquamation", "ovarian"):
        made, new = example(name), example(name, seed=1, patients=PATIENTS)
        study = run_study(made.cohort, made.spec, **LEAN)
        model = replace(study.model, refits=refit_on_samples(study, Runner()))
        low, high = np.stack(
            [PatientRisk(model).interval(plan_of(row, study)) for _, row in new.cohort.table.iterrows()],
            axis=1,
        )
        true = new.true_risk.to_numpy()
        exact, near = (((low - slack <= true) & (true <= high + slack)).mean() for slack in (0, 0.01))
        print(
            f"{name} (synthetic): holds the true risk for {exact:.0%}, is within a point of it for"
            f" {near:.0%}, median width {np.median(high - low):.1%}"
        )
