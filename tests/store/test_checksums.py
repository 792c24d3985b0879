"""A stored document that was altered is found, in either format."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest

from riskcore import RiskcoreError, Spec, open_study, read_cohort, save_study, store
from riskcore.actions.jobs import drafts, workspace
from riskcore.actions.transfer import export_study
from riskcore.analysis.release import release
from riskcore.store.amending import amend
from riskcore.store.documents import FORMAT, verified
from riskcore.store.files import pack_table
from tests.cohorts import yes_no_table
from tests.store.test_archive import members, zipped
from tests.store.test_format1 import FOLDER


def edit(path, changes):
    """Set the values at dotted paths of a JSON file. `...` removes one."""
    document = json.loads(path.read_bytes())
    for dotted, value in changes.items():
        *parents, last = dotted.split(".")
        place = document
        for parent in parents:
            place = place[parent]
        place[last] = value
        if value is ...:
            del place[last]
    path.write_text(json.dumps(document))


def format1_folder(name):
    with zipfile.ZipFile(FOLDER / f"{name}.riskcore") as archive:
        archive.extractall(store.root() / "0123456789ab")
    return "0123456789ab"


WAYS = [{}, {"format": 1}, {"checksum": ...}, {"format": 1, "checksum": ...}]


@pytest.mark.parametrize("way", WAYS, ids=str)
@pytest.mark.parametrize("change", [{"spec.event": "no"}, {"spec.by_when": "by day 9"}], ids=str)
def test_an_altered_manifest_is_refused_in_a_folder_and_in_an_export(yes_no_study, change, way):
    study_id = save_study(yes_no_study, "Skin")
    exported = members(export_study(open_study(study_id)._opened))
    path = store.folder(study_id) / "study.json"
    edit(path, change | way)
    with pytest.raises(RiskcoreError, match=r'"Skin" is damaged.*study\.json has changed'):
        open_study(study_id)
    path.write_bytes(exported["study.json"])
    edit(path, change | way)
    with pytest.raises(RiskcoreError, match=r"study\.json has changed"):
        store.read_export(zipped(exported | {"study.json": path.read_bytes()}), "sent")


@pytest.mark.parametrize("way", WAYS, ids=str)
def test_an_altered_cutoff_is_refused(yes_no_study, way):
    study_id = save_study(yes_no_study)
    store.save_cutoff(study_id, store.Cutoff(ratio=9))
    edit(store.folder(study_id) / "record.json", {"cutoffs": [{"ratio": 4}]} | way)
    with pytest.raises(RiskcoreError, match=r"record\.json has changed"):
        store.locate(study_id)


def test_spacing_and_the_order_of_keys_are_no_alteration(yes_no_study):
    study_id = save_study(yes_no_study, "Hüfte")
    for name in ("study.json", "record.json"):
        path = store.folder(study_id) / name
        path.write_text(json.dumps(json.loads(path.read_bytes()), indent=7, sort_keys=True))
    assert open_study(study_id).spec == yes_no_study.spec


@pytest.fixture
def requested():
    study_id, cohort = store.create(store.Record(name="Begun")), read_cohort(yes_no_table(60))
    workspace.save_request(study_id, cohort, Spec(outcome="toxicity"))
    return study_id, cohort, workspace.work(study_id) / "request.json"


@pytest.mark.parametrize("way", WAYS[:3], ids=str)
def test_an_altered_request_is_not_run(requested, way):
    study_id, _, path = requested
    edit(path, {"spec.event": "no"} | way)
    with pytest.raises(RiskcoreError, match=r"request\.json has changed"):
        workspace.load_request(study_id)


def test_a_format_1_run_keeps_its_draft_and_its_finished_tasks(requested, yes_no_study):
    study_id, cohort, path = requested
    draft = drafts.load(study_id)
    for file in (path, path.with_name("draft.json"), store.folder(study_id) / "record.json"):
        edit(file, {"format": 1, "checksum": ...})
    workspace.SavedResults(study_id)["task"] = {"score": np.ones(2)}
    assert drafts.load(study_id) == draft
    assert workspace.load_request(study_id)[1] == Spec(outcome="toxicity")
    workspace.save_request(study_id, cohort, Spec(outcome="toxicity"))
    assert list(workspace.SavedResults(study_id)) == ["task"]
    workspace.save_request(study_id, cohort, Spec(outcome="toxicity", seed=1))
    assert list(workspace.SavedResults(study_id)) == []
    store.save(study_id, yes_no_study)
    assert open_study(study_id).performance == yes_no_study.performance


@pytest.mark.parametrize("with_patients", [True, False])
@pytest.mark.parametrize(
    ("name", "change", "subject"),
    [
        ("yes-no", {"spec.event": "no"}, "the event"),
        ("yes-no", {"spec.outcome": "smoking"}, "the outcome"),
        ("yes-no", {"summary.patients": 9000}, "number of patients"),
        ("yes-no", {"summary.held_out": "cv"}, "held out"),
        ("yes-no", {"summary.held_out_events": 1}, "held out"),
        ("over-time", {"spec.event": "death"}, "the event"),
        ("over-time", {"spec.follow_up.censored": ["death"]}, "censored"),
        ("over-time", {"spec.follow_up.horizons": [1, 3]}, "horizons"),
        ("over-time", {"spec.follow_up.time": "years", "spec.follow_up.entry": "years"}, "times"),
    ],
    ids=str,
)
def test_a_format_1_manifest_must_agree_with_the_results(name, change, subject, with_patients):
    study_id = format1_folder(name)
    edit(store.folder(study_id) / "study.json", change)
    with pytest.raises(RiskcoreError, match=rf"study\.json has changed.*{subject}"):
        store.load(study_id, with_patients)


def test_a_format_1_study_takes_changes_and_is_exported_in_the_newest():
    study_id = format1_folder("yes-no")
    amend(study_id, {"tables/added.parquet": pack_table(pd.DataFrame({"n": [1]}))})
    store.rename(study_id, "Renamed")
    study, record = store.locate(study_id)
    assert (len(study.tables["added"]), record.name) == (1, "Renamed")
    assert store.manifest(study_id).format == 1
    assert (
        verified(members(store.export(release(study), record))["study.json"], "study.json")["format"]
        == FORMAT
    )
