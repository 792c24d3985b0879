"""How a study grows with its columns and horizons, and how true its announced time is.

Usage: python -m benchmarks.growth usual|wide|widest|horizons|gusto... [ANOTHER_CHECKOUT]

The wide tables and the one with 60 horizons are synthetic.
"""

import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.cohorts import FOLDER
from benchmarks.measure import ROOT, Run, checkouts, measure, side_by_side
from riskcore import example

_SECONDS = {"seconds": 1, "minute": 60, "minutes": 60, "hours": 3600}


def study(path: Path, root: Path, *options: str) -> Run:
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "riskcore.cli", "study", str(path), "--json", *options]
        run = measure(command, root, RISKCORE_HOME=home)
    told, line = next(each for each in run.lines if "This will take" in each[1])
    number, unit = re.search(r"about ([\d.]+|a) (\w+)", line).groups()
    times = [at for at, _ in run.lines if told <= at < run.answered]
    print(
        f"{path.stem}, in {root.name}: {run.wall:.0f} s, {run.cpu:.0f} CPU s, {run.megabytes / 1024:.2f} GB,"
        f" {run.disk_megabytes:.0f} MB on disk at most. Announced"
        f" {float(number.replace('a', '1')) * _SECONDS[unit]:.0f} s for {run.answered - told:.0f} s. Longest"
        f" silence {np.diff([*times, run.answered]).max():.0f} s",
        flush=True,
    )
    return run


def radiomics(folder: Path, columns: int, patients: int = 300) -> Path:
    """Noisy measures of twenty traits, of which two bear on the outcome. One cell in a hundred is a gap."""
    random = np.random.default_rng(0)
    traits = random.standard_normal((patients, 20))
    event = random.random(patients) < 1 / (1 + np.exp(1.7 - traits[:, 0] - 0.7 * traits[:, 1]))
    x = traits[:, np.arange(columns) % 20] * random.uniform(0, 1.5, columns)
    x = np.where(random.random(x.shape) < 0.01, np.nan, x + random.standard_normal(x.shape))
    table = pd.DataFrame(x.round(3)).add_prefix("feature_").assign(toxicity=np.where(event, "yes", "no"))
    table.to_csv(path := folder / f"{patients}_by_{columns}.csv", index=False)
    return path


def wide(folder: Path) -> None:
    for root in checkouts():
        narrow, broad = (study(radiomics(folder, n), root, "--outcome", "toxicity") for n in (200, 2000))
        print(f"Ten times the columns cost {broad.cpu / narrow.cpu:.1f} times the CPU", flush=True)


def widest(folder: Path) -> None:
    study(radiomics(folder, 4999), ROOT, "--outcome", "toxicity")  # 5,000 columns with the outcome


def horizons(folder: Path) -> None:
    example("ovarian", patients=2000).export.to_csv(path := folder / "60_horizons.csv", index=False)
    options = ["--outcome", "status", "--event", "ovarian insufficiency", "--time", "age_at_exit"]
    ages = ",".join(f"{age:.2f}" for age in np.linspace(21, 39, 60))
    study(path, ROOT, *options, "--censored", "censored", "--horizons", ages, "--model", "ensemble")


def real(name: str, *options: str) -> None:
    runs = [study(FOLDER / f"{name}.csv", root, *options) for root in checkouts()]
    side_by_side(f"{name}, the whole study", [run.wall for run in runs])


def usual(_: Path) -> None:
    real("radiotherapy_osteoradionecrosis", "--outcome", "osteoradionecrosis")
    clock = "--time", "time_years", "--censored", "censored", "--horizons", "5"
    real("rotterdam_competing", "--outcome", "event", "--event", "recurrence", *clock)


def gusto(_: Path) -> None:
    real("gusto_mi", "--outcome", "died_30d")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for part in (usual, wide, widest, horizons, gusto):
            if part.__name__ in sys.argv:
                part(Path(name))
