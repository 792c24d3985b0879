"""How fast the dashboard answers in Chromium. The browser shares the machine, so use a quiet one.

Usage: python -m benchmarks.dashboard
"""

import os
import tempfile
import time
from urllib.parse import parse_qs, urlparse

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.cohorts import FOLDER, RADIOTHERAPY, real
from riskcore import Spec, jobs, store
from riskcore.patient.view import PatientView
from riskcore.reports.cards import cards
from riskcore.wording.patient import risk_sentence
from tests.browser.dashboard import choose, chromium, new_page, serving, settled

# Timed inside the page: from the key press to a new opening sentence.
_REDRAW = """() => { window.redrawn = new Promise(resolve => {
    const sentence = () => document.querySelector(".answer")?.textContent, before = sentence();
    let started;
    document.addEventListener("keydown", () => started = performance.now(), {capture: true, once: true});
    const watcher = new MutationObserver(() => {
        if (!sentence() || sentence() === before) return;
        watcher.disconnect();
        resolve(performance.now() - started);
    });
    watcher.observe(document.body, {subtree: true, childList: true, characterData: true});
}); }"""


def redraw(page, field, key: str) -> float:
    page.evaluate(_REDRAW)
    field.press(key)
    seconds = page.evaluate("window.redrawn") / 1000
    settled(page)
    return seconds


def report(what: str, seconds: list[float]) -> None:
    print(
        f"{what}: median {np.median(seconds):.3f} s, worst {max(seconds):.3f} s, of {len(seconds)}",
        flush=True,
    )


def first_radar(page, button: str, what: str) -> str:
    started = time.monotonic()
    page.get_by_role("button", name=button).click()
    page.wait_for_selector(".polarlayer .point", timeout=120_000)
    print(f"{what}: first radar points after {time.monotonic() - started:.1f} s", flush=True)
    study_id = parse_qs(urlparse(page.url).query)["study"][0]
    page.wait_for_url("**/compare*", timeout=600_000)
    print(f"{what}: results after {time.monotonic() - started:.0f} s", flush=True)
    while (store.folder(study_id) / "work").exists():
        time.sleep(0.5)
    return study_id


def type_volume(page, turn: int) -> float:
    field = page.get_by_role("textbox", name="Breast volume")
    field.fill(("1900", "400")[turn % 2])
    return redraw(page, field, "Enter")


def open_patient(browser, address: str, study_id: str):
    page = new_page(browser)
    page.goto(f"{address}/patient?study={study_id}")
    settled(page).get_by_role("button", name="Typical patient").click()
    return settled(page)


@threadpool_limits.wrap(1, "blas")  # as in the dashboard
def inside_riskcore(study_id: str) -> None:
    study = store.load(study_id)
    for what, names in (("short form", study.model.short_inputs), ("all inputs", study.model.typical)):
        plan, seconds = {name: study.model.typical[name] for name in names}, []
        for _ in range(31):
            started, visit = time.perf_counter(), PatientView(study, plan, None)
            risk_sentence(visit), cards(visit)
            seconds.append(time.perf_counter() - started)
        report(f"Inside riskcore, {what}", seconds[1:])


def main(home: str) -> None:
    with serving(home) as address, chromium() as browser:
        page = new_page(browser)
        page.goto(address)
        example = first_radar(settled(page), "Try an example", "The example")
        page.goto(f"{address}/cohort")
        settled(page).locator("input[type=file]").set_input_files(FOLDER / f"{RADIOTHERAPY}.csv")
        choose(page, "Outcome", "Osteoradionecrosis")
        first_radar(page, "Run the study", RADIOTHERAPY)
        page.close()

        inside_riskcore(example)
        tabs = [open_patient(browser, address, example)]
        report("Changed input to redrawn risk", [type_volume(tabs[0], turn) for turn in range(20)])

        tabs += [open_patient(browser, address, example) for _ in range(9)]
        fitting = store.create(store.Record(name="Meanwhile"))
        jobs.start(fitting, real("gusto_mi"), Spec(outcome="died_30d"))
        try:
            time.sleep(10)
            report(
                "Ten tabs in turn, while fitting",
                [type_volume(tab, turn) for turn in range(4) for tab in tabs],
            )
            for tab in tabs:
                tab.get_by_role("textbox", name="Breast volume").fill("1900")
                tab.evaluate(_REDRAW)
            for tab in tabs:
                tab.keyboard.press("Enter")
            report("Ten tabs at once, while fitting", [tab.evaluate("window.redrawn") / 1000 for tab in tabs])
            assert jobs.status(fitting).state == "running"
        finally:
            jobs.cancel(fitting)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["RISKCORE_HOME"] = folder
        main(folder)
