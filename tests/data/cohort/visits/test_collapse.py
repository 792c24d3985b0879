"""Visits become patients, in cases whose answer can be seen."""

import io

import numpy as np
import pandas as pd
import pytest

from riskcore import RiskcoreError, Spec, Visits, collapse_visits, read_cohort
from riskcore.analysis.prepare.patients import by_patient
from riskcore.analysis.prepare.prepared import prepare
from riskcore.data.cohort import as_text
from riskcore.data.cohort.visits.proposal import propose_visits
from riskcore.data.cohort.visits.timeline import place
from tests.cohorts import yes_no_table
from tests.visits import RECIPE, SEVERE, spread

DATED = {"id": "patient_id", "when": "visit_date", "start": "rt_start"}
GRADE_3 = {"name": "severe", "rule": SEVERE | {"column": "dermatitis_grade"}}
ROWS = """who,day,grade,kg,itch,died,biopsy
A,0,0,70,no,,
A,7,1,68,yes,,
A,30,3,,no,,bad
B,-5,0,90,no,50,
B,0,0,,no,50,
B,20,2,80,no,50,good
C,10,1,55,,,
C,80,0,57,,,good
"""


def rows():
    return pd.read_csv(io.StringIO(ROWS))


def values(cohort, name):
    return as_text(cohort.table[name]).fillna("?").tolist()


def said(cohort, code):
    return next(each for each in cohort.notices if each.code == code)


def test_ever_grade_3_within_a_window(shared):
    outcome = GRADE_3 | {"since": 1, "until": 90, "followed_to": 35}
    cohort = collapse_visits(shared / "inputs/visits.csv", DATED | {"outcome": outcome})
    assert values(cohort, "patient_id") == list("ABCDEF")
    assert values(cohort, "severe") == ["yes", "no", "?", "no", "yes", "?"]
    assert values(cohort, "age") == ["61", "48", "70", "55", "66", "59"]
    short = said(cohort, "short_follow_up")
    assert short.severity == "warning"
    assert "inflates the risk" in short.message
    assert "50.0% without them, and would be 33.3%" in short.message
    assert "repeated_ids" not in [each.code for each in cohort.notices]


def test_days_to_the_first_grade_3(shared):
    cohort = collapse_visits(shared / "inputs/visits.csv", DATED | {"outcome": GRADE_3 | {"timed": True}})
    assert values(cohort, "time to severe") == ["42", "98", "14", "112", "28", "0"]
    assert values(cohort, "severe") == ["event", "censored", "censored", "event", "event", "censored"]


def test_the_proposal_finds_the_dates_under_any_names(shared):
    table = pd.read_csv(shared / "inputs/visits.csv").set_axis(list("vwxyz"), axis=1)
    recipe = propose_visits(read_cohort(table.assign(born="1960-02-03")), "v")
    assert (recipe.when, recipe.start) == ("x", "w")


def test_redcaps_events_are_three_patients(shared):
    rows = read_cohort(shared / "files/redcap_raw_longitudinal.csv")
    recipe = propose_visits(rows, "study_id")
    assert recipe.when == "redcap_event_name"
    cohort = collapse_visits(rows, dict(recipe) | {"columns": [{"take": "last", "column": "vld1"}]})
    assert values(cohort, "study_id") == ["100", "220", "304"]
    assert values(cohort, "age") == ["31", "4", "9"]
    assert values(cohort, "vld1 (last)") == ["0.423", "32.6", "?"]
    assert {cohort.column(name).kind for name in ("first_name", "telephone_1", "email")} == {"identifier"}


