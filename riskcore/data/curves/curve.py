"""The cumulative dose-volume histogram (DVH) of one structure in one plan."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

#: A curve from samples is counted in so many bins, of whose edges at most so many are kept.
_BINS, _POINTS = 16_384, 400


def eqd2(dose: np.ndarray, fractions: float | np.ndarray, alpha_beta: float) -> np.ndarray:
    """The dose in 2 Gy fractions with the same effect, by the linear-quadratic model."""
    return dose * (dose / fractions + alpha_beta) / (2 + alpha_beta)


@dataclass(frozen=True, slots=True)
class Curve:
    """Straight lines through points, from the lowest dose and the whole volume to the highest and none.

    Two points at one dose are a part of the structure that gets exactly that dose.
    """

    #: In Gy, never falling.
    dose: np.ndarray
    #: The share of the volume that gets at least that dose, from 1 to 0.
    share: np.ndarray
    volume_cc: float | None = None
    fractions: int | None = None
    #: In Gy.
    prescription: float | None = None
    #: For a sum of phases, which has no one number of fractions: its curves in EQD2, by alpha/beta.
    summed_eqd2: Mapping[float, "Curve"] = field(default_factory=dict)
    #: What its plan calls the structure, once that has been given a cohort's name.
    named: str = ""

    @classmethod
    def cumulative(cls, dose: ArrayLike, volume: ArrayLike, volume_cc: float | None = None) -> Self:
        """From rising doses, and volumes in any unit that fall from the whole to zero."""
        volume = np.minimum.accumulate(np.asarray(volume, float))
        share = (volume / volume[0]).astype(np.float32)
        falls = np.diff(share) < 0
        needed = np.append(falls, False) | np.append(False, falls)
        return cls(np.asarray(dose, np.float32)[needed], share[needed], volume_cc)

    @classmethod
    def differential(cls, edges: ArrayLike, volumes: ArrayLike, volume_cc: float | None = None) -> Self:
        """From the volume between each two neighbouring `edges`."""
        return cls.cumulative(edges, np.append(np.cumsum(np.flip(volumes))[::-1], 0), volume_cc)

    @classmethod
    def sampled(cls, doses: np.ndarray, volumes_cc: np.ndarray) -> Self:
        """From the dose at many points, and the volume that each stands for."""
        low, span = float(doses.min()), float(np.ptp(doses))
        bins = np.minimum((doses - low) * (_BINS / (span or 1)), _BINS - 1).astype(np.intp)
        edges = np.linspace(low, low + span, _BINS + 1)
        fine = cls.differential(edges, np.bincount(bins, volumes_cc, _BINS), float(volumes_cc.sum()))
        # Even steps along the curve. The logarithm keeps points in the hottest tail, where D0.03cc lies.
        path = (fine.dose - low) / (span or 1) - fine.share - np.log10(fine.share + 1e-6) / 12
        kept = np.unique(np.searchsorted(path[:-1], np.linspace(path[0], path[-1], _POINTS)))
        kept[-1] = len(path) - 1
        return replace(fine, dose=fine.dose[kept], share=fine.share[kept])

    @property
    def mean(self) -> float:
        return float(self.dose[0] + np.trapezoid(self.share.astype(float), self.dose.astype(float)))

    def share_at(self, doses: ArrayLike) -> np.ndarray:
        """The share of the volume that gets at least each dose, as for drawing curves on one axis."""
        return np.interp(-np.asarray(doses, float), -self.dose[::-1], self.share[::-1])

    def as_eqd2(self, alpha_beta: float) -> "Curve | None":
        """Converted bin by bin. None if its fractions are not known."""
        if alpha_beta in self.summed_eqd2:
            return self.summed_eqd2[alpha_beta]
        if self.summed_eqd2 or self.fractions is None or not self.fractions > 0:
            return None
        return Curve(eqd2(self.dose.astype(float), self.fractions, alpha_beta), self.share, self.volume_cc)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Curve)
            and np.array_equal(self.dose, other.dose)
            and np.array_equal(self.share, other.share)
            and (self.volume_cc, self.fractions) == (other.volume_cc, other.fractions)
            and (self.prescription, self.summed_eqd2) == (other.prescription, other.summed_eqd2)
        )
