"""The matching step on each page that takes a later file."""

import re

from riskcore import import_study, save_study, store
from riskcore.analysis.harmonise.mapping import FileMapping
from riskcore.store.mappings import KeptMapping, keep_mapping, mappings
from tests.later import clinic_table
from tests.ui.test_evidence_page import labelled, text, upload

OTHER = clinic_table(150, seed=1)
THEIRS = OTHER.eval("smoker = smoker + 1\ncrp = crp / 10").rename(columns={"mandible_D35_gy": "D35"})


def press(app, start):
    return next(each for each in app.button if each.label.replace("\\", "").startswith(start)).click().run()


def opened(app, name):
    """With the codes or the unit of this column in sight."""
    stem = next(each.key for each in app.selectbox if each.key.endswith(f"/column/{name}"))
    key = stem.replace("/column/", "/reading/")
    app.session_state[key] = True
    app.run().session_state[key] = True  # for the next run too, as a browser would tell it
    return app


def risks(app):
    return re.findall(r"<td class=words>(\d+%)<", text(app))


def test_a_list_is_matched_once_and_the_next_file_by_itself(clinic_study, visit):
    study_id = save_study(clinic_study.without_patients())

    def listed(table):
        return upload(visit("patient", study=study_id, patient="list"), table)

    right, app = risks(listed(OTHER)), listed(THEIRS)
    assert 'Absent from the file: "Mandible D35". Not used from the file: "D35" and "toxicity".' in text(app)
    assert len(right) == 20
    assert risks(app) != right
    assert risks(press(app, "Accept all 3")) == right
    labelled(app.text_input, "Kept for the next file, as").set_value("St Luke").run()
    assert list(mappings(study_id)) == ["St Luke"]

    again = listed(THEIRS[:3].drop(columns="toxicity"))
    assert risks(again) == right[:3]
    assert "Read with the mapping “St Luke”" in text(again)
    # The study's own template says nothing of where a file is from.
    assert risks(listed(OTHER)) == right


def test_codes_and_units_are_set_by_hand_and_a_scale_is_confirmed(clinic_study, visit):
    study_id, rows = save_study(clinic_study), OTHER[:2].assign(smoker=[1, 0])
    right = risks(upload(visit("patient", study=study_id, patient="list"), rows))
    theirs = rows.assign(smoker=[1, 2], mandible_D35_gy=rows["mandible_D35_gy"] * 100)
    app = upload(visit("patient", study=study_id, patient="list"), theirs)
    for code, level in (("1", "1"), ("2", "0")):
        labelled(opened(app, "smoker").selectbox, f"“{code}” (1 row) stands for").select(level).run()
    app.checkbox[0].check().run()
    assert mappings(study_id)["Mapping"].matching.values == {"smoker": {"1": "1", "2": "0"}}
    assert mappings(study_id)["Mapping"].matching.confirmed == ("mandible_D35_gy",)
    labelled(opened(app, "mandible_D35_gy").selectbox, "The file’s unit").select("cGy").run()
    assert risks(app) == right
    press(app, "Delete this mapping")
    assert not mappings(study_id)
    next(each for each in app.button if each.key == "undo-removal").click().run()
    assert risks(app) == right


def test_a_kept_mapping_that_cannot_be_used_is_said_and_set_aside(clinic_study, visit):
    study_id, bad = (
        save_study(clinic_study),
        FileMapping(columns={"mandible_D35_gy": "D35"}, units={"crp": "kg"}),
    )
    keep_mapping(study_id, "Luke", KeptMapping(matching=bad, header=tuple(THEIRS)))
    app = upload(visit("patient", study=study_id, patient="list"), THEIRS)
    assert "The mapping is not used" in app.error[0].value
    assert len(risks(press(app, "Accept all 3"))) == 20


def test_a_validation_says_each_doubt_once_and_an_update_has_the_mapping(clinic_study, visit):
    study_id = save_study(clinic_study)
    app = upload(visit("evidence", study=study_id, evidence="external"), THEIRS)
    assert sum("a tenth of" in each.value for each in app.warning) == 1
    assert "cannot be updated on these patients" in text(app)
    assert not store.load(study_id).validations
    press(app, "Accept all 3")
    (kept,) = store.load(study_id).validations
    assert kept.tables["intervals"].equals(clinic_study.validate(OTHER).tables["intervals"])
    labelled(app.radio, "What to do").set_value("intercept").run()
    press(app, "Make the newer version")
    assert [list(mappings(each)) for each in store.ids()] == [["other"], ["other"]]


def test_a_plan_in_another_unit_waits_until_it_is_matched(clinic_study, visit):
    app = press(visit("patient", study=save_study(clinic_study)), "Fill in an example")
    app.file_uploader[0].upload("Protons.csv", b"D35 (cGy)\n3150\n").run()
    assert not [each for each in app.text_input if each.label == "Name of the plan"]
    for start in ("Use “D35 (cGy)”", "Convert from cGy", "Add the plan"):
        press(app, start)
    assert labelled(app.text_input, "Name of the plan").value == "Protons"
    assert "31.5" in [each.value for each in app.text_input]


def test_a_rivals_inputs_are_matched_too(clinic_study, visit):
    equation = {"name": "Paper", "kind": "logistic", "outcome": "toxicity", "event": "1", "intercept": -5}
    rival = import_study(equation | {"terms": [{"column": "D35", "coefficient": 0.08}]})
    app = visit("evidence", study=save_study(clinic_study), view="rivals")
    labelled(app.selectbox, "Add a rival").select(f"study/{rival}").run()
    press(press(app, "Use “mandible_D35_gy”"), "Compare")
    assert "Against “Paper”" in [each.value for each in app.subheader]
    (found,) = clinic_study.compare(rival, against_mapping=next(iter(mappings(rival))))
    assert (
        found["auc"] == clinic_study.validate(clinic_table(), against="mandible_D35_gy").comparisons[0]["auc"]
    )


def test_other_codes_are_asked_for_and_nothing_is_kept_until_each_is_explained(clinic_study, visit):
    study_id = save_study(clinic_study)
    app = upload(visit("evidence", study=study_id, evidence="external"), OTHER.eval("smoker = smoker + 1"))
    for code, level in (("1", "0"), ("2", "1")):
        assert "It is right as it is" not in [each.label for each in app.checkbox]
        assert not store.load(study_id).validations
        asked = next(each for each in app.selectbox if each.label.startswith(f"“{code}” ("))
        assert asked.value is None
        asked.select(level).run()
    (kept,) = store.load(study_id).validations
    assert kept.tables["intervals"].equals(clinic_study.validate(OTHER).tables["intervals"])
