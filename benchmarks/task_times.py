"""A runner that notes the CPU time of each task, in whichever process it runs."""

import time
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from riskcore.base.tasks import Runner


def _timed(function, *arguments):
    start = time.process_time()
    return function(*arguments) | {"cpu": np.array(time.process_time() - start)}


@dataclass
class TimingRunner(Runner):
    _rows: list = field(default_factory=list, init=False)

    def run(self, stage, tasks, on_result=None):
        wrapped = [
            replace(task, function=_timed, arguments=(task.function, *task.arguments)) for task in tasks
        ]
        results = super().run(stage, wrapped, on_result)
        for task, result in zip(tasks, results.values(), strict=True):
            size = sum(array.nbytes for array in result.values()) / 2**20
            self._rows.append((task.key.split("/")[1], float(result["cpu"]), task.seconds, size))
        return results

    @property
    def times(self) -> pd.DataFrame:
        """A row a task: its learner or other step, its CPU seconds, its `seconds` and its result's size."""
        return pd.DataFrame(self._rows, columns=["step", "cpu", "announced", "megabytes"])
