"""How often the range of one risk holds a new synthetic patient's true risk, as `predict` gives it.

Usage: python -m benchmarks.simulations.ranges [SEED ...]

Each seed is another cohort to fit on. The true risk is that given all of a patient's inputs, also where a
random half of them is then hidden from the model.
"""

import sys

import numpy as np

from benchmarks.cohorts import LEAN
from riskcore import Study, example, run_study

PATIENTS = 400


def report(name: str, study: Study, seed: int) -> None:
    new = example(name, seed=1000 + seed, patients=PATIENTS)
    table, true = new.cohort.table[[column.name for column in study.model.inputs]], new.true_risk.to_numpy()
    hidden = np.random.default_rng(seed).random(table.shape).argsort(axis=1) < table.shape[1] / 2
    for known, patients in (("as recorded", table), ("half unknown", table.mask(hidden))):
        found = study.predict(patients, interval=True)
        low, high = (found.filter(regex=f"^{end}").to_numpy() for end in ("low", "high"))
        print(
            f"{name} (synthetic), seed {seed}, the {study.model.kind.name}, inputs {known}: holds the true"
            f" risk for {((low <= true) & (true <= high)).mean():.1%},"
            f" median width {100 * np.nanmedian(high - low):.1f} points",
            flush=True,
        )


if __name__ == "__main__":
    for seed in map(int, sys.argv[1:] or "0"):
        for name in ("desquamation", "ovarian"):
            made = example(name, seed)
            for kind in ("equation", "ensemble"):
                report(name, run_study(made.cohort, made.spec, **LEAN, model=kind, validation="split"), seed)
