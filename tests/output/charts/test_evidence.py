import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from riskcore.analysis.evidence.subgroups import TOO_SMALL
from riskcore.output.charts import evidence, evidence_rows
from riskcore.output.reports.evidence import Evidence
from riskcore.output.reports.exhibits import risk_model


@pytest.fixture
def shown(yes_no_study):
    return Evidence(yes_no_study.tables, yes_no_study, cutoff=0.2)


@pytest.fixture
def held_out(yes_no_study):
    """Who had the event, and the risks."""
    patients = yes_no_study.patients
    return (patients.table["toxicity"] == "yes").to_numpy(), patients.score("risk")


def test_the_roc_curve_encloses_the_auc(shown, held_out):
    curve = risk_model.roc(shown).figure.data[0]
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(roc_auc_score(*held_out), abs=0.01)


def test_precision_is_counted_at_the_cut_off_that_reaches_each_recall(shown, held_out):
    (case, risk), (curve, *_, coin) = held_out, risk_model.precision_recall(shown).figure.data
    cutoffs = np.sort(risk[case])[::-1][np.ceil(curve.x * case.sum() - 1e-9).astype(int) - 1]
    assert len(cutoffs) > 50
    assert curve.y == pytest.approx([case[risk >= cutoff].mean() for cutoff in cutoffs])
    assert coin.y == pytest.approx([case.mean()] * 2)


def test_net_benefit_is_in_cases_per_100(shown, held_out):
    (case, risk), figure = held_out, risk_model.decision(shown).figure
    drawn = {trace.name: trace for trace in figure.data}
    own, everybody = drawn["Risk model"], drawn["Flag everybody"]
    counted = [100 * np.mean((risk >= cut) * np.where(case, 1, -cut / (1 - cut))) for cut in own.x]
    assert own.y == pytest.approx(counted)
    assert everybody.y == pytest.approx(100 * (case.mean() - (~case).mean() * own.x / (1 - own.x)))
    assert figure.layout.shapes[0].x0 == 0.2


def test_calibration_has_observed_up_and_its_band_around_it():
    table = pd.DataFrame(
        {"predicted": [0.1, 0.3], "observed": [0.2, 0.5], "low": [0.15, 0.4], "high": [0.3, 0.7]}
    )
    curve, band, _ = evidence.calibration_chart({"Risk model": table}).data
    assert (list(curve.x), list(curve.y)) == ([0.1, 0.3], [0.2, 0.5])
    assert (band.x, band.y) == ((0.1, 0.3, 0.3, 0.1), (0.3, 0.7, 0.4, 0.15))


def test_a_bar_twice_as_wide_is_half_as_high():
    table = pd.DataFrame(
        {"low": [0, 0.1], "high": [0.1, 0.3], "case_share": [0.2, 0.8], "control_share": [0.7, 0.3]}
    )
    cases, others = evidence.distribution_chart(table).data
    assert [*cases.x, *cases.y, *others.y] == pytest.approx([0.05, 0.2, 0.2, 0.4, -0.7, -0.15])


def test_the_forest_plot_keeps_rows_apart_and_draws_an_extreme_at_the_edge():
    table = pd.DataFrame(
        [
            ("All patients", 100, 20, "", 0.7, 0.6, 0.8, 1.0, 0.8, 1.3),
            ("North", 12, 3, TOO_SMALL, 0.9, 0.5, 1.0, 4.0, 1.0, 9.0),
        ],
        columns=[
            "group",
            "patients",
            "events",
            "remark",
            "auc",
            "auc_low",
            "auc_high",
            "oe",
            "oe_low",
            "oe_high",
        ],
    )
    figure = evidence_rows.forest_chart(table)
    found = [(*each.y, *each.x, *each.error_x.arrayminus, *each.error_x.array) for each in figure.data]
    np.testing.assert_allclose(
        found, [(0, 0.7, 0.1, 0.1), (1, 0.9, 0.4, 0.1), (0, 1, 0.2, 0.3), (1, 4, 3, 1)]
    )
    assert figure.layout.yaxis.ticktext == ("All patients (20/100)", "North (3/12) *")


def test_sample_sizes_are_shares_of_what_is_needed():
    table = pd.DataFrame({"aim": ["a", "b"], "have": [50, 4000], "needed": [200, 100]})
    (bars,) = evidence_rows.sample_size_chart(table).data
    assert (list(bars.x), bars.text) == ([0.25, 1.5], (" 50 (needs 200)", " 4,000 (needs 100)"))


def test_differences_keep_their_sign_and_their_row():
    figure = evidence_rows.differences_chart(
        pd.DataFrame({"name": ["Age", "Dose"], "difference": [-0.8, 0.1]})
    )
    assert (list(figure.data[0].x), figure.layout.yaxis.ticktext) == ([-0.8, 0.1], ("Age", "Dose"))
    assert figure.layout.xaxis.range == pytest.approx((-0.92, 0.92))
