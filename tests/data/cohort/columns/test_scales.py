"""Values off a column's scale, and levels that the user renames."""

import pandas as pd
import pytest

from riskcore import RiskcoreError
from riskcore.data.cohort import Override, ReadOptions, compute, derive, describe, holds, read_cohort
from riskcore.data.cohort.columns.order import scale_of
from riskcore.data.cohort.derived.recipes import Endpoint
from riskcore.data.cohort.derived.rules import Condition, Rule, tally
from riskcore.data.cohort.rereading import read_again
from tests.data.cohort.helpers import codes, column_of, notice, read_like, values

GRADES = ["Grade 0", "Grade 1", "Grade 2", "Grade 3"]


def at_least(value, **fields):
    return Rule(conditions=(Condition(column="x", operator=">=", value=value, **fields),))


@pytest.mark.parametrize(
    ("scale", "strays", "bound"),
    [
        (GRADES, ["No follow-up"], "3"),
        (GRADES, ["None recorded", "Never seen", "Lost at week 6", "Grade unknown"], "Grade 3"),
        (GRADES, ["Grade 9", "3 visits missed"], "3"),
        (["1", "2"], ["refused"], "2"),
        (["Grad 1", "Grad 2", "Grad 3"], ["nicht beurteilbar"], "3"),
        (["G0", "G1", "G3"], ["perdu de vue"], "G3"),
        (["none", "I", "II", "III"], ["No visit"], "III"),
        (["0 - none", "1 - faint", "2 - brisk"], ["9 - not seen"], "2"),
        (["0", "1", "2", "3"], ["не оценено", "転院"], "3"),
        (["none", "mild", "moderate", "severe"], ["not assessed"], "severe"),
        (["no", "yes"], ["No follow-up"], "yes"),
        (["nein", "ja"], ["unbekannt"], "ja"),
        (["нет", "да"], ["неизвестно"], "да"),
        (["0", "1"], ["onbekend"], "1"),
    ],
)
def test_a_value_off_the_scale_is_unknown_and_proposed_as_a_gap(scale, strays, bound):
    cells = (scale + strays) * 5
    cohort = column_of(cells)
    assert set(cohort.column("x").off_scale) == set(strays)
    truth = holds(at_least(bound), cohort)
    assert truth.isna().tolist() == [cell in strays for cell in cells]
    assert truth.sum() == 5
    assert notice(cohort, "suspect_words").severity == "warning"
    (proposal,) = cohort.proposals
    accepted = column_of(cells, **ReadOptions().accept(proposal).columns["x"].model_dump())
    assert values(accepted).count(None) == proposal.cells == 5 * len(strays)
    assert not accepted.proposals


@pytest.mark.parametrize(
    "levels",
    [
        ["no angina", "class I", "class II", "class III"],
        ["no", "stage 1", "stage 2", "stage IIB"],
        ["Grade 0", "G1", "2", "Grade III"],
        ["low", "middle", "high"],
        ["Arm 1", "Arm 2", "Placebo"],
        ["anterior", "inferior", "other"],
        ["C34", "C50", "C61", "I10"],
        ["1 year ago", "2 years ago", "3 years ago", "in last year"],
        ["up to 20 mm", "21-50 mm", "over 50 mm"],
    ],
)
def test_ordinary_categories_have_no_strays(levels):
    cohort = column_of(levels * 5, name="angina")
    assert (cohort.column("angina").off_scale, cohort.proposals) == ((), ())


def test_other_columns_show_the_scale_in_a_language_that_is_not_known():
    table = pd.DataFrame(
        {
            "smoker": ["igen", "nem"] * 15,
            "died": ["igen", "nem", "ismeretlen"] * 10,
            "side": ["bal", "jobb", "hiányzik"] * 10,
            "age": [*range(40, 69), "hiányzik"],
        }
    )
    assert [each.off_scale for each in read_cohort(table).columns] == [(), ("ismeretlen",), ("hiányzik",), ()]


def test_a_stage_that_may_be_meant_is_unknown_in_a_rule_without_a_warning_in_the_file():
    cohort = column_of(["T1", "T2", "T3", "Tx"] * 5)
    assert notice(cohort, "suspect_words").severity == "info"
    made = derive(cohort, [Endpoint(name="e", rule=at_least("T3"))])
    assert values(made, "e")[:4] == ["no", "no", "yes", None]
    assert notice(made, "off_scale").severity == "warning"


def test_a_missing_value_code_is_no_high_grade():
    assert holds(at_least("3"), column_of([0, 1, 2, 3, 9] * 6))[:5].tolist() == [False] * 3 + [True, pd.NA]


