"""The disk fills up at each write of an action in turn."""

import errno
import os
from itertools import count

import pytest

from riskcore import RiskcoreError, open_study, save_study, store
from riskcore.actions.jobs import control
from riskcore.actions.opened import open_study as opened
from riskcore.actions.release import released
from riskcore.actions.update import update
from riskcore.analysis.harmonise.mapping import FileMapping
from riskcore.data.cohort import Upload, read_cohort
from riskcore.output.reports.word import word_report
from riskcore.store.mappings import KeptMapping, keep_mapping, mappings
from tests.analysis.validation.test_updating import OTHER, dose_and_smoking, with_smoker


def everything():
    """Every file of every study, but for the records, of which only what they lead to counts."""
    files = (path for path in store.root().rglob("*") if path.is_file() and path.name != "record.json")
    newer = {each: list(store.newer_versions(store.record(each))) for each in store.ids()}
    return {path: path.read_bytes() for path in files}, newer


def until_it_fits(action, monkeypatch):
    """Each refusal must leave all as it was. Returns what the action does, once there is room."""
    before, replace = everything(), os.replace
    for room in count():
        writes = count()

        def filling(source, target, room=room, writes=writes):
            if str(source).endswith(".part") and next(writes) >= room:
                raise OSError(errno.ENOSPC, "No space left on device")
            replace(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", filling)
            patch.setattr(os, "fsync", lambda _: None)
            try:
                done = action()
            except RiskcoreError as error:
                refusal = str(error)
            else:
                assert room > 1
                return done
        assert "disk is full" in refusal
        assert everything() == before


def test_an_update_is_whole_and_known_to_its_parent_or_is_absent(monkeypatch):
    parent = dose_and_smoking(shift=1.5)
    keep_mapping(parent._id, "Leeds", KeptMapping(matching=FileMapping(columns={"smoker": "smokes"})))
    newer = parent.update(with_smoker(OTHER)).study
    made = until_it_fits(lambda: save_study(newer), monkeypatch)
    assert list(store.newer_versions(store.record(parent._id))) == [made]
    assert list(mappings(made)) == ["Leeds"]


def test_a_refit_that_cannot_be_queued_leaves_no_study(monkeypatch):
    parent = dose_and_smoking()
    found = parent.validate(with_smoker(OTHER))
    monkeypatch.setattr(control, "resume", lambda _: None)
    made = until_it_fits(lambda: update(opened(parent._id), found, "refit", runner=None), monkeypatch)
    assert set(store.ids()) == {parent._id, made.id}


def test_a_study_that_cannot_be_requested_leaves_no_draft(yes_no_study, monkeypatch):
    request = store.Record(name="Skin"), read_cohort(OTHER), yes_no_study.spec
    made = until_it_fits(lambda: control.request(*request), monkeypatch)
    assert store.ids() == [made]


def test_a_validation_and_a_comparison_are_kept_whole_or_leave_no_file(yes_no_study, monkeypatch):
    study = open_study(save_study(yes_no_study))
    found, rival = study.validate(OTHER), study.validate(OTHER, against="age")
    store.keep_validation(study._id, found.kept_as("Leeds"))
    until_it_fits(lambda: store.keep_validation(study._id, rival.kept_as("Leeds")), monkeypatch)
    until_it_fits(lambda: store.keep_comparison(study._id, rival.tables), monkeypatch)
    stored = store.load(study._id)
    assert len(stored.tables["rivals"]) == len(stored.validations[0].tables["rivals"]) == 1


@pytest.mark.usefixtures("blank_pictures")
def test_four_updates_leave_a_name_that_the_word_file_takes():
    study_id, table = dose_and_smoking(shift=1)._id, with_smoker(OTHER)
    for number in range(4):
        rows = table[number * 125 : (number + 1) * 125].to_csv(index=False).encode()
        found = open_study(study_id).validate(Upload(f"{'a long name ' * 6}{number}.csv", rows))
        study_id = update(opened(study_id), found, "intercept", runner=None, keep=True).id
    assert word_report(released(opened(study_id)), store.record(study_id)).startswith(b"PK")
