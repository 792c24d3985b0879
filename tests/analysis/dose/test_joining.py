"""Plans join a cohort or a later file, and no dose is guessed on the way."""

import numpy as np
import pandas as pd
import pytest

import riskcore
from riskcore import RiskcoreError
from riskcore.actions.dose import Doses, plan_join
from riskcore.actions.jobs import drafts
from riskcore.analysis.explanation.dose_curves import CohortCurves
from riskcore.base.notices import Notice
from riskcore.data.curves import Curve, CurveKey, CurveSet
from riskcore.data.dose import DoseOptions, Plans
from tests.doses import lkb_study, planned_study


def uniform(dose):
    return Curve.cumulative([dose, dose], [1, 0], 50.0)


def curves(*rows):
    return CurveSet({CurveKey(*key): uniform(dose) for *key, dose in rows})


def joined(table, found, notices=(), **options):
    cohort = riskcore.read_cohort(pd.DataFrame(table))
    return plan_join(cohort, Plans(found, notices, DoseOptions(metrics="mean", **options)), None).joined()


def said(cohort):
    return {notice.entry: notice for notice in cohort.notices}


def test_each_patient_gets_her_own_plans_doses_and_the_rest_are_named():
    found = curves(
        ("p 2", "A", "Lt Lung", 2),
        ("P1", "A", "LUNG_L", 1),
        ("P1", "A", "Lung_R", 9),
        ("P3", "A", "Lung_L", 3),
        ("P3", "Replan", "Lung_L", 4),
        ("P05", "A", "Lung_L", 5),
        ("P6", "A", "Lung_R", 6),
    )
    table = {"patient_id": ["P1", "P2", "P3", "P5", "P6"], "age": [50, 61, 72, 44, 58]}
    cohort = joined(table, found)
    np.testing.assert_array_equal(cohort.table["Lung_L Mean[Gy]"], [1, 2, np.nan, np.nan, np.nan])
    for entry, patient in {"plan_several": "P3", "plan_absent": "P5", "plan_unused": "P05"}.items():
        notice = said(cohort)[entry]
        assert notice.severity == "warning"
        assert patient in notice.message
        assert patient not in notice.without_cells().message
    assert joined(table, found, plan="replan").table["Lung_L Mean[Gy]"].tolist()[2] == 4
    both = joined(table, found, names={"Lung_R": "Lung_L"})
    assert np.isnan(both.table["Lung_L Mean[Gy]"].iloc[0])
    assert '"P1"' in said(both)["plan_structure.twice"].message
    with pytest.raises(RiskcoreError, match="is the id of a plan"):
        joined({"patient_id": ["X1", "X2"], "age": [50, 61]}, found)


def test_eqd2_takes_the_fractions_from_a_column_or_gives_no_dose():
    table = {"patient_id": ["A1", "A2", "A3"], "sessions": [20, 30, None]}
    found = curves(*((each, "", "Heart", 60) for each in table["patient_id"]))
    cohort = joined(table, found, alpha_beta=3, fractions_column="sessions")
    np.testing.assert_array_equal(cohort.table["Heart EQD2 Mean[Gy]"], [72, 60, np.nan])
    assert '"A3"' in said(cohort)["plan_structure.fractions"].message


def test_the_readings_warnings_are_summed_up_and_name_nobody_once_they_leave():
    ids = [f"A{at}" for at in range(9)]
    notices = [Notice.of("dose_left_out.beyond_grid", patient=each, structures=["HEART"]) for each in ids[1:]]
    notices.append(Notice.of("dose_left_out.thickness", patient="A0", structures=["Marker"]))
    cohort = joined({"patient_id": ids, "age": range(9)}, curves(("A0", "", "Heart", 5)), notices)
    (doubt,) = (each for each in cohort.notices if each.code == "plan_doubts")
    assert 'Patient "A1", "HEART"' in doubt.message
    assert doubt.without_cells().message == "Some doses could not be read."


def test_a_list_gets_a_row_for_each_plan_unless_it_names_one():
    study, table = lkb_study(), pd.DataFrame({"patient_id": ["N1", "N2", "N3"]}, index=[7, 8, 9])
    found = curves(
        ("N1", "Photons", "Rektum", 55), ("N1", "Protons", "Rektum", 45), ("N2", "X", "Enddarm", 55)
    )
    doses, (name,) = (
        Doses(None, found, [Notice.of("dose_doubt.boost", patient="N1")]),
        study.model.metadata.predictors,
    )
    high, low = study.model.risks([{name: 55}, {name: 45}])[:, 0]
    risks = study.predict(table, dose=doses)
    assert risks["plan"].tolist()[:3] == ["Photons", "Protons", "X"]
    np.testing.assert_allclose(risks["risk"], [high, low, np.nan, np.nan])
    for notices, cause in zip(
        risks["notices"][1:], ("suggests a boost", "lack the structure", "No plan"), strict=True
    ):
        assert cause in notices
    named = study.predict(
        table.assign(plan=["protons", "", ""]), dose=doses, dose_options={"names": {"Enddarm": "Rectum"}}
    )
    np.testing.assert_allclose(named["risk"], [low, high, np.nan])
    assert named.index.tolist() == [7, 8, 9]


def test_a_study_becomes_a_draft_that_gives_its_columns_again():
    cohort, spec = planned_study().definition()
    draft, files = drafts.from_study(cohort, spec)
    tables = drafts.read(draft.tables, files.__getitem__)
    again = drafts.with_plans(tables, draft.plans, CurveSet.from_parquet(files[draft.plans.file])).cohort
    pd.testing.assert_frame_equal(again.table, cohort.table)
    assert again.columns == cohort.columns


def test_a_curve_in_the_wrong_unit_stands_out_and_a_few_patients_have_no_band():
    made = riskcore.example("rectum", patients=40)
    key = next(iter(made.cohort.curves))
    tenth = Curve(made.cohort.curves[key].dose / 10, made.cohort.curves[key].share)
    cohort = plan_join(made.cohort, Plans(CurveSet({**made.cohort.curves, key: tenth})), None).joined()
    found = CohortCurves.of(cohort, "Rectum", "patient_id", None)
    assert found.outlying == [key.patient]
    assert found.band is None
    assert CohortCurves.of_study(lkb_study(), "Rectum").band.shape[0] == 3
