"""Headers become courses: which dose files add up to a patient's dose, and on which structures."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import PurePosixPath
from typing import NamedTuple

from riskcore.data.dose.dicom.headers import Header
from riskcore.data.dose.files import DoseFile
from riskcore.data.dose.findings import Findings, UnusableDose
from riskcore.data.dose.options import DoseOptions, is_phase

#: The kinds of dose (Dose Summation Type) that can make up a plan's, the most complete first.
_KINDS = ("PLAN", "MULTI_PLAN", "FRACTION", "BEAM", "FRACTION_SESSION", "BEAM_SESSION")


class DicomFile(NamedTuple):
    file: DoseFile
    header: Header


@dataclass(frozen=True)
class Phase:
    """Doses that are given together, in the same fractions."""

    doses: tuple[DoseFile, ...]
    fractions: int | None
    #: The Dose Summation Type of its files.
    kind: str
    #: That of its plan, where it is the whole of that.
    prescription: float | None


@dataclass
class Course:
    """What one set of curves is computed from: a plan, or a sum of plans. With no phases, it is unusable."""

    findings: Findings
    frame: str
    #: The UIDs of its plans.
    plans: tuple[str, ...]
    phases: list[Phase] = field(default_factory=list)
    structures: DoseFile | None = None
    prescription: float | None = None


def link(files: Sequence[DicomFile], options: DoseOptions) -> tuple[list[Course], list[Findings]]:
    """The courses that can be computed, and what must be said of the other files."""
    files = _without_copies(files)
    index: dict[tuple[str, str], list[DicomFile]] = defaultdict(list)
    doses: dict[tuple[object, ...], list[DicomFile]] = defaultdict(list)
    for each in files:
        header = each.header
        if header.modality == "RTDOSE":
            doses[header.patient, header.frames, header.plans or header.uid].append(each)
        else:
            for uid in {header.uid, *header.frames}:
                index[header.modality, uid].append(each)

    patients: dict[str | None, list[Course]] = defaultdict(list)
    for group in doses.values():
        for alternative in _alternatives(group):
            course = _course(alternative, group, index, options)
            patients[course.findings.patient].append(course)
    courses = [course for own in patients.values() for course in _with_phases_added(own, options.phases)]

    used = {name for each in files if each.header.modality == "RTDOSE" for name in _names(each.header)}
    others = [course.findings for course in courses if not course.phases]
    unused = {each.header.patient: each.file for each in files if used.isdisjoint(_names(each.header))}
    for patient, file in unused.items():
        others.append(Findings(patient or None, file=file.name))
        others[-1].note("dose_left_out.no_dose")
    return [course for course in courses if course.phases], others


def _names(header: Header) -> set[str]:
    """What ties a structure set or a plan to a dose that is there."""
    return {header.patient, *header.plans, *([header.uid] if header.modality == "RTPLAN" else [])}


def _without_copies(files: Sequence[DicomFile]) -> list[DicomFile]:
    """By their contents, as an anonymiser may give different files one UID."""
    repeats = Counter((each.header.uid, each.header.patient) for each in files)
    distinct: dict[object, DicomFile] = {}
    for position, each in enumerate(files):
        key: object = position
        if repeats[each.header.uid, each.header.patient] > 1:
            with Findings().attempt():  # a file that cannot be read is reported when its turn comes
                key = sha256(each.file.read()).digest()
        distinct.setdefault(key, each)
    return list(distinct.values())


def _alternatives(doses: list[DicomFile]) -> list[list[DicomFile]]:
    """Of one plan's dose files, those of the most complete kind: each alone if it is a whole dose."""

    def rank(dose: DicomFile) -> tuple[bool, int, bool]:
        kind, dose_type = dose.header.summation, dose.header.dose_type
        return dose_type == "ERROR", (*_KINDS, kind).index(kind), dose_type != "EFFECTIVE"

    best = [dose for dose in doses if rank(dose) == min(map(rank, doses))]
    return [[dose] for dose in best] if best[0].header.summation.endswith("PLAN") else [best]


def _nearest(candidates: list[DicomFile], dose: DicomFile) -> list[DicomFile]:
    """Among files with one UID, those of the dose's patient, and of these those in its folder."""
    own = [each for each in candidates if each.header.patient == dose.header.patient] or candidates
    folder = PurePosixPath(dose.file.name).parent
    return [each for each in own if PurePosixPath(each.file.name).parent == folder] or own


