"""Take the manual's screenshots from the synthetic examples. Usage: python -m docs.screenshots"""

import tempfile
from pathlib import Path

from riskcore import example
from tests.browser.calculator import fill, offline
from tests.browser.dashboard import choose, chromium, enter, new_page, serving, settled

IMAGES = Path(__file__).with_name("images")


def shoot(page, name: str, height: int = 860) -> None:
    page.set_viewport_size({"width": 1320, "height": height})
    page.mouse.move(5, height - 5)
    settled(page).wait_for_timeout(1500)
    page.screenshot(path=IMAGES / f"{name}.png")


def go_to(page, title: str):
    page.get_by_test_id("stSidebar").get_by_role("link", name=title).click()
    return settled(page)


with tempfile.TemporaryDirectory() as home, serving(home) as address, chromium() as browser:
    page, file = new_page(browser), Path(home, "skin.csv")
    example("desquamation").export.to_csv(file, index=False)
    page.goto(f"{address}/cohort")
    settled(page).locator("input[type=file]").set_input_files(file)
    shoot(choose(page, "Outcome", "Desquamation"), "cohort", 1000)

    go_to(page, "Studies").get_by_role("button", name="Try an example").click()
    page.wait_for_url("**/compare*", timeout=600_000)
    shoot(page, "compare")
    shoot(go_to(page, "Costs"), "costs", 960)
    shoot(go_to(page, "Evidence"), "evidence", 1000)
    go_to(page, "Patient").get_by_role("button", name="Typical patient").click()
    page.wait_for_timeout(15_000)  # for the refits
    shoot(choose(enter(settled(page), "Breast volume", "1500"), "Bolus", "yes"), "patient", 920)

    go_to(page, "Studies").get_by_role("button", name="Try the risk-by-age example").click()
    page.wait_for_url("**/risk_over_time*", timeout=600_000)
    shoot(page, "risk-over-time", 760)
    page.wait_for_timeout(30_000)

    with go_to(page, "Share").expect_download() as download:
        page.get_by_role("button", name="Download the calculator").click()
    page = offline(browser, Path(home), download.value.path().read_text("utf-8"))
    fill(page, {"ovarian_dose_gy": 6, "transplant": "yes"})
    page.set_viewport_size({"width": 1320, "height": 1400})
    page.screenshot(path=IMAGES / "calculator.png")
