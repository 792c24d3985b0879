import numpy as np
import pandas as pd
import pytest

from riskcore import RiskcoreError, evaluate

TABLE = pd.DataFrame({"died": ["no", "no", "yes", "yes"] * 10, "risk": [0.1, 0.4, 0.35, 0.8] * 10})


def codes(found):
    return {notice.code for notice in found.notices}


def test_figures_worked_by_hand():
    found = evaluate(TABLE, outcome="died", risk="risk")
    assert (found.patients, found.events) == (40, 20)
    (row,) = found.performance
    assert row["horizon"] is None
    assert (row["auc"], row["oe"], row["brier"]) == pytest.approx((0.75, 0.5 / 0.4125, 0.158125))


def test_the_published_validations(shared):
    published = pd.read_csv(shared / "reference" / "published_values.csv")
    checked = 0
    for (file, risk), rows in published.groupby(["file", "risk_column"]):
        options = {"outcome": "malignant"}
        if rows["horizon"].notna().all():
            follow_up = {"time": "time_years", "censored": "0", "horizons": (5,)}
            options = {"outcome": "event_code", "event": "1", "follow_up": follow_up}
        (found,) = evaluate(shared / "reference" / file, risk=risk, **options).performance
        for row in rows.itertuples():
            if (name := row.metric.removeprefix("calibration_")) in found:
                assert found[name] == pytest.approx(row.expected, abs=1e-3), (file, name)
                checked += 1
    assert checked == 19


@pytest.mark.parametrize(
    ("risk", "cause"),
    [
        (TABLE["risk"].mask(TABLE.index == 7, 999), "outside that in row"),
        (["low", "high"] * 20, "no numbers"),
    ],
)
def test_what_is_no_risk_is_refused(risk, cause):
    with pytest.raises(RiskcoreError, match=cause):
        evaluate(TABLE.assign(risk=risk), outcome="died", risk="risk")


def test_a_bare_score_gets_only_what_its_order_gives():
    (risks,) = evaluate(TABLE, outcome="died", risk="risk").performance
    for score in (TABLE["risk"] * 100, -np.log(TABLE["risk"])):
        found = evaluate(TABLE.assign(risk=score), outcome="died", risk="risk")
        assert found.performance == [{key: risks[key] for key in ("horizon", "observed_risk", "auc", "ap")}]
        assert "bare_score" in codes(found)


def test_risks_that_are_marked_as_percentages_are_risks():
    marked = [f"{each:.0%}" for each in TABLE["risk"]]
    found = evaluate(TABLE.assign(risk=marked), outcome="died", risk="risk")
    assert found.performance == evaluate(TABLE, outcome="died", risk="risk").performance


def test_the_event_is_not_guessed_and_a_wrong_one_is_noticed():
    with pytest.raises(RiskcoreError, match="which of them is the event"):
        evaluate(TABLE.assign(died=[1, 1, 2, 2] * 10), outcome="died", risk="risk")
    assert "reversed" in codes(evaluate(TABLE, outcome="died", event="no", risk="risk"))


def test_rows_without_a_risk_are_left_out_with_a_warning():
    found = evaluate(TABLE.assign(risk=TABLE["risk"].mask(TABLE.index < 4)), outcome="died", risk="risk")
    assert found.patients == 36
    assert "no_risk" in codes(found)


@pytest.mark.parametrize(("risk", "auc"), [([0.2] * 40, 0.5), ([0, 0, 1, 1] * 10, 1.0), ([0] * 40, 0.5)])
def test_degenerate_risks_have_no_slope(risk, auc):
    (row,) = evaluate(TABLE.assign(risk=risk), outcome="died", risk="risk").performance
    assert (row["auc"], row["slope"]) == (auc, None)


def test_repeated_rows_do_not_narrow_the_interval():
    def width(table):
        row = evaluate(table, outcome="died", risk="risk", id="who").intervals.set_index("figure").loc["auc"]
        return row["high"] - row["low"]

    once = TABLE.assign(who=[f"P{i}" for i in range(40)])
    assert width(pd.concat([once] * 4)) == pytest.approx(width(once), rel=0.15)
