"""Curves from a dose grid and contours."""

import itertools

import numpy as np
import pytest
from pydicom import Dataset

from riskcore.data.curves import CurveStack
from riskcore.data.dose.dicom.synthetic import ORIENTATIONS, ellipsoid
from tests.data.dose.plans import box, files, left_out, only, plan, read, said


@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_every_way_to_store_a_grid_gives_one_curve(orientation):
    random = np.random.default_rng(list(ORIENTATIONS).index(orientation))
    centre, slope = np.append(random.uniform(2, 6, 2), 5), random.uniform(0.1, 0.4, 3) * [1, -1, 1]
    same = {
        "structures": {"Heart": ellipsoid(centre, (3, 2, 4), thickness=1, corners=16)},
        "dose": lambda x, y, z: 50 + slope[0] * x + slope[1] * y + slope[2] * z,
        "voxel": (2, 3, 2.5),
        "reach": (12, 15, 20),
    }
    usual = only(plan(**same).files())
    assert usual.mean == pytest.approx(50 + slope @ centre, abs=0.002)
    for absolute, descending, unit in itertools.product(
        [False, True], [False, True], ["GY", "CGY", "RELATIVE"]
    ):
        stored = plan(
            **same, orientation=orientation, absolute_offsets=absolute, descending=descending, unit=unit
        )
        curve = only(stored.files(), prescription=60)
        assert curve.volume_cc == usual.volume_cc
        assert curve.share_at(usual.dose) == pytest.approx(usual.share, abs=0.002)


@pytest.mark.parametrize(
    ("contours", "cc"),
    [
        (box() + box((-5, 5), (-5, 5)), 3),  # a hole
        (box() + box((-5, 5), (-5, 5)) + box((-1, 1), (-1, 1)), 3.04),  # an island in it
        (box() + box(), 4),  # every contour twice
        (box(z=(-12, -10, -8, 8, 10)), 4),  # two parts, one above the other
        (box(z=(-6, -5, -4, -3, -2, 0, 3, 6)), 5.6),  # slices that get thicker
    ],
)
def test_holes_islands_and_uneven_slices_have_their_volume(contours, cc):
    assert only(plan(structures={"Lung": contours}).files()).volume_cc == pytest.approx(cc, rel=1e-6)


def test_a_structure_beyond_the_grid_is_left_out_unless_the_dose_there_is_slight():
    structures = {"Cord": box(z=range(-40, 10, 2)), "Heart": box(), "Far": box(z=(-90, -88))}
    curves, notices = read(plan(structures=structures).files())
    assert [key.structure for key in curves] == ["Heart"]
    assert '"p1", plan "Synthetic", "Cord": left out, because part of it (38%)' in notices[0].message

    curves, notices = read(plan(structures=structures, dose=lambda x, y, z: 60.0 * (z > -10)).files())
    assert curves["p1", "Synthetic", "Cord"].volume_cc == pytest.approx(20)
    assert '"Cord"' in said(notices, "dose_doubt.beyond_grid")
    assert '"Far"' in said(notices, "dose_left_out.beyond_grid")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"DoseUnits": "RELATIVE"}, "relative"),
        ({"DoseUnits": "MU"}, "unit"),
        ({"GridFrameOffsetVector": list(range(7, 51, 4))}, "offsets"),
        ({"GridFrameOffsetVector": [0] * 11}, "offsets"),
        ({"DoseGridScaling": 0.1}, "implausible"),
        ({"DoseSummationType": "CONTROL_POINT"}, "kind"),
        ({"DoseType": "ERROR"}, "kind"),
        ({"Rows": 60_000, "Columns": 60_000}, "too_large"),
        ({"ImageOrientationPatient": [0] * 6}, "damaged"),
        ({"FrameOfReferenceUID": "1.2.3"}, "other_frame"),
    ],
)
def test_a_grid_in_doubt_gives_no_dose(change, cause):
    datasets = plan().datasets()
    datasets["RTDOSE"].update(change)
    assert 'Patient "p1"' in left_out(files(*datasets.values()), cause)


def with_stored_curve(gy):
    datasets = plan(structures={"Heart": box((-18, 18), (-18, 18))}).datasets()
    roi, stored = Dataset(), Dataset()
    roi.ReferencedROINumber = 1
    stored.update({"DVHType": "CUMULATIVE", "DoseUnits": "GY", "DVHVolumeUnits": "CM3", "DVHMeanDose": 100})
    stored.update({"DVHReferencedROISequence": [roi], "DVHNumberOfBins": 2, "DVHData": [gy - 1, 13, 2, 13]})
    datasets["RTDOSE"].DVHSequence = [stored]
    return datasets


def test_a_stored_curve_checks_the_computed_one():
    assert read(files(*with_stored_curve(60).values()))[1] == []
    curves, notices = read(files(*with_stored_curve(30).values()))
    assert "(60 against 30)" in said(notices, "dose_doubt.stored")
    assert CurveStack(list(curves.values())).measure("Mean") == pytest.approx(60, abs=0.01)


def test_a_stored_curve_serves_where_there_is_no_grid():
    datasets = with_stored_curve(30)
    del datasets["RTDOSE"].Rows, datasets["RTDOSE"].PixelData
    assert only(files(*datasets.values())).mean == pytest.approx(30)
