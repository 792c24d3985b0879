import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xgboost
from pandas.testing import assert_frame_equal

from riskcore import Notice, RiskcoreError, open_study, run_study, store
from riskcore.actions.opened import OpenStudy
from riskcore.actions.transfer import export_study
from riskcore.analysis.release import release
from riskcore.store import archive
from riskcore.store.documents import digest, encoded, verified
from tests.cohorts import time_table, yes_no_table
from tests.later import validate

RECORD = store.Record(
    name="Skin", owner="owner@example.org", cutoffs=(store.Cutoff(ratio=9),), shares=(store.Share(),)
)


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as file:
        return {name: file.read(name) for name in file.namelist()}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as file:
        for name, data in files.items():
            file.writestr(name, data)
    return buffer.getvalue()


def resealed(files, changes):
    """With the checksums made right again, so that the checks behind them are reached."""
    manifest = verified(files["study.json"], "study.json")
    manifest["files"] |= {name: digest(data) for name, data in changes.items()}
    return zipped(files | changes | {"study.json": encoded(manifest)})


def with_arrays(files, changes):
    buffer = io.BytesIO()
    np.savez(buffer, **dict(np.load(io.BytesIO(files["model.npz"]))) | changes)
    return resealed(files, {"model.npz": buffer.getvalue()})


@pytest.fixture(scope="module")
def exported(yes_no_study):
    return store.export(release(yes_no_study), RECORD)


@pytest.mark.parametrize("with_patients", [False, True])
@pytest.mark.parametrize(("kind", "table"), [("yes_no_study", yes_no_table), ("time_study", time_table)])
def test_another_installation_gives_the_same_risks(request, tmp_path, kind, table, with_patients):
    study, patients = request.getfixturevalue(kind), table(30, seed=7)
    file = tmp_path / "sent.riskcore"
    file.write_bytes(export_study(OpenStudy(None, RECORD, study), with_patients))
    received, record = store.locate(file)
    imported = open_study(store.create(record, received))
    assert_frame_equal(
        imported.predict(patients).filter(like="risk"),
        study.predict(patients).filter(like="risk"),
        check_exact=True,
    )
    assert imported.performance == study.performance
    assert (imported.patients is not None) == with_patients
    assert (record.name, record.cutoffs, record.owner, record.shares) == ("Skin", RECORD.cutoffs, None, ())


def test_the_owner_and_the_links_stay_behind(exported):
    record = members(exported)["record.json"].decode()
    assert RECORD.owner not in record
    assert RECORD.shares[0].token not in record


def test_no_row_id_score_or_quoted_cell_leaves_unless_asked_for():
    table = yes_no_table(300).assign(seen_by=np.resize(["SEEN-A", "SEEN-B", "SEEN-C"], 300))
    table["age"] = table["age"].astype(object)
    table.loc[5, "age"] = "QUOTED-CELL"
    study = run_study(
        table,
        outcome="toxicity",
        id="patient_id",
        drop=["seen_by"],
        exclusions=[{"conditions": [{"column": "patient_id", "operator": "=", "value": "P0012"}]}],
        learners=["nb"],
        resamplers=["none"],
        sweep=[],
        folds=3,
        jobs=1,
    )

    def contents(with_patients):
        files = members(export_study(OpenStudy(None, RECORD, study), with_patients))
        tables = [pd.read_parquet(io.BytesIO(data)) for name, data in files.items() if "parquet" in name]
        text = (
            "".join(each.to_csv() for each in tables) + (files["study.json"] + files["model.json"]).decode()
        )
        numbers = np.concatenate([each.select_dtypes("float").to_numpy().ravel() for each in tables])
        return text, numbers, files

    scores = study.patients.score("risk")
    text, numbers, files = contents(with_patients=True)
    assert all(secret in text for secret in ("P0012", "P0299", "SEEN-A", "QUOTED-CELL"))
    assert np.isin(scores, numbers).all()
    text, numbers, files = contents(with_patients=False)
    assert not any(secret in text for secret in ("P00", "P01", "P02", "SEEN-A", "QUOTED-CELL"))
    assert not np.isin(scores, numbers).any()
    assert not any(name.startswith("patients") for name in files)
    arrays = np.load(io.BytesIO(files["model.npz"]))
    assert all(len(scores) not in arrays[name].shape for name in arrays)
    excluded = Notice(code="excluded", message="Excluded where the id is one that was listed.")
    received = store.read_export(zipped(files), "sent")[0]
    assert excluded in received.notices
    later = table.assign(patient_id=table["patient_id"] + "-later")
    assert validate(received, later).performance == study.validate(later).performance


