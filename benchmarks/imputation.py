"""How well DMI, and median and mode, recover a tenth of the known cells once these are hidden.

Usage: python -m benchmarks.imputation [COHORT ...]
"""

import argparse

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.weka_tables import median_and_mode, read_design
from riskcore.stats.learners.dmi import DMI

COHORTS = [
    "radiotherapy_osteoradionecrosis",
    "mi_pulmonary_oedema",
    "support_cancer",
    "thoracic_surgery",
    "ercp_pancreatitis",
    "preterm_birth",
]
SEEDS = range(3)


def errors(cohort: str, seed: int) -> dict[tuple[str, str], float]:
    """For numbers, errors in standard deviations of the column; for categories, the share filled wrongly."""
    design = read_design(cohort)
    truth, categorical = design.values, design.categorical
    hidden = ~np.isnan(truth) & (np.random.default_rng(seed).random(truth.shape) < 0.1)
    values, deviation = np.where(hidden, np.nan, truth), np.nanstd(truth, axis=0)
    fills = {"DMI": DMI(categorical).fit_transform(values), "simple": median_and_mode(values, categorical)}
    found = {}
    for method, filled in fills.items():
        misses = ((filled - truth) / np.where(deviation > 0, deviation, 1.0))[hidden & ~categorical]
        found["numbers: RMSE", method] = np.sqrt(np.mean(misses**2))
        found["numbers: mean error", method] = np.mean(np.abs(misses))
        found["categories: wrong", method] = np.mean((filled != truth)[hidden & categorical])
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cohorts", nargs="*", default=COHORTS)
    with threadpool_limits(1):
        means = {
            cohort: pd.concat([pd.Series(errors(cohort, seed)) for seed in SEEDS], axis=1).mean(axis=1)
            for cohort in parser.parse_args().cohorts
        }
    print(f"Means of {len(SEEDS)} seeds; 'simple' is median and mode; lower is better")
    print(pd.DataFrame(means).sort_index().T.round(3).to_string())


if __name__ == "__main__":
    main()
