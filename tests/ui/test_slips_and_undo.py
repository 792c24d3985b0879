"""No number is invented from a slip, no horizon takes another's settings, and removals can be undone."""

import re
from datetime import date, timedelta

import pytest

from riskcore import RiskcoreError, save_study, store
from riskcore.base.paths import APP
from riskcore.store import meeting
from riskcore.store.kept_view import KeptView
from riskcore.ui.undo import restored
from tests.cohorts import yes_no_table
from tests.ui.cohort_page import CohortPage
from tests.ui.test_pages import answer, labelled


def save(app, **texts):
    for label, text in texts.items():
        labelled(app.text_input, label).set_value(text).run()
    return labelled(app.button, "Save").click().run()


def slide_to(app, horizon):
    return labelled(app.select_slider, "Risk by when").set_value(horizon).run()


def test_each_horizon_keeps_its_own_cut_off_action_and_reason(visit, time_study):
    study_id = save_study(time_study)
    app = visit("cut_off", study=study_id, horizon="8", by="risk")
    save(app, Flag="30", For="Scan", Reason="Few alarms")
    assert labelled(slide_to(app, 2.0).text_input, "For a flagged").value == ""
    assert "30% or more" not in answer(app)
    save(app, Flag="10", For="Call")
    assert "30% or more" in answer(slide_to(app, 8.0))
    labelled(app.date_input, "Review by").set_value(review := date.today() + timedelta(9))
    save(app)
    last = store.record(study_id).cutoffs[-1]
    assert (last.horizon, last.risk, last.action, last.reason, last.review) == (
        8,
        0.3,
        "Scan",
        "Few alarms",
        review,
    )
    labelled(app.text_input, "Flag at").set_value("33").run()
    assert "10% or more" in answer(slide_to(app, 2.0))
    assert "33% or more" in answer(slide_to(app, 8.0))
    labelled(app.radio, "We decide").set_value("not_yet").run()
    assert labelled(app.text_input, "Reason").value == ""


@pytest.mark.parametrize("slip", ["2o", "", "0"])
def test_a_slip_stays_in_its_field_and_nothing_is_saved(visit, yes_no_study, slip):
    study_id = save_study(yes_no_study)
    app = visit("cut_off", study=study_id, by="risk")
    labelled(app.text_input, "Flag at").set_value(slip)
    for _ in range(2):
        assert "a number from 0.01 to 99.9" in save(app).error[0].value
        assert labelled(app.text_input, "Flag at").value == slip
    assert not store.record(study_id).cutoffs


def test_the_four_ways_show_and_move_one_cut_off(visit, yes_no_study):
    app = visit("cut_off", study=save_study(yes_no_study), by="caught", caught="90", ratio="1")
    assert labelled(app.slider, "Catch").value == 90
    for way, move in {
        "risk": lambda: labelled(app.text_input, "Flag at").set_value("17,5"),
        "ratio": lambda: labelled(app.select_slider, "One missed").set_value(6.0),
        "flagged": lambda: labelled(app.slider, "Flag at most").set_value(10.0),
        "caught": lambda: labelled(app.slider, "Catch").set_value(95.0),
    }.items():
        said = answer(app)
        assert answer(labelled(app.radio, "Find the cut-off").set_value(way).run()) == said
        assert answer(move().run()) != said
    assert answer(visit("cut_off", **app.query_params)) == answer(app)


def test_an_emptied_limit_is_no_limit_and_a_mistyped_one_is_refused(visit):
    page = CohortPage.of(visit, yes_no_table()).set("Outcome", "toxicity").unfold("The risk model")
    assert page.set("At most this many", "3").stages.draft.spec.max_predictors == 3
    assert page.set("At most this many", "2,5").says("error", "is not a whole number of 1 or more")
    assert page.set("At most this many", "").stages.draft.spec.max_predictors is None


def test_no_page_has_the_browsers_own_number_field():
    sources = (*APP.glob("pages/*.py"), *APP.glob("riskcore/ui/**/*.py"))
    assert not [path.name for path in sources if re.search(r"\.number_input\b", path.read_text())]


def test_removed_views_come_back_in_their_places(visit, yes_no_study):
    study_id = save_study(yes_no_study.without_patients())
    for title in "ABC":
        meeting.add_view(study_id, KeptView(page="cut_off", title=title))
    app = visit("meeting", study=study_id)
    for at in (1, 0):
        [each for each in app.button if each.label == "Remove the view"][at].click().run()
    meeting.add_view(study_id, KeptView(page="cut_off", title="D"))
    for expected in ("ACD", "ABCD"):
        labelled(app.button, "Undo").click().run()
        assert "".join(view.title for view in store.record(study_id).meeting) == expected
    assert "Undo" not in [each.label for each in app.button]


def test_undoing_keeps_later_changes_or_says_that_it_cannot():
    before = KeptView(page="cut_off", title="A", note="Gone")
    after = before.model_copy(update={"note": ""})
    assert restored(before, after, after.model_copy(update={"title": "B"})).model_dump() == (
        before.model_dump() | {"title": "B"}
    )
    with pytest.raises(RiskcoreError, match="changed again"):
        restored(before, after, after.model_copy(update={"note": "New"}))