def test_patients_cannot_be_asked_of_a_copy_without_them(exported):
    with pytest.raises(RiskcoreError, match="has none"):
        store.export_with_patients(*store.read_export(exported, "sent"))


@pytest.mark.parametrize("data", [b"", b"id,age\n1,50\n", zipped({"sheet.xml": b"<a/>"})], ids=len)
def test_another_kind_of_file_is_refused(data):
    with pytest.raises(RiskcoreError, match='"sent" is not an exported study'):
        store.read_export(data, "sent")


@pytest.mark.parametrize("kept", [0.01, 0.5, 0.9, 0.999])
def test_a_truncated_file_is_refused(exported, kept):
    with pytest.raises(RiskcoreError, match="damaged"):
        store.read_export(exported[: int(kept * len(exported))], "sent")


def test_a_changed_byte_is_refused_or_changes_nothing(exported):
    random, refused = np.random.default_rng(0), 0
    # Half of them in the index at the end, which no checksum covers.
    for position in (*random.integers(len(exported), size=30), *random.integers(-1500, 0, size=30)):
        data = bytearray(exported)
        data[position] ^= 0xFF
        try:
            study, record = store.read_export(bytes(data), "sent")
        except RiskcoreError:
            refused += 1
        else:
            again = members(store.export(release(study), record))
            assert again["study.json"] == members(exported)["study.json"]
    assert refused >= 30


@pytest.mark.parametrize("lost", ["model.npz", "record.json", "tables/performance.parquet"])
def test_a_missing_part_is_refused(exported, lost):
    with pytest.raises(RiskcoreError, match="damaged"):
        store.read_export(zipped({k: v for k, v in members(exported).items() if k != lost}), "sent")


def test_a_corrupted_model_never_reaches_xgboost(ensemble_study, monkeypatch):
    exported = store.export(release(ensemble_study), store.Record(name="Sent"))
    loaded, files = [], members(exported)
    monkeypatch.setattr(xgboost, "Booster", lambda *given, **named: loaded.append(named))
    arrays = dict(np.load(io.BytesIO(files["model.npz"])))
    buffer = io.BytesIO()
    np.savez(buffer, **arrays | {"0.trees0": arrays["0.trees0"][::-1]})
    with pytest.raises(RiskcoreError, match=r"model\.npz has changed"):
        store.read_export(zipped(files | {"model.npz": buffer.getvalue()}), "sent")
    assert loaded == []


def test_a_model_that_gives_other_risks_is_refused(exported, yes_no_study):
    changed = {name: yes_no_study.model.arrays[name] + 0.5 for name in ["equation.cause0.coefficients"]}
    with pytest.raises(RiskcoreError, match="no longer gives the risks"):
        store.read_export(with_arrays(members(exported), changed), "sent")


def test_a_pickle_is_refused_and_not_run(exported, tmp_path):
    class Touches:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    with pytest.raises(RiskcoreError, match="damaged"):
        store.read_export(with_arrays(members(exported), {"surprise": np.array([Touches()])}), "sent")
    assert not (tmp_path / "ran").exists()


def test_a_table_cannot_be_named_out_of_its_folder(exported):
    files = members(exported)
    with pytest.raises(RiskcoreError, match="damaged"):
        store.read_export(resealed(files, {"tables/../x.parquet": files["tables/cutoffs.parquet"]}), "sent")


def test_a_newer_format_is_refused(exported):
    with pytest.raises(RiskcoreError, match='"sent" was saved by a newer Riskcore'):
        store.read_export(zipped(members(exported) | {"study.json": '{"format": 99}'}), "sent")


def test_a_file_that_is_or_unpacks_too_large_is_refused(exported, monkeypatch):
    monkeypatch.setattr(archive, "LARGEST_FILE", 2**21)
    monkeypatch.setattr(archive, "LARGEST_UNPACKED", 2**23)
    files = members(exported)
    store.read_export(exported, "sent")
    for data in (
        exported + bytes(2**21),
        zipped(files | {"padding": bytes(2**21)}),
        resealed(files, {"model.npz": zipped({"a.npy": bytes(2**23)})}),
        resealed(files, {"tables/long.parquet": pd.DataFrame({"a": np.zeros(2**20)}).to_parquet()}),
    ):
        with pytest.raises(RiskcoreError, match="too large"):
            store.read_export(data, "sent")
