"""The grid's time beside Weka's, one after the other in one run. Use a quiet machine.

Usage: python -m benchmarks.weka_speed [--jars FOLDER] [--only PATTERN] [--cohort NAME]
       [--short | --without-weka]

Each side is a fresh process, timed from start to exit. Ours reads the cohort, fills gaps and resamples in
every fold; Weka is handed prepared tables. The whole grid takes Weka about 12 minutes, and four fifths of
that is its neural network, whose time is in step with the rows. With --short, Weka fits each network to the
whole training half alone, and that time is counted ten times: ten folds of nine tenths, and the whole.
"""

import argparse
import io
import json
import re
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import pandas as pd

from benchmarks.measure import Run, measure, whole_study
from benchmarks.task_times import TimingRunner
from benchmarks.weka_tables import SHARED, installed_jars, read_design, weka_command
from riskcore.data.spec import RESAMPLERS, Spec
from riskcore.stats.learners.registry import LEARNERS

FOLDS = 10
NAMES = [f"{learner}/{resampler}" for resampler in RESAMPLERS for learner in LEARNERS] + [
    f"{learner}/cost{penalty}" for learner in ("rf", "nb", "lmt") for penalty in range(10, 101, 10)
]


def spec_for(names: list[str]) -> Spec:
    pairs = [name.split("/") for name in names]
    plain = [pair for pair in pairs if pair[1] in RESAMPLERS]
    costs = [pair for pair in pairs if pair[1] not in RESAMPLERS]
    learners, resamplers, sweep, penalties = (
        tuple(dict.fromkeys(pair[side] for pair in group)) for group in (plain, costs) for side in (0, 1)
    )
    if not plain or len(learners) * len(resamplers) + len(sweep) * len(penalties) != len(names):
        sys.exit("--only must match some classifiers by some resamplers, such as '(nb|c45)/(none|rus)'.")
    values = tuple(float(penalty.removeprefix("cost")) for penalty in penalties)
    return Spec(outcome="y", learners=learners, resamplers=resamplers, sweep=sweep, penalties=values or None)


def run_ours(cohort: str, names: list[str], jobs: int) -> None:
    """Print each learner's CPU seconds, and when the first candidate came, as JSON."""
    runner, arrivals = TimingRunner(jobs), []
    runner.warm_up("riskcore.analysis.candidates.grid")  # as a study does
    from riskcore.analysis.candidates.grid import fit_candidates

    design = read_design(cohort, FOLDS)
    grid = fit_candidates(design, spec_for(names), runner, lambda _: arrivals.append(time.time()))
    if {candidate.name for candidate in grid.candidates if candidate.failure is None} != set(names):
        sys.exit("Some candidates failed, so the times cannot be compared.")
    seconds = runner.times.groupby("step").cpu.sum().to_dict()
    print(
        json.dumps({"seconds": seconds, "first": arrivals[0], "notices": [n.message for n in grid.notices]})
    )


def run_weka(cohort: str, jars: Path, names: list[str], short: bool) -> tuple[Run, pd.DataFrame]:
    def run(names: list[str], folds: int) -> tuple[Run, pd.DataFrame]:
        with tempfile.TemporaryDirectory() as folder:
            found = measure(weka_command(read_design(cohort), jars, Path(folder), folds, "|".join(names)))
        return found, pd.read_csv(io.StringIO(found.output))

    networks = [name for name in names if short and name.startswith("ann/")]
    weka, table = run([name for name in names if name not in networks], FOLDS)
    if not networks:
        return weka, table
    estimated = run(networks, 0)[1].eval(f"cpu_seconds = cpu_seconds * {FOLDS}")
    added = estimated.cpu_seconds.sum()
    print(f"Weka's figures include {added:.0f} s for its networks, estimated from a tenth of their work")
    return replace(weka, wall=weka.wall + added, cpu=weka.cpu + added), pd.concat(
        [table, estimated], ignore_index=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--jars", type=Path, default=installed_jars(), help="weka/lib of python-weka-wrapper3"
    )
    parser.add_argument("--only", default=".*", help="a pattern of candidates, such as '(nb|c45)/(none|rus)'")
    parser.add_argument("--cohort", default="radiotherapy_osteoradionecrosis")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--short", action="store_true", help="time a tenth of the work of Weka's network")
    parser.add_argument("--without-weka", action="store_true", help="time our side alone")
    parser.add_argument("--without-study", action="store_true", help="do not time the whole study too")
    parser.add_argument("--ours", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    names = [name for name in NAMES if re.fullmatch(options.only, name)]
    spec_for(names)
    if options.ours:
        return run_ours(options.cohort, names, options.jobs)
    if not (options.without_weka or options.jars):
        parser.error("install python-weka-wrapper3, or give --jars")

    measure([sys.executable, "-m", "riskcore.stats.learners.warm"])
    ours = measure([sys.executable, "-m", "benchmarks.weka_speed", "--ours", *sys.argv[1:]])
    details = json.loads(ours.output)
    print(f"{len(names)} candidates with {FOLDS}-fold CV on {options.cohort}", *details["notices"], sep="\n")
    print(f"First candidate after {details['first'] - ours.started:.1f} s")
    runs, learners = {f"ours, {options.jobs} workers": ours}, pd.DataFrame({"ours": details["seconds"]})
    if names == NAMES and not options.without_study:
        runs["the whole study"] = whole_study(
            SHARED / "cohorts" / f"{options.cohort}.csv",
            "--penalties",
            ",".join(map(str, range(10, 101, 10))),
            "--jobs",
            str(options.jobs),
        )
    if not options.without_weka:
        weka, table = run_weka(options.cohort, options.jars, names, options.short)
        runs["Weka"] = weka
        if set(table.model) != set(names):
            sys.exit("Weka ran other candidates than we did.")
        families = [LEARNERS[name.split("/")[0]].family for name in table.model]
        learners["Weka"] = table.cpu_seconds.groupby(families).sum()
        learners["ratio"] = learners.Weka / learners.ours
        print(f"Wall ratio {weka.wall / ours.wall:.1f}; CPU ratio {weka.cpu / ours.cpu:.1f}")
    for name, run in runs.items():
        print(f"{name}: {run.wall:.1f} s wall, {run.cpu:.1f} s CPU, peak {run.megabytes:.0f} MB")
    print("CPU seconds by learner (fill and smote are preparation)", learners.round(2).to_string(), sep="\n")


if __name__ == "__main__":
    main()
