"""Risk by age against the known truth of the synthetic cohort, and the two protocols on real cohorts.

Usage: python -m benchmarks.over_time [truth] [protocols]
"""

import sys
import time

import numpy as np
import pandas as pd

from benchmarks.cohorts import real
from riskcore import example, run_study
from riskcore.models.risk.ensemble import linear_risk
from riskcore.stats.learners.elastic_net import elastic_net

AGES = (21.0, 30.0, 39.0)
REAL = (
    ("rotterdam_competing", "recurrence", 5),
    ("bmj2022_development", "recurrence", 5),
    ("mgus_progression", "progression", 10),
)


def truth() -> None:
    """Held-out minus true risk, in points, by fifth of the held-out risk."""
    for dependent in (False, True):
        made = example("ovarian", dependent_censoring=dependent)
        started = time.monotonic()
        study = run_study(made.cohort, made.spec)
        print(
            f"Censoring {'depends on dose' if dependent else 'is independent'}:"
            f" {time.monotonic() - started:.0f} s"
        )
        patients, model = study.needs_patients(), study.model
        x = model.encoder.fill(model.values(patients.table))
        for age in AGES:
            held_out = patients.scored("risk", age, "cv")
            known = (held_out.weight > 0).astype(float)
            dropped = linear_risk(elastic_net(x, held_out.label, known, 0, [1e-3])[0], x)
            errors = pd.DataFrame({"weighted": held_out.score, "censored dropped": dropped}).sub(
                made.true_risk[age].to_numpy(), axis=0
            )
            by_fifth = errors.groupby(pd.qcut(held_out.score, 5, labels=False)).mean() * 100
            print(
                f"  age {age:g}:",
                "; ".join(f"{name} {column.round(1).tolist()}" for name, column in by_fifth.items()),
            )
        curves = np.column_stack([patients.score("risk", age) for age in study.horizons])
        print("  curves that fall:", int((np.diff(curves) < 0).any(axis=1).sum()))


def protocols() -> None:
    for name, event, horizon in REAL:
        follow_up = {"time": "time_years", "censored": "censored", "horizons": [horizon]}
        studies = {
            each: run_study(real(name), outcome="event", event=event, follow_up=follow_up, protocol=each)
            for each in ("standard", "published")
        }
        figures = {each: round(study.figures()["scaled_brier"].iloc[0], 3) for each, study in studies.items()}
        print(
            f"{name} at {horizon} years, scaled Brier:",
            *(f"{each} {value}" for each, value in figures.items()),
        )


if __name__ == "__main__":
    for part in (truth, protocols):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
