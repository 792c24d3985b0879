"""A synthetic consultation of four kinds of model, which name and measure some inputs differently."""

from functools import cache

import numpy as np
import pandas as pd

from riskcore import import_study, open_study, run_study, save_study, store
from riskcore.actions import consult
from riskcore.analysis.patient.plan_rule import PlanRule
from riskcore.data.wordings import Wording
from tests.doses import lkb_study
from tests.later import LEAN

#: Made up. It takes the dose in cGy, and has its own words for smoking.
TYPED = {
    "name": "Urgency score",
    "kind": "logistic",
    "outcome": "urgency",
    "event": "yes",
    "intercept": -5,
    "columns": [
        {"name": "bladder_mean_dose_cgy", "unit": "cGy", "low": 1000, "high": 8000},
        {"name": "Smoker", "levels": ["N", "Y"]},
    ],
    "terms": [
        {"column": "bladder_mean_dose_cgy", "coefficient": 0.0008},
        {"column": "Smoker", "level": "Y", "coefficient": 0.5},
    ],
}


def pelvis_table(patients=300):
    random = np.random.default_rng(0)
    dose, smoker = random.normal(45, 9, patients).round(1), random.random(patients) < 0.3
    years, ends = random.exponential(12 / np.exp((dose - 45) / 10)), random.uniform(3, 9, patients)
    return pd.DataFrame(
        {
            "patient_id": [f"P{i:03}" for i in range(patients)],
            "age": random.normal(66, 8, patients).round(),
            "smoker": np.where(smoker, "yes", "no"),
            "bladder_mean_dose_gy": dose,
            "cystitis": np.where(random.logistic(size=patients) < (dose - 55) / 6 + smoker, "yes", "no"),
            "years": np.minimum(years, ends).round(2) + 0.01,
            "stricture": np.where(years < ends, "yes", "censored"),
        }
    )


@cache
def fitted():
    table, over_time = pelvis_table(), {"time": "years", "censored": "censored", "horizons": (2, 5)}
    first = {"outcome": "cystitis", "drop": ["years", "stricture"], "event_words": "cystitis"}
    second = {"outcome": "stricture", "event": "yes", "follow_up": over_time, "drop": ["cystitis"]}
    return run_study(table, **first, **LEAN), run_study(table, **second, plain=True, **LEAN)


def kept(owner=None, with_lkb=True):
    """The id of a set of an equation, a Cox model, a typed equation and an LKB model, and its studies."""
    ids = [*map(save_study, fitted(), ("Cystitis", "Stricture")), import_study(TYPED)]
    ids += [save_study(lkb_study(), "Bleeding")] if with_lkb else []
    for each, words in zip(ids, ("una cistitis", "una estenosis", "urgencia al orinar"), strict=False):
        store.save_wordings(each, {"es": Wording(outcome=words)})
    for each in ids:
        store.hand_over(each, owner)
    made = consult.create(ids, "Pelvis (synthetic)", owner)
    rule = PlanRule.dutch([2, 3, 2, 2][: len(ids)]).model_copy(update={"action": "Refer for protons"})
    consult.agree(consult.open_consultation([made]), rule)
    return made, [open_study(each) for each in ids]


def predicted(studies, dose, **more):
    """Each study's own risk at the set's horizon, for a smoker of 70 with this dose to the bladder."""
    row = {"age": 70, "smoker": "yes", "bladder_mean_dose_gy": dose} | more
    typed = {"bladder_mean_dose_cgy": 100 * dose, "Smoker": "Y"}
    tables = (each.predict(pd.DataFrame([typed if i == 2 else row])) for i, each in enumerate(studies))
    return [table.filter(regex="^risk").iloc[0, -1] for table in tables]
