"""A cohort that has been read is scored and judged as its file is."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import riskcore
from riskcore import ReadOptions, RiskcoreError, read_cohort
from riskcore.data.cohort import Override, Upload
from tests.cohorts import yes_no_table
from tests.data.cohort.helpers import read_like
from tests.later import predict

OTHER = yes_no_table(200, seed=1)


def upload(table, top="", units=None):
    header, body = table.to_csv(index=False).split("\n", 1)
    below = ",".join(units.get(name, "") for name in table) + "\n" if units else ""
    return Upload("later.csv", f"{top}{header}\n{below}{body}".encode())


@pytest.fixture
def untidy():
    """With a title, no ids, a detection limit, words among numbers, a huge number and a total."""
    table = OTHER.drop(columns="patient_id").astype(object)
    table.loc[[1, 2, 3, 4], "max_dose_gy"] = ["<40", "haemolysed", "n/a", "1e39"]
    table.loc[5, "smoking"] = "pipe"
    table.loc[len(table), "centre"] = "Total"
    return upload(table, top="Export of the clinic\n\n")


def test_another_unit_is_refused(yes_no_study):
    file = upload(
        OTHER, units={"age": "years", "mean_dose_gy": "cGy", "max_dose_gy": "Gy", "boost_dose_gy": "Gy"}
    )
    refitted = yes_no_study.refit(yes_no_study.candidates["name"][0])
    for use in (yes_no_study.predict, yes_no_study.validate, refitted.scores):
        for source in (file, read_cohort(file)):
            with pytest.raises(RiskcoreError, match='"mean_dose_gy" is in cGy, but the study took it in Gy'):
                use(source)


def test_risks_row_numbers_and_notices_are_the_files(yes_no_study, untidy):
    cohort = read_cohort(untidy)
    of_file, of_cohort = predict(yes_no_study, untidy), predict(yes_no_study, cohort)
    pd.testing.assert_frame_equal(of_cohort.table, of_file.table)
    assert of_cohort.notices == of_file.notices
    assert {"header_row", "footer", "detection_limit", "not_a_number"} <= {n.code for n in of_file.notices}
    assert of_cohort.table["row"].iloc[0] == 4
    assert yes_no_study.predict(cohort).index.equals(cohort.table.index)

    of_file, of_cohort = yes_no_study.validate(untidy), yes_no_study.validate(cohort)
    assert (of_cohort.notices, of_cohort.performance) == (of_file.notices, of_file.performance)


def test_what_the_user_changed_in_a_cohort_stands(yes_no_study, untidy):
    options = ReadOptions(columns={"mean_dose_gy": Override(high=60), "age": Override(missing_codes=["50"])})
    cohort = read_cohort(untidy, options)
    cohort.table.loc[6, "max_dose_gy"] = 55.0
    cohort = replace(cohort, table=cohort.table.iloc[::-1][50:])
    batch = read_like(cohort, yes_no_study.model.inputs)
    numbers = ["age", "mean_dose_gy", "max_dose_gy"]
    pd.testing.assert_frame_equal(batch.table[numbers], cohort.table[numbers])
    assert "implausible" in {notice.code for notice in batch.notices}


def test_value_labels_give_their_codes_to_a_study_that_saw_only_codes(tmp_path):
    table = pd.DataFrame({"stage": [1.0, 2.0, 3.0, 9.0] * 5, "dose": np.arange(20.0) / 3})
    columns = read_cohort(
        table[table["stage"] < 9], ReadOptions(columns={"stage": Override(kind="categorical")})
    ).columns
    labels = {"stage": {1: "Early", 2: "Local", 3: "Spread", 9: "Refused"}}
    pyreadstat.write_sav(
        table, tmp_path / "a.sav", variable_value_labels=labels, missing_ranges={"stage": [9]}
    )
    found = read_like(read_cohort(tmp_path / "a.sav"), columns).table
    assert found["stage"].fillna("gap").tolist() == ["1", "2", "3", "gap"] * 5
    pd.testing.assert_frame_equal(found, read_like(tmp_path / "a.sav", columns).table)


def test_a_word_for_a_gap_is_a_category_where_the_study_made_it_one():
    table = pd.DataFrame({"smoking": ["never", "current", "Unknown"] * 5, "age": np.arange(15) + 40.5})
    options = ReadOptions(columns={"smoking": Override(levels=["never", "current", "Unknown"])})
    batch = read_like(read_cohort(table), read_cohort(table, options).columns)
    assert batch.table["smoking"].tolist() == table["smoking"].tolist()


def test_a_number_in_doubt_stays_in_doubt():
    file = Upload("a.csv", b"id;cost\n1;1.234\n2;2.500\n3;7\n")
    columns = read_cohort(pd.DataFrame({"cost": [1, 20, 3000]})).columns
    of_file, of_cohort = read_like(file, columns), read_like(read_cohort(file), columns)
    assert of_cohort.table["cost"].isna().tolist() == [True, True, False]
    assert of_cohort.notices == of_file.notices


def test_risks_that_were_read_as_categories_are_judged():
    file = upload(OTHER.assign(flag=(OTHER["mean_dose_gy"] > 52).astype(int)))
    of_file, of_cohort = (
        riskcore.evaluate(s, outcome="toxicity", risk="flag") for s in (file, read_cohort(file))
    )
    assert (of_cohort.performance, of_cohort.notices) == (of_file.performance, of_file.notices)
    assert of_cohort.performance[0]["auc"] > 0.6


def test_a_lists_notices_call_columns_by_their_labels(yes_no_study, untidy):
    found = predict(yes_no_study, untidy)
    said = " ".join([*found.table["notices"], *(notice.message for notice in found.notices)])
    assert "_gy" not in said
    assert "estimated from the other inputs: Max dose." in said
    assert 'In "Max dose", 1 value became a gap, being not readable' in said
    assert 'Max dose: "1e39" is too large to compute with' in found.table["notices"].iloc[4]
