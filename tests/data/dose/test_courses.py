"""Which DICOM files belong together, and which doses add up."""

import pytest
from pydicom import Dataset

from riskcore.data.cohort import Upload
from riskcore.data.curves import CurveSet
from tests.data.dose.plans import box, files, left_out, only, plan, read, said


def fraction_group(*beams):
    group = Dataset()
    group.ReferencedBeamSequence = [Dataset() for _ in beams]
    for item, number in zip(group.ReferencedBeamSequence, beams, strict=True):
        item.ReferencedBeamNumber = number
    return group


def part(kind, gy, *beams):
    dose = plan(gy=gy).datasets()["RTDOSE"]
    dose.DoseSummationType, dose.SOPInstanceUID = kind, f"1.2.{gy}"
    dose.ReferencedRTPlanSequence[0].ReferencedFractionGroupSequence = [fraction_group(*beams)]
    return dose


@pytest.fixture
def whole():
    datasets = plan().datasets()
    datasets["RTPLAN"].FractionGroupSequence[0].update(fraction_group(1, 2))
    return datasets


def test_beams_count_once_and_only_if_all_are_there(whole):
    beams, rest = [part("BEAM", 20, 1), part("BEAM", 40, 2)], [whole["RTPLAN"], whole["RTSTRUCT"]]
    assert only(files(*beams, *rest)).mean == pytest.approx(60, abs=0.01)
    assert only(files(*beams, *rest, whole["RTDOSE"])).mean == pytest.approx(60, abs=0.01)
    assert "exactly once" in left_out(files(beams[0], *rest), "beams")
    assert "exactly once" in left_out(files(*beams, part("BEAM", 21, 1), *rest), "beams")
    assert said(read(files(beams[0], whole["RTSTRUCT"]))[1], "dose_doubt.beams_unchecked")


def test_only_a_session_is_multiplied_by_the_fractions(whole):
    rest = [whole["RTPLAN"], whole["RTSTRUCT"]]
    assert only(files(part("FRACTION", 60), *rest)).mean == pytest.approx(60, abs=0.01)
    assert only(files(part("FRACTION_SESSION", 2), *rest)).mean == pytest.approx(60, abs=0.01)
    assert "of 60" in left_out(files(part("FRACTION", 2), *rest), "one_fraction")
    assert left_out(files(part("FRACTION_SESSION", 2), whole["RTSTRUCT"]), "session")


def phases():
    boost = plan(gy=16, label="Boost", fractions=4, voxel=(2, 2.5, 5), dose=lambda x, y, z: 16 - x / 2)
    return plan(gy=50, label="Whole", fractions=25).files() + boost.files()


def test_phases_are_added_point_by_point_only_when_named():
    curves, notices = read(phases())
    assert sorted(key.plan for key in curves) == ["Boost", "Whole"]
    assert "none of them alone is its dose" in said(notices, "dose_doubt.several_plans")

    curves, notices = read(phases(), phases=["whole", "B*"])
    curve = curves["p1", "Whole + Boost", "Heart"]
    assert (len(curves), curve.prescription) == (1, 66)
    assert curve.dose[[0, -1]] == pytest.approx(
        66, abs=0.01
    )  # the two slopes cancel, as no sum of curves shows
    assert [notice.entry for notice in notices] == ["dose_note.phases_added"]


def test_the_eqd2_of_a_sum_counts_each_phase_in_its_own_fractions():
    curves = CurveSet.from_parquet(read(phases(), phases=["*"], alpha_beta=4, fractions=29)[0].to_parquet())
    variance = 0.5**2 * 20**2 / 12
    for ratio in (3, 4):
        right = (66 * ratio + (50**2 + variance) / 25 + (16**2 + variance) / 4) / (2 + ratio)
        assert curves.table(["Mean"], ratio)["Mean"][0] == pytest.approx(right, abs=0.01)
    assert curves.table(["Mean"], 5)["Mean"].isna().all()


def test_an_incomplete_sum_is_not_passed_off_as_the_course():
    notices = read(phases()[3:], phases=["Whole", "Boost"])[1]
    assert '"Whole"' in said(notices, "dose_doubt.phase_absent")
    assert said(notices, "dose_doubt.boost")

    moved = plan(label="Replan").datasets()
    moved["RTDOSE"].FrameOfReferenceUID = "1.2.3"
    assert left_out(phases() + files(*moved.values()), "phases_apart", phases=["*"])
    moved["RTDOSE"].DoseSummationType = "RECORD"
    assert left_out(phases() + files(*moved.values()), "phase_unusable", phases=["*"])
    assert left_out(plan().files() + plan(gy=61).files()[:1], "phases_overlap", phases=["*"])


def test_the_plan_says_which_structure_set_is_meant():
    dose, structures, named = plan().files()
    other = plan(structures={"Heart": box(x=(0, 10))}).files()[1]
    assert only([other, dose, named, structures]).volume_cc == pytest.approx(4)
    assert left_out([other, dose, structures], "which_structures")
    assert said(read([other, dose, named])[1], "dose_doubt.other_structures")
    assert left_out([dose, plan("p2").files()[1]], "no_structures")


def test_patients_whose_files_share_uids_keep_their_own():
    copy = plan(gy=30).datasets()
    for dataset in copy.values():
        dataset.PatientID = "p2"
    curves, notices = read(plan().files() + files(*copy.values()))
    assert {key.patient: curve.prescription for key, curve in curves.items()} == {"p1": 60, "p2": 30}
    assert notices == []


@pytest.mark.parametrize("position", range(3))
@pytest.mark.parametrize("kept", [0.15, 0.6, 0.93])
def test_a_file_cut_short_is_named_and_stops_nobody_else(position, kept):
    bad = plan("bad").files()
    bad[position] = Upload("cut.dcm", bad[position].data[: int(kept * len(bad[position].data))])
    curves, notices = read(bad + plan().files())
    assert ("p1", "Synthetic", "Heart") in curves
    assert any("cut.dcm" in notice.message for notice in notices)


def test_what_the_plan_states_is_not_overruled():
    curves, notices = read(plan().files(), fractions=5)
    assert curves["p1", "Synthetic", "Heart"].fractions == 30
    assert "number of fractions (30)" in said(notices, "dose_doubt.overruled")
    assert "p1" not in notices[0].without_cells().model_dump_json()
