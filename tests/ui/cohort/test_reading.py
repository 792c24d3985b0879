"""Uploads, and corrections to how they were read."""

import io

import numpy as np
import pandas as pd
import pytest

from riskcore import store
from riskcore.actions.jobs.workspace import work
from riskcore.data.cohort import Column
from riskcore.output.charts.cohort import distribution_table
from tests.cohorts import yes_no_table
from tests.ui.cohort_page import CohortPage


def workbook(**sheets):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer) as writer:
        for name, table in sheets.items():
            table.to_excel(writer, sheet_name=name, index=False)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [("none.csv", b"", "is empty"), ("broken.xlsx", b"PK\x03\x04 not a workbook", "cannot be read")],
)
def test_an_unreadable_file_gets_its_message_and_leaves_nothing(visit, name, data, cause):
    page = CohortPage.of(visit, data, name)
    assert page.says("error", cause)
    assert list(store.root().iterdir()) == []


def test_a_code_and_a_date_order_are_each_one_click(visit):
    table = yes_no_table().assign(seen=["03/04/2020", "05/06/2020"] * 200)
    table.loc[:2, "age"] = 999
    page = CohortPage.of(visit, table).click("No, the values are real")
    assert page.stages.whole.table["age"].max() == 999
    page.view("columns").set("Column to see", "age").click("Undo my corrections").view("study")
    page.click("Yes, it is a code").click("Month first")
    cohort = page.stages.whole
    assert cohort.table["age"].max() < 100
    assert cohort.table["seen"].iloc[0] == pd.Timestamp("2020-03-04")
    assert not page.reloaded().texts("warning")


def test_each_part_of_a_columns_reading_can_be_corrected_and_undone(visit):
    page = CohortPage.of(visit, yes_no_table()).view("columns").set("Column to see", "age")
    page.set("Label", "Age at visit").set("Unit", "years").set("Highest plausible value", 80.0)
    assert page.stages.whole.column("age").title == "Age at visit (years)"
    assert page.stages.whole.table["age"].max() == 80

    page.set("Lowest plausible value", 90.0)
    assert page.says("error", "the lowest plausible value is above the highest")
    assert page.widget("Lowest plausible value").value == ""

    page.click("Undo my corrections").set("Column to see", "smoking").set("Allowed", ["never", "current"])
    assert page.stages.whole.table["age"].max() == 84
    assert set(page.stages.whole.table["smoking"].dropna()) == {"never", "current"}


def test_a_layout_that_cannot_be_read_is_refused_and_not_saved(visit):
    page = CohortPage.of(visit, yes_no_table()).view("file").set("Header row", 5000)
    assert page.says("error", "cannot be the header")
    assert page.reloaded().answer.startswith("Read 400 rows and 9 columns")


def test_repeated_rows_are_merged(visit):
    page = CohortPage.of(visit, b"record_id,age,relapse\n1,50,\n1,,yes\n2,61,\n2,,no\n3,47,no\n")
    page.view("file").set("Merge the rows that share", "record_id")
    assert page.stages.whole.table[["age", "relapse"]].to_numpy().tolist() == [
        [50, "yes"],
        [61, "no"],
        [47, "no"],
    ]


def test_a_joined_sheet_can_be_corrected_under_its_new_name(visit):
    table = yes_no_table(60)
    labs = pd.DataFrame({"patient_id": table["patient_id"], "age": np.arange(60) + 0.5})[:9:-1]
    page = CohortPage.of(visit, workbook(Patients=table, Labs=labs), "trial.xlsx").view("file")
    page.set("Add the columns of", "Labs")
    assert page.says("caption", '50 rows matched. With no match: 10 rows of "Patients"')

    page.click("Join").set("Show the 10 rows with no match", True)
    assert page.app.dataframe[-1].value["patient_id"].tolist() == table["patient_id"][:10].tolist()

    page.view("columns").set("Column to see", "age (Labs)").set("Highest plausible value", 20.0)
    joined = page.stages.whole.table
    assert joined["age (Labs)"].dropna().tolist() == [each + 0.5 for each in range(10, 20)]
    assert joined["age"].max() > 20


def test_a_joined_file_is_deleted_with_its_join(visit):
    page = CohortPage.of(visit, yes_no_table()).view("file")
    page.upload("labs.csv", b"patient_id,crp\nP0001,4.5\nP0002,7.5\n").click("Join")
    assert page.stages.whole.table["crp"].tolist()[1:3] == [4.5, 7.5]
    assert len(list((work(page.id) / "uploads").iterdir())) == 2

    page.click("Remove")
    assert "crp" not in page.stages.titles
    assert len(list((work(page.id) / "uploads").iterdir())) == 1
    assert page.click("Undo").stages.whole.table["crp"].tolist()[1:3] == [4.5, 7.5]


def test_settings_whose_columns_have_gone_hold_up_the_run_and_come_back(visit):
    table = yes_no_table()
    page = CohortPage.of(visit, workbook(A=table, B=table.drop(columns="centre")[:300]), "trial.xlsx")
    page.set("Outcome", "toxicity").set("Centre", "centre").view("file").set("Sheet", "B").view("study")
    assert page.says("error", 'no longer has "centre" (the centre)')
    assert not page.can_run

    page.view("file").set("Sheet", "A").view("study")
    assert page.stages.spec.centre == "centre"

    page.view("file").set("Sheet", "B").view("study").click("Clear those settings")
    assert page.can_run
    assert page.stages.spec.centre is None


@pytest.mark.parametrize("values", [np.arange(30, 90.0), np.linspace(0, 1, 7), np.full(3, 2.5)])
def test_a_distribution_counts_every_known_value_once(values):
    table = distribution_table(Column(name="x", kind="numeric", label="x"), pd.Series([*values, np.nan]))
    assert table["patients"].sum() == len(values)
    assert table["value"].between(values.min(), values.max()).all()
