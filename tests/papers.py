"""Equation files, for tests."""

import pandas as pd

#: The least that an equation file holds.
JAW = {
    "name": "Jaw necrosis",
    "kind": "logistic",
    "outcome": "osteoradionecrosis",
    "event": "yes",
    "intercept": -6.95,
    "terms": [
        {"column": "mandible_D30_gy", "coefficient": 0.0933},
        {"column": "dental_extraction", "level": "yes", "coefficient": 0.611},
    ],
}
#: Made up, for `cohorts.yes_no_table`.
TOXICITY = {
    "name": "Skin score",
    "kind": "logistic",
    "outcome": "toxicity",
    "event": "yes",
    "source": "A made-up paper",
    "intercept": -2.2,
    "columns": [
        {"name": "mean_dose_gy", "low": 20, "high": 80},
        {"name": "age", "unit": "years", "low": 18, "high": 90},
        {"name": "smoking", "levels": ["never", "former", "current"]},
    ],
    "terms": [
        {"column": "mean_dose_gy", "shift": -50, "divide": 7, "coefficient": 1, "se": 0.2},
        {"column": "mean_dose_gy", "shift": -50, "divide": 10, "power": 2, "coefficient": 0.01},
        {"column": "age", "at_least": 65, "odds_ratio": 1.1},
        {"column": "smoking", "level": "current", "odds_ratio": 2.5, "se": 0.3},
    ],
}
#: Made up, for `cohorts.time_table`.
RELAPSE = {
    "name": "Relapse score",
    "kind": "cox",
    "outcome": "status",
    "event": "relapse",
    "time": "years",
    "baseline": [{"horizon": 2, "survival": 0.88}, {"horizon": 5, "survival": 0.73}],
    "terms": [
        {"column": "size_mm", "divide": 24, "transform": "log", "hazard_ratio": 6},
        {"column": "grade", "level": "high", "coefficient": 0.1},
    ],
}


def r_values(shared, model):
    table = pd.read_csv(shared / "reference" / "r_regression.csv")
    return table[table["model"] == model].set_index("what")["value"]