def test_an_id_on_the_first_row_only_is_filled_down(shared):
    cohort = collapse_visits(shared / "inputs/id_first_row_only.csv", {"id": "patient_id"})
    assert (len(cohort.table), cohort.table["a"].iloc[:2].tolist()) == (80, [-0.07, 1.34])
    assert "160 rows" in said(cohort, "visits_filled_down").message


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        ({"take": "first", "column": "kg"}, ["70", "90", "55"]),
        ({"take": "last", "column": "kg"}, ["68", "80", "57"]),
        ({"take": "worst", "column": "grade", "until": 20}, ["1", "2", "1"]),
        ({"take": "least", "column": "kg", "since": 10}, ["?", "80", "55"]),
        ({"take": "mean", "column": "kg"}, ["69", "85", "56"]),
        ({"take": "count", "column": "kg", "since": 0, "until": 7}, ["2", "0", "0"]),
        ({"take": "ever", "column": "itch"}, ["yes", "no", "?"]),
        ({"take": "worst", "column": "itch"}, ["yes", "no", "?"]),
        ({"take": "ever", "rule": SEVERE | {"value": 2}, "until": 25}, ["no", "yes", "no"]),
    ],
)
def test_each_way_of_taking_a_column(measure, expected):
    recipe = {"id": "who", "when": "day", "columns": [measure | {"name": "new"}]}
    assert values(collapse_visits(rows()[::-1], recipe), "new") == expected


def test_a_column_that_changes_comes_from_the_baseline_alone():
    cohort = collapse_visits(rows(), {"id": "who", "when": "day"})
    assert values(cohort, "kg") == ["70", "90", "?"]
    assert "1 patient had a gap" in said(cohort, "visits_baseline").message
    assert values(collapse_visits(rows(), {"id": "who", "when": "day", "baseline": 10}), "kg")[::2] == [
        "68",
        "55",
    ]
    assert (cohort.column("biopsy").late, cohort.column("kg").late) == (True, False)


def test_the_worst_of_words_follows_their_scale_and_not_the_alphabet():
    table = rows().assign(grade=["none", "severe", "mild", "none", "moderate", "mild", "mild", "none"])
    cohort = collapse_visits(table, {"id": "who", "columns": [{"take": "worst", "column": "grade"}]})
    assert values(cohort, "grade (worst)") == ["severe", "moderate", "mild"]


def test_death_competes_and_makes_a_no():
    outcome = {"rule": SEVERE, "death": "died", "until": 70, "followed_to": 60}
    cohort = collapse_visits(rows(), {"id": "who", "when": "day", "outcome": outcome | {"timed": True}})
    assert values(cohort, "outcome") == ["event", "death", "censored"]
    assert values(cohort, "time to outcome") == ["30", "50", "70"]
    assert "died" not in cohort.table
    assert (
        values(collapse_visits(rows(), {"id": "who", "when": "day", "outcome": outcome}), "outcome")[1]
        == "no"
    )
    flagged = rows().assign(died=lambda t: np.where(t["died"].isna(), "alive", "dead"))
    recipe = {"id": "who", "when": "day", "outcome": outcome | {"timed": True, "dead": "dead"}}
    assert values(collapse_visits(flagged, recipe), "time to outcome") == ["30", "20", "70"]


def test_an_event_on_an_unknown_day_is_never_a_no():
    table = rows().assign(day=lambda t: t["day"].mask(t["grade"] == 3))
    cohort = collapse_visits(table, {"id": "who", "when": "day", "outcome": {"rule": SEVERE}})
    assert values(cohort, "outcome") == ["?", "no", "no"]
    assert said(cohort, "visits_undated").severity == "warning"


def test_named_visits_take_their_order_from_the_rows_or_their_days_from_the_user():
    table = rows().assign(
        day=["start", "week 6", "month 3", "start", "week 6", "month 3", "week 6", "month 3"]
    )
    recipe = {"id": "who", "when": "day", "outcome": {"rule": SEVERE, "until": 1}}
    assert values(collapse_visits(table, recipe), "outcome") == ["no"] * 3
    shuffled = table.iloc[[2, 1, 0, 3, 4, 5, 6, 7]]
    with pytest.raises(RiskcoreError, match="do not show the order"):
        collapse_visits(shuffled, recipe)
    recipe |= {"days": {"start": 0, "week 6": 42, "month 3": 91}, "outcome": {"rule": SEVERE, "timed": True}}
    assert values(collapse_visits(shuffled, recipe), "time to outcome") == ["91"] * 3


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ({"when": "nothing"}, 'no column named "nothing"'),
        ({"when": "who"}, "a column of their own"),
        ({"start": "day"}, "A start needs"),
        ({"columns": [{"take": "mean", "column": "biopsy"}]}, "does not hold numbers"),
        ({"columns": [{"take": "ever", "column": "kg"}]}, "not a yes/no column"),
        ({"columns": [{"take": "last", "column": "kg", "name": "kg"}]}, "already a column"),
        ({"columns": [{"take": "last", "column": "kg", "since": 9, "until": 1}]}, "ends before it begins"),
        ({"outcome": {"rule": SEVERE, "timed": True}}, "needs each visit’s date or day"),
    ],
)
def test_a_recipe_that_does_not_fit_names_the_cause(recipe, cause):
    with pytest.raises(RiskcoreError, match=cause):
        collapse_visits(rows(), {"id": "who"} | recipe)


