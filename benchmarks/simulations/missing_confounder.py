"""Whether the plain regression finds no effect of an exposure that has none, where its confounder has gaps.

Each cohort has 500 patients, and the confounder is missing at random in 30%: more often with a high exposure,
and with the event. The exposure's 95% interval should cover 1 in 93% to 97% of cohorts, and its mean ratio
be within 0.02 of 1. Run as `python -m benchmarks.simulations.missing_confounder [COHORTS] [SETTING...]`.
"""

import sys

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, stdtrit

from riskcore import Spec
from riskcore.analysis.prepare.equation import encoder_for, fit_equation, imputations_for
from riskcore.analysis.prepare.outcomes import Outcomes
from riskcore.base.tasks import one_thread
from riskcore.data.cohort import Column

PATIENTS, MISSING = 500, 0.3
SETTINGS = ("number", "category", "over time")


def cohort(setting: str, seed: int) -> tuple[Spec, list[Column], np.ndarray, Outcomes]:
    random = np.random.default_rng(seed)
    confounder, levels = random.normal(size=PATIENTS), ()
    linear = values = confounder
    if setting == "category":
        values, levels = np.digitize(confounder, [-0.5, 0.5]).astype(float), ("low", "middle", "high")
        linear = 1.2 * (values - 1)
    exposure = 0.6 * linear + 0.8 * random.normal(size=PATIENTS)
    time, status, follow_up = np.full(PATIENTS, np.nan), random.random(PATIENTS) < expit(linear - 1.5), None
    if setting == "over time":
        exits = random.exponential(15 * np.exp(-linear)), random.uniform(1, 8, PATIENTS)
        time, status = np.minimum(*exits), np.less(*exits)
        follow_up = {"time": "years", "censored": "no", "horizons": [5]}
    odds = 0.7 * exposure + 0.7 * status
    odds += brentq(lambda shift: expit(odds + shift).mean() - MISSING, -9, 9)
    values = np.where(random.random(PATIENTS) < expit(odds), np.nan, values)
    columns = [
        Column(name="exposure", label="Exposure", kind="numeric"),
        Column(
            name="confounder", label="Confounder", kind="categorical" if levels else "numeric", levels=levels
        ),
    ]
    outcomes = Outcomes(status.astype(int), time, np.ones(PATIENTS), np.zeros(PATIENTS, int))
    spec = Spec(outcome="event", plain=True, seed=seed, follow_up=follow_up)
    return spec, columns, np.column_stack([exposure, values]), outcomes


def one_cohort(setting: str, seed: int) -> list[dict[str, object]]:
    spec, columns, values, outcomes = cohort(setting, seed)
    patient, rows = np.arange(PATIENTS), []
    encoder = encoder_for(spec, columns, values, outcomes.sampling, patient)
    for method, times in (("imputed", imputations_for(spec, values)), ("one value", 0)):
        fitted = fit_equation(
            spec, columns, encoder, values, outcomes, patient, errors=True, imputations=times
        )
        cause, fit = fitted.equation_.causes[0], fitted.regressions_[0]
        spare = (outcomes.event.sum() if spec.follow_up else PATIENTS) - len(cause.coefficients)
        freedom = fit.pooled.freedom(fit.design.back.toarray(), spare)[1] if fit.pooled else np.inf
        estimate, reach = cause.coefficients[1], stdtrit(freedom, 0.975) * cause.errors[1]
        rows.append(
            {"setting": setting, "gaps": method, "ratio": np.exp(estimate), "covers": abs(estimate) < reach}
        )
    return rows


@one_thread()
def main(cohorts: str = "1000", *settings: str) -> None:
    rows = (
        row
        for setting in settings or SETTINGS
        for seed in range(int(cohorts))
        for row in one_cohort(setting, seed)
    )
    table = pd.DataFrame(rows).groupby(["setting", "gaps"], sort=False).agg(["mean", "sem"])
    print(f"{cohorts} cohorts of {PATIENTS} patients")
    print(table.to_string(float_format="{:.3f}".format))


if __name__ == "__main__":
    main(*sys.argv[1:])
