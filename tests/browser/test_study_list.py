from playwright.sync_api import expect

from riskcore import store
from tests.browser.dashboard import new_page, settled


def test_deleting_and_renaming_close_the_box_and_touch_no_other_study(browser, address):
    last, middle, first = (store.create(store.Record(name=name)) for name in ("Last", "Middle", "First"))
    page = new_page(browser)
    page.goto(address)
    delete = page.locator('[class*="st-key-delete-"] button:visible')

    def open_box(study_id):
        settled(page).locator(f".st-key-row-{study_id}").get_by_role(
            "button", name="Rename or delete"
        ).click()
        settled(page)

    open_box(middle)
    delete.click()
    expect(page.get_by_text("Deleted “Middle”")).to_be_visible()
    expect(delete).to_have_count(0)
    assert store.ids() == sorted([first, last])
    open_box(last)
    page.get_by_role("textbox", name="Name").fill("Renamed")
    page.get_by_role("button", name="Rename", exact=True).click()
    expect(page.locator(f".st-key-row-{last}")).to_contain_text("Renamed")
    expect(delete).to_have_count(0)
    page.reload()
    settled(page).get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Open", exact=True)).to_have_count(3)
    expect(delete).to_have_count(0)
    assert [store.record(each).name for each in (first, middle, last)] == ["First", "Middle", "Renamed"]
