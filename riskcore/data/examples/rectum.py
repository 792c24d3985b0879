"""Late rectal bleeding after prostate radiotherapy, with a treatment plan for each synthetic patient.

The true risk is an LKB model of the rectum's dose, moved by anticoagulants. All its figures are invented.
"""

import io
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

from riskcore.data.cohort.schema import SYNTHETIC_ID
from riskcore.data.curves import Curve, CurveKey, CurveSet, CurveStack, Metric
from riskcore.data.dose import Plans
from riskcore.data.dose.joining import PlanJoin
from riskcore.data.examples.sheet import ID, Example, Sheet
from riskcore.data.spec import LkbSettings, Spec

PATIENTS = 240
DESCRIPTION = (
    "Rectal bleeding after prostate radiotherapy, from the treatment plans of 240 synthetic patients."
)
N, M, TD50 = 0.25, 0.22, 50.0
_FRACTIONS, _REACH, _VOXEL = 37, (32, 80, 56), (4, 4, 4)
#: Planners spell a structure in their own ways.
_SPELLINGS = (("Rectum", "Bladder"), ("RECTUM", "BLADDER"), ("Rektum", "Blase"))
#: Points that fill a ball evenly.
_BALL = np.mgrid[-1:1:22j, -1:1:22j, -1:1:22j].reshape(3, -1).T
_BALL = _BALL[np.linalg.norm(_BALL, axis=1) <= 1]
Triple = tuple[float, float, float]


@dataclass(frozen=True)
class _Plan:
    """A round target at the origin, with the rectum behind it and the bladder in front and above. In mm."""

    patient: str
    label: str
    prescription: float
    #: The target's radius, and how gently the dose falls beyond it.
    radius: float
    softness: float
    #: The rectum's radius, and the distance of its middle from the target's.
    width: float
    distance: float
    spelling: int

    @property
    def organs(self) -> dict[str, tuple[Triple, Triple]]:
        """Each an ellipsoid's centre and radii."""
        rectum, bladder = _SPELLINGS[self.spelling]
        return {
            rectum: ((0, self.distance, 0), (self.width, self.width, 38)),
            bladder: ((0, -self.distance + 8, 28), (28, 24, 22)),
        }

    def dose(self, x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
        far = np.sqrt(x**2 + y**2 + z**2)
        return self.prescription * (
            0.86 * expit((self.radius - far) / self.softness) + 0.16 * np.exp(-far / 150)
        )

    def curves(self) -> dict[CurveKey, Curve]:
        found = {}
        for name, (centre, radii) in self.organs.items():
            volumes = np.full(len(_BALL), 4 / 3 * np.pi * np.prod(radii) / 1000 / len(_BALL))
            curve = Curve.sampled(self.dose(*(_BALL * radii + centre).T), volumes)
            found[CurveKey(self.patient, self.label, name)] = replace(
                curve, fractions=_FRACTIONS, prescription=self.prescription
            )
        return found


def _packed(plans: Iterable[_Plan]) -> bytes:
    """A ZIP of DICOM-RT files, on coarse grids to keep it small."""
    from riskcore.data.dose.dicom.synthetic import SyntheticPlan, ellipsoid

    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for plan in plans:
            organs = {name: ellipsoid(*shape, thickness=4, corners=20) for name, shape in plan.organs.items()}
            made = SyntheticPlan(
                plan.patient, organs, plan.dose, plan.label, plan.prescription, _FRACTIONS, _REACH, _VOXEL
            )
            for file in made.files():
                archive.writestr(zipfile.ZipInfo(file.name), file.data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def two_plans() -> bytes:
    """A ZIP with two plans of one more synthetic patient, of which the second spares the rectum better."""
    first = _Plan(f"{SYNTHETIC_ID}new", "Photons", 78, 40, 6, 15, 38, 0)
    return _packed([first, replace(first, label="Protons", radius=35, softness=4)])


def generate(seed: int, patients: int) -> Example:
    sheet = Sheet(seed, patients)
    sheet.number("age", "Age", "years", sheet.normal(70, 6.5).clip(48, 88))
    thinned = sheet.yes_no("anticoagulants", "Anticoagulants", sheet.share(0.25))
    sheet.yes_no("diabetes", "Diabetes", sheet.share(0.18))
    shapes = zip(
        sheet.pick([70, 74, 78]),
        sheet.normal(37, 3.5).clip(28, 46),
        sheet.rng.uniform(2.5, 8, patients),
        sheet.rng.uniform(11, 19, patients),
        sheet.normal(40, 4).clip(30, 52),
        strict=True,
    )
    spellings = sheet.pick([0, 1, 2], [0.6, 0.25, 0.15])
    plans = [
        _Plan(str(patient), "Prostate", dose, radius, softness, width, distance, int(spelling))
        for patient, (dose, radius, softness, width, distance), spelling in zip(
            sheet[ID], shapes, spellings, strict=True
        )
    ]
    curves = CurveSet(pair for plan in plans for pair in plan.curves().items())
    geud = CurveStack(list(curves.values())[::2]).measure(Metric("geud", 1 / N))
    risk = ndtr((geud - TD50) / (M * TD50) + 0.4 * thinned)
    sheet.yes_no("bleeding", "Rectal bleeding", sheet.chance(risk))
    spec = Spec(
        outcome="bleeding",
        event="yes",
        event_words="rectal bleeding",
        by_when="within 3 years",
        id=ID,
        lkb=LkbSettings(structure="Rectum"),
        quick=True,
    )
    cohort = PlanJoin(sheet.cohort("Synthetic rectum cohort", {}), Plans(curves), ID).joined()
    return Example(
        cohort, spec, pd.DataFrame({"risk": risk}, sheet.index), DESCRIPTION, lambda: _packed(plans)
    )


def all_plans() -> bytes:
    """The ZIP for the example as the dashboard offers it."""
    plans = generate(0, PATIENTS).plans
    assert plans
    return plans()
