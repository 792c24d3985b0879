"""The processor time from a changed input to the redrawn risks, for one outcome and for four.

The four are equations of synthetic cohorts with the same nine inputs, so a change counts in all of them.
In the calculator the time is that of Chromium's page until the next frame. On the Patient page it is that
of the server's run of the whole page.

Usage: python -m benchmarks.patient.consultation
"""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
from streamlit.testing.v1 import AppTest
from threadpoolctl import threadpool_limits

from benchmarks.patient.calculator import key_times
from riskcore import calculator, run_study, save_consultation, save_study
from riskcore.ui.routes import page_path
from tests.browser.calculator import offline
from tests.browser.dashboard import chromium
from tests.later import LEAN, clinic_table


def on_the_page(study_id: str, other_plan: bool) -> str:
    app = AppTest.from_string("from riskcore.ui.shell import run\nrun()", default_timeout=120).run()
    app.switch_page(str(page_path("patient"))).query_params["study"] = study_id
    next(each for each in app.run().button if each.label == "Fill in an example").click().run()
    if other_plan:
        app.button("plans/add").click().run().multiselect("plans/inputs").set_value(["crp"]).run()
        [each for each in app.text_input if each.label == "CRP"][-1].set_value("30").run()
    times = []
    for age in range(50, 62):
        before = time.process_time()
        app.text_input("input/age").set_value(str(age)).run()
        times.append(time.process_time() - before)
    return f"{1000 * np.median(times):.0f} ms"


@threadpool_limits.wrap(1, "blas")
def main() -> None:
    studies = [run_study(clinic_table(seed=seed), outcome="toxicity", **LEAN) for seed in range(4)]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["RISKCORE_HOME"], file = folder, Path(folder, "made.html")
        ids = [save_study(study, f"Outcome {i}") for i, study in enumerate(studies)]
        sets = {"one": ids[0], "four": save_consultation(ids)}
        with chromium() as browser:
            for name, study_id in sets.items():
                calculator(study_id, file)
                page = offline(browser, Path(folder), file.read_text("utf-8"))
                cases = {
                    "all known": (1, False),
                    "half known": (0.5, False),
                    "half known, two plans": (0.5, True),
                }
                times = (f"{case} {key_times(page, studies[0], *how)}" for case, how in cases.items())
                print(f"Calculator, {name}: {'; '.join(times)}", flush=True)
        for name, study_id in sets.items():
            one, two = (on_the_page(study_id, other_plan) for other_plan in (False, True))
            print(f"Patient page, {name}: {one}; two plans {two}")


if __name__ == "__main__":
    main()