def test_a_predictor_from_inside_the_window_is_a_leak_and_one_from_before_is_not():
    table = spread(yes_no_table(200))
    table["cream"] = np.where(table["seen"] > table["start"], table["patient_id"].str[-1], None)
    columns = [
        {"take": "mean", "column": "mean_dose_gy", "until": day, "name": f"to {day}"} for day in (0, 30)
    ]
    cohort, recipe = read_cohort(table), Visits(**RECIPE, columns=columns)

    def leaks(**settings):
        prepared = prepare(cohort, Spec(visits=recipe, quick=True, **settings))
        return [each.column for each in prepared.notices if each.code == "leak"]

    assert leaks() == ["to 30"]
    assert leaks(keep=["cream"]) == ["cream", "to 30"]
    with pytest.raises(RiskcoreError, match="Say how the visits make the outcome"):
        leaks(outcome="grade")


@pytest.mark.parametrize("followed_to", [None, 35])
def test_visits_on_either_side_of_the_window_make_no_no(followed_to):
    table = pd.DataFrame({"who": list("AABBB"), "day": [-7, 180, -7, 30, 180], "grade": 0})
    outcome = {"rule": SEVERE, "since": 1, "until": 90, "followed_to": followed_to}
    recipe = {"id": "who", "when": "day", "outcome": outcome}
    assert values(collapse_visits(table, recipe), "outcome") == ["?", "no"]
    timed = collapse_visits(table, recipe | {"outcome": outcome | {"timed": True}})
    assert values(timed, "time to outcome") == ["0", "90"]


@pytest.mark.parametrize(
    ("names", "sure"),
    [
        (["Screening", "Baseline", "Week 2", "Week 4", "Week 12"], True),
        (["Day -7", "Day 1", "Week 6", "Month 3", "12 months"], True),
        (["baseline_arm_1", "6_weeks_arm_1", "1_year_arm_1"], True),
        (["Pre-op", "Visit 2", "Visit 10"], True),
        (["Baseline", "Week 2", "Week 12", "End of study"], False),
    ],
)
def test_named_visits_in_sorted_rows_go_by_the_times_that_they_state(names, sure):
    table = pd.DataFrame([(who, name) for who in "ABCD" for name in sorted(names)], columns=["who", "visit"])
    timeline = place(read_cohort(table), Visits(id="who", when="visit"))
    assert timeline.recipe.days == {name: at for at, name in enumerate(names)}
    assert timeline.baseline == (names[0] == "Screening")
    assert bool(timeline.notices) is not sure


def test_a_time_to_a_visit_is_in_the_unit_of_the_visits():
    table = rows().rename(columns={"day": "week"})
    visits = {"id": "who", "when": "week", "outcome": {"rule": SEVERE, "timed": True}}
    spec = by_patient(read_cohort(table), Spec(visits=visits, follow_up={"horizons": [30]}))[1]
    assert spec.follow_up.unit == "weeks"


def test_ids_that_differ_only_in_their_case_are_named():
    table = rows().replace({"who": {"C": "a"}}).rename(columns={"who": "id"})
    cohort = collapse_visits(table, {"id": "id", "when": "day"})
    assert '"A" and "a"' in said(cohort, "visits_ids_alike").message