def test_the_user_says_what_a_value_counts_as_and_later_patients_follow():
    cohort = column_of([*GRADES, "No follow-up", "Died"] * 3 + [""])
    rule = at_least("3", counts=(("died", "yes"), ("Grade 2", "unknown")))
    table = tally(rule.conditions[0], cohort).set_index("value")
    assert set(table["rows"]) == {3}
    assert table["answer"].to_dict() == {
        **{"Grade 0": "no", "Grade 1": "no", "Grade 2": "unknown", "Grade 3": "yes"},
        **{"No follow-up": "unknown", "Died": "yes"},
    }
    assert describe(rule) == 'x ≥ 3 ("died" counts as yes, "Grade 2" counts as unknown)'
    later = read_like(pd.DataFrame({"x": ["DIED", "no follow-up", "Grade 1"]}), cohort.columns).table
    made = compute(later, cohort.columns, [Endpoint(name="e", rule=rule)])
    assert made["e"].fillna("?").tolist() == ["yes", "?", "no"]


def test_a_value_cannot_both_be_a_gap_and_count():
    with pytest.raises(RiskcoreError, match='"Died" is marked as missing'):
        holds(at_least("3", counts=(("Died", "yes"),)), column_of([*GRADES, "Died"], missing_codes=["Died"]))


def test_a_rule_can_ask_for_the_stray_value_itself():
    rule = Rule(conditions=(Condition(column="x", operator="=", value="No follow-up"),))
    assert holds(rule, column_of([*GRADES, "Died", "No follow-up"] * 3))[:6].tolist() == [False] * 5 + [True]


def test_a_column_stored_in_format_1_is_ranked_as_it_was():
    cohort = column_of([*GRADES, "No follow-up"] * 3)
    stored = [type(each)(**each.model_dump(exclude={"off_scale", "renamed"})) for each in cohort.columns]
    made = compute(cohort.table, stored, [Endpoint(name="e", rule=at_least("3"))])
    assert made["e"][:5].tolist() == ["no", "no", "no", "yes", "no"]


def test_null_flavours_are_gaps_only_in_a_file_that_uses_them():
    places = {"home": ["NI", "Wales", "England"] * 4}
    assert read_cohort(pd.DataFrame(places)).table["home"].count() == 12
    answers = {"died": ["Yes", "No", "Masked (MSK)"] * 4, "class": [1, 2, "NI", 3, "NP", 4] * 2}
    cohort = read_cohort(pd.DataFrame(places | answers))
    assert cohort.table.count().tolist() == [8, 8, 8]
    assert cohort.column("class").kind == "numeric"


ETHNIC = ["Hispanic", "Hispannic", "H", "Not Hispanic", "NH", "hispanic"] * 3
MERGE = {"Hispannic": "Hispanic", "H": "Hispanic", "NH": "Other", "Not Hispanic": "Other"}


def test_merged_levels_hold_for_later_patients_under_old_and_new_names():
    cohort = column_of(ETHNIC, rename=MERGE)
    assert cohort.column("x").levels == ("Hispanic", "Other")
    assert values(cohort)[:6] == ["Hispanic"] * 3 + ["Other"] * 2 + ["Hispanic"]
    assert "levels_renamed" in codes(cohort)
    later = read_like(pd.DataFrame({"x": ["h", "not hispanic", "Other", "Latino"]}), cohort.columns)
    assert values(later) == ["Hispanic", "Other", "Other", None]


def test_levels_can_be_merged_again_without_the_file():
    again = read_again(
        column_of(ETHNIC, rename=MERGE), ReadOptions(columns={"x": {"rename": {"Other": "Non-Hispanic"}}})
    )
    assert again.column("x").levels == ("Hispanic", "Non-Hispanic")
    assert values(read_like(pd.DataFrame({"x": ["NH", "H"]}), again.columns)) == ["Non-Hispanic", "Hispanic"]


def test_renaming_keeps_other_spellings_and_names_codes():
    cohort = column_of(["M", "Male", "F", "M"], rename={"M": "Man", "F": "Woman"})
    assert values(cohort) == ["Man", "Man", "Woman", "Man"]
    assert values(column_of([1, 2, 3], rename={"1": "left", "2": "right", "3": "left"})) == [
        "left",
        "right",
        "left",
    ]


def test_a_name_cannot_be_both_old_and_new():
    with pytest.raises(RiskcoreError, match="both an old and a new name"):
        Override(rename={"A": "B", "B": "A"})


@pytest.mark.parametrize("name", ["Severe", "Grade 3-4", "Grade 3 or Grade 4", "3+"])
def test_merged_grades_keep_their_place_on_the_scale(name):
    grades = [f"Grade {number}" for number in range(6)]
    cohort = column_of(grades * 5, rename={"Grade 3": name, "Grade 4": name})
    column = cohort.column("x")
    assert (column.levels, column.off_scale) == ((*grades[:3], name, "Grade 5"), ())
    assert scale_of(column) == column.levels
    assert not [each for each in cohort.notices if each.severity == "warning"]

    def at_least(value):
        return holds(Rule(conditions=[{"column": "x", "operator": ">=", "value": value}]), cohort).sum()

    assert [at_least(value) for value in ("2", "Grade 3", name, "5")] == [20, 15, 15, 5]
    with pytest.raises(RiskcoreError, match="cuts through"):
        at_least("4")
