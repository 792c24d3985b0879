"""Another hospital's list is matched once, and its next one by itself."""

from playwright.sync_api import expect

from riskcore import save_study
from riskcore.wording.words import percent
from tests.browser.dashboard import choose, new_page, settled
from tests.later import clinic_table


def test_a_mapping_made_in_the_table_reads_the_next_list(browser, address, clinic_study):
    table, page = clinic_table(4, seed=1).assign(smoker=[0, 1, 0, 1]), new_page(browser, 1280, 1600)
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
    settled(page).locator("[class*=st-key-matched-]", has_text="Smoker").get_by_text("Change").click()
    choose(choose(page, "“1” (2 rows) stands for", "0"), "“2” (2 rows) stands for", "1")
    expect(risks).to_have_text(right)
    upload(theirs[:1])
    expect(risks).to_have_text(right[:1])
    expect(page.get_by_text("Read with the mapping “Luke”")).to_be_visible()
