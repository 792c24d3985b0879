"""The time and memory of a command, with all its child processes."""

import contextlib
import os
import subprocess
import sys
import tempfile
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


def measure(command: list[str], **environment: str) -> Run:
    """Run a command, sampling the CPU time and summed resident memory of it and all its children."""
    cpu, peak, started = {}, 0, time.time()
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(command, stdout=output, env=os.environ | environment)
        while process.poll() is None:
            memory = 0
            with contextlib.suppress(psutil.NoSuchProcess):
                for member in [process, *process.children(recursive=True)]:
                    cpu[member.pid] = sum(member.cpu_times()[:2])
                    memory += member.memory_info().rss
            peak = max(peak, memory)
            time.sleep(0.05)
        wall = time.time() - started
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return Run(output.read(), started, wall, sum(cpu.values()), peak / 2**20)


def whole_study(path: Path, *options: str) -> Run:
    """The 78 candidates by the command line, with the diagnostics, the risk model, its refits and saving."""
    columns = list(pd.read_csv(path, nrows=0))
    command = [sys.executable, "-m", "riskcore.cli", "study", str(path), "--outcome", columns[-1], "--json"]
    command += [word for name in NOT_PREDICTORS if name in columns for word in ("--drop", name)]
    with tempfile.TemporaryDirectory() as home:
        return measure([*command, "--sweep", "rf,nb,lmt", *options], RISKCORE_HOME=home)
