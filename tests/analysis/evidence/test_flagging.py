from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

from riskcore.analysis.evidence.aggregates import SQUARES
from riskcore.analysis.evidence.flagging import counted, sources
from riskcore.analysis.study import Table
from riskcore.stats.metrics.intervals import risk_interval
from riskcore.store import migrate
from tests.cohorts import yes_no_table
from tests.later import validate


def wilson(among):
    found = binomtest(int(among.sum()), len(among))
    return found.statistic, *found.proportion_ci(method="wilson")


def test_the_figures_are_counted_on_every_patient_and_have_scipys_intervals(yes_no_study):
    patients = yes_no_study.patients
    case, flagged = (patients.table["toxicity"] == "yes").to_numpy(), patients.score("risk") >= 0.175
    found = counted(yes_no_study, None).at(0.175)
    expected = {
        "flagged": flagged,
        "caught": flagged[case],
        "missed": ~flagged[case],
        "cleared": ~flagged[~case],
        "ppv": case[flagged],
        "npv": ~case[~flagged],
    }
    for name, among in expected.items():
        assert found.share(name)[:3] == pytest.approx(wilson(among))
    assert np.isnan(counted(yes_no_study, None).at(1).share("ppv").value)


def test_at_a_horizon_the_weights_widen_the_interval_with_or_without_the_rows(time_study):
    risk = time_study.patients.scored("risk", 8, time_study.summary.held_out)
    flagged = risk.score >= 0.2
    expected = risk_interval(risk.label[flagged], risk.weight[flagged])[:3]
    bare = time_study.without_patients()
    for study in (time_study, bare):
        assert counted(study, 8).at(0.2).share("ppv")[:3] == pytest.approx(expected)
    assert [counted(study, 8).at(0.204).cutoff for study in (time_study, bare)] == [0.204, 0.2]
    format_1 = bare.tables | {Table.CUTOFFS: bare.tables[Table.CUTOFFS].drop(columns=list(SQUARES.values()))}
    found = counted(migrate.study(replace(bare, tables=format_1), 2), 8).at(0.2)
    assert found.share("ppv")[:3] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("wanted", [0.3, 0.5, 0.8])
def test_a_wanted_share_gives_the_last_cut_off_that_meets_it(yes_no_study, wanted):
    found = counted(yes_no_study, None)
    grid = list(found.table["cutoff"])
    at = grid.index(found.catching(wanted))
    assert found.at(grid[at]).share("caught").value >= wanted > found.at(grid[at + 1]).share("caught").value
    at = grid.index(found.flagging_at_most(wanted))
    assert found.at(grid[at]).share("flagged").value <= wanted < found.at(grid[at - 1]).share("flagged").value


def test_a_kept_validation_is_counted_on_its_own_patients(yes_no_study, tmp_path):
    table = yes_no_table(300, seed=7)
    table.to_csv(tmp_path / "north.csv", index=False)
    kept = validate(yes_no_study, tmp_path / "north.csv").kept_as("North")
    study = replace(yes_no_study, validations=(kept,))
    assert sources(study) == [None, kept]
    flagged = yes_no_study.predict(table)["risk"].to_numpy() >= 0.2
    case = (table["toxicity"] == "yes").to_numpy()
    assert counted(study, None, kept).at(0.2).share("ppv")[:3] == pytest.approx(wilson(case[flagged]))
