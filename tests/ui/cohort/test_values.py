"""What each value counts as, merged levels, the whole table and the encoding, on the Cohort page."""

from tests.cohorts import yes_no_table
from tests.ui.cohort_page import CohortPage


def test_a_value_off_the_scale_is_unknown_until_it_is_switched(visit):
    table = yes_no_table().assign(skin=["Grade 0", "Grade 1", "Grade 3", "No follow-up", "Died"] * 80)
    page = CohortPage.of(visit, table).view("derived")
    page.set("Add a column", "A yes/no endpoint from grades or a rule")
    page.set("Where", "skin").set("Comparison", ">=").set("Value", "Grade 3")
    shown = {value: page.widget(f"{value} counts as").value for value in ("Grade 1", "Grade 3", "Died")}
    assert shown == {"Grade 1": "no", "Grade 3": "yes", "Died": "unknown"}
    assert page.says("caption", "yes in 80 of 240 rows, and unknown in 160 more")
    page.set("Died counts as", "yes").click("Add the column")
    assert page.stages.whole.table["endpoint"].value_counts().to_dict() == {"yes": 160, "no": 160}
    page = page.reloaded().view("derived").unfold("What each value counts asendpoint")
    page.set("No follow-up counts as", "no")
    assert page.stages.whole.table["endpoint"].value_counts().to_dict() == {"yes": 160, "no": 240}


def test_levels_are_merged_and_then_renamed(visit):
    table = yes_no_table().assign(ethnic=["Hispanic", "Hispanic", "Hispannic", "H", "Other"] * 80)
    page = CohortPage.of(visit, table).view("columns").set("Column to see or correct", "ethnic")
    page.set("Merge or rename categories", ["Hispanic", "Hispannic", "H"]).click("Merge")
    assert page.stages.whole.column("ethnic").levels == ("Hispanic", "Other")
    page.set("Merge or rename categories", ["Hispanic"]).set("New name", "Latino").click("Rename")
    assert page.stages.whole.table["ethnic"].value_counts().to_dict() == {"Latino": 320, "Other": 80}


def test_a_warning_shows_its_rows_and_any_row_can_be_reached(visit):
    table = yes_no_table().astype({"age": object})
    table.loc[[7, 350], "age"] = "refused"
    page = CohortPage.of(visit, table).set("Show the 2 rows", True)
    assert page.app.dataframe[-1].value["age"].to_dict() == {9: "(gap) refused", 352: "(gap) refused"}
    page.view("file").set("Go to row", 352)
    assert page.app.dataframe[0].value.index[0] == 352


def test_the_encoding_is_chosen_beside_the_warning_or_the_refusal(visit):
    table = yes_no_table().rename(columns={"age": "Возраст"})
    page = CohortPage.of(visit, table.to_csv(index=False).encode("cp1251"))
    assert page.says("warning", "choose its encoding")
    page.set("Encoding", "cp1251")
    assert "Возраст" in page.stages.titles
    assert not page.texts("warning")


def test_merged_grades_outlast_a_change_of_kind(visit):
    page = CohortPage.of(visit, yes_no_table().assign(skin=[f"Grade {n}" for n in range(5)] * 80))
    page.view("columns").set("Column to see", "skin")
    page.set("Merge or rename categories", ["Grade 4", "Grade 3"]).click("Merge")
    page.set("Kind", "text").set("Kind", "categorical")
    assert page.stages.whole.column("skin").levels == ("Grade 0", "Grade 1", "Grade 2", "Grade 3 or Grade 4")
