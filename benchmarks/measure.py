"""The time and memory of a command, with all its child processes."""

import contextlib
import itertools
import os
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import psutil

from benchmarks.weka_tables import NOT_PREDICTORS


@dataclass(frozen=True)
class Run:
    output: str
    started: float
    wall: float
    cpu: float
    megabytes: float
    #: Each line of its standard error, with the seconds since the start.
    lines: list[tuple[float, str]]
    #: When it first wrote to standard output, and the most that was on disk under its RISKCORE_HOME.
    answered: float
    disk_megabytes: float


ROOT = Path(__file__).resolve().parents[1]


def checkouts() -> list[Path]:
    """This one, and any other that the command line names, to be measured beside it."""
    return [ROOT, *(Path(name).resolve() for name in sys.argv[1:] if Path(name, "riskcore").is_dir())]


def side_by_side(what: str, values: list[float], unit: str = "s") -> None:
    others = "".join(
        f"; the other checkout {each:.3g} {unit}, ratio {each / values[0]:.2f}" for each in values[1:]
    )
    print(f"{what}: {values[0]:.3g} {unit}{others}", flush=True)


def _on_disk(folder: str | None) -> int:
    with contextlib.suppress(OSError):  # a file that went as it was counted
        return sum(path.stat().st_size for path in Path(folder).rglob("*")) if folder else 0
    return 0


def measure(command: list[str], root: Path = ROOT, **environment: str) -> Run:
    """Run a command in the checkout `root`, sampling the CPU time and memory of it and all its children."""
    cpu, peak, disk, started, answered, lines = {}, 0, 0, time.time(), None, []
    variables = os.environ | environment | {"PYTHONPATH": str(root), "PYTHONUNBUFFERED": "1"}
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(
            command, cwd=root, env=variables, stdout=output, stderr=subprocess.PIPE, text=True
        )
        timed = ((time.time() - started, line.rstrip()) for line in process.stderr)
        threading.Thread(target=lines.extend, args=(timed,), daemon=True).start()
        for turn in itertools.takewhile(lambda _: process.poll() is None, itertools.count()):
            if turn % 20 == 0:
                disk = max(disk, _on_disk(environment.get("RISKCORE_HOME")))
            memory = 0
            with contextlib.suppress(psutil.NoSuchProcess):
                for member in [process, *process.children(recursive=True)]:
                    cpu[member.pid] = sum(member.cpu_times()[:2])
                    memory += member.memory_info().rss
            if answered is None and os.fstat(output.fileno()).st_size:
                answered = time.time() - started
            peak = max(peak, memory)
            time.sleep(0.1)
        wall = time.time() - started
        if process.returncode:
            sys.exit("\n".join(line for _, line in lines))
        output.seek(0)
        return Run(
            output.read(),
            started,
            wall,
            sum(cpu.values()),
            peak / 2**20,
            lines,
            answered or wall,
            disk / 2**20,
        )


def whole_study(path: Path, *options: str, root: Path = ROOT) -> Run:
    """The 78 candidates by the command line, with the diagnostics, the risk model and saving."""
    columns = list(pd.read_csv(path, nrows=0))
    command = [
        sys.executable,
        "-m",
        "riskcore.cli",
        "study",
        str(path.resolve()),
        "--outcome",
        columns[-1],
        "--json",
    ]
    command += [word for name in NOT_PREDICTORS if name in columns for word in ("--drop", name)]
    with tempfile.TemporaryDirectory() as home:
        return measure([*command, "--sweep", "rf,nb,lmt", *options], root, RISKCORE_HOME=home)
