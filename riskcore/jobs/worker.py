"""The process that fits a study: `python -m riskcore.jobs.worker ID`."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress

import psutil
from filelock import FileLock

from riskcore import store
from riskcore.errors import RiskcoreError, fault_report
from riskcore.jobs.workspace import (
    SavedResults,
    Status,
    has_request,
    live_worker,
    load_request,
    release,
    save_state,
    work,
)
from riskcore.prepare.prepared import prepare
from riskcore.store.files import remove, write
from riskcore.study import StudyData
from riskcore.tasks import Progress, Runner

#: Space that is given back on a failure, so that even a full disk can be reported.
_RESERVE = "reserve"


def fit(study_id: str, runner: Runner, echo: Callable[[Progress], None] | None = None) -> StudyData:
    """Run the study's request to its end and save it. A failure is left in its status, and raised."""
    early: list[dict[str, object]] = []
    latest, written = Status(state="running"), 0.0

    def report(progress: Progress) -> None:
        nonlocal latest, written
        if echo:
            echo(progress)
        news = progress.stage != latest.stage or len(early) > len(latest.early)
        if news or time.monotonic() - written > 0.5:
            latest, written = Status(state="running", early=tuple(early), **vars(progress)), time.monotonic()
            save_state(study_id, latest)

    try:
        write(work(study_id) / _RESERVE, bytes(2**17), durable=False)
        runner.saved, runner.on_progress = SavedResults(study_id), report
        runner.warm_up("riskcore.run")
        prepared = prepare(*load_request(study_id))
        from riskcore.run import fit_study

        study = fit_study(prepared, runner, early.extend)
        store.save(study_id, study)
    except Exception as error:
        message = _explain(error)
        _record_failure(study_id, latest.model_copy(update={"message": message}), error)
        if isinstance(error, RiskcoreError):
            raise
        raise RiskcoreError(message) from error
    _clear_work(study_id)
    return study


def _record_failure(study_id: str, latest: Status, error: Exception) -> None:
    """If not even this can be written, the study shows as interrupted."""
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


def add_range(study_id: str, runner: Runner) -> None:
    """Make the bootstrap refits of a finished study, if it lacks them and has its patients."""
    from riskcore.fitting.ensemble import refit_on_samples

    if has_request(study_id):  # the worker was killed just as the study finished
        _clear_work(study_id)
    study = store.load(study_id)
    if study.patients and study.model.awaits_refits and not study.summary.recalibrated:
        runner.saved = SavedResults(study_id)
        store.add_refits(study_id, refit_on_samples(study, runner))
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


def main(study_id: str) -> None:
    # Pages come before fitting.
    psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", max(10, psutil.Process().nice())))
    scheduler = os.environ.get("RISKCORE_SCHEDULER")
    with store.locked(study_id):  # until whoever started this process has named it
        me = live_worker(study_id)
    if me is None or me.pid not in (os.getpid(), os.getppid()):  # on Windows, a launcher stands between
        return  # whoever started it was killed first
    if not store.is_finished(study_id):
        _wait_for_turn(study_id, me.ticket)
        with FileLock(store.root() / ".queue", mode=0o600):  # two tickets may be drawn in the same instant
            fit(study_id, Runner(scheduler=scheduler))
    add_range(study_id, Runner(scheduler=scheduler))


if __name__ == "__main__":
    main(sys.argv[1])
