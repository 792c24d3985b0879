"""Synthetic cohorts spread into a row for each visit."""

import numpy as np
import pandas as pd

SEVERE = {"column": "grade", "operator": ">=", "value": 3}
RECIPE = {
    "id": "patient_id",
    "when": "seen",
    "start": "start",
    "outcome": {"name": "toxicity", "rule": SEVERE, "since": 1, "until": 90, "followed_to": 35},
}


def spread(table, seed=0, lost=0.0):
    """Shuffled visits that give `yes_no_table` back by RECIPE, but for a share `lost` early, with no event.

    The dose changes after the baseline, and a grade of 3 after the window is a decoy.
    """
    random, rows = np.random.default_rng(seed), []
    for patient in table.to_dict("records"):
        start = pd.Timestamp("2022-01-01") + pd.Timedelta(days=int(random.integers(700)))
        event = patient.pop("toxicity") == "yes"
        days = [0, *random.choice(np.arange(1, 35), random.integers(1, 3), replace=False)]
        if event or random.random() >= lost:
            days += [random.integers(35, 91), *random.integers(91, 200, random.integers(2))]
        worst = random.choice([day for day in days if 1 <= day <= 90]) if event else None
        for day in days:
            grade = 0 if day == 0 else 3 if day == worst else random.integers(5 if day > 90 else 3)
            dose = patient["mean_dose_gy"] + (day > 0) * random.integers(1, 9)
            seen = start + pd.Timedelta(days=int(day))
            rows.append(patient | {"mean_dose_gy": dose, "start": start, "seen": seen, "grade": grade})
    return pd.DataFrame(rows).sample(frac=1, random_state=seed, ignore_index=True)
