"""A course's grids and contours become its curves, which are checked against any that are stored."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from riskcore.data.curves.curve import Curve, eqd2
from riskcore.data.dose.dicom.grid import SAME_MM, Grid, read_grid, stored_curves
from riskcore.data.dose.dicom.headers import parsing, read_dataset
from riskcore.data.dose.dicom.linking import Course, Phase
from riskcore.data.dose.dicom.structures import Slab, read_structures, sample, slabs_of, slice_thickness
from riskcore.data.dose.findings import Findings, UnusableDose
from riskcore.data.dose.options import DoseOptions

_USUAL_ALPHA_BETAS = (2.0, 3.0, 10.0)
#: A part beyond the grid is not mentioned below this share of the volume.
_UNMENTIONED = 0.001
#: It is tolerated if the dose at the grid's edge makes up at most this share of the mean, or so many Gy.
_EDGE_SHARE, _EDGE_GY = 0.02, 0.05
#: Planning systems end a structure in their own ways, which below so many cc decides the comparison.
_COMPARABLE_CC = 10
#: The shares by which a stored curve's mean and volume may differ, and the Gy that any mean may.
_STORED_MEAN, _STORED_VOLUME, _STORED_GY = 0.05, 0.10, 0.05


def compute(course: Course, options: DoseOptions) -> Findings:
    findings = course.findings
    with findings.attempt():
        assert course.structures
        with parsing(course.structures):
            structures = read_structures(read_dataset(course.structures))
        grids, stored = _doses(course, options)
        thickness = slice_thickness(structures)
        fractions = course.phases[0].fractions if len(course.phases) == 1 else None
        for structure in structures:
            with findings.attempt(name := structure.name):
                curve = None if grids else stored.get(structure.number)
                if grids and structure.contours:
                    if structure.frame != course.frame:
                        raise UnusableDose("other_frame")
                    slabs = slabs_of(structure, thickness)
                    if any(upper.bottom - lower.top > SAME_MM for lower, upper in pairwise(slabs)):
                        findings.note("dose_note.skipped_slices", name)
                    curve = _curve(name, slabs, grids, course, options)
                if curve is None:
                    findings.note("dose_note.empty", name)
                    continue
                findings.add(name, replace(curve, fractions=fractions, prescription=course.prescription))
                _compare(name, curve, stored.get(structure.number), findings)
    return findings


def _doses(course: Course, options: DoseOptions) -> tuple[list[list[Grid]], dict[int, Curve]]:
    """Each phase's grids, and the stored curves if one file is the whole dose. After a sum they are stale."""
    alone = sum(len(phase.doses) for phase in course.phases) == 1
    grids: list[list[Grid]] = []
    stored: dict[int, Curve] = {}
    for phase in course.phases:
        own: list[Grid] = []
        for file in phase.doses:
            with parsing(file):
                dataset = read_dataset(file)
                if alone and not phase.kind.endswith("SESSION"):
                    stored = stored_curves(dataset)
                if stored and "Rows" not in dataset:
                    course.findings.note("dose_note.stored")
                    return [], stored
                # One prescription cannot scale several relative doses, nor that of a session.
                whole = alone and not phase.kind.endswith("SESSION")
                grid = read_grid(dataset, options.prescription if whole else None)
            if phase.kind.endswith("SESSION"):
                grid = replace(grid, dose=grid.dose * (phase.fractions or options.fractions or 1))
            added = own[-1].plus(grid) if own else None
            own = [*own[:-1], added] if added else [*own, grid]
        _check_prescription(phase, sum(float(grid.dose.max()) for grid in own), course.findings)
        grids.append(own)
    return grids, stored


def _check_prescription(phase: Phase, highest: float, findings: Findings) -> None:
    if phase.prescription and highest < 0.7 * phase.prescription:
        if phase.kind == "FRACTION":
            raise UnusableDose("one_fraction", highest=highest, prescription=phase.prescription)
        findings.note("dose_doubt.below_prescription", highest=highest, prescription=phase.prescription)


def _curve(
    name: str, slabs: list[Slab], grids: list[list[Grid]], course: Course, options: DoseOptions
) -> Curve | None:
    """Every grid is read at the same points, so a sum is interpolated once only. None if there are none."""
    parts = []
    for points, volumes in sample(slabs, min(grid.spacing for own in grids for grid in own)):
        doses = np.zeros((len(grids), len(volumes)), np.float32)
        assumed, outside = np.zeros(len(volumes), np.float32), np.zeros(len(volumes), bool)
        for phase, own in enumerate(grids):
            for dose, beyond in (grid.at(points) for grid in own):
                doses[phase] += dose
                assumed += dose * beyond
                outside |= beyond
        parts.append((doses, volumes, np.array([volumes @ outside, volumes @ assumed])))
    if not parts:
        return None
    doses, volumes = np.hstack([part[0] for part in parts]), np.hstack([part[1] for part in parts])
    curve = Curve.sampled(doses.sum(axis=0), volumes)
    share, assumed_gy = (
        float(total / volumes.sum()) for total in np.sum([part[2] for part in parts], axis=0)
    )
    if share > 0.999 or assumed_gy > max(_EDGE_SHARE * curve.mean, _EDGE_GY):
        raise UnusableDose("beyond_grid", share=share)
    if share > _UNMENTIONED:
        course.findings.note("dose_doubt.beyond_grid", name, share=share)
    fractions = [phase.fractions for phase in course.phases if phase.fractions]
    if len(fractions) == len(grids) > 1:
        summed = {
            ratio: Curve.sampled(np.sum(eqd2(doses, np.c_[fractions], ratio), axis=0), volumes)
            for ratio in sorted({*_USUAL_ALPHA_BETAS, options.alpha_beta or _USUAL_ALPHA_BETAS[0]})
        }
        return replace(curve, summed_eqd2=summed)
    return curve


def _compare(name: str, curve: Curve, stored: Curve | None, findings: Findings) -> None:
    if stored is None or max(curve.volume_cc or 0, stored.volume_cc or 0) < _COMPARABLE_CC:
        return
    if abs(curve.mean - stored.mean) > max(_STORED_MEAN * stored.mean, _STORED_GY):
        findings.note("dose_doubt.stored", name, figure="mean in Gy", found=curve.mean, stated=stored.mean)
    elif (
        curve.volume_cc and stored.volume_cc and abs(curve.volume_cc / stored.volume_cc - 1) > _STORED_VOLUME
    ):
        findings.note(
            "dose_doubt.stored", name, figure="volume in cc", found=curve.volume_cc, stated=stored.volume_cc
        )
