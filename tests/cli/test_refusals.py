"""Whatever is typed after a command, the answer is a message and never a traceback."""

import io
import json
from contextlib import suppress
from pathlib import Path

import docx
import pytest

import riskcore
from riskcore import FollowUp, ReadOptions, RiskcoreError, Spec, Visits, open_study, save_study, store
from riskcore.analysis.harmonise.mapping import FileMapping
from riskcore.analysis.release import release
from riskcore.output.reports.word import word_report
from tests.analysis.validation.test_updating import dose_and_smoking, with_smoker
from tests.cli.test_commands import command  # noqa: F401
from tests.cohorts import yes_no_table

TAKING_JSON = [
    "inspect cohort.csv --reading {json}",
    "study cohort.csv --outcome toxicity --spec {json}",
    "study cohort.csv --outcome toxicity --visits {json}",
    "visits cohort.csv --out made.csv --visits {json}",
    "predict {study} cohort.csv --mapping {json}",
    "compare {study} --against {study} --against-mapping {json}",
    "import {json}",
]


@pytest.mark.parametrize(
    "text",
    [
        '{"columns":' + "[" * 100_000 + "]" * 100_000 + "}",
        '{"columns":' * 900 + "1" + "}" * 900,
        '{"self":1}',
        '{"columns":{"age":{"self":1}},"visits":{"self":1}}',
        '{"id":"patient_id","sheets":[{"name":"visits"}]}',
        '{"columns":{"age":"\\ud800"}}',
    ],
    ids=["deep lists", "deep objects", "self", "self within", "sheets", "half a character"],
)
def test_odd_json_is_refused_wherever_it_is_given(command, yes_no_study, text):  # noqa: F811
    study = save_study(yes_no_study)
    Path("given.json").write_text(text)
    for line in TAKING_JSON:
        for given in ("given.json", text):
            assert command(line.format(study=study, json=given))[:2] == (2, ""), line


@pytest.mark.parametrize(
    ("settings", "needed"),
    [
        (Spec, {"outcome": "toxicity"}),
        (Visits, {"id": "patient_id"}),
        (FollowUp, {"time": "years", "censored": "censored", "horizons": [1]}),
        (ReadOptions, {}),
        (FileMapping, {}),
    ],
)
def test_any_value_of_any_setting_is_taken_or_refused(settings, needed):
    values = [
        None,
        True,
        -1,
        1e308,
        "",
        "\0",
        [],
        [[]],
        [None],
        [{}],
        [{"self": 1}],
        {"self": 1},
        {"a": {"self": []}},
    ]
    for name in settings.model_fields:
        for value in values:
            with suppress(RiskcoreError):
                assert isinstance(settings.of(needed | {name: value}), settings)
    for name in ("self", "cls", 1):
        with pytest.raises(RiskcoreError, match=f'The setting "{name}" cannot be used'):
            settings.of(needed | {name: 1})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_mapping_file_is_read_as_windows_saves_it(command, yes_no_study, encoding):  # noqa: F811
    yes_no_table(5).rename(columns={"age": "âgé"}).to_csv("list.csv", index=False)
    Path("mapping.json").write_text('{"columns": {"age": "âgé"}}', encoding)
    out = command(f"match {save_study(yes_no_study)} list.csv --mapping mapping.json --json")[1]
    assert json.loads(out)["absent"] == []


def test_a_name_of_300_characters_is_refused_wherever_it_is_given(command, yes_no_study):  # noqa: F811
    study, name = save_study(yes_no_study), "n" * 300
    yes_no_table(300, seed=1).drop(columns="patient_id").to_csv("other.csv", index=False)
    command(f"export {study} --out study.riskcore")
    for line in (
        f"predict {name} cohort.csv",
        f"predict {study} {name}",
        f"predict {study} cohort.csv --mapping {name}",
        f"predict {study} cohort.csv --out {name}",
        f"compare {study} --against {name}",
        f"import {name}",
        f"import study.riskcore --name {name}",
        f"study cohort.csv --outcome toxicity --name {name}",
        f"update {study} other.csv --method intercept --name {name}",
        f"validate {study} other.csv --keep {name}",
    ):
        assert command(line)[:2] == (2, ""), line
    assert (store.ids(), open_study(study).validations) == ([study], ())


def test_repeated_updates_keep_a_name_that_fits_and_says_what_was_done_last(command):  # noqa: F811
    study = dose_and_smoking()._id
    for seed in range(1, 5):
        file = f"{'the_cohort_of_another_hospital_' * 2}{seed}.csv"
        with_smoker(yes_no_table(200, seed)).drop(columns="patient_id").to_csv(file, index=False)
        study = json.loads(command(f"update {study} {file} --method intercept --json")[1])["id"]
    name = store.record(study).name
    assert len(name) == 200
    assert name.startswith("Typed, shifted to")
    assert name.endswith(f"shifted to {Path(file).stem}")
    assert command(f"report {study} --out report.docx")[0] == 0


@pytest.mark.usefixtures("blank_pictures")
def test_a_longer_name_that_was_stored_still_gives_a_word_file(yes_no_study):
    made = word_report(release(yes_no_study), store.Record(name="n" * 300))
    assert docx.Document(io.BytesIO(made)).core_properties.title.startswith("Development")


def test_a_column_may_be_called_self():
    table = yes_no_table().assign(risk=lambda rows: rows["mean_dose_gy"] / 100)
    named = riskcore.evaluate(table.rename(columns={"risk": "self"}), outcome="toxicity", risk="self")
    assert named.performance == riskcore.evaluate(table, outcome="toxicity", risk="risk").performance
