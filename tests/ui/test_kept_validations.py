import numpy as np
import pandas as pd

from riskcore import open_study, save_study, store
from tests.cohorts import yes_no_table
from tests.ui.test_evidence_page import labelled, text, upload
from tests.ui.users import COLLEAGUE, OWNER, sign_in_as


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
    app = upload(visit("evidence", study=study_id, evidence="external", view="subgroups"), drifting())
    assert kept(study_id) == [("other", False)]
    labelled(app.text_input, "Name of the validation").set_value("Later *years*").run()
    labelled(app.selectbox, "When each patient was seen").select("seen").run()
    assert "Its risks have been too low from about" in text(app)
    assert "the mean of “Mean dose (Gy)” went from 50" in text(app)
    assert kept(study_id) == [("Later *years*", True)]
    assert "update it on recent patients" in text(app)
    labelled(app.selectbox, "Split the patients by").select("smoking").run()
    app.checkbox[0].uncheck().run()
    assert kept(study_id) == []
    app.checkbox[0].check().run()

    # The same patients in another order, in another session: nothing is added, and nothing is lost.
    again = upload(visit("evidence", study=study_id, evidence="external"), drifting()[::-1])
    assert kept(study_id) == [("Later *years*", True)]
    again.checkbox[0].uncheck().run()
    assert kept(study_id) == [("Later *years*", True)]

    app = visit(
        "evidence",
        study=study_id,
        evidence=open_study(study_id).validations[0].id,
        group="smoking",
        view="subgroups",
    )
    assert "The risk model by “Smoking”" in text(app)
    labelled(app.button, "Remove this validation").click().run()
    assert kept(study_id) == []
    assert "No validation on another cohort is kept" in text(app)
    labelled(app.button, "Undo").click().run()
    assert len(kept(study_id)) == 1


def test_a_guest_sees_every_view_of_a_kept_validation_and_changes_nothing(yes_no_study, visit, monkeypatch):
    study_id = store.create(store.Record(name="Skin", owner=OWNER), yes_no_study)
    study = open_study(study_id)
    study.validate(yes_no_table(300, seed=1).drop(columns="patient_id"), keep="Leeds")
    study.validate(drifting(), keep="York", date="seen")
    sign_in_as(monkeypatch, COLLEAGUE)
    link = {"study": study_id, "share": store.share(study_id).token}
    for view in ("performance", "subgroups"):
        app = visit("evidence", **link, evidence=study.validations[1].id, view=view)
        assert "checked on 900 patients" in text(app)
        assert app.get("plotly_chart")
        assert not {"Remove this validation", "Check on another cohort"} & {each.label for each in app.button}
    said = text(visit("evidence", **link, evidence="all"))
    assert all(each in said for each in ("Development", "Leeds", "York", "over 2 cohorts"))
    app = visit("patient", **link)
    labelled(app.button, "Fill in an example").click().run()
    assert "did not hold up when it was checked on “York”" in app.warning[0].value.replace("\\", "")
    assert "In “Leeds” (300 patients): AUC" in text(app)
