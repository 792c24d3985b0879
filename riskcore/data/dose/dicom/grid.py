"""A dose file's grid, in Gy and in patient coordinates, and the curves that are stored beside it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pydicom import Dataset
from pydicom.uid import ImplicitVRLittleEndian
from scipy.ndimage import map_coordinates

from riskcore.data.curves.curve import Curve
from riskcore.data.curves.metrics import TO_GY
from riskcore.data.dose import limits
from riskcore.data.dose.dicom.headers import text
from riskcore.data.dose.findings import UnusableDose

#: Positions that differ by fewer mm than this are the same.
SAME_MM = 0.02


def decimals(dataset: Dataset, keyword: str) -> np.ndarray:
    """A long list of decimal strings, read from its bytes. pydicom would make an object of each."""
    element: Any = dataset.get_item(keyword)
    return np.array(element.value.rstrip(b"\0 ").split(b"\\"), float)


@dataclass(frozen=True)
class Grid:
    #: By frame, row and column.
    dose: np.ndarray
    #: The centre of the first voxel as stored, in mm.
    origin: np.ndarray
    #: The unit vectors along which the frame, the row and the column rise.
    axes: np.ndarray
    #: For each of these, the rising distances of the voxels' centres from the origin.
    positions: tuple[np.ndarray, ...]

    @property
    def spacing(self) -> float:
        """The shortest side of a voxel."""
        return round(min(float(np.diff(each).min()) for each in self.positions), 3)

    def at(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The trilinear dose at points (3 by n), and which of them lie beyond the grid and get its edge's."""
        indices, beyond = self.axes @ (points - self.origin[:, None]), np.zeros(points.shape[1], bool)
        for along, own in zip(indices, self.positions, strict=True):
            first, last = own[0] - (own[1] - own[0]) / 2, own[-1] + (own[-1] - own[-2]) / 2
            beyond |= (along < first - SAME_MM) | (along > last + SAME_MM)
            along[:] = np.interp(along, own, np.arange(len(own)))
        return map_coordinates(self.dose, indices, order=1, mode="nearest"), beyond

    def plus(self, other: "Grid") -> "Grid | None":
        """Their sum, if they have the same voxels."""
        mine, theirs = ((grid.origin, grid.axes, *grid.positions) for grid in (self, other))
        return replace(self, dose=self.dose + other.dose) if all(map(np.array_equal, mine, theirs)) else None


def read_grid(dataset: Dataset, prescription: float | None) -> Grid:
    """`prescription` is what 100% of a relative dose stands for."""
    shape = [int(dataset.get(keyword) or 0) for keyword in ("NumberOfFrames", "Rows", "Columns")]
    if min(shape) < 2:
        raise UnusableDose("no_grid")
    if np.prod(shape, dtype=float) > limits.MAX_VOXELS:
        raise UnusableDose("too_large", limit=f"{limits.MAX_VOXELS:,} voxels in a dose grid")
    origin = np.array(dataset.ImagePositionPatient, float)
    across, down = np.array(dataset.ImageOrientationPatient, float).reshape(2, 3)
    axes, spacing = np.array([np.cross(across, down), down, across]), np.array(dataset.PixelSpacing, float)
    offsets = _offsets(np.array(dataset.get("GridFrameOffsetVector") or (), float), origin, axes[0], shape[0])
    dataset.file_meta.setdefault("TransferSyntaxUID", ImplicitVRLittleEndian)
    dose = dataset.pixel_array.astype(np.float32)
    dose *= float(dataset.DoseGridScaling)
    dose *= _to_gy(text(dataset, "DoseUnits"), float(dose.max()), prescription)
    sound = np.allclose(axes @ axes.T, np.eye(3), atol=1e-3) and spacing.min() > SAME_MM
    if not (sound and np.isfinite([*origin, *spacing]).all() and 0 <= dose.min() <= dose.max() < np.inf):
        raise ValueError("no dose grid")
    order = 1 if offsets[1] > offsets[0] else -1
    positions = (offsets[::order], np.arange(shape[1]) * spacing[0], np.arange(shape[2]) * spacing[1])
    return Grid(dose[::order], origin, axes, positions)


def _offsets(offsets: np.ndarray, origin: np.ndarray, normal: np.ndarray, frames: int) -> np.ndarray:
    """Distances along the normal. DICOM allows these, from 0, or else each axial plane's own z."""
    steps = np.diff(offsets)
    if len(offsets) == frames and ((steps > SAME_MM).all() or (steps < -SAME_MM).all()):
        if abs(offsets[0]) < SAME_MM:
            return offsets
        if abs(offsets[0] - origin[2]) < SAME_MM and abs(normal[2]) > 0.9999:
            return (offsets - offsets[0]) * np.sign(normal[2])
    raise UnusableDose("offsets")


def _to_gy(unit: str, highest: float, prescription: float | None) -> float:
    if unit.lower() in TO_GY:
        return TO_GY[unit.lower()]
    if unit.upper() != "RELATIVE":
        raise UnusableDose("unit", unit=unit or "unstated")
    if prescription is None:
        raise UnusableDose("relative")
    for whole in (1, 100):
        if 0.5 <= highest / whole <= 2.5:
            return prescription / whole
    raise UnusableDose("relative_scale")


def stored_curves(dataset: Dataset) -> dict[int, Curve]:
    """The planning system's own curves in Gy, by the number of their structure.

    Their data are pairs of a bin's width and its volume. The tags for the mean, minimum and maximum are not
    read, as some systems fill them with percentages beside the unit GY.
    """
    curves = {}
    for item in dataset.get("DVHSequence", ()):
        rois, kind = item.get("DVHReferencedROISequence", ()), text(item, "DVHType")
        if len(rois) != 1 or text(rois[0], "DVHROIContributionType") == "EXCLUDED":
            continue
        if text(item, "DoseUnits") != "GY" or int(item.get("DVHNumberOfBins") or 0) < 2:
            continue
        widths, volumes = decimals(item, "DVHData").reshape(-1, 2).T
        edges = np.append(0, np.cumsum(widths)) * float(item.get("DVHDoseScaling") or 1)
        volumes = np.maximum(volumes, 0)
        if kind == "DIFFERENTIAL":
            volumes = np.cumsum(volumes[::-1])[::-1]
        if kind in ("CUMULATIVE", "DIFFERENTIAL") and volumes[0] > 0:
            volume_cc = float(volumes[0]) if text(item, "DVHVolumeUnits") == "CM3" else None
            curves[int(rois[0].ReferencedROINumber)] = Curve.cumulative(
                edges, np.append(volumes, 0), volume_cc
            )
    return curves
