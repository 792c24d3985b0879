from io import BytesIO

import docx
import pytest

from riskcore.analysis.release import release
from riskcore.output.reports import methods
from riskcore.output.reports.word import word_report
from riskcore.output.wording.equation import equation_text
from riskcore.store import Decision, Record

NAME = "<b>Skin</b> & =1+1\x07"


@pytest.mark.parametrize("fixture", ["yes_no_study", "time_study"])
def test_it_has_the_methods_the_equation_and_the_figures_as_editable_text(fixture, request):
    study = request.getfixturevalue(fixture)
    document = docx.Document(BytesIO(word_report(release(study), Record(name=NAME))))
    paragraphs = [each.text for each in document.paragraphs]
    cells = [cell.text for table in document.tables for row in table.rows for cell in row.cells]
    assert paragraphs[0] == "<b>Skin</b> & =1+1 "
    assert {*methods.methods(study), equation_text(study)} <= set(paragraphs)
    auc = study.performance[len(study.horizons) // 2]["auc"]
    assert any(cell.startswith(f"{auc:.3f} (") for cell in cells)
    assert any("Harrell" in cell for cell in cells) == (fixture == "time_study")
    assert "P0" not in " ".join(paragraphs + cells)


def test_it_reads_the_curves_at_the_saved_cut_off_as_the_report_does(yes_no_study):
    record = Record(name="Skin", cutoffs=(Decision(ratio=3),))
    paragraphs = docx.Document(BytesIO(word_report(release(yes_no_study), record))).paragraphs
    along = [each.text for each in paragraphs if each.text.startswith("Along “")]
    assert along
    assert all("25%" in sentence for sentence in along)


def test_the_reasons_for_leaving_columns_out_make_one_sentence(yes_no_study):
    assert "for these reasons: the outcome, ids, dates and free text (" in methods.predictors(yes_no_study)
