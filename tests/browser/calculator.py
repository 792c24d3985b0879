"""A calculator's file in Chromium or Firefox with the network off, and made-up patients to try it on."""

import json

import numpy as np
import pandas as pd

from riskcore import store
from riskcore.analysis.release import release
from tests.browser.firefox import Firefox
from tests.printing import calculator

#: Puts values in one plan's fields, as typing does, and empties the others.
_FILL = """([plan, texts]) => {
  const names = JSON.parse(document.getElementById("model").textContent).studies.flatMap(
    ({columns}) => columns.map(({name}) => name));
  if (plan === "other") {
    document.querySelectorAll("#changes .remove").forEach((button) => button.click());
    for (const name in texts) {
      document.getElementById("change").value = names.findIndex(
        (each, i) => each === name && document.getElementById(`own-${i}`));
      document.getElementById("add").click();
    }
  }
  for (const [i, name] of names.entries()) {
    const [control, text] = [document.getElementById(`${plan}-${i}`), texts[name] ?? ""];
    const buttons = [...(control?.querySelectorAll("input") ?? [])];
    if (buttons.length) buttons.find((each) => each.value === text).checked = true;
    else if (control) control.value = text;
  }
  document.getElementById("form").dispatchEvent(new Event("input"));
}"""


def offline(browser, folder, html, width=1280):
    """The page, which keeps its `faults` and what it `asked` for."""
    (file := folder / "calculator.html").write_text(html, "utf-8")
    viewport = {"width": width, "height": 800}
    if isinstance(browser, Firefox):
        return browser.open(file.as_uri(), viewport)
    page = browser.new_context(offline=True, viewport=viewport).new_page()
    page.faults, page.asked = [], []
    page.on("pageerror", lambda error: page.faults.append(error.stack))
    page.on("console", lambda message: page.faults.append(message.text))
    page.on("request", lambda request: page.asked.append(request.url))
    page.goto(file.as_uri())
    return page


def opened(browser, folder, study, record=None, width=1280):
    return offline(
        browser, folder, calculator(release(study), record or store.Record(name="Synthetic")), width
    )


def fill(page, values, plan="own"):
    texts = {name: str(value).removesuffix(" 00:00:00") for name, value in values.items()}
    page.evaluate(f"(json) => ({_FILL})(JSON.parse(json))", json.dumps([plan, texts]))


def made_up(study, count=200, seed=0):
    """Patients with from no gaps to nearly all, and some numbers beyond the cohort's range."""
    random, model, table = np.random.default_rng(seed), study.model, {}
    for column in model.inputs:
        profile = model.metadata.profiles[column.name]
        if column.kind == "numeric":
            low, high = (1, 60) if profile.low is None else (profile.low, profile.high)
            cells = (low + (high - low) * 1.1 * random.random(count) ** 2).round(0 if profile.whole else 2)
        elif column.kind == "date":
            cells = (np.datetime64("1990-01-01") + random.integers(0, 9000, count)).astype(str)
        else:
            cells = random.choice(column.levels or ["none", "Cisplatin + 5-FU", "5-fu", "taxol"], count)
        most = 0.9 if model.estimates_unknowns else 0.1
        table[column.name] = pd.Series(cells).mask(random.random(count) < np.linspace(0, most, count))
    return pd.DataFrame(table)


def largest_gap(page, study, table, position=0):
    """Between the page's risks and those of `predict`, which must give none for the same patients."""
    expected = study.predict(table).filter(regex="^risk").to_numpy()
    found = page.evaluate(
        "([rows, i]) => JSON.parse(rows).map((row) => riskcore.risks(row, i))",
        [table.to_json(orient="records"), position],
    )
    assert np.array_equal(np.isnan(found), np.isnan(expected))
    assert np.isfinite(expected).mean() > 0.3
    return np.nanmax(np.abs(found - expected))
