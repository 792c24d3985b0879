"""Real dose files against their right values."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.dose_accuracy import analytic_errors, breast_errors, export_errors, reference
from riskcore import read_doses
from tests.data.dose.plans import said

pytestmark = pytest.mark.usefixtures("shared")


def test_the_analytic_cases():
    errors = analytic_errors()
    assert len(errors) == 35
    assert (errors <= [5, 0.05, 0.7, 0.7]).all(axis=None)


def test_the_breast_set_agrees_with_its_stored_curves():
    errors = breast_errors()
    assert len(errors) == 5
    assert (errors <= [3, 2]).all(axis=None)


def test_exports_agree_with_their_headers():
    errors = export_errors()
    assert len(errors) == 57
    assert errors.max() <= 1


@pytest.mark.parametrize("name", ["CDVH_HN1.txt", "DDVH_HN1.txt"])
def test_both_kinds_of_export_give_eclipses_own_metrics(shared, name):
    right = {"D0.1cc": 55.391, "D2%": 52.605, "D30cc": 52.357, "D90%": 47.22, "V42Gy[cc]": 1090.2543}
    (found,) = read_doses(shared / "dose/oncosharp" / name, list(right)).table[list(right)].to_dict("records")
    assert found == pytest.approx(right, abs=0.02, rel=1e-4)


def test_a_flat_tail_is_no_dose(shared):
    table = read_doses(shared / "dose/dicomautomaton/tabular_dvh_purely_relative.txt", ["D50%", "Max"]).table
    heart = table.set_index("structure").loc["Heart"]
    assert heart["D50%"] < heart["Max"] < 0.35


def test_proton_beams_are_not_added_to_their_plan(shared):
    paths = sorted((shared / "dose/dcpt-raystation").iterdir())
    whole, beams = read_doses(paths, "Mean"), read_doses(paths[1:], "Mean")
    assert whole.table["Mean"][0] == pytest.approx(2.05, abs=0.02)
    assert beams.table["Mean"].to_numpy() == pytest.approx(whole.table["Mean"].to_numpy(), abs=0.001)
    assert "test_LET_ramp" in said(whole.notices, "dose_doubt.other_id")
    assert '"LoPo"' in said(whole.notices, "dose_note.empty")


def test_tables_give_their_reference_means(shared):
    means = reference("computed here").query(
        "metric == 'mean' and file.str.contains('_CERR|_SlicerRT|planiq')"
    )
    assert means["file"].nunique() == 3
    for file, right in means.groupby("file"):
        found = read_doses(shared / "dose" / file, "Mean").table.set_index("structure")["Mean"]
        assert np.allclose(found[right["structure"].str.strip()], right["value"], atol=0.01)


def test_one_mistyped_dose_does_not_bend_the_curves(shared):
    """Row 776 has 3.5604e-04 for 35.604, which the reference means take at its word."""
    path = shared / "dose/slicerrt/EclipseProstate_DvhTable_Eclipse.csv"
    table, doses = pd.read_csv(path).replace(3.5604e-04, 35.604), read_doses(path, "Mean")
    right = [np.trapezoid(table.iloc[:, at + 1], table.iloc[:, at]) / 100 for at in range(0, 12, 2)]
    assert doses.table["Mean"].tolist() == pytest.approx(right, abs=0.001)
    assert "(row 776)" in said(doses.notices, "dose_doubt.stray")


def test_a_long_table_loses_only_the_curve_that_is_cut_off(shared):
    doses = read_doses(shared / "dose/ugent-rectum/dvh_long.csv", ["Mean", f"gEUD{1 / 0.09}"])
    assert len(doses.table) == 364
    assert doses.table.iloc[0, -2:].tolist() == pytest.approx([43.05057, 63.37555], abs=1e-3)
    assert 'Patient "44"' in said(doses.notices, "dose_left_out.cut_off")
