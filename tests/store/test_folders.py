import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from pandas.testing import assert_frame_equal

from riskcore import RiskcoreError, save_study, store
from riskcore.actions import jobs
from riskcore.store.files import DiskFull
from tests.cohorts import yes_no_table
from tests.later import predict
from tests.store.disk import files_under, room_for


@pytest.fixture
def saved(yes_no_study):
    return save_study(yes_no_study, "Skin")


def test_a_study_comes_back_as_it_was_saved(saved, yes_no_study):
    study, patients = store.load(saved), yes_no_table(20, seed=5)
    assert (study.spec, study.summary, study.notices) == (
        yes_no_study.spec,
        yes_no_study.summary,
        yes_no_study.notices,
    )
    assert study.tables.keys() == yes_no_study.tables.keys()
    assert_frame_equal(study.patients.scores, yes_no_study.patients.scores, check_exact=True)
    assert_frame_equal(
        predict(study, patients).table, predict(yes_no_study, patients).table, check_exact=True
    )


def test_only_the_owner_can_read_anything(saved, home):
    store.rename(saved, "Other")
    assert [path for path in (home, *home.rglob("*")) if path.stat().st_mode & 0o077] == []


def test_deleting_leaves_no_data(saved, home):
    jobs.delete(saved)
    assert files_under(home) == {}
    with pytest.raises(store.UnknownStudy):
        store.rename(saved, "Back again")
    assert store.ids() == []


@pytest.mark.parametrize("study_id", ["", "..", "0123456789ab", "0123456789AB", "a/b"])
def test_an_unknown_id_says_so(saved, study_id):
    with pytest.raises(store.UnknownStudy, match="no such study"):
        store.load(study_id)


def test_changes_made_at_once_are_all_kept(saved):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda ratio: store.save_cutoff(saved, store.Cutoff(ratio=ratio)), range(1, 17)))
    assert sorted(cutoff.ratio for cutoff in store.record(saved).cutoffs) == list(range(1, 17))


def test_a_blank_name_is_refused(saved):
    with pytest.raises(RiskcoreError, match="needs a name"):
        store.rename(saved, "  ")


def test_handing_a_study_over_revokes_its_links(saved):
    store.hand_over(saved, "owner@example.org")
    token = store.share(saved).token
    store.hand_over(saved, "owner@example.org")
    assert store.record(saved).is_shared_by(token)
    store.hand_over(saved, "heir@example.org")
    assert not store.record(saved).is_shared_by(token)


def test_a_full_disk_loses_nothing_and_leaves_nothing_half_written(saved, yes_no_study, home):
    draft = store.create(store.Record(name="Draft"))
    before = files_under(home)
    for room, change in (
        (20_000, lambda: save_study(yes_no_study)),
        (20_000, lambda: store.save(draft, yes_no_study)),
        (10, lambda: store.rename(saved, "Lost")),
    ):
        with pytest.raises(DiskFull, match="disk is full"), room_for(room):
            change()
        assert files_under(home) == before
    with room_for(0):
        jobs.delete(saved)
    assert store.ids() == [draft]


def test_what_a_killed_import_wrote_is_never_listed_and_is_cleared_away(saved, home):
    before = files_under(home)
    killed_before_the_last_step = f"""
import os, signal
from riskcore import open_study, save_study, store
store.folders.move = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
save_study(open_study("{saved}"))
"""
    assert subprocess.run([sys.executable, "-c", killed_before_the_last_step]).returncode == -signal.SIGKILL
    assert files_under(home) != before
    assert store.ids() == [saved]
    jobs.delete(store.create(store.Record(name="Next")))
    assert files_under(home) == before


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def cut_short(path):
    path.write_bytes(path.read_bytes()[:100])


def lose(path):
    path.unlink()


@pytest.mark.parametrize(
    ("file", "harm"),
    [
        ("study.json", cut_short),
        ("study.json", lose),
        ("model.json", flip_a_bit),
        ("model.npz", flip_a_bit),
        ("model.npz", lose),
        ("tables/performance.parquet", cut_short),
        ("patients/cohort.parquet", flip_a_bit),
    ],
)
def test_a_damaged_study_is_reported_by_name(saved, file, harm):
    harm(store.folder(saved) / file)
    with pytest.raises(RiskcoreError, match='"Skin" is damaged'):
        store.load(saved)


def test_damaged_and_newer_studies_do_not_take_the_list_down(yes_no_study, capsys):
    from riskcore.cli.studies import list_studies

    ids = {name: save_study(yes_no_study, name) for name in ("Sound", "Lost", "Cut", "Nameless", "Newer")}
    lose(store.folder(ids["Lost"]) / "study.json")
    lose(store.folder(ids["Cut"]) / "model.npz")
    (store.folder(ids["Nameless"]) / "record.json").write_bytes(b"")
    (store.folder(ids["Newer"]) / "study.json").write_text('{"format": 99, "unheard_of": true}')
    list_studies(json=True)
    said = {row["id"]: row["name"] for row in json.loads(capsys.readouterr().out)["studies"]}
    assert said[ids["Sound"]] == "Sound"
    assert '"Lost" is damaged' in said[ids["Lost"]]
    assert '"Cut" is damaged' in said[ids["Cut"]]
    assert f'"{ids["Nameless"]}" is damaged' in said[ids["Nameless"]]
    assert '"Newer" was saved by a newer Riskcore' in said[ids["Newer"]]
    for study_id in ids.values():
        jobs.delete(study_id)
    assert store.ids() == []
