"""What unknown inputs cost `predict`: its CPU time with a fifth of the cells empty, over that with none.

Usage: python -m benchmarks.patient.gaps
"""

import time

import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

from riskcore import Study, run_study


def cohort(patients: int, numbers: int, categories: int) -> pd.DataFrame:
    """Synthetic: numbers that go together, and categories of 90 levels."""
    random = np.random.default_rng(0)
    shared = random.normal(size=patients)
    table = {
        f"number{i}": (50 + 8 * (shared + random.normal(size=patients))).round(1) for i in range(numbers)
    }
    table |= {
        f"place{i}": random.choice([f"site {k}" for k in range(90)], patients) for i in range(categories)
    }
    return pd.DataFrame(table).assign(
        event=np.where(random.random(patients) < expit(shared - 1.5), "yes", "no")
    )


def seconds(study: Study, table: pd.DataFrame) -> float:
    started = time.process_time()
    study.predict(table)
    return time.process_time() - started


@threadpool_limits.wrap(1, "blas")
def main() -> None:
    lean = {"quick": True, "folds": 2, "jobs": 1, "learners": ["nb"], "resamplers": ["none"], "sweep": []}
    for numbers, categories in ((50, 0), (10, 5)):
        table = cohort(3000, numbers, categories)
        study = run_study(table, outcome="event", **lean).without_patients()
        for rows in (200, 3000):
            whole = table.drop(columns="event")[:rows]
            holed = whole.mask(np.random.default_rng(1).random(whole.shape) < 0.2)
            full, gaps = np.median([[seconds(study, whole), seconds(study, holed)] for _ in range(5)], axis=0)
            print(
                f"{numbers} numbers and {categories} categories ({len(study.model.encoder.owner)} columns),"
                f" {rows} rows: {full:.3f} s, and {gaps:.3f} s with gaps ({gaps / full:.1f} times)"
            )


if __name__ == "__main__":
    main()
