import numpy as np
import pandas as pd
import pytest

from riskcore import RiskcoreError, Spec, read_cohort
from riskcore.analysis.prepare.prepared import prepare
from riskcore.analysis.prepare.splits import VALIDATION
from tests.cohorts import time_table, yes_no_table


def prepared(table=None, **settings):
    return prepare(
        read_cohort(yes_no_table() if table is None else table), Spec(**{"outcome": "toxicity"} | settings)
    )


def over_time(table=None, **follow_up):
    follow_up = {"time": "years", "censored": "censored", "horizons": [5]} | follow_up
    return prepared(
        time_table() if table is None else table, outcome="status", event="relapse", follow_up=follow_up
    )


def names(found):
    return [column.name for column in found.predictors]


def with_events(count):
    return yes_no_table().assign(toxicity=["yes"] * count + ["no"] * (400 - count))


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        (with_events(0), {}, 'only one value, "no"'),
        (None, {"outcome": "smoking"}, "has 3 values"),
        (None, {"outcome": "nothing"}, 'no column named "nothing"'),
        (None, {"event": "maybe"}, 'no value "maybe"'),
        (
            yes_no_table().replace({"toxicity": {"yes": "dead", "no": "alive"}}),
            {},
            "Say which of them is the event",
        ),
        (with_events(6), {}, "6 events.*at least 10"),
        (with_events(14), {}, "too few for 10 folds"),
        (with_events(14), {"folds": 2}, "too few for SMOTE"),
        (yes_no_table()[["patient_id", "toxicity"]], {}, "No usable predictor"),
        (None, {"validation": "centres"}, "needs a centre column"),
        (None, {"sweep": ["xgb"]}, '"sweep" cannot be used'),
    ],
)
def test_a_cohort_that_cannot_make_a_study_is_refused_by_cause(table, settings, message):
    with pytest.raises(RiskcoreError, match=message):
        prepared(table, **settings)


def test_the_flow_counts_what_left_at_each_step():
    table = yes_no_table().assign(sparse=[1.0, 2.0] * 124 + [np.nan] * 152)
    table.loc[:4, "toxicity"] = None
    rule = {"conditions": [{"column": "mean_dose_gy", "operator": ">", "value": "65"}]}
    found, excluded = prepared(table, exclusions=[rule], drop=["age"]), table["mean_dose_gy"] > 65
    removed = {step.reason: step.removed for step in found.flow}
    assert [step.removed for step in found.flow if step.what == "patients"] == [
        0,
        excluded.sum(),
        (~excluded[:5]).sum(),
    ]
    assert removed["Over 37% empty"] == removed["Left out by choice"] == 1
    assert found.flow[-1].remaining == len(found.predictors)
    assert "sparse" in names(prepared(table, keep=["sparse"]))


def test_the_grades_behind_an_endpoint_are_no_predictors():
    table = yes_no_table().assign(
        grade=lambda rows: np.where(rows["toxicity"] == "yes", 3, 1) + np.arange(400) % 2
    )
    endpoint = {
        "kind": "endpoint",
        "name": "severe",
        "rule": {"conditions": [{"column": "grade", "operator": ">=", "value": "3"}]},
    }
    found = prepared(table.drop(columns="toxicity"), outcome="severe", derived=[endpoint])
    assert "grade" not in names(found)
    assert found.outcomes.event.tolist() == (table["toxicity"] == "yes").tolist()


@pytest.mark.parametrize("seed", range(5))
def test_splits_are_stratified_and_keep_a_patients_rows_together(seed):
    found = prepared(seed=seed)
    events = np.bincount(found.fold + 1, found.outcomes.event)
    assert abs(2 * events[0] - events.sum()) <= 1
    assert np.ptp(events[1:]) <= 1
    twice = prepared(pd.concat([yes_no_table()] * 2, ignore_index=True), seed=seed)
    assert (twice.fold[:400] == twice.fold[400:]).all()
    assert "repeated_patients" in [notice.code for notice in twice.notices]


def test_other_designs_hold_out_centres_later_years_or_folds_alone():
    table = yes_no_table().assign(year=2010 + np.arange(400) % 4)
    by_centre = prepared(table, validation="centres", centre="centre").fold
    assert pd.Series(by_centre).groupby(table["centre"]).agg(set).map(len).tolist() == [1, 1, 1]
    assert set(by_centre) == {0, 1, 2}
    later = prepared(table, validation="years", date="year")
    assert ((later.fold == VALIDATION) == (table["year"] >= 2012)).all()
    assert VALIDATION not in prepared(validation="cv").fold


