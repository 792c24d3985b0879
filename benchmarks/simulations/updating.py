"""What the closed test advises in synthetic cohorts, for a model that is right and for models that are not.

The target is that a correct model is left as it is in at least 93% of cohorts, with and without censoring.
Run as `python -m benchmarks.simulations.updating [COHORTS]`.
"""

import sys
from collections import Counter

import numpy as np
import pandas as pd
from scipy.special import expit

from riskcore.analysis.evidence.answers import METHODS, advised
from riskcore.analysis.prepare.outcomes import Outcomes
from riskcore.analysis.validation.updating import tests_at_horizons
from riskcore.stats.metrics import logit

#: Two normal predictors, a skewed one, a common category and one that 4% have.
EFFECTS = np.array([0.6, -0.4, 0.3, 0.5, 0.7])
#: What truly drives the outcome, from the predictors. The model is always the first.
TRUTHS = {
    "right": lambda x: x @ EFFECTS,
    "shifted by 0.7": lambda x: x @ EFFECTS + 0.7,
    "slope 0.5": lambda x: x @ EFFECTS * 0.5 + 0.5,
    "one effect reversed": lambda x: x @ (EFFECTS * [1, -1, 1, 1, 1]),
}
#: The horizons, and the hazard of a competing event.
DESIGNS: dict[str, tuple[tuple[float | None, ...], float]] = {
    "yes/no": ((None,), 0),
    "censored": ((5,), 0),
    "censored, competing, 3 horizons": ((2, 5, 7), 0.04),
}
HAZARD = 0.02


def cohort(design: str, truth: str, patients: int, seed: int) -> tuple[np.ndarray, np.ndarray, Outcomes]:
    """The predictors, the model's risks and what happened. Follow-up ends between 1 and 10 years."""
    random, (horizons, competing) = np.random.default_rng(seed), DESIGNS[design]
    numbers = [*random.normal(size=(2, patients)), random.exponential(size=patients)]
    x = np.column_stack([*numbers, *(random.random((2, patients)) < [[0.4], [0.04]])])
    true, ones, zeros = TRUTHS[truth](x), np.ones(patients), np.zeros(patients, int)
    if horizons == (None,):
        status = (random.random(patients) < expit(true - 2.5)).astype(int)
        return x, expit(x @ EFFECTS - 2.5)[:, None], Outcomes(status, zeros, ones, zeros)
    waits = random.exponential(size=(2, patients)) / [HAZARD * np.exp(true), ones * max(competing, 1e-12)]
    times = np.vstack([random.uniform(1, 10, patients), waits])
    hazard = HAZARD * np.exp(x @ EFFECTS)[:, None]
    risks = hazard / (hazard + competing) * -np.expm1(-(hazard + competing) * np.array(horizons))
    return x, risks, Outcomes(times.argmin(axis=0), times.min(axis=0), ones, zeros)


def advice(design: str, truth: str, patients: int, seed: int) -> str:
    x, risks, outcomes = cohort(design, truth, patients, seed)
    odds = dict(zip(DESIGNS[design][0], logit(risks).T, strict=True))
    return advised(tests_at_horizons(outcomes, np.arange(patients), odds, x))


def main(cohorts: int = 1000) -> None:
    rows = []
    for design in DESIGNS:
        for truth, patients in [
            *(("right", n) for n in (250, 600, 2000)),
            *((t, 2000) for t in [*TRUTHS][1:]),
        ]:
            runs = cohorts if truth == "right" else cohorts // 5
            found = Counter(advice(design, truth, patients, seed) for seed in range(runs))
            shares = {method: f"{found[method] / runs:.1%}" for method in METHODS}
            rows.append({"outcome": design, "model": truth, "patients": patients, "cohorts": runs} | shares)
    print(pd.DataFrame(rows).to_string(index=False))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
