from riskcore import save_study, store
from riskcore.actions.jobs import drafts
from tests.analysis.validation.test_rivals import OTHER
from tests.analysis.validation.test_updating import dose_and_smoking, with_smoker
from tests.ui.test_evidence_page import labelled, text, upload


def add(app, rival):
    labelled(app.selectbox, "Add a rival").select(rival).run()
    return labelled(app.button, "Compare").click().run()


def test_a_rival_of_an_upload_is_kept_with_its_validation(yes_no_study, visit):
    study_id = save_study(yes_no_study)
    app = upload(visit("evidence", study=study_id, evidence="external", view="rivals"), OTHER)
    assert "(once calibrated)" in text(add(app, "column/index"))
    assert "taken as risks" in text(add(app, "column/theirs"))
    (kept,) = store.load(study_id).validations
    app = visit("evidence", study=study_id, evidence=kept.id, view="rivals", rival="theirs")
    assert "“index” and “theirs”" in text(app)
    labelled(app.button, "Remove this rival").click().run()
    assert list(store.load(study_id).validations[0].tables["rivals"]["rival"]) == ["index"]
    labelled(app.button, "Undo").click().run()
    for name, table in store.load(study_id).validations[0].tables.items():
        assert table.shape == kept.tables[name].shape


def test_on_its_own_patients_a_study_is_a_rival_and_a_predictor_is_none(yes_no_study, ensemble_study, visit):
    study_id, other = save_study(yes_no_study, "Ours"), save_study(ensemble_study, "Theirs")
    add(visit("evidence", study=study_id, view="rivals"), f"study/{other}")
    app = visit("evidence", study=study_id, view="rivals")
    assert "“Theirs” was fitted on 400 of these patients, so they have its held-out scores" in text(app)
    labelled(app.selectbox, "Add a rival").select("column/age").run()
    assert "is a predictor of this study" in app.info[0].value
    labelled(app.button, "New study without this predictor").click().run()
    (draft,) = set(store.ids()) - {study_id, other}
    assert "age" in drafts.load(draft).spec.drop


def test_the_advice_is_followed_and_the_parent_says_so(visit):
    parent = dose_and_smoking(shift=1.5)._id
    app = upload(visit("evidence", study=parent, evidence="external"), with_smoker(OTHER))
    assert "Shift it: its risks are too high" in text(app)
    app.radio[0].set_value("most").run()
    assert "Leave it as it is: these are the patients that it was built on" in text(app)
    app.radio[0].set_value("none").run()
    assert [each.overlap for each in store.load(parent).validations] == ["none"]
    labelled(app.button, "Make the newer version").click().run()
    (child,) = store.record(parent).newer
    assert store.record(child).name == "Typed, shifted to other"
    assert "A newer version of this model exists" in text(visit("patient", study=parent))
    (kept,) = store.load(parent).validations
    assert "Shift it: its risks are too high" in text(visit("evidence", study=parent, evidence=kept.id))
    assert not store.load(child).validations
