"""Synthetic DICOM-RT plans, of no patient, for examples and for trying the reader."""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pydicom import Dataset, FileMetaDataset, uid

from riskcore.data.cohort import Upload

#: The directions of a grid's rows and columns: head or feet first, and supine, prone or on either side.
ORIENTATIONS = {
    "HFS": (1, 0, 0, 0, 1, 0),
    "HFP": (-1, 0, 0, 0, -1, 0),
    "FFS": (-1, 0, 0, 0, 1, 0),
    "FFP": (1, 0, 0, 0, -1, 0),
    "HFDL": (0, -1, 0, 1, 0, 0),
    "HFDR": (0, 1, 0, -1, 0, 0),
    "FFDL": (0, 1, 0, 1, 0, 0),
    "FFDR": (0, -1, 0, -1, 0, 0),
}
Triple = tuple[float, float, float]


def ellipsoid(centre: Triple, radii: Triple, thickness: float = 2.5, corners: int = 48) -> list[np.ndarray]:
    """Its contours on the slices at multiples of `thickness`, each as its corners' x, y and z in mm."""
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    first, last = (round((centre[2] + sign * radii[2]) / thickness) for sign in (-1, 1))
    contours = []
    for z in np.arange(first, last + 1) * thickness:
        if (squared := 1 - ((z - centre[2]) / radii[2]) ** 2) > 0:
            x, y = np.sqrt(squared) * np.array([radii[0] * np.cos(angles), radii[1] * np.sin(angles)])
            contours.append(np.column_stack([centre[0] + x, centre[1] + y, np.full(corners, z)]))
    return contours


