"""A press acts once, on what the screen shows after the last edit, and not at all if that edit is refused."""

from playwright.sync_api import expect

from riskcore import save_study, store
from tests.browser.dashboard import downloaded, enter, new_page, settled


def test_typing_without_enter_and_clicking_twice(browser, address, time_study):
    page, study_id, files = new_page(browser), save_study(time_study), []
    page.on("download", lambda download: files.append(download))
    page.goto(f"{address}/patient?study={study_id}")
    before = downloaded(enter(settled(page), "Size", "60"), "Patient’s handout")
    settled(page).get_by_role("textbox", name="Size").fill("5")
    at_once = downloaded(page, "Patient’s handout")
    assert before != at_once == downloaded(settled(page), "Patient’s handout")
    settled(page).get_by_role("button", name="Patient’s handout").dblclick(delay=60)
    settled(page).get_by_role("textbox", name="Size").fill("2o")
    page.get_by_role("button", name="Patient’s handout").click()
    settled(page)
    assert len(files) == 4

    page.goto(f"{address}/cut_off?study={study_id}&by=risk")
    settled(page).get_by_role("textbox", name="Flag at this risk").fill("2o")
    page.get_by_role("button", name="as our cut-off").click()
    expect(settled(page).get_by_text("“2o” is not")).to_be_visible()
    assert not store.record(study_id).cutoffs
    page.get_by_role("textbox", name="Flag at this risk").fill("20")
    page.get_by_role("button", name="as our cut-off").dblclick()
    settled(page).get_by_role("button", name="Add to the meeting").click()
    page.get_by_role("textbox", name="Note").fill("Ours")
    page.get_by_role("button", name="Add this view").dblclick(delay=20)
    expect(page.get_by_text("which now has")).to_be_visible()
    record = store.record(study_id)
    assert [round(each.risk, 6) for each in record.cutoffs] == [0.2]
    assert [each.note for each in record.meeting] == ["Ours"]
