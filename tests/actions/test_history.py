"""A study remembers what was tried before it on the same patients and outcome."""

import numpy as np
import pytest

from riskcore import Spec, import_study, open_study, read_cohort, save_study, store
from riskcore.actions.history import handed_on, tried_so_far
from riskcore.analysis.prepare.prepared import prepare
from riskcore.analysis.release import release
from riskcore.analysis.study import Table
from riskcore.output.wording.fitting import how_selected
from tests.analysis.fitting.studies import yes_no
from tests.later import clinic_table

WINNERS = ["smoker", "dental_extraction"]
QUICK = {"folds": 2, "validation": "split"}
NOBODYS = store.Record(name="New")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("RISKCORE_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="module")
def first():
    return yes_no(clinic_table(), max_predictors=3, **QUICK)


def tried(table, record=NOBODYS, outcome="toxicity", **settings):
    return tried_so_far(prepare(read_cohort(table), Spec(outcome=outcome, **settings)), record)


def test_the_methods_disclose_it_and_the_sample_size_counts_it_even_once_it_is_deleted(first):
    assert "earlier" not in how_selected(first)
    earlier = save_study(first)
    second = open_study(save_study(yes_no(clinic_table(), only=WINNERS, plain=True, **QUICK)))
    own, before = (each.tables[Table.SAMPLE_SIZE] for each in (second, first))
    assert own["needed_patients"].equals(before["needed_patients"])
    said = how_selected(release(second))
    assert "1 earlier analysis" in said
    assert "9 candidate predictors" in said
    assert said.endswith("informed that.]")
    store.delete(earlier)
    third = tried(clinic_table(), only=WINNERS[:1])
    assert (len(third.studies), third.parameters) == (2, first.summary.tried.parameters)


TABLE = clinic_table()
SAME = {
    "in another order, with only the winners": TABLE.sample(frac=1, random_state=0)[
        [*WINNERS, "crp", "toxicity"]
    ],
    "a part of them": TABLE[TABLE["age"] > 64],
    "among more": TABLE.merge(clinic_table(200, seed=5), how="outer"),
    "corrected": TABLE.assign(crp=TABLE["crp"] * 10)[::-1],
    "renamed and recoded": TABLE.replace({"toxicity": {0: "no", 1: "yes"}}).rename(
        columns=lambda name: f"x{name}"
    ),
}


@pytest.mark.parametrize("how", SAME)
def test_the_same_patients_are_known_in_another_file(first, how):
    save_study(first)
    assert len(tried(SAME[how], outcome=SAME[how].columns[-1], only=[SAME[how].columns[1]]).studies) == 1


def test_other_patients_another_outcome_and_another_owner_count_for_nothing(first):
    save_study(first)
    assert not tried(clinic_table(seed=1)).studies
    assert not tried(TABLE.assign(nausea=np.roll(TABLE["toxicity"], 1)), outcome="nausea").studies
    assert not tried(TABLE, store.Record(name="New", owner="somebody")).studies


def test_a_copy_without_patients_counts_once_and_a_draft_carries_what_its_parent_tried(first, tmp_path):
    copied = store.Record(name="Copy", tried=handed_on(first))
    assert len(tried(TABLE, copied, only=WINNERS).predictors) == 9
    assert not tried(TABLE, copied, outcome="smoker").studies
    assert not (tmp_path / "home").exists()
    first.export(tmp_path / "first.riskcore")
    for _ in range(2):
        import_study(tmp_path / "first.riskcore")
    assert len(tried(TABLE, only=WINNERS).studies) == 1