def _course(
    doses: list[DicomFile],
    group: list[DicomFile],
    index: dict[tuple[str, str], list[DicomFile]],
    options: DoseOptions,
) -> Course:
    dose, header = doses[0], doses[0].header
    candidates = [_nearest(index["RTPLAN", uid], dose) for uid in header.plans]
    plans = [each[0].header for each in candidates if each]
    label = " + ".join(plan.label for plan in plans) if len(plans) == len(header.plans) else ""
    uids = header.plans or (header.uid,)
    findings = Findings(header.patient or dose.file.name, label or f"UID ...{uids[0][-8:]}")
    course = Course(findings, header.frames[0], uids)
    with findings.attempt():
        if any(each.header != own[0].header for own in candidates for each in own):
            raise UnusableDose("which_plan")
        structures = _structure_set(dose, plans, index, findings)
        plan = plans[0] if plans and len(header.plans) == 1 else None
        course.phases = _phases(doses, plan, findings, options)
        course.structures, course.prescription = structures.file, plan.prescription if plan else None
        if not header.patient:
            findings.note("dose_doubt.no_id")
        elif ids := {each.patient for each in (structures.header, *plans)} - {header.patient, ""}:
            findings.note("dose_doubt.other_id", ids=sorted(ids))
        if unused := sum(
            (each.header.summation, each.header.dose_type) != (header.summation, header.dose_type)
            for each in group
        ):
            findings.note("dose_note.parts_unused", number=unused)
        if header.dose_type == "EFFECTIVE":
            findings.note("dose_note.effective")
        elif plan and plan.ions:
            findings.note("dose_doubt.unweighted")
    return course


def _structure_set(
    dose: DicomFile, plans: list[Header], index: dict[tuple[str, str], list[DicomFile]], findings: Findings
) -> DicomFile:
    """The one that the dose or its plan names, or else the patient's only one in its frame of reference."""
    uid = next((each.structure_set for each in (dose.header, *plans) if each.structure_set), "")
    named = _nearest(index["RTSTRUCT", uid], dose) if uid else []
    in_frame = index["RTSTRUCT", dose.header.frames[0]]
    found = named or [each for each in in_frame if each.header.patient == dose.header.patient]
    if len(found) != 1:
        raise UnusableDose("which_structures" if found else "no_structures")
    if uid and not named:
        findings.note("dose_doubt.other_structures")
    return found[0]


def _phases(
    doses: list[DicomFile], plan: Header | None, findings: Findings, options: DoseOptions
) -> list[Phase]:
    """A phase for each fraction group, once the files are known to hold the whole plan."""
    kind, planned = doses[0].header.summation, plan.fractions if plan else {}
    if kind not in _KINDS or doses[0].header.dose_type == "ERROR":
        raise UnusableDose("kind", kind="ERROR" if kind in _KINDS else kind or "unstated")
    prescription = plan.prescription if plan else None
    if kind.endswith("PLAN"):
        fractions = next(iter(planned.values())) if len(planned) == 1 else None
        return [Phase((doses[0].file,), fractions, kind, prescription)]

    groups: dict[int, list[DicomFile]] = defaultdict(list)
    for dose in doses:
        groups[next(iter(dose.header.beams or planned), 1)].append(dose)
    if planned and groups.keys() != planned.keys():
        raise UnusableDose("beams")
    phases = []
    for number, own in sorted(groups.items()):
        beams = sorted(beam for dose in own for beam in dose.header.beams.get(number, ()))
        if kind.startswith("BEAM"):
            expected = plan.beams[number] if plan and planned else set(beams)
            if beams != sorted(expected) or len(beams) < len(own):
                raise UnusableDose("beams")
        elif len(own) > 1:
            raise UnusableDose("beams")
        if kind.endswith("SESSION") and not (planned.get(number) or options.fractions):
            raise UnusableDose("session")
        files = tuple(dose.file for dose in own)
        phases.append(Phase(files, planned.get(number), kind, prescription if len(groups) == 1 else None))
    if kind.startswith("BEAM"):
        findings.note("dose_note.beams_added" if planned else "dose_doubt.beams_unchecked")
    if kind == "FRACTION" or kind.endswith("SESSION"):
        findings.note("dose_note.fraction_group" if kind == "FRACTION" else "dose_note.session")
    return phases


def _with_phases_added(courses: list[Course], patterns: Sequence[str]) -> list[Course]:
    """One patient's courses, with those that the `patterns` name made one."""
    parts = [course for course in courses if is_phase(course.findings.plan, patterns)]
    labels = [part.findings.plan for part in parts]
    if absent := [each for each in patterns if not any(is_phase(label, [each]) for label in labels)]:
        (parts or courses)[0].findings.note("dose_doubt.phase_absent", phases=absent)
    if len(parts) < 2:
        return courses
    # The phase with most fractions comes first, and lends its structures.
    parts.sort(key=lambda part: (-sum(phase.fractions or 0 for phase in part.phases), part.findings.plan))
    findings = Findings(parts[0].findings.patient, " + ".join(part.findings.plan for part in parts))
    whole = Course(findings, parts[0].frame, tuple(uid for part in parts for uid in part.plans))
    with findings.attempt():
        if not all(part.phases for part in parts):
            raise UnusableDose("phase_unusable")
        if len({part.frame for part in parts}) > 1:
            raise UnusableDose("phases_apart")
        if len(set(whole.plans)) < len(whole.plans):
            raise UnusableDose("phases_overlap")
        whole.phases = [phase for part in parts for phase in part.phases]
        whole.structures = parts[0].structures
        if all(part.prescription for part in parts):
            whole.prescription = sum(part.prescription or 0 for part in parts)
        if any(part.structures is not whole.structures for part in parts):
            findings.note("dose_doubt.phase_structures")
        findings.note("dose_note.phases_added", number=len(parts))
    for part in parts:
        part.phases = []  # only its notices remain
    return [*courses, whole]
