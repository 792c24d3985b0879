import pandas as pd
import pytest

from riskcore import RiskcoreError, read_cohort
from riskcore.data.cohort import derive
from riskcore.data.cohort.derived.recipes import FirstKnown, Interval


def test_the_first_known_number_counts():
    cohort = read_cohort(pd.DataFrame({"died": [12.5, None, None, 7.5], "seen": [3.5, 40.5, None, None]}))
    made = derive(cohort, [FirstKnown(name="time", columns=("died", "seen"))])
    assert made.table["time"].fillna(-1).tolist() == [12.5, 40.5, -1, 7.5]


def test_a_date_with_no_hour_is_day_0_of_a_time_of_that_day():
    dates = {
        "admitted": ["2020-03-01 14:00", "2020-03-01 12:00", "2020-03-01 12:00", "2020-03-01 12:00"],
        "died": ["2020-03-01", None, "2020-02-28", None],
        "seen": [None, "2020-03-11", "2020-04-01", None],
    }
    recipes = [
        FirstKnown(name="end", columns=("died", "seen")),
        Interval(name="days", start="admitted", end="end", unit="days"),
    ]
    made = derive(read_cohort(pd.DataFrame(dates)), recipes)
    assert made.table["days"].fillna(99).tolist() == [0, 9.5, -2.5, 99]


def test_columns_of_different_units_are_refused():
    cohort = read_cohort(pd.DataFrame({"died (days)": [12.5, None], "seen (months)": [None, 4.5]}))
    with pytest.raises(RiskcoreError, match="would mix days and months"):
        derive(cohort, [FirstKnown(name="time", columns=tuple(cohort.table))])
