"""R's models are typed in, as from a paper, and give R's risks."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from riskcore import open_study, store
from tests.browser.dashboard import choose, enter, free_port, new_page, serving, settled
from tests.papers import r_values


def fill(page, fields):
    for label, text in fields.items():
        box = page.get_by_role("textbox", name=label, exact=True)
        box.fill(str(text))
        box.press("Enter")
    return settled(page)


def press(page, name):
    page.get_by_role("button", name=name).first.click()
    return settled(page)


def start(page, address):
    page.goto(address)
    press(settled(page), "Type an equation")
    page.wait_for_url(re.compile("/equation"))
    return re.search(r"study=(\w+)", settled(page).url)[1]


def test_rs_models_typed_in_give_rs_risks(browser, home, shared):
    page, port, r = new_page(browser, 1280), free_port(), r_values(shared, "jaw")
    with serving(home, port) as address:
        jaw = start(page, address)
        fill(page, {"Name": "Jaw", "What it predicts": "jaw necrosis", "Intercept": r["(Intercept)"]})
        fill(page, {"Input 1": "mandible_D30_gy", "Input 2": "dental_extraction"})
        fill(page, {"Levels of input 2": "no, yes"})
        fill(page, {"Coefficient of term 1": "O.09", "Coefficient of term 2": r["dental_extractionyes"]})
        press(page, "Make the study")
        expect(page.get_by_role("alert")).to_contain_text('its coefficient, "O.09", is no number')
        link = page.url
    with serving(home, port) as address:
        page.goto(link)
        expect(page.get_by_role("textbox", name="Coefficient of term 1")).to_have_value("O.09")
        fill(settled(page), {"Coefficient of term 1": r["mandible_D30_gy"]})
        press(page, "Make the study")
        enter(page, "Mandible D30", str(r["D30 at a risk of 0.10, extraction yes"]))
        expect(page.locator(".answer")).to_contain_text("Dental extraction")
        choose(page, "Dental extraction", "yes")
        expect(page.locator(".answer")).to_contain_text("10 in 100")

        cox = r_values(shared, "rotterdam")
        first, second, third = cox.filter(like="risk at 5 years")
        rotterdam = start(page, address)
        page.get_by_text("Cox: a risk over time").click()
        press(press(settled(page), "Add an input"), "Add an input")
        names = ("age", "menopause", "grade", "positive_nodes")
        fill(page, {f"Input {i}": name for i, name in enumerate(names, start=1)})
        fill(page, {"Levels of input 2": "post, pre", "Levels of input 3": "grade 1-2, grade 3"})
        sizes = cox[["age", "menopausepre", "gradegrade 3", "positive_nodes"]]
        fill(page, {f"Coefficient of term {i}": size for i, size in enumerate(sizes, start=1)})
        # R's table has no baseline, so the model is centred on its first patient.
        fill(page, {"Formula of term 1": "x - 49", "Formula of term 4": "x - 2"})
        fill(page, {"Time of baseline 1": 5, "Survival of baseline 1": 1 - first})
        fill(page, {"Mean linear predictor": cox["menopausepre"], "Name": "Rotterdam"})
        choose(choose(page, "Menopause", "post"), "Grade", "grade 3")
        fill(page, {"What it predicts": "recurrence or death", "Age": 55, "Positive nodes": 16})
        fill(page, {"The paper’s risk (%)": "48.9"})
        press(page, "Make the study")
        expect(page.get_by_role("alert")).to_contain_text("the equation gives 84.9%, and the paper 48.9%")
        press(fill(page, {"The paper’s risk (%)": "84.9"}), "Make the study")
        page.wait_for_url(re.compile("/patient"))

    doses = r.filter(like="D30 at a risk")
    table = pd.DataFrame({"mandible_D30_gy": doses, "dental_extraction": ["no", "no", "yes", "yes"]})
    assert open_study(jaw).predict(table)["risk"].tolist() == pytest.approx([0.05, 0.1] * 2, abs=1e-7)
    found = open_study(rotterdam).predict(shared / "cohorts" / "gbsg_rfs.csv")
    assert found["risk_5"][1:3].tolist() == pytest.approx([second, third], abs=1e-7)
    assert {store.record(each).name for each in store.ids()} == {"Jaw", "Rotterdam"}
