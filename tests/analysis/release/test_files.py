"""No file holds a patient, and no file is made but from a released study."""

import ast
import inspect
import json
import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import riskcore
from riskcore import open_study, save_study, store
from riskcore.analysis.equation_file.document import stated
from riskcore.analysis.patient.view import PatientView
from riskcore.analysis.release import release
from riskcore.cli import app
from riskcore.output.reports.figure_files import figure_files
from riskcore.output.reports.meeting.file import meeting_file
from riskcore.output.reports.study import study_report
from riskcore.output.reports.word import word_report
from riskcore.output.wording.equation import whole_text
from tests.analysis.prepare.test_follow_up import as_intervals, simulated, timed
from tests.doses import lkb_study
from tests.later import LEAN
from tests.planted import EVENT_TIME, OLDEST, TEXTS, found_in, planted_study, planted_table, unpacked
from tests.printing import calculator, clinicians_copy, handout

pytestmark = pytest.mark.usefixtures("blank_pictures")
RECORD = store.Record(name="Planted")


def on_paper(paper, study):
    typical = {name: each.typical for name, each in study.model.metadata.profiles.items()}
    return paper(PatientView(study, typical, study.horizons[-1]), [], "")


#: Every writer, and how it is called with a study.
WRITERS = {
    **{
        each: partial(each, record=RECORD)
        for each in (calculator, study_report, word_report, figure_files, meeting_file, store.export)
    },
    stated: lambda study: stated(study).as_bytes(),
    whole_text: whole_text,
}
#: The other functions that make or offer a file, and why it holds nothing of a study's cohort.
OF_NO_STUDY = {
    "export_with_patients": "asked for in so many words",
    "write_example": "synthetic",
    "_example_with_plans": "synthetic",
    "predict_file": "the user's own list",
    "uploaded": "an empty list",
    "papers": "the patient who was entered, with the risks that are on the screen",
    "_risks": "the user's own list",
    "_compare": "the user's own list",
    "_risks_button": "the user's own list",
    "_differences": "the user's own list",
    "_keeping": "the mapping of the user's own file",
    "language": "a catalogue of sentences",
    "own_files": "a catalogue of sentences",
}


def files_of(study):
    needs_equation = (stated, whole_text)
    return {
        writer.__name__: write(study)
        for writer, write in WRITERS.items()
        if study.model.equation or writer not in needs_equation
    } | {each.__name__: on_paper(each, study) for each in (handout, clinicians_copy)}


def recalibrated(seed):
    return planted_study(seed).update(planted_table(seed + 1), method="intercept", event="event").study


KINDS = {
    "plain regression": partial(planted_study, plain=True),
    "ensemble": partial(planted_study, model="ensemble", validation="split"),
    "plain Cox": partial(planted_study, timed=True, plain=True),
    "ensemble over time": partial(planted_study, timed=True, model="ensemble"),
    "three rows a patient": partial(planted_study, rows_each=3),
    "recalibrated": recalibrated,
}


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(["yes/no", "time", *KINDS], start=10)))
def test_no_file_of_any_kind_of_model_holds_a_planted_value(planted, seed, kind):
    study = planted[kind] if kind in planted else KINDS[kind](seed)
    assert {name: found for name, file in files_of(release(study)).items() if (found := found_in(file))} == {}


def test_no_file_of_an_lkb_model_holds_a_patients_id_dose_or_curve():
    study = lkb_study()
    (dose,), patients = study.model.metadata.predictors, study.patients
    for name, file in files_of(release(study)).items():
        text = unpacked(file)
        numbers = np.array(re.findall(r"\d+\.\d{5,}", text), dtype=float)
        assert not np.isclose(numbers[:, None], patients.table[dose], rtol=1e-9, atol=0).any(), name
        assert not any(each in text for each in patients.table[study.spec.id]), name
    assert b"patients/" not in store.export(release(study), RECORD)


def test_an_excluded_id_stays_behind_where_rows_were_merged_first():
    table = simulated(0, 200).replace({"patient_id": {"P7": "K7731904"}})
    rule = {"conditions": [{"column": "patient_id", "operator": "=", "value": "K7731904"}]}
    study = release(riskcore.run_study(as_intervals(table), timed(), exclusions=[rule], **LEAN))
    merged, excluded = (step.reason for step in study.summary.flow[1:3])
    assert merged.startswith("Further intervals")
    assert excluded == "Excluded where the id is one that was listed"
    assert found_in(store.export(study, RECORD)) == []


def test_the_search_finds_them_in_a_file_with_patients(planted):
    assert found_in(store.export_with_patients(planted["time"], RECORD)) == [*TEXTS, OLDEST, EVENT_TIME]


def test_a_note_that_became_a_level_is_in_the_owners_study_alone(planted):
    own = planted["yes/no"]
    assert "Huntington" in json.dumps([each.levels for each in own.columns])
    assert "Huntington" not in repr([release(own).columns, release(own).notices, release(own).spec])


@pytest.mark.parametrize("writer", WRITERS, ids=lambda each: each.__name__)
def test_no_writer_takes_the_owners_study(planted, writer):
    with pytest.raises(TypeError, match="released"):
        WRITERS[writer](planted["yes/no"])


def functions_that_call(*calls):
    """The source's outermost functions that make one of these calls, each with all the names that it uses."""
    for path in Path(riskcore.__file__).parent.rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        tree = ast.parse(source if any(f"{each}(" in source for each in calls) else "")
        methods = (each for node in tree.body if isinstance(node, ast.ClassDef) for each in node.body)
        for function in (each for each in (*tree.body, *methods) if isinstance(each, ast.FunctionDef)):
            called = (ast.unparse(node.func) for node in ast.walk(function) if isinstance(node, ast.Call))
            if any(name.endswith(calls) for name in called):
                nodes = ast.walk(function)
                yield path, function.name, {getattr(node, "id", getattr(node, "attr", "")) for node in nodes}


def test_a_new_kind_of_file_must_pass_the_gate():
    """Whatever renders a document is a known writer, and whatever hands a file over has a released study."""
    gated = {each.__name__ for each in WRITERS} | {"_blank", "handout", "clinicians_copy"}
    assert {name for _, name, _ in functions_that_call(".get_template", "docx.Document")} <= gated
    assert all("require_released(" in inspect.getsource(getattr(each, "writer", each)) for each in WRITERS)
    gates = {"released", "ReleasedStudy", "export_study", "export_consultation", "calculator_file"}
    doors = [
        *functions_that_call("show.file_button", "output.save"),
        *(each for each in functions_that_call("write") if each[0].name == "api.py"),
    ]
    of_uploads = ("dose.py", "visits.py", "matching.py")
    assert len(doors) > 10
    assert {
        name for path, name, used in doors if not used & gates and path.name not in of_uploads
    } <= OF_NO_STUDY.keys()


def test_exact_counts_are_had_only_by_asking(planted, tmp_path):
    study = open_study(study_id := save_study(planted["yes/no"]))
    for command, name in (("report", "a.html"), ("report", "a.docx"), ("export", "a.riskcore")):
        for exact in (False, True):
            getattr(study, command)(tmp_path / name, exact_counts=exact)
            texts = [unpacked((tmp_path / name).read_bytes())]
            if name != "a.html":
                words = [command, study_id, "--out", str(tmp_path / name), *["--exact-counts"] * exact]
                assert CliRunner().invoke(app, words).exit_code == 0
                texts.append(unpacked((tmp_path / name).read_bytes()))
            assert all(
                ("1 row left out" in text or "Its counts are exact" in text) == exact for text in texts
            )
            assert not any("7731904" in text for text in texts)
