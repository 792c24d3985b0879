"""How fast a study opens when it keeps many validations.

Usage: python -m benchmarks.kept_validations
"""

import os
import secrets
import tempfile
import time
from statistics import median

import riskcore
from riskcore import store

KEPT = (10, 50)


def opening_seconds(study_id: str, runs: int = 9) -> float:
    """The median CPU time, which says something even on a busy machine."""
    seconds = []
    for _ in range(runs):
        started = time.process_time()
        riskcore.open_study(study_id)
        seconds.append(time.process_time() - started)
    return median(seconds)


def main() -> None:
    columns = ["bmi_kg_m2", "bolus", "desquamation"]
    own, other = (riskcore.example("desquamation", seed).export[columns] for seed in (0, 1))
    fitted = riskcore.run_study(own, outcome="desquamation", quick=True, folds=2, jobs=1)
    with tempfile.TemporaryDirectory() as home:
        os.environ["RISKCORE_HOME"] = home
        study_id = riskcore.save_study(fitted)
        print(f"No validation: {opening_seconds(study_id):.3f} s")
        study = riskcore.open_study(study_id)
        study.validate(other, keep="Cohort 1")
        for number in range(2, max(KEPT) + 1):
            copy = {"id": secrets.token_hex(4), "name": f"Cohort {number}"}
            store.keep_validation(study_id, study.validations[0].model_copy(update=copy))
            if number in KEPT:
                print(f"{number} validations: {opening_seconds(study_id):.3f} s")


if __name__ == "__main__":
    main()
