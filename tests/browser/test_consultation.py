"""A consultation in a real browser, and its handout on paper."""

import re
from dataclasses import replace

from playwright.sync_api import expect

from riskcore import example, run_study, save_study
from riskcore.analysis.patient.view import PatientView, Scenario, cohort_row
from riskcore.base.sentences import Sentence
from riskcore.data.wordings import LONGEST_STEPS
from riskcore.output.wording.words import percent
from tests.browser import axe
from tests.browser.dashboard import choose, enter, new_page, settled
from tests.later import clinic_table
from tests.output.reports.test_handout import figures
from tests.printing import clinicians_copy, handout


def press(page, name, role="button"):
    page.get_by_role(role, name=name).click()
    return settled(page)


def printed(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Patient’s handout").click()
    return download.value.path().read_text()


def test_two_patients_in_a_row(browser, address, time_study):
    page = new_page(browser, 1280)
    page.goto(f"{address}/patient?study={save_study(time_study)}")
    size = settled(page).get_by_role("textbox", name="Size")
    border = page.locator(".answer").evaluate("(answer) => getComputedStyle(answer).borderLeft")
    expect(enter(page, "Size", "n/a").get_by_text("counts as unknown")).to_be_visible()
    expect(page.locator(".answer")).to_have_css(
        "border-left", border
    )  # the message leaves the page its style
    size.press_sequentially("35,5")
    size.press("Enter")
    expect(size).to_have_value("35.5")
    enter(page, "Years event-free", "1")
    choose(press(page, "Compare with"), "What changes", "Size").keyboard.press("Escape")
    enter(page, "Size", "20")
    expect(page.locator(".card").last).to_contain_text(re.compile(r"fewer in 100.*likely from"))
    press(page, "Edit what happens next").get_by_role("textbox", name="As the patient").fill("Back in May.")
    assert re.search("Plan A.*Back in May", printed(press(page, "Use this text")), re.S)

    # Typed without Enter, and printed at once.
    page.get_by_role("textbox", name="Size").last.fill("55")
    paper = printed(page)
    assert figures(paper) == settled(page).locator(".card :is(.number, .range)").all_text_contents()
    assert "Higher risk" in paper
    expect(size.first).to_have_value("35.5")
    page.get_by_role("button", name="Remove", exact=True).click()
    assert "Plan A" not in printed(settled(page))
    assert printed(press(page, "Undo")) == paper
    expect(press(page, "Next patient").locator(".answer")).to_contain_text("Enter what you know")
    for label in ("Size", "Years event-free"):
        expect(page.get_by_role("textbox", name=label)).to_have_value("")
    assert "Back in May" not in printed(enter(page, "Size", "12"))


def test_the_fullest_handout_of_the_ovarian_example_prints_on_one_a4_page(browser):
    """With all its inputs and horizons. Fewer patients make the fit quicker, and the page no shorter."""
    ovarian = example("ovarian", patients=600)
    study = run_study(ovarian.cohort, ovarian.spec, quick=True, folds=2, jobs=1, model="equation")
    plan = cohort_row(study, 0)[0] | {"ovarian_dose_gy": 70.0, "transplant": "yes", "ifosfamide_mg_m2": 5e4}
    patient = replace(PatientView(study, plan, 39.0, now=25.0), made_up=frozenset({"race"}))
    plans = [patient.changed({"ovarian_dose_gy": dose}) for dose in (0.0, 2.0, 5.0, 10.0)]
    name = "A very long name for a plan, this one is"
    scenarios = [Scenario(name, each, ("ovarian_dose_gy",), patient.assess(each)) for each in plans]
    page = new_page(browser, 695)  # the width of the paper within its margins
    page.emulate_media(media="print")
    for others in (scenarios, scenarios[:2], []):
        for steps in ((Sentence.NEXT_STEPS() * 9)[:LONGEST_STEPS], "\n".join("a" * (LONGEST_STEPS // 2))):
            page.set_content(handout(patient, others, steps))
            assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(prefer_css_page_size=True))) == 1
            spills = "(cards) => cards.some((card) => card.scrollWidth > card.clientWidth + 1)"
            assert not page.locator(".card").evaluate_all(spills)
    for paper in (handout(patient, scenarios, Sentence.NEXT_STEPS()), clinicians_copy(patient, scenarios)):
        page.set_content(paper)
        assert not axe.faults(page)


def test_a_mapping_made_in_the_table_reads_the_next_list(browser, address, clinic_study):
    table, page = clinic_table(6, seed=1).assign(smoker=[0, 1] * 3), new_page(browser, 1280, 1600)
    theirs = table.eval("smoker = smoker + 1").rename(columns={"mandible_D35_gy": "D35"})
    right = [percent(risk) for risk in clinic_study.predict(table)["risk"]]
    risks, link = page.locator(".plain-table td:nth-child(2)"), f"patient?study={save_study(clinic_study)}"

    def upload(rows):
        page.goto(f"{address}/{link}&patient=list")
        file = {"name": "Luke.csv", "mimeType": "text/csv", "buffer": rows.to_csv(index=False).encode()}
        settled(page).locator("input[type=file]").set_input_files(file)

    upload(theirs)
    page.get_by_role("button", name="Use “D35”").click()
    expect(page.get_by_text("1 to check")).to_be_visible()
    choose(choose(settled(page), "“1” (3 rows) stands for", "0"), "“2” (3 rows) stands for", "1")
    expect(risks).to_have_text(right)
    upload(theirs[:1])
    expect(risks).to_have_text(right[:1])
    expect(page.get_by_text("Read with the mapping “Luke”")).to_be_visible()
