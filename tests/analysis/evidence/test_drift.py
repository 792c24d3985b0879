from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulations.drift import CHANGE, SETTINGS, alarms_in
from riskcore import RiskcoreError, read_cohort
from riskcore.analysis.evidence.drift import alarms, cusum_table, drift_tables
from riskcore.analysis.evidence.figures import scored_at
from riskcore.analysis.evidence.pooling import pooled_centres
from riskcore.analysis.evidence.subgroups import subgroup_table
from riskcore.output.reports.elsewhere import drift
from riskcore.stats.metrics.cusum import CusumStep, cusum
from tests.cohorts import truly_scored

DAYS = pd.Series(pd.date_range("2019-01-01", "2022-12-31", 2000), name="seen")
NO_INPUTS = pd.DataFrame(), ()


def test_the_sums_are_steiners():
    steps = [CusumStep(np.array([label]), np.array([0.1]), np.ones(1)) for label in (0, 1, 1, 0)]
    event, none = np.log(2 / 1.1), np.log(1 / 1.1)
    assert cusum(steps)[:, 0] == pytest.approx([0, event, 2 * event, 2 * event + none])
    assert cusum(steps)[:, 1] == pytest.approx([-np.log(0.95), 0, 0, -np.log(0.95)])


@pytest.mark.parametrize("setting", list(SETTINGS)[1:])
def test_a_correct_model_is_left_alone_and_a_change_is_caught_and_placed(setting):
    assert sum(bool(alarms_in(*SETTINGS[setting], 1, seed)) for seed in range(10)) <= 2
    for odds_ratio, side in ((3, "more"), (1 / 3, "fewer")):
        latest = [alarms_in(*SETTINGS[setting], odds_ratio, seed)[-1] for seed in range(3)]
        assert {each.side for each in latest} == {side}
        assert abs(np.median([each.began["patients"] for each in latest]) - CHANGE) <= 150


def test_a_drift_that_ended_is_told_from_one_that_goes_on():
    chart = pd.DataFrame({"patients": range(10, 70, 10), "more": [1, 6, 0, 2, 7, 8], "fewer": 0, "limit": 5})
    found = [(each.began["patients"], each.raised["patients"], each.ongoing) for each in alarms(chart)]
    assert found == [(10, 20, False), (40, 50, True)]


def test_a_file_sorted_by_outcome_raises_no_alarm_within_a_year():
    risk = truly_scored(2000)
    order = np.argsort(risk.label)
    risk = scored_at(risk.outcomes[order], risk.score[order], np.arange(2000), None)
    years = pd.Series(np.tile([2020.0, 2021.0], 1000), name="year")
    tables = drift_tables({None: risk}, years, *NO_INPUTS)
    assert list(tables["periods"]["group"]) == ["All patients", "2020", "2021"]
    assert not alarms(tables["cusum"])
    assert tables["cusum"]["patients"].diff().min() >= 10
    with pytest.raises(RiskcoreError, match="do not span two years"):
        drift_tables({None: risk}, years.clip(upper=2020), *NO_INPUTS)


def test_periods_are_as_long_where_the_event_is_common_as_where_it_is_rare():
    risk = truly_scored(600)
    common = replace(risk.outcomes, status=1 - risk.outcomes.status)
    days = pd.Series(pd.date_range("2019-01-01", "2021-12-31", 600), name="seen")
    found = [
        list(drift_tables({None: each}, days, *NO_INPUTS)["periods"]["group"])
        for each in (risk, scored_at(common, 1 - risk.score, risk.patient, None))
    ]
    assert found[0] == found[1]


def test_periods_count_their_own_patients_and_the_undated_are_named():
    risk, days = truly_scored(2000), DAYS.mask(DAYS.index % 50 == 0)
    tables = drift_tables({None: risk}, days, *NO_INPUTS)
    row, rows = tables["periods"].set_index("group").loc["Jul–Dec 2019"], days.between("2019-07", "2020")
    assert (row["patients"], row["events"]) == (rows.sum(), risk.label[rows].sum())
    assert row["oe"] == pytest.approx(risk.label[rows].sum() / risk.score[rows].sum())
    assert "no date for 40 patients" in drift.periods_sentence(tables, None)
    assert "1,960 of the 2,000 rows" in drift.cusum_exhibits(tables, None)[0].caption


def test_a_weighted_sample_gets_no_chart():
    risk = truly_scored(2000)
    outcomes = replace(risk.outcomes, sampling=np.where(risk.label, 0.5, 1.1))
    assert cusum_table(scored_at(outcomes, risk.score, risk.patient, None), None, DAYS).empty


def test_only_the_inputs_that_moved_are_named():
    random, late = np.random.default_rng(0), (DAYS.dt.year >= 2021).to_numpy()
    noise = random.normal(size=(4, 2000))
    table = {
        "steady": noise[0],
        "higher": noise[1] + late,
        "wider": noise[2] * (1 + late),
        "dropped": np.where(late & (random.random(2000) < 0.4), np.nan, noise[3]),
        "treated": np.where(random.random(2000) < 0.2 + 0.3 * late, "yes", "no"),
    }
    cohort = read_cohort(pd.DataFrame(table).round(3))
    moved = drift_tables({None: truly_scored(2000)}, DAYS, cohort.table, cohort.columns)["moved"]
    found = dict(zip(moved["column"], moved["what"], strict=True))
    assert found == {"higher": "mean", "wider": "spread", "dropped": "missing", "treated": "level"}
    assert set(moved["since"]) == {"Jan–Jun 2021"}


def test_a_centre_is_pooled_whatever_it_is_called():
    names = pd.Series(np.repeat(["North", "Not recorded", "2 smaller groups"], 400), dtype="category")
    found = pooled_centres(subgroup_table(truly_scored(1200), None, names))
    assert found["number"].to_dict() == {"auc": 3, "oe": 3}


def test_a_centre_with_few_events_still_counts_in_the_pooled_ratio():
    risk, centre = truly_scored(1600), np.repeat(np.arange(4), 400)
    status = np.where((centre == 3) & (np.arange(1600) % 20 > 0), 0, risk.label)
    risk = scored_at(replace(risk.outcomes, status=status), risk.score, risk.patient, None)
    group = pd.Series(centre, dtype="category").mask(np.arange(1600) < 200)
    found = pooled_centres(subgroup_table(risk, None, group))
    assert found["number"].to_dict() == {"auc": 3, "oe": 4}
    assert found.loc["oe", "new_low"] < 0.1
