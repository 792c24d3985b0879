import json

from riskcore import open_study, save_study, store
from riskcore.analysis.validation.updating import kept_advice
from tests.analysis.validation.test_rivals import OTHER
from tests.analysis.validation.test_updating import dose_and_smoking, with_smoker
from tests.cli.test_commands import command  # noqa: F401
from tests.cli.test_evidence_commands import run  # noqa: F401


def test_a_column_and_an_equation_are_rivals(run, yes_no_study):  # noqa: F811
    with_smoker(OTHER).to_csv("other.csv", index=False)
    study, typed = save_study(yes_no_study), dose_and_smoking()._id
    line = f"validate {study} other.csv --against index --against {typed}"
    found = json.loads(run(f"{line} --json")[1])["comparisons"]
    assert found == yes_no_study.validate("other.csv", against=["index", typed]).comparisons
    assert [each["against"] for each in found] == ["index", typed]
    assert set(found[0]) >= {"horizon", "auc", "auc_lead", "low", "high"}
    assert "calibrated in cross-validation" in run(line)[1]
    assert "held-out scores" in run(f"compare {study} --against {save_study(yes_no_study)} --keep")[1]
    assert len(open_study(study).tables["rivals"]) == 1


def test_update_makes_a_study_only_where_it_is_needed(run):  # noqa: F811
    with_smoker(OTHER).to_csv("other.csv", index=False)
    right, wrong = dose_and_smoking()._id, dose_and_smoking(shift=1.5)._id
    assert run(f"update {right} other.csv")[1].startswith("Leave it as it is")
    assert json.loads(run(f"update {right} other.csv --json")[1])["id"] is None
    document = json.loads(run(f"update {wrong} other.csv --json")[1])
    assert (document["method"], store.record(document["id"]).parent) == ("intercept", wrong)
    assert len(store.ids()) == 3
    run(f"validate {wrong} other.csv --keep Here")
    assert kept_advice(open_study(wrong).validations[0].tables).method == "intercept"
