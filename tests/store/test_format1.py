"""Two synthetic studies saved in format 1. They are never made again: every later version must open them."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from riskcore import open_study, store
from riskcore.analysis.patient.view import PatientView
from riskcore.analysis.release import release
from riskcore.output.reports.study import study_report
from tests.printing import clinicians_copy

FOLDER = Path(__file__).with_name("format1")
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


@pytest.mark.parametrize("as_folder", [False, True])
@pytest.mark.parametrize("name", EXPECTED)
def test_it_opens_whole_with_the_same_risks(name, as_folder):
    reference, expected = FOLDER / f"{name}.riskcore", EXPECTED[name]
    if as_folder:
        with zipfile.ZipFile(reference) as archive:
            archive.extractall(store.root() / (reference := "0123456789ab"))
    study, record = open_study(reference), store.locate(reference)[1]
    risks = study.predict(pd.DataFrame(expected["patients"])).filter(like="risk").to_numpy()
    assert risks == pytest.approx(np.array(expected["risks"]), abs=1e-6)
    assert [figures["auc"] for figures in study.performance] == pytest.approx(expected["auc"], abs=1e-6)
    assert len(study.patients.cohort) == expected["rows"]
    assert record.cutoff(study.horizons[-1]).ratio == 4
    assert "</html>" in study_report(release(study), record)
    assert "</html>" in clinicians_copy(PatientView(study, expected["patients"][0], study.horizons[-1]), [])
