"""The Patient page, as a clinician uses it."""

import re
from dataclasses import replace
from datetime import date

import pytest
import streamlit as st

from riskcore import ReadOptions, import_study, read_cohort, run_study, save_study, store
from riskcore.analysis.patient.view import PatientView
from riskcore.output.reports.handout import clinicians_copy, handout
from riskcore.output.wording.patient import short_form
from riskcore.ui.patient.form_state import FormState
from tests.later import LEAN, clinic_table
from tests.ui.test_pages import answer, labelled
from tests.ui.users import words_on


@pytest.fixture
def papers(monkeypatch):
    """What each download would hold, by the first word of its button."""
    found = {}
    monkeypatch.setattr(st, "download_button", lambda label, make, *_, **__: found.update({label[:7]: make}))
    return found


def drawn(app):
    return "".join(each.proto.body for each in app.get("html"))


def two_plans(visit, study):
    app = visit("patient", study=save_study(study.without_patients()))
    labelled(app.button, "Typical").click().run()
    labelled(app.text_input, "Mean dose").set_value("63,5").run()
    labelled(app.button, "Compare with").click().run()
    labelled(app.multiselect, "What changes").set_value(["mean_dose_gy"]).run()
    return labelled(app.text_input, "Mean dose").set_value("40").run()


def test_plans_stand_against_the_cut_off_with_an_interval_on_their_difference(visit, yes_no_study):
    app = two_plans(visit, yes_no_study)
    assert [each.value for each in app.text_input if each.label.startswith("Mean")] == ["63.5", "40"]
    assert "Over the provisional cut-off" in drawn(app)
    assert "fewer in 100. Under the provisional cut-off" in drawn(app)
    fall, low, high = map(
        float, re.search(r"([\d.]+) fewer \(95% interval (\S+) to (\S+) f", drawn(app)).groups()
    )
    assert 0 < low < fall < high
    next(toggle for toggle in app.toggle if toggle.key == "plans/linked").set_value(False).run()
    assert 0 < float(re.search(r"exactly, (\S+) fewer", drawn(app))[1]) < fall
    assert "63.5" not in str(dict(app.query_params))


def test_the_papers_hold_what_is_on_screen_and_the_next_patient_starts_afresh(visit, yes_no_study, papers):
    app = two_plans(visit, yes_no_study)
    assert "Plan A" in papers["Patient"]()
    assert "Plan A" in papers["Clinici"]()
    app.segmented_control[0].set_value("risk").run()
    assert "Plan A" not in papers["Patient"]() + papers["Clinici"]()
    labelled(app.button, "Next patient").click().run()
    assert answer(app).startswith("Enter what you know")
    labelled(app.text_input, "Age").set_value("70").run()
    app.segmented_control[0].set_value("what-if").run()
    assert "Plan A" not in papers["Patient"]()
    assert labelled(app.multiselect, "What changes").value == []


def test_two_plans_cannot_share_a_name(visit, yes_no_study):
    app = two_plans(visit, yes_no_study)
    labelled(app.button, "Add a plan").click().run()
    for name in ("plan  a", "Present plan"):
        labelled(app.text_input, "Name of the plan").set_value(name).run()
        assert "is taken" in app.toast[0].value
        assert labelled(app.text_input, "Name of the plan").value == "Plan B"


def test_a_plan_with_an_impossible_value_has_no_risk_until_it_is_put_right(visit, yes_no_study, papers):
    app = labelled(two_plans(visit, yes_no_study).text_input, "Mean dose").set_value("-40").run()
    assert "is below zero" in app.error[0].value
    assert labelled(app.text_input, "Mean dose").value == "-40"
    assert "Plan A" not in papers["Patient"]()
    labelled(app.text_input, "Mean dose").set_value("").run()
    assert "About the same" in drawn(app)
    app.text_input("plans/present/mean_dose_gy").set_value("6o").run()
    assert "is not a number" in answer(app)
    assert "in 100" in answer(app.text_input("plans/present/mean_dose_gy").set_value("60").run())


def test_a_small_cut_in_a_cohort_patients_dose_makes_a_small_fall(visit, yes_no_study, papers):
    app = visit("patient", study=save_study(yes_no_study))
    shifts = abs(
        yes_no_study.patients.score("risk") - yes_no_study.model.risks(yes_no_study.patients.table)[:, 0]
    )
    row = yes_no_study.patients.table.iloc[shifts.argmax()]
    before = int(answer(app.text_input("cohort-row").set_value(row["patient_id"]).run()).split()[0])
    labelled(app.text_input, "Mean dose").set_value(f"{row['mean_dose_gy'] - 0.1:.1f}").run()
    assert shifts.max() > 0.03
    assert before - int(answer(app).split()[0]) in (0, 1)


