"""Dose files of any kind become one set of curves, with a notice for whatever was decided or left out."""

import json
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

import numpy as np
from joblib import cpu_count

from riskcore.base.errors import RiskcoreError
from riskcore.base.notices import Notice
from riskcore.base.tasks import Progress, Result, Runner, Task
from riskcore.data.cohort import Upload
from riskcore.data.cohort.files.source import load
from riskcore.data.cohort.files.text import encoding_of, undecodable
from riskcore.data.curves.curve_set import CurveKey, CurveSet
from riskcore.data.dose import limits
from riskcore.data.dose.exports.eclipse import is_eclipse, read_eclipse
from riskcore.data.dose.exports.tables import read_table
from riskcore.data.dose.files import ZIP_START, DoseFile, DoseSource, list_files
from riskcore.data.dose.findings import Findings, UnusableDose
from riskcore.data.dose.gathering import Gathering
from riskcore.data.dose.options import DoseOptions

if TYPE_CHECKING:
    from riskcore.data.dose.dicom.linking import Course

#: So many files are one task, and so many tasks a worker are run between two reports of progress.
_FILES_A_TASK, _TASKS_A_ROUND = 25, 4
#: Less work than so many seconds is done sooner than workers start.
_WORTH_WORKERS = 4.0
#: Roughly, to sort a file, to read an export, and to compute a course.
_FILE_SECONDS, _EXPORT_SECONDS, _COURSE_SECONDS = 0.002, 0.1, 0.5


def read_curves(
    sources: Iterable[DoseSource],
    options: DoseOptions,
    jobs: int | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> tuple[CurveSet, list[Notice]]:
    """Read files, folders and ZIPs. What cannot be used becomes a notice, and stops nothing else.

    A worker holds one course's grids at a time. To cancel, raise from `on_progress`. If a source is absent or
    passes a limit, `RiskcoreError` is raised.
    """
    from riskcore.data.dose.dicom.headers import Header
    from riskcore.data.dose.dicom.linking import DicomFile, link

    def run(stage: str, tasks: list[Task]) -> Iterator[Result]:
        """The results in order, whose curves and notices are gathered on the way."""
        seconds = sum(task.seconds for task in tasks)
        workers = (jobs or cpu_count()) if seconds > _WORTH_WORKERS else 1
        latest = deque[Progress](maxlen=1)
        runner = Runner(workers, on_progress=latest.append, expected_seconds=seconds)
        for start in range(0, len(tasks), size := workers * _TASKS_A_ROUND):
            for result in runner.run(stage, tasks[start : start + size]).values():
                notices = map(Notice.model_validate, _from_json(result["notices"]))
                curves = [CurveSet.from_parquet(result[key].tobytes()) for key in result if key.isdigit()]
                gathering.add(curves, notices)
                yield result
            # Only between rounds, since a run that is cut short kills workers that other readings share.
            if on_progress:
                on_progress(latest[0])

    files, gathering = list_files(sources), Gathering(options)
    parts = [files[start : start + _FILES_A_TASK] for start in range(0, len(files), _FILES_A_TASK)]
    tasks = [Task(str(at), _sort, (part,), len(part) * _FILE_SECONDS) for at, part in enumerate(parts)]
    kinds = [kind for result in run("Sorting the files", tasks) for kind in _from_json(result["kinds"])]
    sorted_files = list(zip(files, kinds, strict=True))
    dicom = [DicomFile(file, Header(**kind)) for file, kind in sorted_files if isinstance(kind, dict)]
    courses, unusable = link(dicom, options)
    gathering.add([], (notice for findings in unusable for notice in findings.notices))

    exports = [(file, PurePosixPath(file.name)) for file, kind in sorted_files if kind == "export"]
    stems = Counter(stem for stem, _ in {(path.stem, path.parent.name) for _, path in exports})
    tasks = [
        Task(f"course {at}", _course, (each, options), _COURSE_SECONDS) for at, each in enumerate(courses)
    ]
    for at, (file, path) in enumerate(exports):
        # A file that names no patient goes by its name or, if other folders have that too, by its folder.
        owner = (
            (path.parent.name, path.stem) if stems[path.stem] > 1 and path.parent.name else (path.stem, "")
        )
        tasks.append(Task(f"export {at}", _export, (file, *owner, options), _EXPORT_SECONDS))
    deque(run("Reading the doses", tasks), maxlen=0)
    return gathering.finished()


def _sort(files: list[DoseFile]) -> Result:
    """Each file's kind: its DICOM-RT header, "export", or None if it is an image or cannot be used."""
    from riskcore.data.dose.dicom.headers import is_dicom, read_header

    kinds: list[Any] = [None] * len(files)
    found = [Findings(file=file.name) for file in files]
    for at, file in enumerate(files):
        with found[at].attempt():
            if file.size > limits.MAX_FILE_BYTES:
                raise UnusableDose("too_large", limit=f"{limits.MAX_FILE_BYTES / 1e6:,.0f} MB for a file")
            if is_dicom(start := file.read(132)):
                kinds[at] = header.model_dump() if (header := read_header(file)) else None
            elif start.startswith(ZIP_START) and file.member and file.name.lower().endswith(".zip"):
                raise UnusableDose("nested_zip")
            else:
                kinds[at] = "export"
    return _result(found) | {"kinds": _to_json(kinds)}


def _course(course: "Course", options: DoseOptions) -> Result:
    from riskcore.data.dose.dicom.computing import compute

    return _result([compute(course, options)])


def _export(file: DoseFile, patient: str, plan: str, options: DoseOptions) -> Result:
    unread = Findings(file=file.name)
    with unread.attempt():
        try:
            upload = load(Upload(PurePosixPath(file.name).name, file.read()))
            if upload.format == "text" and is_eclipse(text := _text(upload, options.encoding)):
                return _result(read_eclipse(text, patient, options))
            return _result(read_table(upload, patient, plan, options))
        except RiskcoreError as error:
            raise UnusableDose("unreadable", cause=str(error)) from None
    return _result([unread])


def _text(file: Upload, encoding: str | None) -> str:
    try:
        return file.data.decode(encoding or encoding_of(file.data, file.name))
    except UnicodeError:
        raise undecodable(file.name, encoding) from None


def _result(found: list[Findings]) -> Result:
    """As arrays: the notices, and the curves in numbered sets. A key that comes again starts a new set."""
    sets: list[dict[CurveKey, Any]] = []
    for findings in found:
        curves = {
            CurveKey(findings.patient or "", findings.plan, name): each
            for name, each in findings.curves.items()
        }
        if curves and (not sets or not sets[-1].keys().isdisjoint(curves.keys())):
            sets.append(curves)
        elif curves:
            sets[-1] |= curves
    packed = {str(at): np.frombuffer(CurveSet(each).to_parquet(), np.uint8) for at, each in enumerate(sets)}
    return packed | {"notices": _to_json([notice.model_dump() for each in found for notice in each.notices])}


def _to_json(value: Any) -> np.ndarray:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def _from_json(array: np.ndarray) -> Any:
    return json.loads(array.tobytes())
