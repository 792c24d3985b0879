import numpy as np
import pandas as pd

from riskcore import open_study, save_study
from tests.cohorts import yes_no_table
from tests.ui.test_evidence_page import labelled, text, upload


def drifting(patients=900):
    """From 2022 on, doses are recorded 12 Gy too low, so the model's risks are too low."""
    table = yes_no_table(patients, seed=3).drop(columns="patient_id")
    seen = pd.Series(pd.date_range("2020-01-01", "2023-12-31", patients)).dt.normalize()
    lower = np.where(seen.dt.year >= 2022, 12, 0)
    return table.assign(
        seen=seen, mean_dose_gy=table["mean_dose_gy"] - lower, max_dose_gy=table["max_dose_gy"] - 1.2 * lower
    )


def kept(study_id):
    return [(each.name, "cusum" in each.tables) for each in open_study(study_id).validations]


def test_an_upload_is_kept_with_its_drift_and_never_twice(yes_no_study, visit):
    study_id = save_study(yes_no_study)
    app = upload(visit("evidence", study=study_id, evidence="external", view="drift"), drifting())
    assert kept(study_id) == [("other", False)]
    labelled(app.text_input, "Name of the validation").set_value("Later *years*").run()
    labelled(app.selectbox, "When each patient was seen").select("seen").run()
    assert "Its risks have been too low from about" in text(app)
    assert "the mean of “Mean dose (Gy)” went from 50" in text(app)
    assert kept(study_id) == [("Later *years*", True)]
    app.checkbox[0].uncheck().run()
    assert kept(study_id) == []
    app.checkbox[0].check().run()

    # The same patients in another order, in another session: nothing is added, and nothing is lost.
    again = upload(visit("evidence", study=study_id, evidence="external"), drifting()[::-1])
    assert kept(study_id) == [("Later *years*", True)]
    again.checkbox[0].uncheck().run()
    assert kept(study_id) == [("Later *years*", True)]

    app = visit("evidence", study=study_id, evidence=open_study(study_id).validations[0].id)
    labelled(app.button, "Remove this validation").click().run()
    assert kept(study_id) == []
    assert "checked only on its own" in text(app)
