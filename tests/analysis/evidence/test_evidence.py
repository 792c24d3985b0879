from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from riskcore.analysis.evidence import curves, overlay
from riskcore.analysis.evidence.figures import estimates, scored_at
from riskcore.analysis.evidence.subgroups import TOO_SHORT, TOO_SMALL, groups_of, subgroup_table
from riskcore.data.cohort import Column
from riskcore.stats import metrics
from riskcore.stats.metrics.figures import HEADLINES
from tests.cohorts import truly_scored


@pytest.mark.parametrize("fixture", ["yes_no_study", "time_study"])
def test_intervals_surround_the_figures_that_the_study_reports(fixture, request):
    study = request.getfixturevalue(fixture)
    for row in study.performance:
        found = estimates(study.tables, row["horizon"])
        for name in HEADLINES:
            assert found[name].value == pytest.approx(row[name])
            assert found[name].low < row[name] < found[name].high
        assert ("censoring weights re-estimated" in found["oe"].method) == (row["horizon"] is not None)
        baseline = estimates(study.tables, row["horizon"], "baseline")
        assert baseline["auc_gain"].value == pytest.approx(row["auc"] - baseline["auc"].value)


def test_no_aggregate_holds_a_patients_score(yes_no_study):
    scores = yes_no_study.patients.score("risk")
    for name, table in yes_no_study.tables.items():
        assert not np.isin(table.select_dtypes(float).to_numpy(), scores).any(), name


def test_curves_agree_with_the_figures():
    scored = truly_scored(3000)
    roc, recall = curves.roc(scored), curves.precision_recall(scored)
    assert np.trapezoid(roc["tpr"], roc["fpr"]) == pytest.approx(
        metrics.auc(scored.label, scored.score), abs=0.003
    )
    assert recall["precision"].mean() == pytest.approx(
        metrics.average_precision(scored.label, scored.score), abs=0.02
    )
    bins = curves.distribution(scored)
    assert np.histogram(scored.score, [*bins["low"], 1])[0].min() >= curves.FEWEST_SHOWN
    assert bins[["case_share", "control_share"]].sum().tolist() == pytest.approx([1, 1])


def test_the_interval_of_the_gain_in_net_benefit_covers_the_truth():
    def at_15(scored):
        return curves.decision(scored).set_index("threshold").loc[0.15]

    truth = at_15(truly_scored(100_000, seed=999))["gain"]
    rows = [at_15(truly_scored(500, seed)) for seed in range(100)]
    assert 0.88 <= np.mean([row["low"] <= truth <= row["high"] for row in rows]) <= 0.99


def test_numbers_are_cut_into_groups_that_say_their_ends():
    number = Column(name="x", kind="numeric", label="x")
    groups = groups_of(pd.Series(np.arange(100.0)), number)
    assert groups.value_counts(sort=False).to_dict() == {
        "Under 25": 25,
        "25 to under 50": 25,
        "50 to under 75": 25,
        "75 or more": 25,
    }
    mostly_none = groups_of(pd.Series([0.0] * 180 + list(range(10, 30))), number)
    assert mostly_none.value_counts(sort=False).tolist() == [180, 10, 10]


def test_small_groups_are_marked_and_tiny_ones_say_nothing():
    scored = truly_scored(1000)
    names = ["large"] * 960 + ["small"] * 34 + ["tiny"] * 3 + [None] * 3
    table = subgroup_table(scored, None, pd.Series(names, dtype="category")).set_index("group")
    assert table["auc"]["large"] == pytest.approx(metrics.auc(scored.label[:960], scored.score[:960]))
    assert table["remark"].tolist() == ["", "", TOO_SMALL, TOO_SMALL, TOO_SMALL]
    assert (
        table.loc[["1 smaller group", "Not recorded"], ["events", "predicted", "oe", "auc"]]
        .isna()
        .all(axis=None)
    )


def test_a_group_has_its_own_censoring_and_needs_follow_up(time_study):
    scored = time_study.patients.scored("risk", 5.0, "cv")
    late = np.arange(600) >= 400
    time = np.where(late, np.minimum(scored.outcomes.time, 3), scored.outcomes.time)
    status = np.where(time < scored.outcomes.time, 0, scored.outcomes.status)
    scored = scored_at(replace(scored.outcomes, time=time, status=status), scored.score, scored.patient, 5.0)
    table = subgroup_table(scored, 5.0, pd.Series(late, dtype="category"), replicates=50)
    assert table["observed"][1] == pytest.approx(
        metrics.cumulative_incidence(time[:400], status[:400], 5)["event"][0]
    )
    assert table["remark"][2] == TOO_SHORT
    assert np.isnan(table["oe"][2])


def test_the_hero_is_corrected_and_tied_with_itself(yes_no_study):
    table, choice = yes_no_study.contest()
    winner = table.iloc[choice.winner]
    corrected = yes_no_study.tables["optimism"].set_index("figure")
    assert set(corrected["name"]) == {winner["name"]}
    assert corrected["value"][["tpr", "tnr"]].sum() < winner["tpr"] + winner["tnr"]
    assert yes_no_study.tables["ties"].set_index("name")["tied"][winner["name"]]


def test_an_overlay_shows_what_resampling_did_to_calibration(yes_no_study):
    tables = overlay.overlay_evidence(yes_no_study, "lr/rus", None)
    assert estimates(tables, None, "lr/rus")["oe"].high < 0.7
    own, moved = tables["same_catch"].itertuples()
    held = yes_no_study.candidates.query("name == 'lr/rus' and half == 'validation'").iloc[0]
    assert (own.tpr, own.fpr) == pytest.approx((held["tpr"], 1 - held["tnr"]))
    assert moved.tpr == pytest.approx(own.tpr)
    assert moved.cutoff < 0.5
