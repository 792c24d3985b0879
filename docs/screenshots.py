"""Take the manual's screenshots from the synthetic examples. Usage: python -m docs.screenshots [FOLDER]

The examples are fitted in FOLDER, if one is given, and a second run finds them there.
"""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page, expect

from riskcore import example
from tests.browser.calculator import fill, offline
from tests.browser.dashboard import choose, chromium, enter, new_page, serving, settled

IMAGES = Path(__file__).with_name("images")
FITTING = 900_000  # milliseconds


def shoot(page: Page, name: str, height: int) -> None:
    page.set_viewport_size({"width": 1320, "height": height})
    page.mouse.move(1315, height - 5)
    page.evaluate("document.activeElement.blur(); document.querySelector('h1').scrollIntoView(false)")
    settled(page).wait_for_timeout(1500)
    page.screenshot(path=IMAGES / f"{name}.png")


def go_to(page: Page, title: str) -> Page:
    page.get_by_test_id("stSidebar").get_by_role("link", name=title).click(timeout=FITTING)
    expect(page.locator("h1")).to_have_text(title)
    return settled(page)


def press(page: Page, button: str) -> Page:
    page.get_by_test_id("stMain").get_by_role("button", name=button).first.click()
    return settled(page)


def open_example(page: Page, name: str, button: str) -> Page:
    go_to(page, "Studies").reload()  # which forgets the last search
    if settled(page).locator("strong", has_text=name).count():
        press(enter(page, "Search", name), "Open")
    else:
        press(page, button)
    expect(page.get_by_test_id("stSidebar")).to_contain_text(name)
    return page


def example_patient(page: Page) -> Page:
    press(go_to(page, "Patient"), "Fill in an example")
    page.get_by_text("Likely range").first.wait_for(timeout=FITTING)
    return page


def yes_or_no(page: Page) -> None:
    go_to(open_example(page, "Skin toxicity", "Try an example"), "Compare")
    page.get_by_text("Table of ranks").wait_for(timeout=FITTING)
    shoot(page, "compare", 940)
    shoot(go_to(page, "Model"), "model", 990)
    shoot(go_to(page, "Evidence"), "evidence", 1010)
    if go_to(page, "Cut-off").get_by_text("has not yet decided").count():
        page.get_by_role("textbox", name="For a flagged patient").fill("Weekly skin check")
        page.get_by_role("textbox", name="Decided by").fill("Breast team")
        press(page, "as our cut-off")
    shoot(page, "cut-off", 1190)
    shoot(choose(enter(example_patient(page), "Breast volume", "1500"), "Bolus", "yes"), "patient", 955)


def by_age(page: Page) -> str:
    """Returns the calculator."""
    open_example(page, "Ovarian insufficiency", "Try the risk-by-age example")
    shoot(go_to(page, "Risk over time"), "risk-over-time", 1000)
    with go_to(example_patient(page), "Share").expect_download(timeout=FITTING) as download:
        press(page, "Download the calculator")
    return download.value.path().read_text("utf-8")


with (
    tempfile.TemporaryDirectory() as scratch,
    serving(sys.argv[1] if len(sys.argv) > 1 else scratch) as address,
    chromium() as browser,
):
    page, file = new_page(browser), Path(scratch, "Synthetic cohort.csv")
    example("desquamation").export.to_csv(file, index=False)
    page.goto(f"{address}/cohort")
    settled(page).locator("input[type=file]").set_input_files(file)
    shoot(choose(page, "Outcome", "Desquamation"), "cohort", 1090)
    yes_or_no(page)

    page = offline(browser, Path(scratch), by_age(page))
    fill(page, {"ovarian_dose_gy": 6, "transplant": "yes"})
    page.set_viewport_size({"width": 1320, "height": 1400})
    page.screenshot(path=IMAGES / "calculator.png")