def test_two_rows_a_patient_are_set_against_the_users_threshold(visit, yes_no_study, papers):
    app = visit("patient", study=save_study(yes_no_study), patient="list")
    rows = (
        "patient_id,plan,mean_dose_gy\nA,photons,62\nA,protons,50\nB,protons,49\nB,photons,50\nC,photons,55\n"
    )
    app.file_uploader[0].upload("list.csv", rows.encode()).run()
    assert answer(app).startswith("For 1 of 2 patients")
    assert answer(app).endswith("at least 10 in 100 lower under “protons” than under “photons”.")
    assert "Left out of the comparison: 1 patient" in app.warning[-1].value
    assert not any("Not used from the file" in each.value for each in app.markdown)
    assert answer(labelled(app.text_input, "The fall").set_value("0,5").run()).startswith("For 2 of 2")
    assert app.query_params["fall"] in ("0.5", ["0.5"])
    assert papers["Downloa"]().decode("utf-8-sig").startswith("patient_id,plan,risk,notices")


def test_a_typed_equation_asks_for_every_input_and_compares_plans(visit, papers, tmp_path):
    (file := tmp_path / "jaw.json").write_text(
        """{"name": "Jaw", "kind": "logistic", "outcome": "necrosis", "event": "yes", "intercept": -6.95,
        "terms": [{"column": "mandible_D30_gy", "coefficient": 0.0933},
        {"column": "age", "coefficient": 0}]}"""
    )
    app = visit("patient", study=import_study(file))
    labelled(app.text_input, "Age").set_value("60").run()
    assert answer(app).startswith("Enter “Mandible D30” to see the risk")
    assert answer(labelled(app.text_input, "Mandible").set_value("60").run()).startswith("21 in 100")
    labelled(app.button, "Compare with").click().run()
    labelled(app.multiselect, "What changes").set_value(["mandible_D30_gy"]).run()
    assert "12 fewer in 100" in drawn(labelled(app.text_input, "Mandible").set_value("50").run())
    assert all("9 in 100" in papers[name]() for name in ("Patient", "Clinici"))


def test_a_change_to_an_unknown_input_says_what_it_is_compared_with(visit, yes_no_study):
    app = visit("patient", study=save_study(yes_no_study.without_patients()))
    labelled(app.text_input, "Max dose").set_value("72").run()
    labelled(app.button, "Compare with").click().run()
    labelled(app.multiselect, "What changes").set_value(["mean_dose_gy"]).run()
    labelled(app.text_input, "Mean dose").set_value("50").run()
    assert float(re.search(r"50 Gy \(from an estimated (\d+)\)", drawn(app))[1]) == pytest.approx(60, abs=2)


def test_a_model_that_failed_its_check_says_so_beside_the_risk(visit, yes_no_study):
    table = yes_no_study.tables["intervals"].copy()
    table.loc[table["figure"] == "oe", ["value", "low", "high"]] = 2.0, 1.6, 2.4
    study = replace(yes_no_study.without_patients(), tables=yes_no_study.tables | {"intervals": table})
    app = visit("patient", study=save_study(study))
    labelled(app.button, "Typical").click().run()
    assert "risks were too low overall" in app.warning[0].value
    patient = PatientView(study, study.model.typical, None)
    assert "risks were too low overall" in clinicians_copy(patient, [], None)
    assert "Tests have not shown that this tool gets the risk right." in handout(patient, [], "")


def test_an_implausible_value_is_refused(visit, yes_no_study):
    model = yes_no_study.model
    columns = tuple(
        c.model_copy(update={"high": 110}) if c.name == "age" else c for c in model.metadata.columns
    )
    model = replace(model, metadata=model.metadata.model_copy(update={"columns": columns}))
    app = visit("patient", study=save_study(replace(yes_no_study.without_patients(), model=model)))
    labelled(app.text_input, "Age").set_value("640").run()
    assert "above 110" in answer(app)
    assert labelled(app.text_input, "Age").value == "640"


def test_will_not_says_that_it_takes_in_the_competing_event(visit, time_study):
    app = visit("patient", study=save_study(time_study.without_patients()))
    labelled(app.button, "Typical").click().run()
    assert answer(app).endswith("Anyone who first has “death” counts among those who will not.")


