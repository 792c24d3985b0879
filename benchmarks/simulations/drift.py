"""The drift chart, and pooling across centres, on synthetic patients whose true risks are known.

The chart's targets are false alarms in under 10% of cohorts of 2,000 patients, and that it catches a doubling
of the odds. Run as `python -m benchmarks.simulations.drift [COHORTS]`.
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit

from riskcore.analysis.evidence.drift import Alarm, alarms, cusum_table
from riskcore.analysis.evidence.figures import scored_at
from riskcore.analysis.evidence.pooling import pooled_centres
from riskcore.analysis.evidence.subgroups import subgroup_table
from riskcore.analysis.prepare.outcomes import Outcomes

PATIENTS, CHANGE, HORIZON = 2000, 1000, 2.0
DATES = pd.Series(pd.date_range("2015-01-01", "2022-12-31", PATIENTS))
#: The mean log-odds, and whether follow-up is censored.
SETTINGS = {
    "yes/no, 5% events": (-3.4, False),
    "yes/no, 15% events": (-2.05, False),
    "censored, 15% events": (-2.05, True),
}


def _yes_no(event: np.ndarray) -> Outcomes:
    size = len(event)
    return Outcomes(event.astype(int), np.full(size, np.nan), np.ones(size), np.zeros(size, int))


def _censored(risk: np.ndarray, random: np.random.Generator) -> Outcomes:
    """A quarter are lost by the horizon, others die, and follow-up closes a year after the last entry."""
    event = random.random(PATIENTS) < risk
    end = np.where(event, random.uniform(0, HORIZON, PATIENTS), random.exponential(20, PATIENTS))
    lost = np.minimum(random.exponential(7, PATIENTS), np.linspace(9, 1, PATIENTS))
    status = np.where(lost < end, 0, np.where(event, 1, 2))
    return Outcomes(status, np.minimum(end, lost), np.ones(PATIENTS), np.zeros(PATIENTS, int))


def alarms_in(mean: float, censored: bool, odds_ratio: float, seed: int) -> list[Alarm]:
    """Of one cohort, in which the odds change after `CHANGE` patients."""
    random = np.random.default_rng([seed, 1])
    odds = random.normal(mean, 1, PATIENTS)
    true = expit(odds + np.log(odds_ratio) * (np.arange(PATIENTS) >= CHANGE))
    outcomes = _censored(true, random) if censored else _yes_no(random.random(PATIENTS) < true)
    horizon = HORIZON if censored else None
    return alarms(cusum_table(scored_at(outcomes, expit(odds), np.arange(PATIENTS), horizon), horizon, DATES))


def chart(cohorts: int) -> None:
    for name, setting in SETTINGS.items():
        false = np.mean([bool(alarms_in(*setting, 1, seed)) for seed in range(cohorts)])
        found = [
            next((each for each in alarms_in(*setting, 2, seed) if each.side == "more"), None)
            for seed in range(cohorts)
        ]
        # An alarm before the change is a false one, and a miss counts as the longest delay.
        found = [each for each in found if not each or each.raised["patients"] > CHANGE]
        delays = [each.raised["patients"] - CHANGE if each else np.inf for each in found]
        errors = [abs(each.began["patients"] - CHANGE) for each in found if each]
        print(
            f"{name}: false alarms {false:.1%}. A doubling is caught in {np.isfinite(delays).mean():.1%},"
            f" with a median delay of {np.median(delays):.0f} patients. Its start is placed a median of"
            f" {np.median(errors):.0f} patients from the true one."
        )


def pooling(cohorts: int, centres: int = 10, size: int = 300) -> None:
    """Each centre's risks are the model's times its own O/E, which is log-normal about 1."""
    covered, centre = [], np.repeat(np.arange(centres), size)
    for seed in range(cohorts):
        random = np.random.default_rng([seed, 2])
        *own, new = np.exp(random.normal(0, 0.25, centres + 1))
        risk = expit(random.normal(-2.5, 0.8, len(centre)))
        outcomes = _yes_no(random.random(len(centre)) < risk * np.array(own)[centre])
        scored = scored_at(outcomes, risk, np.arange(len(centre)), None)
        oe = pooled_centres(subgroup_table(scored, None, pd.Series(centre, dtype="category"))).loc["oe"]
        covered.append((oe["low"] <= 1 <= oe["high"], oe["new_low"] <= new <= oe["new_high"]))
    mean, further = np.mean(covered, axis=0)
    print(
        f"{centres} centres of {size}: the pooled O/E's interval holds the truth in {mean:.1%}, and the range"
        f" holds a new centre's in {further:.1%}."
    )


if __name__ == "__main__":
    number = int(sys.argv[1]) if sys.argv[1:] else 500
    chart(number)
    pooling(number)
