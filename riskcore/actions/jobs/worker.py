"""The process that fits a study. It is run with `python -m`, and given the study's id as its input."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil
from filelock import FileLock

from riskcore import store
from riskcore.actions.history import remembering
from riskcore.actions.jobs.launch import LONGEST_WAIT
from riskcore.actions.jobs.workspace import (
    SavedResults,
    Status,
    has_request,
    live_worker,
    load_request,
    release,
    save_state,
    saved_request,
    work,
)
from riskcore.analysis.prepare.prepared import Prepared, prepare
from riskcore.analysis.study import StudyData
from riskcore.base.errors import RiskcoreError, fault_report
from riskcore.base.tasks import Progress, Runner, one_thread
from riskcore.store.files import make_folder, remove, write

#: Space that is given back on a failure, so that even a full disk can be reported.
_RESERVE = "reserve"


Echo = Callable[[Progress], None] | None


def fit(study_id: str, runner: Runner, echo: Echo = None, prepared: Prepared | None = None) -> StudyData:
    """Do whatever the study lacks. A failure is left in its status, and raised.

    A caller that has `prepared` the study's request already saves that work.
    """
    return fit_candidates(study_id, runner, echo, fit_risk_model(study_id, runner, echo, prepared))


def fit_risk_model(
    study_id: str, runner: Runner, echo: Echo = None, prepared: Prepared | None = None
) -> Prepared | None:
    """Run the study's request and save the study, which can then be opened, unless that has been done."""
    if store.is_finished(study_id):
        return None
    with _reporting(study_id, runner, echo):
        with runner.working("Checking the cohort", 0):
            runner.warm_up("riskcore.actions.fit")
            prepared = prepared or prepare(*load_request(study_id))
        from riskcore.actions.fit import without_candidates

        study = without_candidates(prepared, runner, saved_request(study_id).lineage)
        store.save(study_id, remembering(study, store.record(study_id)))
    _clear_work(study_id)
    return prepared


def fit_candidates(
    study_id: str, runner: Runner, echo: Echo = None, prepared: Prepared | None = None
) -> StudyData:
    """Add the candidates if they are awaited, and return the whole study. Nothing else in it changes."""
    if has_request(study_id):  # the worker was killed just as the risk model was saved
        _clear_work(study_id)
    study = store.load(study_id)
    if not study.origin.awaits_candidates:
        return study
    with _reporting(study_id, runner, echo) as early:
        from riskcore.actions.fit import with_candidates

        study = with_candidates(study, prepared or prepare(*study.definition()), runner, early.extend)
        store.add_candidates(study_id, study)
    _clear_work(study_id)
    return study


@contextmanager
def _reporting(study_id: str, runner: Runner, echo: Echo) -> Iterator[list[dict[str, object]]]:
    """Keep the runner's results and its progress. Yields the list for the candidates' rows so far."""
    early: list[dict[str, object]] = []
    latest, written = Status(state="running"), 0.0

    def report(progress: Progress) -> None:
        nonlocal latest, written
        if echo:
            echo(progress)
        if progress.stage != latest.stage or time.monotonic() - written > 0.5:
            latest, written = Status(state="running", early=tuple(early), **vars(progress)), time.monotonic()
            with suppress(RiskcoreError):  # news of a run must never end it
                save_state(study_id, latest)

    try:
        write(make_folder(work(study_id)) / _RESERVE, bytes(2**17), durable=False)
        runner.saved, runner.on_progress = SavedResults(study_id), report
        yield early
    except Exception as error:
        message = _explain(error)
        _record_failure(study_id, latest.model_copy(update={"message": message}), error)
        if isinstance(error, RiskcoreError):
            raise
        raise RiskcoreError(message) from error


def _record_failure(study_id: str, latest: Status, error: Exception) -> None:
    """Leave the failure in the status. If not even that can be written, the study shows as interrupted."""
    with suppress(RiskcoreError), store.locked(study_id):
        remove(work(study_id) / _RESERVE)
        release(study_id)
        failed = Status(state="failed", stage=latest.stage, fraction=latest.fraction, message=latest.message)
        save_state(study_id, failed)
        if not isinstance(error, RiskcoreError):
            write(work(study_id) / "fault.txt", fault_report(error).encode())


def _clear_work(study_id: str) -> None:
    """Uploads and the request hold columns, such as names, that a finished study does not keep."""
    for path in work(study_id).iterdir():
        if path.name != "worker.json":
            remove(path)


def _explain(error: Exception) -> str:
    if isinstance(error, RiskcoreError):
        return str(error)
    if isinstance(error, MemoryError) or type(error).__name__ in ("TerminatedWorkerError", "KilledWorker"):
        return "A process was stopped, perhaps for lack of memory. Finished work is kept: resume the study."
    return (
        f"The run stopped on a fault in Riskcore ({type(error).__name__}). Finished work is kept. "
        "The file work/fault.txt in the study's folder says where, and holds no patient data."
    )


def finish(study_id: str) -> None:
    """Remove the work folder of a study that lacks nothing."""
    with store.locked(study_id):
        remove(work(study_id))


def _ahead(study_id: str, ticket: float) -> int:
    count = 0
    for other in store.ids():
        with suppress(store.UnknownStudy):
            worker = live_worker(other)
            count += bool(
                other != study_id and worker and worker.ticket < ticket and not store.is_finished(other)
            )
    return count


def _wait_for_turn(study_id: str, ticket: float) -> None:
    told = 0
    while ahead := _ahead(study_id, ticket):
        if ahead != told:
            stage = f"Waiting for {ahead} other stud{'y' if ahead == 1 else 'ies'}"
            save_state(study_id, Status(state="queued", stage=stage))
            told = ahead
        time.sleep(0.5)


def _yield_to_others(niceness: int, windows_class: str) -> None:
    me = psutil.Process()
    for process in (me, *me.children(recursive=True)):
        with suppress(psutil.Error):
            process.nice(getattr(psutil, windows_class, max(niceness, process.nice())))


def _await_study(runner: Runner) -> str:
    """The id, or nothing if the server ends first. The imports are done meanwhile."""
    runner.warm_up("riskcore.actions.fit")
    (timer := threading.Timer(LONGEST_WAIT, os._exit, [0])).start()
    study_id = sys.stdin.read()
    timer.cancel()
    return study_id


@one_thread()
def main() -> None:
    _yield_to_others(10, "BELOW_NORMAL_PRIORITY_CLASS")  # pages come before fitting
    runner = Runner(scheduler=os.environ.get("RISKCORE_SCHEDULER"))
    if not (study_id := _await_study(runner)):
        return
    with store.locked(study_id):  # until whoever started this process has named it
        me, prepared = live_worker(study_id), None
    if me is None or me.pid not in (os.getpid(), os.getppid()):  # on Windows, a launcher stands between
        return  # whoever started it was killed first
    if not store.is_finished(study_id):
        _wait_for_turn(study_id, me.ticket)
        with FileLock(store.root() / ".queue", mode=0o600):  # two tickets may be drawn in the same instant
            prepared = fit_risk_model(study_id, runner)
    if store.manifest(study_id).origin.awaits_candidates:
        # They have a queue of their own, so that another study's risk model need not wait for them.
        _yield_to_others(19, "IDLE_PRIORITY_CLASS")
        with suppress(RiskcoreError):
            save_state(study_id, Status(state="queued", stage="Waiting for their turn"))
        with FileLock(store.root() / ".candidates", mode=0o600):
            fit_candidates(study_id, runner, prepared=prepared)
    finish(study_id)


if __name__ == "__main__":
    main()
