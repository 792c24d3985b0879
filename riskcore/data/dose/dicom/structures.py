"""A structure's contours become slabs, and the slabs become points that each stand for a small volume."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pydicom import Dataset

from riskcore.data.dose import limits
from riskcore.data.dose.dicom.grid import SAME_MM, decimals
from riskcore.data.dose.dicom.headers import text
from riskcore.data.dose.findings import UnusableDose

#: A structure is sampled at about so many points: more if the grid is finer than that, up to the second.
_POINTS, _MOST_POINTS = 200_000, 3_000_000
#: In mm. No finer sampling tells more.
_FINEST = 0.1


class Slab(NamedTuple):
    #: The contours of one plane, each as its corners' x and y.
    outlines: list[np.ndarray]
    bottom: float
    top: float


@dataclass(frozen=True)
class Structure:
    number: int
    name: str
    frame: str
    #: Its closed contours, each as its corners' x, y and z in mm.
    contours: list[np.ndarray]

    def planes(self) -> dict[float, list[np.ndarray]]:
        """Its outlines by rising z. One that is there twice counts once, or it would cancel itself."""
        planes: dict[float, dict[bytes, np.ndarray]] = {}
        z = -np.inf
        for contour in sorted(self.contours, key=lambda contour: contour[0, 2]):
            z = z if contour[0, 2] - z < 2 * SAME_MM else float(contour[0, 2])
            planes.setdefault(z, {})[contour[:, :2].tobytes()] = contour[:, :2]
        return {z: list(outlines.values()) for z, outlines in planes.items()}


def read_structures(dataset: Dataset) -> list[Structure]:
    contours: dict[int, list[np.ndarray]] = {}
    for roi in dataset.ROIContourSequence:
        for contour in roi.get("ContourSequence", ()):
            if text(contour, "ContourGeometricType").startswith("CLOSED"):
                corners = decimals(contour, "ContourData").reshape(-1, 3)
                if not (np.abs(corners) < limits.MAX_COORDINATE).all():
                    raise ValueError("no contour")
                if len(corners) > 2:
                    contours.setdefault(int(roi.ReferencedROINumber), []).append(corners)
    return [
        Structure(
            int(roi.ROINumber),
            text(roi, "ROIName") or f"Structure {roi.ROINumber}",
            text(roi, "ReferencedFrameOfReferenceUID"),
            contours.get(int(roi.ROINumber), []),
        )
        for roi in dataset.StructureSetROISequence
    ]


def slice_thickness(structures: list[Structure]) -> float | None:
    """The usual distance between a structure's neighbouring planes."""
    gaps = [gap for structure in structures for gap in np.diff(list(structure.planes()))]
    return float(np.quantile(gaps, 0.5, method="lower")) if gaps else None


def slabs_of(structure: Structure, thickness: float | None) -> list[Slab]:
    """Each plane reaches halfway to the next, and as far again where the structure ends.

    A gap of more than one usual slice parts two islands, unless it repeats, as where slices get thicker.
    """
    if any(np.ptp(contour[:, 2]) > 5 * SAME_MM for contour in structure.contours):
        raise UnusableDose("not_axial")
    if thickness is None:
        raise UnusableDose("thickness")
    planes = structure.planes()
    gaps = np.diff(list(planes), prepend=np.nan, append=np.nan)
    before, after = np.roll(gaps, 1), np.roll(gaps, -1)
    regular = (gaps < 1.5 * thickness) | np.isclose(gaps, before, 0.02) | np.isclose(gaps, after, 0.02)
    widest_beside = np.fmax(before * np.roll(regular, 1), after * np.roll(regular, -1))
    gaps = np.where(regular | (gaps < widest_beside), gaps, np.nan)
    below, above = (
        np.nan_to_num(np.where(np.isnan(own), other, own), nan=thickness) / 2
        for own, other in ((gaps[:-1], gaps[1:]), (gaps[1:], gaps[:-1]))
    )
    return [Slab(planes[z], z - down, z + up) for z, down, up in zip(planes, below, above, strict=True)]


def sample(slabs: list[Slab], voxel: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Slab by slab, points (3 by n) and the volume of each in cc. They are at most a `voxel` apart."""
    volume = sum(_area(slab.outlines) * (slab.top - slab.bottom) for slab in slabs)
    step = max(min(np.cbrt(volume / _POINTS), voxel), np.cbrt(volume / _MOST_POINTS), _FINEST)
    for outlines, bottom, top in slabs:
        y, left, right, height = _chords(outlines, step)
        pieces = np.ceil((right - left) / step).astype(int)
        if not pieces.any():
            continue
        chord, place = _repeated(pieces)
        width = (right - left)[chord] / pieces[chord]
        x, levels = left[chord] + (place + 0.5) * width, int(np.ceil((top - bottom) / step - 1e-6))
        z = bottom + (np.arange(levels) + 0.5) * (top - bottom) / levels
        points = np.array([np.tile(x, levels), np.tile(y[chord], levels), np.repeat(z, len(x))])
        yield points, np.tile(width * height[chord], levels) * (top - bottom) / levels / 1000


def _area(outlines: list[np.ndarray]) -> float:
    """Roughly, to choose the step."""
    _, left, right, height = _chords(outlines, 2.0)
    return float((right - left) @ height)


def _chords(outlines: list[np.ndarray], step: float) -> tuple[np.ndarray, ...]:
    """Where lines of constant y are inside the outlines, by the even-odd rule, which leaves holes out.

    Returns each chord's y, its two ends, and the height of the strip that it stands for. Strips end wherever
    an outline does, so that none is missed or rounded up.
    """
    ends = np.unique([end for outline in outlines for end in (outline[:, 1].min(), outline[:, 1].max())])
    strips = np.ceil(np.diff(ends) / step).astype(int)
    band, place = _repeated(strips)
    height = np.diff(ends)[band] / strips[band]
    lines = ends[band] + (place + 0.5) * height

    x0, y0 = np.concatenate(outlines).T
    x1, y1 = np.concatenate([np.roll(outline, -1, axis=0) for outline in outlines]).T
    first, last = np.searchsorted(lines, np.sort([y0, y1], axis=0))
    edge, place = _repeated(last - first)
    line = first[edge] + place
    x = x0[edge] + (lines[line] - y0[edge]) * (x1 - x0)[edge] / (y1 - y0)[edge]
    order = np.lexsort((x, line))
    entering, leaving = order[::2], order[1::2]
    return lines[line[entering]], x[entering], x[leaving], height[line[entering]]


def _repeated(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each position as often as it counts, and which time that is: [2, 1] gives [0, 0, 1] and [0, 1, 0]."""
    positions = np.repeat(np.arange(len(counts)), counts)
    return positions, np.arange(len(positions)) - (np.cumsum(counts) - counts)[positions]
