"""Small synthetic cohorts with a known risk, for tests."""

import numpy as np
import pandas as pd
from scipy.special import expit

from riskcore.analysis.evidence.figures import scored_at
from riskcore.analysis.prepare.outcomes import Outcomes


def yes_no_table(patients=400, seed=0):
    """Risk rises with dose and smoking. The two doses go together, and no boost means no boost dose."""
    random = np.random.default_rng(seed)
    dose, boost = random.normal(50, 8, patients), random.random(patients) < 0.5
    smoking = random.choice(["never", "former", "current"], patients)
    risk = expit(-2.2 + (dose - 50) / 7 + 0.9 * (smoking == "current"))
    return pd.DataFrame(
        {
            "patient_id": [f"P{i:04}" for i in range(patients)],
            "centre": random.choice(["North", "South", "East"], patients),
            "age": np.where(random.random(patients) < 0.1, np.nan, random.integers(30, 85, patients)),
            "mean_dose_gy": dose.round(1),
            "max_dose_gy": (1.2 * dose + random.normal(0, 2, patients)).round(1),
            "smoking": smoking,
            "boost": np.where(boost, "yes", "no"),
            "boost_dose_gy": boost * random.choice([10, 12, 16], patients),
            "toxicity": np.where(random.random(patients) < risk, "yes", "no"),
        }
    )


def time_table(patients=600, seed=0):
    """Relapse comes sooner with size, death competes, and follow-up ends between 1 and 12 years."""
    random = np.random.default_rng(seed)
    size, age = random.gamma(6, 4, patients), random.integers(35, 85, patients)
    times = np.array(
        [
            random.uniform(1, 12, patients),
            random.exponential(16 * np.exp(-(size - 24) / 12)),
            random.exponential(30 * np.exp(-(age - 60) / 20)),
        ]
    )
    return pd.DataFrame(
        {
            "patient_id": [f"P{i:04}" for i in range(patients)],
            "age": age,
            "size_mm": size.round(1),
            "grade": random.choice(["low", "high"], patients),
            "years": times.min(axis=0).round(3),
            "status": np.array(["censored", "relapse", "death"])[times.argmin(axis=0)],
        }
    )


def truly_scored(patients, seed=0):
    """Patients scored with their true risks."""
    random = np.random.default_rng(seed)
    risk = expit(random.normal(-2, 1.2, patients))
    status = (random.random(patients) < risk).astype(int)
    outcomes = Outcomes(status, np.full(patients, np.nan), np.ones(patients), np.zeros(patients, int))
    return scored_at(outcomes, risk, np.arange(patients), None)
