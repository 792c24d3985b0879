"""What each DICOM file is and which others it refers to, without its grid, contours or patient's name."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydicom import Dataset, dcmread
from pydicom.filereader import read_partial
from pydicom.tag import Tag

from riskcore.base.notices import Frozen
from riskcore.data.dose.files import DoseFile
from riskcore.data.dose.findings import UnusableDose

_MODALITY, _FRAMES = Tag("Modality"), Tag("StructureSetROISequence")


class Header(Frozen):
    modality: str
    uid: str
    patient: str
    #: The UIDs of its frames of reference.
    frames: tuple[str, ...] = ()
    #: The UID of the structure set that it names.
    structure_set: str = ""
    # Of a dose.
    plans: tuple[str, ...] = ()
    summation: str = ""
    dose_type: str = ""
    #: Of a dose or a plan: by fraction group, the numbers of its beams.
    beams: dict[int, tuple[int, ...]] = {}  # noqa: RUF012
    # Of a plan.
    label: str = ""
    ions: bool = False
    prescription: float | None = None
    #: By fraction group.
    fractions: dict[int, int | None] = {}  # noqa: RUF012


def is_dicom(start: bytes) -> bool:
    """Some systems write no preamble, and start with a tag of group 2 or 8."""
    return start[128:132] == b"DICM" or (start[:2] in (b"\x02\0", b"\x08\0") and start[3:4] == b"\0")


@contextmanager
def parsing(file: DoseFile) -> Iterator[None]:
    """pydicom parses a value when it is first used, with errors of any type and warnings that quote it."""
    with warnings.catch_warnings(action="ignore"):
        try:
            yield
        except UnusableDose:
            raise
        except Exception:
            raise UnusableDose("damaged", damaged=file.name) from None


def read_dataset(file: DoseFile, *, pixels: bool = True) -> Dataset:
    """pydicom takes a value that is cut short for a whole one, so the last one's length is checked."""
    with file.open() as stream:
        dataset = dcmread(stream, force=True, stop_before_pixels=not pixels)
    last: Any = dataset.get_item(max(dataset.keys()))
    if last.is_raw and last.length not in (len(last.value or b""), 0xFFFFFFFF):
        raise EOFError
    return dataset


def read_header(file: DoseFile) -> Header | None:
    """None for an image or any other object, of which only the first few tags are read."""
    with parsing(file):
        start = _read_until(file, _MODALITY)
        match start.get("Modality"):
            case "RTDOSE":
                return _dose(read_dataset(file, pixels=False))
            case "RTPLAN":
                return _plan(read_dataset(file))
            case "RTSTRUCT":
                dataset = _read_until(file, _FRAMES)
                frames = {text(roi, "ReferencedFrameOfReferenceUID") for roi in dataset[_FRAMES]}
                return _header(dataset, frames=sorted(frames))
            case None if "Directory" not in start.file_meta.MediaStorageSOPClassUID.name:
                raise EOFError
    return None


def text(dataset: Dataset, keyword: str) -> str:
    return str(dataset.get(keyword) or "").strip()


def _read_until(file: DoseFile, last: int) -> Any:
    with file.open() as stream:
        return read_partial(stream, lambda tag, *_: tag > last, force=True)  # type: ignore[arg-type]


def _referenced(dataset: Dataset, sequence: str) -> list[str]:
    return [text(item, "ReferencedSOPInstanceUID") for item in dataset.get(sequence, ())]


def _header(dataset: Dataset, **fields: Any) -> Header:
    return Header(
        modality=dataset.Modality,
        uid=text(dataset, "SOPInstanceUID"),
        patient=text(dataset, "PatientID"),
        structure_set=next(iter(_referenced(dataset, "ReferencedStructureSetSequence")), ""),
        **fields,
    )


def _dose(dataset: Dataset) -> Header:
    return _header(
        dataset,
        frames=[text(dataset, "FrameOfReferenceUID")],
        plans=_referenced(dataset, "ReferencedRTPlanSequence"),
        summation=text(dataset, "DoseSummationType").upper(),
        dose_type=text(dataset, "DoseType").upper(),
        beams={
            int(group.get("ReferencedFractionGroupNumber") or 1): [
                int(beam.ReferencedBeamNumber) for beam in group.get("ReferencedBeamSequence", ())
            ]
            for plan in dataset.get("ReferencedRTPlanSequence", ())
            for group in plan.get("ReferencedFractionGroupSequence", ())
        },
    )


def _plan(dataset: Dataset) -> Header:
    groups = {
        int(group.get("FractionGroupNumber") or 1): group
        for group in dataset.get("FractionGroupSequence", ())
    }
    for_setup = {
        beam.BeamNumber
        for beam in dataset.get("BeamSequence") or dataset.get("IonBeamSequence", ())
        if text(beam, "TreatmentDeliveryType") not in ("", "TREATMENT")
    }
    targets = [
        float(reference.get("TargetPrescriptionDose") or 0)
        for reference in dataset.get("DoseReferenceSequence", ())
    ]
    return _header(
        dataset,
        label=text(dataset, "RTPlanLabel"),
        ions="IonBeamSequence" in dataset,
        prescription=max(targets, default=0) or None,
        fractions={
            number: max(int(group.get("NumberOfFractionsPlanned") or 0), 0) or None
            for number, group in groups.items()
        },
        beams={
            number: [
                int(beam.ReferencedBeamNumber)
                for beam in group.get("ReferencedBeamSequence", ())
                if beam.ReferencedBeamNumber not in for_setup and beam.get("BeamMeterset") != 0
            ]
            for number, group in groups.items()
        },
    )
