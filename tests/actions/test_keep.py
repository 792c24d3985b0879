import pytest

from riskcore import open_study, save_study, store
from riskcore.actions.keep import Keeping
from riskcore.analysis.validation.comparison import rival_names, with_rivals
from tests.cli.test_commands import command  # noqa: F401
from tests.ui.test_kept_validations import drifting

LATER = drifting().assign(
    first=lambda rows: rows["max_dose_gy"] / 10,
    second=lambda rows: rows["mean_dose_gy"] ** 2,
    year=lambda rows: rows["seen"].dt.year,
)


def test_keeping_again_adds_to_the_alarm_and_the_rivals_and_says_so(command, yes_no_study):  # noqa: F811
    LATER.to_csv("later.csv", index=False)
    line = f"validate {(study_id := save_study(yes_no_study))} later.csv --keep Later"
    assert 'keeps this validation as "Later"' in command(f"{line} --against first --date seen")[2]
    (before,) = open_study(study_id).validations
    said = command(f"{line} --against second")[2]
    (after,) = open_study(study_id).validations
    assert 'It now holds the rival "first", the rival "second" and drift by "seen".' in said
    assert (after.id, after.date, rival_names(after.tables)) == (before.id, before.date, ["first", "second"])
    assert after.tables["cusum"].equals(before.tables["cusum"])
    assert 'drift by "year" (in place of that by "seen")' in command(f"{line} --date year")[2]


@pytest.fixture
def kept_before(yes_no_study):
    study = open_study(save_study(yes_no_study))
    study.validate(LATER, against="first", date="seen", keep="Later")
    return study


def stored(study):
    (kept,) = store.load(study._id).validations
    return rival_names(kept.tables), kept.tables["periods"]["date"].iloc[0]


def test_what_an_upload_takes_back_goes_and_what_others_added_stays(kept_before):
    found, keeping = (
        kept_before.validate(LATER, against="second", date="year"),
        Keeping(kept_before._id, "later"),
    )
    keeping.save(kept_before, found)
    assert stored(kept_before) == (["first", "second"], "year")
    kept_before.validate(LATER, against="age", keep="Later")
    found.tables.update(with_rivals(found.tables, {}, ["second"]))
    for name in ("periods", "cusum", "moved"):
        del found.tables[name]
    keeping.save(kept_before, found)
    assert stored(kept_before) == (["first", "age"], "seen")


def test_a_withdrawn_upload_puts_back_what_was_kept_before(kept_before):
    keeping = Keeping(kept_before._id, "Later")
    keeping.save(kept_before, kept_before.validate(LATER, against="second", date="year"))
    keeping.withdraw()
    assert stored(kept_before) == (["first"], "seen")
