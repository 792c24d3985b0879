"""The calculator's size, its largest gap from `predict`, and the time from a key to the new risk in Chromium.

The time is what the page's thread spends on the processor until the next frame is painted.

Usage: python -m benchmarks.patient.calculator
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from riskcore import Study, example, run_study
from riskcore.analysis.patient.view import cohort_row
from tests.browser.calculator import fill, largest_gap, made_up, opened
from tests.browser.dashboard import chromium
from tests.cohorts import time_table

LEAN = {"quick": True, "folds": 2, "jobs": 1, "learners": ["nb"], "resamplers": ["none"], "sweep": []}


def twenty_inputs() -> pd.DataFrame:
    """Synthetic, and the largest such equation: a spline for nearly every input, and competing events."""
    table, random = time_table(2000), np.random.default_rng(0)
    more = {f"marker_{k}": table["size_mm"] + random.gamma(4, 8, len(table)) for k in "abcdefghijklmnopq"}
    return table.assign(**more).round(3)


def studies() -> Iterator[tuple[str, Study]]:
    follow_up = {"time": "years", "censored": "censored", "horizons": (2, 5, 8)}
    cox = {"outcome": "status", "event": "relapse", "follow_up": follow_up, "model": "equation"}
    yield "Cox equation", run_study(twenty_inputs(), **cox, **LEAN)
    for name in ("ovarian", "desquamation"):
        made = example(name)
        for model in ("equation", "ensemble"):
            yield f"{name}, {model}", run_study(made.cohort, made.spec, model=model, **LEAN)


def key_times(page, study: Study, known: float, other_plan: bool) -> str:
    """Forty different values are typed into one field, so that no risk is remembered."""
    plan, random = cohort_row(study, 0)[0], np.random.default_rng(0)
    numbers = [name for name, value in plan.items() if isinstance(value, float)]
    typed = next((name for name in study.model.short_inputs if name in numbers[1:]), numbers[-1])
    fill(page, {}, "other")
    fill(page, {name: value for name, value in plan.items() if random.random() < known})
    fill(page, {numbers[0]: plan[numbers[0]] + 1} if other_plan else {}, "other")
    field = page.locator(f"#own-{list(study.model.columns).index(typed)}")
    clock, times = page.context.new_cdp_session(page), []
    clock.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy() -> float:
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        metrics = clock.send("Performance.getMetrics")["metrics"]
        return next(1000 * each["value"] for each in metrics if each["name"] == "TaskDuration")

    for i in range(40):
        field.evaluate("(own, text) => { own.value = text; own.focus(); }", f"{int(plan[typed])}.{i // 10}")
        before = busy()
        page.keyboard.press(str(i % 10))
        times.append(busy() - before)
    clock.detach()
    median, slowest = np.quantile(times, [0.5, 0.95])
    return f"{median:.0f} ({slowest:.0f}) ms"


def measured(browser, study: Study) -> str:
    with tempfile.TemporaryDirectory() as folder:
        page = opened(browser, Path(folder), study)
        size = sum(file.stat().st_size for file in Path(folder).iterdir())
    cases = {"all known": (1, False), "half known": (0.5, False), "half known, two plans": (0.5, True)}
    times = "; ".join(f"{name} {key_times(page, study, *case)}" for name, case in cases.items())
    gap = largest_gap(page, study, made_up(study))
    page.context.close()
    return f"{len(study.model.inputs)} inputs, {size / 1000:,.0f} kB, gap {gap:.0e}; {times}"


@threadpool_limits.wrap(1, "blas")
def main() -> None:
    print("Times are the median, and in brackets the 95th percentile.")
    with chromium() as browser:
        for name, study in studies():
            print(f"{name}: {measured(browser, study)}", flush=True)


if __name__ == "__main__":
    main()
