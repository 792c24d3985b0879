"""The handout in each language: from the page, and on paper."""

import re
from dataclasses import replace

from playwright.sync_api import expect

from riskcore import save_study, store
from riskcore.analysis.patient.view import PatientView, Scenario
from riskcore.base.languages import in_language
from riskcore.base.sentences import Sentence
from riskcore.data.wordings import LONGEST_PHRASE, LONGEST_STEPS, Wording
from riskcore.models.risk.reasons import Reason
from riskcore.output.reports.handout import handout
from riskcore.store.languages import language_codes
from tests.browser.dashboard import choose, enter, new_page, settled
from tests.browser.test_consultation import press, printed
from tests.printing import outcome


def test_the_fullest_handouts_fit_one_page_in_the_language_that_is_longest(browser, time_study):
    def long(start, length=LONGEST_PHRASE):
        return (f"{start} " + "something rather long " * 20)[:length]

    inputs = {name: long(name) for name in ("age", "size_mm")}
    wordings = dict.fromkeys(
        language_codes(),
        Wording(outcome=long("An outcome"), inputs=inputs, levels={"grade": {"high": long("Grade")}}),
    )
    plan, against = (
        {"age": 84.0, "size_mm": 60.0, "grade": "high"},
        store.Decision(ratio=4, standing="not_yet"),
    )
    patient = PatientView(time_study, plan, 8, now=1.0, made_up=frozenset({"age"}), wordings=wordings)
    vars(patient)["reasons"] = [
        Reason(name, True, move) for name in inputs for move in (1, -1)
    ]  # as many as can be
    plans = [patient.changed({"size_mm": size, "age": 70.0}) for size in (58.0, 40.0, 20.0, 10.0)]
    scenarios = [
        Scenario(long(i, 40), own, ("size_mm", "age"), patient.assess(own)) for i, own in enumerate(plans)
    ]
    sheets = [[outcome(patient, scenarios[:number], against)] for number in (0, 1, 4)]
    sheets.append([outcome(replace(patient, horizon=each), scenarios[:1], against) for each in (2, 5, 8, 8)])
    page = new_page(browser, 695)  # the width of the paper within its margins
    page.emulate_media(media="print")

    def height(html):
        page.set_content(html)
        assert not page.locator(".card").evaluate_all(
            "(all) => all.some((it) => it.scrollWidth > it.clientWidth + 1)"
        )
        return page.evaluate("document.body.scrollHeight")

    for outcomes in sheets:
        papers = []
        for code in language_codes():
            with in_language(store.language(code)):
                papers.append(handout(outcomes, long("Next", LONGEST_STEPS)))
                assert (Sentence.MODEL_TRANSLATED() in papers[-1]) == (code != "en")
        page.set_content(max(papers, key=height))
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(prefer_css_page_size=True))) == 1


def test_words_are_given_in_spanish_and_a_hospital_corrects_a_sentence(browser, address, time_study):
    page, study_id = new_page(browser, 1280), save_study(time_study)
    page.goto(f"{address}/patient?study={study_id}")
    choose(enter(settled(page), "Size", "45,5"), "Handout’s language", "Spanish")
    expect(page.get_by_text("The Spanish is model-translated, and no native speaker")).to_be_visible()
    assert "un problema de salud" in printed(settled(page))
    dialog = press(page, "Words for patients").get_by_role("dialog")
    dialog.get_by_role("textbox", name=re.compile("What may.*English")).fill("the cancer coming back")
    dialog.get_by_role("textbox", name=re.compile("What may.*Spanish")).fill("una <b>recaída</b>")
    dialog.get_by_role("textbox", name="Size, in Spanish").fill("el tamaño del tumor")
    press(page, "Keep these words")
    expect(page.get_by_text("“una <b>recaída</b>” (the cancer coming back)")).to_be_visible()
    paper = printed(settled(page))
    assert "lo siguiente: una &lt;b&gt;recaída&lt;/b&gt; en un plazo de 5 años." in paper
    assert "El tamaño del tumor: por encima de la media." in paper

    page.goto(f"{address}/share?study={study_id}&language=es")
    press(settled(page), "Add or correct a language")
    for text, said in (
        ("{Riesgo}", "may have no braces"),
        ("El riesgo suyo", "Your hospital’s file corrects it"),
    ):
        file = {
            "name": "es.po",
            "mimeType": "text/plain",
            "buffer": f'msgid "The risk"\nmsgstr "{text}"'.encode(),
        }
        page.locator("input[type=file]").set_input_files(file)
        expect(press(settled(page), "Use it for every study").get_by_text(said)).to_be_visible()
    page.keyboard.press("Escape")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the calculator").click()
    assert ">El riesgo suyo</h2>" in download.value.path().read_text()
