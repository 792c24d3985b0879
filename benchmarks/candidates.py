"""The CPU time of the 78 candidates and their diagnostics, step by step, beside the time announced.

Usage: python -m benchmarks.candidates [CASE ...] [--steps]

A case is `desquamation`, the name of a real cohort, or a synthetic table such as `300x2000`. With a `+`, as
in `300x2000+`, 2% of its cells are gaps. All run in one process, so the peak memory is the highest so far.
"""

import argparse
import re
import resource
import time

import numpy as np
import pandas as pd

from benchmarks.task_times import TimingRunner
from benchmarks.weka_tables import read_design
from riskcore import example
from riskcore.analysis.candidates.contest import design_of
from riskcore.analysis.candidates.diagnostics import diagnose
from riskcore.analysis.candidates.folds import DesignMatrix
from riskcore.analysis.candidates.grid import fit_candidates
from riskcore.analysis.prepare.prepared import prepare
from riskcore.base.tasks import slowness
from riskcore.data.spec import Spec
from riskcore.stats.learners.warm import warm

CASES = ("desquamation", "300x200", "300x2000", "300x200+", "300x2000+", "300x5000", "gusto_mi")


def synthetic(patients: int, columns: int, gaps: float) -> DesignMatrix:
    """Numbers that share 20 hidden factors. About a fifth have the event, which depends on two columns."""
    random = np.random.default_rng(0)
    shared = random.normal(size=(patients, 20)) @ random.normal(size=(20, columns)) / np.sqrt(20)
    values = shared + random.normal(size=shared.shape)
    label = (values[:, 0] + values[:, 1] + random.logistic(size=patients) > 2.3).astype(int)
    values[random.random(values.shape) < gaps] = np.nan
    fold = np.argsort(np.argsort(label, kind="stable")) % 10
    return DesignMatrix(values, np.zeros(columns, bool), tuple(map(str, range(columns))), label, fold)


def design_for(case: str) -> DesignMatrix:
    if shape := re.fullmatch(r"(\d+)x(\d+)(\+?)", case):
        return synthetic(int(shape[1]), int(shape[2]), 0.02 if shape[3] else 0.0)
    if case == "desquamation":
        made = example(case)
        return design_of(prepare(made.cohort, made.spec))
    return read_design(case)


def task_times(design: DesignMatrix) -> pd.DataFrame:
    spec, runner = Spec(outcome="y", sweep=("rf", "nb", "lmt")), TimingRunner(1)
    grid = fit_candidates(design, spec, runner)
    assert not any(candidate.failure for candidate in grid.candidates)
    diagnose(design, spec, grid.parts, "rf/rus", "rf/rus", runner)
    return runner.times.eval(f"announced = announced * {slowness()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", default=CASES)
    parser.add_argument("--steps", action="store_true", help="show each step")
    options = parser.parse_args()
    warm()
    print(f"This machine's slowness is {slowness():.2f}")
    for case in options.cases:
        design, started = design_for(case), time.process_time()
        tasks = task_times(design)
        print(
            f"{case}: {time.process_time() - started:.1f} CPU s, announced {tasks.announced.sum():.1f};"
            f" longest task {tasks.cpu.max():.1f} s; work files {tasks.megabytes.sum():.1f} MB; peak"
            f" {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB",
            flush=True,
        )
        if options.steps:
            print(tasks.groupby("step", sort=False).sum().round(2).T.to_string(), flush=True)


if __name__ == "__main__":
    main()