def test_a_scenario_is_loaded_from_a_one_row_file(visit, yes_no_study):
    app = visit("patient", study=save_study(yes_no_study.without_patients()), patient="what-if")
    labelled(app.button, "Typical").click().run()
    app.file_uploader[0].upload("two.csv", b"smoking\nnever\ncurrent\n").run()
    assert any("A plan is one row" in each.value for each in app.warning)
    app.file_uploader[0].upload("High dose.csv", b"Mean Dose Gy;smoking\n64,5;pipe\n").run()
    assert labelled(app.text_input, "Name of the plan").value == "High dose"
    assert labelled(app.text_input, "Mean dose").value == "64.5"
    assert '"pipe"' in app.warning[-1].value


def test_a_list_of_patients_gets_risks_and_notices(visit, yes_no_study):
    app = visit("patient", study=save_study(yes_no_study), patient="list")
    app.file_uploader[0].upload(
        "list.csv", b"patient_id,mean_dose_gy,smoking\n007,60,<b>pipe</b>\n008,45,never\n"
    ).run()
    table = next(each.proto.body for each in app.get("html") if 'plain-table"' in each.proto.body)
    assert re.findall(r">(00\d)</td><td class=words>\d+%", table) == ["007", "008"]
    assert "&lt;b&gt;pipe" in table


def test_a_patient_who_is_still_well_gets_the_risk_that_remains(visit, time_study):
    app = visit("patient", study=save_study(time_study.without_patients()), horizon="8")
    labelled(app.button, "Typical").click().run()
    whole = int(answer(app).split()[0])
    labelled(app.text_input, "Years event-free").set_value("6").run()
    assert int(answer(app).split()[0]) < whole
    labelled(app.text_input, "Years event-free").set_value("9").run()
    assert "already reached 8 years" in answer(app)


def test_no_value_is_assumed_that_contradicts_an_entered_one(yes_no_study):
    model, state = yes_no_study.model, FormState()
    model = replace(model, metadata=model.metadata.model_copy(update={"orders": {"max_dose_gy": ("age",)}}))
    state.start_typical(model)
    state.set(model, "age", 35.0)
    assert state.assumed == model.typical.keys() - {"age", "max_dose_gy"}


def test_the_teams_decision_is_on_the_page_and_on_both_papers(visit, yes_no_study, papers):
    app = two_plans(visit, yes_no_study)

    def decide(**fields):
        store.save_cutoff(app.query_params["study"], store.Decision(ratio=4, **fields))
        return app.run()

    decide(action="Weekly skin review", review=date(2020, 1, 2))
    assert "Agreed action under the present plan: Weekly skin review" in app.info[0].value.replace("\\", "")
    assert "Its review was due" in words_on(app)
    assert "Weekly skin review" in papers["Patient"]()
    assert "For a flagged patient: Weekly skin review" in papers["Clinici"]()
    next(each for each in app.text_input if each.label.startswith("Mean")).set_value("35").run()
    assert not app.info
    assert "Weekly skin review" not in papers["Patient"]()

    assert "not to use this model yet" in decide(standing="not_yet").warning[0].value
    assert "Under the provisional cut-off of 20%" in drawn(app)
    assert "does not use this tool yet" in papers["Patient"]()

    assert "decided against using this model" in decide(standing="do_not_use").error[0].value
    assert "cut-off" not in drawn(app) + papers["Clinici"]()
    assert "has chosen not to use this tool" in papers["Patient"]()
    assert app.segmented_control[0].set_value("list").run().error


def test_the_short_forms_note_tells_inputs_from_the_predictors_that_they_give(yes_no_study):
    model = yes_no_study.model
    given = f"These inputs give {len(model.metadata.short_form)} of the {len(model.predictors)} predictors."
    assert short_form(yes_no_study, None).startswith(given)


def test_a_typed_code_for_unknown_gives_the_risk_that_a_list_gives(visit):
    cohort = read_cohort(clinic_table(200), ReadOptions(columns={"age": {"missing_codes": ["99"]}}))
    study = run_study(cohort, outcome="toxicity", plain=True, **LEAN)
    app = visit("patient", study=save_study(study))
    labelled(app.text_input, "Mandible").set_value("50").run()
    unknown = answer(app)
    labelled(app.text_input, "Age").set_value("99").run()
    assert (answer(app), labelled(app.text_input, "Age").value) == (unknown, "")
    assert "counts as unknown" in app.toast[0].value
    assert answer(labelled(app.text_input, "Age").set_value("98").run()) != unknown