@pytest.mark.parametrize(
    ("cell", "follow_up", "message"),
    [
        (-1.0, {}, r'"years" is negative in row \d+'),
        (np.nan, {}, r'"years" is missing in row \d+'),
        (1.0, {"entry": "age"}, "comes before entry.*rows"),
        (1.0, {"horizons": [0.0001, 5]}, "no events by then.*first usable horizon"),
        (1.0, {"horizons": [30]}, r"beyond the follow-up.*last usable horizon is 1\d"),
        (1.0, {"censored": "lost"}, 'no value "lost"'),
    ],
)
def test_bad_follow_up_names_the_rows_or_the_limit(cell, follow_up, message):
    table = time_table()
    table.loc[3, "years"] = cell
    with pytest.raises(RiskcoreError, match=message):
        over_time(table, **follow_up)


def test_a_copy_of_the_follow_up_time_is_a_leak():
    table = time_table().assign(days=lambda rows: (rows["years"] * 365).round())
    assert {notice.column for notice in over_time(table, horizons=[1]).notices if notice.code == "leak"} == {
        "days"
    }


def test_follow_up_cut_at_exactly_five_years_works_at_five():
    table = time_table()
    cut = table.assign(
        years=table["years"].clip(upper=5), status=table["status"].where(table["years"] <= 5, "censored")
    )
    assert over_time(cut).outcomes.at(5)[1] == pytest.approx(over_time(table).outcomes.at(5)[1])


def test_weights_follow_a_predictor_on_which_censoring_depends():
    random = np.random.default_rng(0)
    frail = random.random(6000) < 0.5
    event, lost = random.exponential(np.where(frail, 4, 40)), random.exponential(np.where(frail, 3, 40))
    table = pd.DataFrame(
        {
            "frail": frail,
            "years": np.minimum(event, lost),
            "status": np.where(event < lost, "relapse", "censored"),
        }
    )
    found = over_time(table)
    label, weight = found.outcomes.at(5)
    plain = found.outcomes.stratified(np.zeros(6000, int)).at(5)[1]
    assert "dependent_censoring" in [notice.code for notice in found.notices]
    assert found.dependent_censoring
    assert not over_time().dependent_censoring
    assert np.average(label, weights=weight) == pytest.approx((event <= 5).mean(), abs=0.015)
    assert np.average(label, weights=plain) < (event <= 5).mean() - 0.05
    assert not over_time().outcomes.stratum.any()


def real(shared, name, event, horizons, keep=(), **follow_up):
    follow_up = {"time": "time_years", "censored": "censored", "horizons": horizons} | follow_up
    return prepare(
        read_cohort(shared / "cohorts" / f"{name}.csv"),
        Spec(outcome="event", event=event, follow_up=follow_up, keep=keep),
    )


def test_surgery_year_is_named_at_ten_years_and_kept_at_two(shared):
    found = real(shared, "rotterdam_competing", "recurrence", [10])
    assert [notice.column for notice in found.notices if notice.code == "out_of_reach"] == ["surgery_year"]
    assert "surgery_year" not in names(found)
    assert "surgery_year" in names(real(shared, "rotterdam_competing", "recurrence", [2]))
    with pytest.raises(RiskcoreError, match=r"surgery_year.*not followed as far as 10"):
        real(shared, "rotterdam_competing", "recurrence", [2, 10], keep=["surgery_year"])


@pytest.mark.parametrize(
    ("name", "event", "horizons", "follow_up"),
    [
        ("mgus_progression", "progression", [5, 10, 15, 20], {}),
        ("rotterdam_competing", "recurrence", [2, 5, 10], {}),
        ("flchain_age_scale", "cancer death", [5, 10], {"time": "age_at_exit", "entry": "age_at_entry"}),
    ],
)
def test_observed_risks_are_rs(shared, name, event, horizons, follow_up):
    reference = pd.read_csv(shared / "reference" / "r_values.csv")
    expected = reference.loc[
        (reference["file"] == f"{name}.csv") & reference["what"].str.startswith("cumul"), "value"
    ]
    outcomes = real(shared, name, event, horizons, **follow_up).outcomes
    found = [np.average(label, weights=weight) for label, weight in map(outcomes.at, horizons)]
    assert found == pytest.approx(expected.to_numpy(), abs=1e-6)


def test_a_number_too_large_to_compute_with_is_named_before_the_run():
    table = yes_no_table()
    table.loc[3, "max_dose_gy"] = 1e39
    found = prepare(read_cohort(table), Spec(outcome="toxicity"))
    (notice,) = (each for each in found.notices if each.code == "too_large")
    assert (notice.severity, notice.column) == ("warning", "max_dose_gy")
    assert np.nanmax(found.values) < 1000

    table.loc[3, ["max_dose_gy", "mean_dose_gy"]] = 1e20
    product = {"kind": "product", "name": "both", "columns": ["max_dose_gy", "mean_dose_gy"]}
    with pytest.raises(RiskcoreError, match='in "both", which are too large'):
        prepare(read_cohort(table), Spec(outcome="toxicity", derived=[product]))
