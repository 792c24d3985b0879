"""How often the 95% intervals cover the truth in simulation, and how long they take.

The AUC's should cover it 92-98% of the time. The truth is each figure among two million simulated patients,
none of them censored. Run as `python -m benchmarks.simulations.intervals [SIMULATIONS]`.
"""

import sys
from collections.abc import Callable
from time import process_time
from typing import Any

import numpy as np
import pandas as pd

from riskcore.stats import metrics

HORIZON = 5.0
COMPETING_RATE = 0.03
#: Patients, the typical yearly rate of the event, and the yearly rate of censoring.
SCENARIOS = {
    "yes/no": (1000, 0.014, 0.0),
    "yes/no, small": (300, 0.014, 0.0),
    "censored": (1000, 0.03, 0.12),
    "censored, small": (300, 0.03, 0.12),
}


def simulate(
    rng: np.random.Generator, patients: int, event_rate: float, censoring_rate: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Time, status and true risk by the horizon, under constant hazards."""
    rate = event_rate * np.exp(rng.normal(size=patients))
    lost = rng.exponential(1 / censoring_rate, patients) if censoring_rate else np.full(patients, np.inf)
    times = np.array([lost, rng.exponential(1 / rate), rng.exponential(1 / COMPETING_RATE, patients)])
    either = rate + COMPETING_RATE
    return times.min(axis=0), times.argmin(axis=0), rate / either * -np.expm1(-either * HORIZON)


def intervals(time: np.ndarray, status: np.ndarray, risk: np.ndarray) -> dict[str, metrics.Estimate]:
    label, weight = metrics.censoring_weights(time, status, HORIZON)
    reweigh = metrics.censoring_reweigher(time, status, HORIZON) if (weight == 0).any() else None
    return metrics.performance_intervals(label, risk, weight, reweigh=reweigh)


def coverage(simulations: int, patients: int, event_rate: float, censoring_rate: float) -> pd.Series:
    rng = np.random.default_rng(0)
    time, status, risk = simulate(rng, 2_000_000, event_rate, 0)
    label, _ = metrics.horizon_labels(time, status, HORIZON)
    truth = metrics.performance(label, risk) | {"intercept": 0.0}
    covered = []
    for _ in range(simulations):
        found = intervals(*simulate(rng, patients, event_rate, censoring_rate))
        covered.append({name: found[name].low <= value <= found[name].high for name, value in truth.items()})
    return 100 * pd.DataFrame(covered).mean()


def seconds(function: Callable[..., Any], *arguments: Any) -> float:
    start = process_time()
    function(*arguments)
    return process_time() - start


def main() -> None:
    rng = np.random.default_rng(0)
    large, ages = simulate(rng, 40_000, 0.014, 0), simulate(rng, 7900, 0.03, 0.12)
    label = rng.random(20_000) < 0.1
    scores = rng.normal(0.4 + 0.2 * label[:, None], 0.2, (20_000, 78))
    print("CPU seconds")
    print(f"  {seconds(intervals, *large):5.2f}  every interval, 40,000 patients")
    print(f"  {sum(seconds(intervals, *ages) for _ in range(19)):5.2f}  the same, 19 horizons of 7,900")
    print(f"  {seconds(metrics.selection_optimism, label, scores):5.2f}  optimism, 78 candidates x 20,000")
    print(f"  {seconds(metrics.tied_with, label, scores, 0):5.2f}  ties with the hero, the same table")

    simulations = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    table = pd.DataFrame({name: coverage(simulations, *scenario) for name, scenario in SCENARIOS.items()})
    print(f"Coverage in % of {simulations} simulations\n{table.round(1)}")
    if not table.loc["auc"].between(92, 98).all():
        sys.exit("The AUC's interval misses its target of 92-98%.")


if __name__ == "__main__":
    main()