@dataclass(frozen=True)
class SyntheticPlan:
    """The same plan always gives the same bytes. One patient's plans share a frame of reference."""

    patient: str
    #: Each structure's contours, as from `ellipsoid`.
    structures: Mapping[str, Sequence[np.ndarray]]
    #: The dose in Gy, from arrays of x, y and z in mm.
    dose: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
    label: str = "Synthetic"
    prescription: float = 60.0
    fractions: int = 30
    #: The grid reaches so many mm to either side of the origin, in voxels of this size.
    reach: Triple = (60.0, 60.0, 60.0)
    voxel: Triple = (2.5, 2.5, 2.5)
    # How the grid is stored, which changes no dose.
    orientation: str = "HFS"
    absolute_offsets: bool = False
    descending: bool = False
    unit: Literal["GY", "CGY", "RELATIVE"] = "GY"

    def datasets(self) -> dict[str, Dataset]:
        """By modality."""
        return {"RTDOSE": self._dose(), "RTSTRUCT": self._structure_set(), "RTPLAN": self._plan()}

    def files(self) -> list[Upload]:
        return [
            dicom_file(f"{self.patient}/{self.label}.{modality}.dcm", dataset)
            for modality, dataset in self.datasets().items()
        ]

    def _uid(self, *parts: str) -> str:
        return uid.generate_uid(entropy_srcs=["/".join(("riskcore", self.patient, *parts))])

    def _instance(self, modality: str) -> str:
        if modality != "RTSTRUCT":
            return self._uid(modality, self.label)
        shapes = (f"{name}{sum(each.sum() for each in own):.2f}" for name, own in self.structures.items())
        return self._uid(modality, *shapes)

    def _dataset(self, modality: str, kind: str, **elements: Any) -> Dataset:
        return _item(
            SpecificCharacterSet="ISO_IR 192",
            SOPClassUID=kind,
            SOPInstanceUID=self._instance(modality),
            Modality=modality,
            Manufacturer="Riskcore",
            StudyDescription="Synthetic: not a patient, and not for treatment",
            PatientName="Synthetic",
            PatientID=self.patient,
            StudyInstanceUID=self._uid("study"),
            SeriesInstanceUID=self._uid("series", self._instance(modality)),
            FrameOfReferenceUID=self._uid("frame"),
            **elements,
        )

    def _reference(self, modality: str, kind: str) -> list[Dataset]:
        return [_item(ReferencedSOPClassUID=kind, ReferencedSOPInstanceUID=self._instance(modality))]

    def _plan(self) -> Dataset:
        target = _item(
            DoseReferenceNumber=1,
            DoseReferenceStructureType="SITE",
            DoseReferenceType="TARGET",
            TargetPrescriptionDose=f"{self.prescription:g}",
        )
        group = _item(FractionGroupNumber=1, NumberOfFractionsPlanned=self.fractions, NumberOfBeams=0)
        return self._dataset(
            "RTPLAN",
            uid.RTPlanStorage,
            RTPlanLabel=self.label,
            RTPlanGeometry="PATIENT",
            DoseReferenceSequence=[target],
            FractionGroupSequence=[group],
            ReferencedStructureSetSequence=self._reference("RTSTRUCT", uid.RTStructureSetStorage),
        )

    def _structure_set(self) -> Dataset:
        names, outlines, observations = [], [], []
        for number, (name, contours) in enumerate(self.structures.items(), 1):
            names.append(
                _item(ROINumber=number, ReferencedFrameOfReferenceUID=self._uid("frame"), ROIName=name)
            )
            sequence = [
                _item(
                    ContourGeometricType="CLOSED_PLANAR",
                    NumberOfContourPoints=len(contour),
                    ContourData=_decimals(contour),
                )
                for contour in contours
            ]
            outlines.append(_item(ReferencedROINumber=number, ContourSequence=sequence))
            observations.append(_item(ObservationNumber=number, ReferencedROINumber=number))
        return self._dataset(
            "RTSTRUCT",
            uid.RTStructureSetStorage,
            StructureSetLabel="Synthetic",
            ReferencedFrameOfReferenceSequence=[_item(FrameOfReferenceUID=self._uid("frame"))],
            StructureSetROISequence=names,
            ROIContourSequence=outlines,
            RTROIObservationsSequence=observations,
        )

    def _dose(self) -> Dataset:
        across, down = np.reshape(ORIENTATIONS[self.orientation], (2, 3))
        normal = np.cross(across, down)
        axes = np.array([-normal if self.descending else normal, down, across])
        steps = np.abs(axes) @ self.voxel
        halves = np.round(np.abs(axes) @ self.reach / steps).astype(int)
        along = [np.arange(-half, half + 1) * step for half, step in zip(halves, steps, strict=True)]
        points = np.stack(np.meshgrid(*along, indexing="ij"), axis=-1) @ axes
        per_gy = {"GY": 1, "CGY": 100, "RELATIVE": 100 / self.prescription}[self.unit]
        dose = self.dose(points[..., 0], points[..., 1], points[..., 2]) * per_gy
        scaling = f"{(dose.max() or 1) / 65_000:.6e}"
        planes = points[:, 0, 0]
        return self._dataset(
            "RTDOSE",
            uid.RTDoseStorage,
            ImagePositionPatient=_decimals(planes[0]),
            ImageOrientationPatient=list(ORIENTATIONS[self.orientation]),
            PixelSpacing=_decimals(steps[1:]),
            GridFrameOffsetVector=_decimals(
                planes[:, 2] if self.absolute_offsets else (planes - planes[0]) @ normal
            ),
            FrameIncrementPointer=0x3004000C,
            NumberOfFrames=dose.shape[0],
            Rows=dose.shape[1],
            Columns=dose.shape[2],
            SamplesPerPixel=1,
            PhotometricInterpretation="MONOCHROME2",
            BitsAllocated=16,
            BitsStored=16,
            HighBit=15,
            PixelRepresentation=0,
            DoseUnits=self.unit,
            DoseType="PHYSICAL",
            DoseSummationType="PLAN",
            DoseGridScaling=scaling,
            ReferencedRTPlanSequence=self._reference("RTPLAN", uid.RTPlanStorage),
            PixelData=np.round(dose / float(scaling)).astype("<u2").tobytes(),
        )


def dicom_file(name: str, dataset: Dataset) -> Upload:
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian
    dataset.save_as(file := io.BytesIO(), enforce_file_format=True)
    return Upload(name, file.getvalue())


def _item(**elements: Any) -> Dataset:
    item = Dataset()
    for keyword, value in elements.items():
        setattr(item, keyword, value)
    return item


def _decimals(values: np.ndarray) -> list[str]:
    return [f"{value:.3f}" for value in values.ravel()]
