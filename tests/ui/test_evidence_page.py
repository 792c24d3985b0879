import pytest

from riskcore import save_study, store
from riskcore.studies.external import validate
from riskcore.studies.recalibration import recalibrated
from tests.cohorts import time_table, yes_no_table

VIEWS = ("data", "discrimination", "calibration", "benefit", "subgroups")


def text(app):
    assert not app.exception
    assert not [error.value for error in app.error]
    parts = [each.proto.body for each in app.get("html")] + [
        each.value for each in (*app.markdown, *app.caption)
    ]
    return " ".join(parts).replace("\\", "")


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def upload(app, table):
    return app.file_uploader[0].upload("other.csv", table.to_csv(index=False).encode()).run()


@pytest.mark.parametrize("fixture", ["yes_no_study", "time_study"])
def test_every_view_draws_with_and_without_patients(fixture, request, visit):
    study = request.getfixturevalue(fixture)
    for each in (study, study.without_patients()):
        study_id = save_study(each)
        for view in VIEWS:
            app = visit("evidence", study=study_id, view=view)
            assert ("does not have" in text(app)) == (each.patients is None and view != "data")
            assert app.get("plotly_chart") or (
                view == "subgroups" and not each.patients and not each.spec.centre
            )


def test_a_question_opens_its_chart_and_a_candidate_is_laid_over_it(yes_no_study, visit):
    app = visit("evidence", study=save_study(yes_no_study), view="hero", overlay="lr/rus")
    assert "Allowing for that pick" in text(app)
    app.button("ask-discrimination").click().run()
    assert "discrimination" in app.query_params["view"]
    assert "Simply flagging at a risk of" in text(app)


def test_another_cohort_is_matched_judged_and_recalibrated(yes_no_study, visit):
    theirs = (
        yes_no_table(300, seed=1).rename(columns={"toxicity": "skin"}).replace({"skin": {"yes": "moist"}})
    )
    app = upload(visit("evidence", study=save_study(yes_no_study), evidence="external"), theirs)
    assert "no column" in app.error[0].value
    labelled(app.selectbox, "Toxicity").select("skin").run()
    assert "Say which value" in app.info[0].value
    labelled(app.selectbox, "The value that means the event").select("moist").run()
    assert "checked on 300 patients" in text(app)
    app.get("button_group")[-1].set_value("recalibrate").run()
    labelled(app.button, "Save a recalibrated copy").click().run()
    assert sorted(store.manifest(each).summary.patients for each in store.ids()) == [300, 400]


def test_anybodys_risks_need_no_study(visit):
    table = yes_no_table()
    app = upload(visit("evidence"), table.assign(score=table["mean_dose_gy"] / 300))
    labelled(app.selectbox, "The outcome").select("toxicity").run()
    labelled(app.selectbox, "The predicted risk").select("mean_dose_gy").run()
    assert "between 0 and 1" in app.error[0].value
    labelled(app.selectbox, "The predicted risk").select("score").run()
    assert "too close to the average" in text(app)


@pytest.mark.parametrize(
    ("fixture", "table", "pages"),
    [("yes_no_study", yes_no_table, ()), ("time_study", time_table, ("risk_over_time",))],
)
def test_every_page_works_on_a_recalibrated_copy(fixture, table, pages, request, visit):
    study = request.getfixturevalue(fixture)
    copy = save_study(recalibrated(study, validate(study, table(seed=1).drop(columns="patient_id"))))
    for page in ("cohort", "costs", "evidence", "patient", "share", *pages):
        app = visit(page, study=copy)
        assert text(app), page
    for view in ("observed", "accuracy", "groups", "lines", "search") if pages else ():
        assert text(visit("risk_over_time", study=copy, over_time=view)), view
