import threading

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from riskcore.base import tasks
from riskcore.base.tasks import Runner, Task, one_thread


def test_progress_moves_during_a_long_task_but_never_passes_it(monkeypatch):
    monkeypatch.setattr(tasks, "_TICK", 0.01)
    seen, enough = [], threading.Event()

    def watch(progress):
        seen.append(progress.fraction)
        if len(seen) == 5:
            enough.set()

    def long():
        return {"waited": np.array(enough.wait(30))}

    runner = Runner(jobs=1, on_progress=watch, expected_seconds=4)
    runner.run("Fitting", [Task("long", long, (), 1.0)])
    assert 0 == seen[0] < seen[1] < seen[2] < seen[3] < seen[4] < seen[-1] == 0.25
    with runner.working("Summing up", 3):
        pass
    runner.report("Done")
    assert seen[-1] == 1


def test_one_thread_gives_the_callers_threads_back():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before = threads()
        assert one_thread()(threads)() == {1}
        assert threads() == before
