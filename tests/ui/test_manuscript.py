"""The manuscript has what the owner set on screen, and no number that the screen has not."""

import re
from html import unescape
from io import BytesIO

import docx
import pytest

from riskcore import open_study, save_study, store
from riskcore.analysis.release import release
from riskcore.output.reports.study import study_report
from tests.doses import lkb_study
from tests.manuscripts import lines_of, paper_of
from tests.ui.test_leaving import downloaded

NUMBER = r"\d[\d,]*(?:\.\d+)?%?"
ESTIMATE = rf"{NUMBER} ?\w* \((?:95% CI |likely range )?−?{NUMBER}\sto\s−?{NUMBER}\)"
PARTS = ("equation", "effects", "nomogram", "input")


def screen(visit, study_id, horizons):
    """The words of every page that a manuscript draws on."""
    views = [("cohort", {}), ("meeting", {}), *(("model", {"part": part}) for part in PARTS)]
    views += [("evidence", {"horizon": f"{each:g}"} if each else {}) for each in horizons]
    views += [("model", {"part": "effects", "cause": 1})] * (len(horizons) > 1)
    nodes = (node for page, settings in views for node in visit(page, study=study_id, **settings).main)
    texts = (
        getattr(getattr(node, "proto", None), field, "") for node in nodes for field in ("body", "code_text")
    )
    return unescape(re.sub(r"<[^>]*>", " ", " ".join(texts))).replace("\\", "")


def numbers(text):
    return [each.rstrip(",") for each in re.findall(NUMBER, re.sub(r"95% (CI|interval|band)s?", "", text))]


def results(document):
    """The abstract's and the Results' prose, the equation, and the rows of each table but the checklist."""
    section, prose = "", []
    for each in document.paragraphs:
        section = each.text if each.style.name == "Heading 1" else section
        if each.style.name == "Formula" or (
            section in ("Abstract", "Results") and each.style.name == "Normal"
        ):
            prose.append(re.sub(r"(Table|Figure) S?\d+", "", each.text))
    rows = []
    for table in document.tables[:-1]:
        cells = [[cell.text for cell in row.cells] for row in table.rows]
        # The screen shows one horizon at a time, so that table's cells are sought singly.
        rows += [each for row in cells for each in (row if "follow-up" in cells[0][0] else [" ".join(row)])]
    return prose, rows


@pytest.mark.parametrize("fixture", ["clinic_study", "time_study"])
def test_every_number_in_the_word_file_is_the_screens(visit, fixture, request, tmp_path, blank_pictures):
    study = request.getfixturevalue(fixture)
    study_id = save_study(study)
    store.save_cutoff(study_id, store.Decision(ratio=3, horizon=study.horizons[-1]))
    shown = screen(visit, study_id, study.horizons)
    open_study(study_id).report(tmp_path / "paper.docx", exact_counts=True)
    prose, rows = results(docx.Document(BytesIO((tmp_path / "paper.docx").read_bytes())))
    on_screen = f" {' '.join(numbers(shown))} "
    # An estimate must stand with its own interval, and so must each row's cells.
    runs = [*re.findall(ESTIMATE, " ".join(prose)), *rows, *numbers(" ".join(prose))]
    assert len(runs) > 100
    assert [run for run in runs if numbers(run) and f" {' '.join(numbers(run))} " not in on_screen] == []


def test_what_is_set_on_screen_goes_in_and_is_kept(visit, clinic_study):
    study_id = save_study(clinic_study)
    visit("model", study=study_id, part="input")
    assert store.record(study_id).paper == store.PaperChoices()
    visit(
        "model", study=study_id, part="input", input="mandible_D35_gy", curves="dental_extraction", reaches=5
    )
    app = visit("share", study=study_id)
    next(each for each in app.text_input if "clinical name" in each.label).set_value("jaw necrosis").run()
    app.multiselect[0].set_value(["age", "site"]).run()
    next(each for each in app.checkbox if "candidate" in each.label).check().run()
    assert any(
        "by “Dental extraction”, and is read at 5%" in each.value.replace("\\", "") for each in app.caption
    )
    assert store.record(study_id).paper == store.PaperChoices(
        outcome_name="jaw necrosis",
        describe=("age", "site"),
        against="mandible_D35_gy",
        by="dental_extraction",
        reaches=5,
        candidates=True,
    )
    table = next(
        each.proto.body
        for each in visit("cohort", study=study_id).get("html")
        if "Characteristic" in each.proto.body
    )
    assert ("Site" in table, "Smoker" in table) == (True, False)


def test_the_report_has_the_same_content_in_the_same_order(clinic_study):
    page = study_report(release(clinic_study), store.Record(name="A study")).split("<script>")[0]
    page = re.sub(r"(?s)<script.*?</script>|<a .*?</a>|</?mark>", "", page)
    shown, at = " ".join(unescape(re.sub("<[^>]*>", " ", page)).replace(". ", " ").split()), 0
    for line in lines_of(paper_of(clinic_study)):
        at = shown.index(" ".join(f"{line} ".replace(". ", " ").split()), at)
    assert at > 5000


def test_a_saved_chart_has_its_title_and_says_that_it_is_synthetic(visit):
    _, picture = downloaded(visit("evidence", study=save_study(lkb_study())), "svg-calibration")
    assert re.search(r"Predicted against observed \(calibration\).*Synthetic data", picture)
