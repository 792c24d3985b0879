"""The Cut-off page's cut-off and decision, and the Meeting page."""

from datetime import date, timedelta

import pandas as pd
import pytest

from riskcore import RiskcoreError, import_study, open_study, save_study, store
from riskcore.analysis.release import release
from riskcore.output.reports.meeting.file import meeting_file
from riskcore.output.reports.meeting.icons import whole_patients
from riskcore.output.reports.study import study_report
from riskcore.store import meeting
from riskcore.store.kept_view import KeptView, Part
from tests.cohorts import yes_no_table
from tests.later import validate
from tests.papers import TOXICITY
from tests.ui.test_pages import answer, labelled
from tests.ui.users import COLLEAGUE, OWNER, sign_in_as, words_on

REFER = store.Decision(ratio=4, action="Refer <i>now</i>", who="The board", review=date(2020, 1, 2))


def counts(case, flagged):
    caught, cases, alarms = (100 * each.mean() for each in (case & flagged, case, ~case & flagged))
    return f"catches {caught:.1f} of {cases:.1f} cases, with {alarms:.1f} false alarms."


def test_a_typed_cut_off_is_counted_on_everybody_and_saved_with_the_decision(visit, yes_no_study):
    study_id, patients = save_study(yes_no_study), yes_no_study.patients
    app = visit("cut_off", study=study_id, by="risk")
    labelled(app.text_input, "Flag at").set_value("17,5%").run()
    assert answer(app).endswith(counts(patients.table["toxicity"] == "yes", patients.score("risk") >= 0.175))
    labelled(app.text_input, "Flag at").set_value("175").run()
    assert "is not a number from" in app.error[0].value
    labelled(app.text_input, "Flag at").set_value("17.5").run()
    review = date.today() + timedelta(90)
    labelled(app.date_input, "Review by").set_value(review)
    for label, text in {"For a flagged": " Refer ", "Reason": "Few missed", "Decided by": "Us"}.items():
        labelled(app.text_input, label).set_value(text)
    for _ in range(2):
        labelled(app.button, "Save 17.5%").click().run()
    (saved,) = store.record(study_id).cutoffs
    assert (saved.risk, saved.action, saved.reason, saved.who) == (0.175, "Refer", "Few missed", "Us")
    assert saved.review == review
    app = visit("cut_off", study=study_id)
    assert "17.5% or more" in answer(app)
    labelled(app.radio, "We decide").set_value("do_not_use").run()
    labelled(app.button, "Save the decision").click().run()
    app = visit("meeting", study=study_id)
    assert "decided against using this model" in answer(app)
    assert "Few missed" in words_on(app)


def test_a_published_equation_is_counted_on_its_kept_validation(visit, tmp_path):
    study_id, table = import_study(TOXICITY), yes_no_table(300, seed=7).dropna()
    assert answer(visit("cut_off", study=study_id, by="risk", risk="20")).endswith(
        "as bad as 4 false alarms."
    )
    table.to_csv(tmp_path / "north.csv", index=False)
    study = open_study(study_id)
    store.keep_validation(study_id, validate(study, tmp_path / "north.csv").kept_as("North"))
    flagged = study.predict(table)["risk"].to_numpy() >= 0.2
    assert answer(visit("cut_off", study=study_id, ratio="4")).endswith(
        counts(table["toxicity"] == "yes", flagged)
    )
    assert ", counted at 20%," in answer(visit("cut_off", study=study_id, by="risk", risk="20.3"))


def test_a_guest_sees_the_meeting_of_an_imported_study_and_cannot_change_it(visit, monkeypatch, yes_no_study):
    view = KeptView(page="cut_off", settings={"ratio": "19"}, title="Cut-off", note="Too low")
    sent = store.export(release(yes_no_study), store.Record(name="Skin", cutoffs=(REFER,), meeting=(view,)))
    study, record = store.read_export(sent, "sent")
    study_id = store.create(record.model_copy(update={"owner": OWNER}), study)
    link = {"study": study_id, "share": store.share(study_id).token}
    sign_in_as(monkeypatch, COLLEAGUE)
    app = visit("meeting", **link)
    assert answer(app).endswith("20% or more. For a flagged patient: Refer <i>now</i>.")
    assert "Its review was due on 02 Jan 2020" in words_on(app)
    assert [button.label for button in app.main.button] == ["Present the views", "Open"]
    labelled(app.button, "Open").click().run()
    assert "5% or more" in answer(app)
    assert not app.text_input


def test_views_are_ordered_renoted_and_removed_and_their_number_is_limited(visit, yes_no_study):
    study_id = save_study(yes_no_study.without_patients())
    for title in "AB":
        meeting.add_view(study_id, KeptView(page="cut_off", title=title))
    app = visit("meeting", study=study_id)
    labelled(app.button, "Earlier").click().run()
    labelled(app.text_input, "Note").set_value("Last")
    labelled(app.button, "Save the note").click().run()
    assert [(view.title, view.note) for view in store.record(study_id).meeting] == [("B", ""), ("A", "Last")]
    labelled(app.button, "Remove the view").click().run()
    assert [view.title for view in store.record(study_id).meeting] == ["B"]
    store.update(study_id, lambda record: {"meeting": record.meeting * meeting.MOST_VIEWS})
    with pytest.raises(RiskcoreError, match="Remove one"):
        meeting.add_view(study_id, KeptView(page="cut_off", title="C"))


def test_the_file_and_the_report_have_the_decision_and_keep_text_as_text(time_study):
    parts = (Part(kind="text", text="<u>said</u>"), Part(kind="table", rows=(("<u>a</u>",), ("<u>b</u>",))))
    view = KeptView(page="cut_off", title="<u>T</u>", note="<u>N</u>", parts=parts, fewest_shown=5)
    decisions = tuple(REFER.model_copy(update={"horizon": horizon}) for horizon in (2, 8))
    record = store.Record(name="<u>Relapse</u>", cutoffs=decisions, meeting=(view,))
    file = meeting_file(release(time_study), record)
    assert "<u>" not in file
    assert file.count("&lt;u&gt;") == 7
    for page in (file, study_report(release(time_study), record)):
        for said in ("Refer &lt;i&gt;now", "Also in force", "What the cut-off does, at 2 years", "The board"):
            assert said in page


def test_the_icons_are_always_100():
    assert list(whole_patients(pd.Series([0.4, 0.45, 10.6, 88.55]))) == [0, 0, 11, 89]
    assert list(whole_patients(pd.Series([33.4, 33.3, 33.3, 0]))) == [34, 33, 33, 0]
