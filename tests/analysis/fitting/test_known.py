"""A study starts from a known model, and is still one equation that can be printed and taken away."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from riskcore import (
    RiskcoreError,
    Spec,
    example,
    import_study,
    open_study,
    read_cohort,
    run_study,
    save_study,
)
from riskcore.actions.opened import open_study as opened
from riskcore.actions.start import start_from
from riskcore.analysis.evidence.finding import finding_of
from riskcore.analysis.prepare.prepared import prepare
from riskcore.analysis.release import release
from riskcore.analysis.study import Table
from riskcore.output.wording.equation import equation_text
from riskcore.output.wording.known import NOT_ALLOWED_FOR, borrowed_cells, borrowed_sentence
from riskcore.output.wording.verdict import verdict
from riskcore.stats.metrics import auc
from tests.analysis.explanation.test_printed import by_hand
from tests.cohorts import time_table, yes_no_table
from tests.doses import lkb_study
from tests.later import LEAN
from tests.papers import RELAPSE
from tests.planted import unpacked

SETTINGS = LEAN | {"outcome": "toxicity", "validation": "cv", "sweep": []}
OVER_TIME = LEAN | {"outcome": "status", "event": "relapse"}
OVER_TIME["follow_up"] = {"time": "years", "censored": "censored", "horizons": (2, 5)}
NOTE = "see Quillfeather's notes"
#: Made up, with a spline, a logarithm, a cut-point, a product, and a level that the cohort lacks.
PAPER = {
    "name": "Paper",
    "kind": "logistic",
    "outcome": "toxicity",
    "event": "yes",
    "intercept": -7.4,
    "columns": [
        {"name": "dose_gy", "unit": "Gy", "low": 20, "high": 80},
        {"name": "stage", "levels": ["I", "II", "III", "IV"]},
        {"name": "smoker", "levels": ["no", "yes"]},
    ],
    "terms": [
        {"column": "dose_gy", "coefficient": 0.09},
        {"column": "dose_gy", "knots": [40, 50, 60], "curve": 1, "coefficient": 0.03},
        {"column": "crp", "transform": "log", "coefficient": 0.4},
        {"column": "age", "at_least": 65, "coefficient": 0.5},
        {"column": "stage", "level": "II", "coefficient": 0.5},
        {"column": "stage", "level": "III", "coefficient": 1.5},
        {"column": "stage", "level": "IV", "coefficient": 2.5},
        {"column": "smoker", "level": "yes", "times": {"column": "dose_gy"}, "coefficient": 0.012},
    ],
}
MAPPING = {
    "columns": {"dose_gy": "dosis_cgy", "smoker": "tabak"},
    "units": {"dose_gy": "cGy"},
    "values": {"smoker": {"1": "no", "2": "yes"}, "stage": {NOTE: "II"}},
}


def clinic(patients, seed):
    """In the paper's terms, with a predictor that it lacks. Three patients are in stage III."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "dose_gy": random.normal(50, 9, patients).round(1),
            "crp": (random.lognormal(1.5, 0.8, patients) + 0.1).round(1),
            "age": random.integers(35, 88, patients),
            "stage": ["III"] * 3 + [*random.choice(["I", "II"], patients - 3)],
            "smoker": random.choice(["no", "yes"], patients),
            "marker": random.normal(10, 2, patients).round(2),
        }
    )
    odds = table.eval("-7.6 + 0.1 * dose_gy + 0.4 * log(crp) + (marker - 10) / 4") + 0.5 * (
        table["age"] >= 65
    )
    odds += table["stage"].map({"I": 0, "II": 0.5, "III": 1.5}) + 0.6 * (table["smoker"] == "yes")
    return table.assign(toxicity=np.where(random.random(patients) < expit(odds), "yes", "no"))


def in_own_words(table):
    own = {"dosis_cgy": 100 * table["dose_gy"], "tabak": 1 + (table["smoker"] == "yes")}
    return table.drop(columns=["dose_gy", "smoker"]).assign(**own)


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    (path := tmp_path_factory.mktemp("known") / "paper.json").write_text(json.dumps(PAPER))
    return path


@pytest.fixture(scope="module")
def started(paper):
    table = in_own_words(clinic(250, 0))
    table.loc[table["stage"].eq("II").idxmax(), "stage"] = NOTE
    return run_study(table, **SETTINGS, start_from=paper, start_mapping=MAPPING, independent=True)


@pytest.fixture(scope="module")
def started_over_time(time_study, tmp_path_factory):
    (path := tmp_path_factory.mktemp("known") / "relapse.json").write_text(json.dumps(RELAPSE))
    return run_study(time_table(250, seed=3), **OVER_TIME, start_from=[time_study, path])


def later_patients(study):
    """Some lie far outside the cohort's range, and some have a level that it never had."""
    if study.spec.follow_up:
        return time_table(60, seed=9).assign(size_mm=np.linspace(2, 90, 60).round(1))
    table = in_own_words(clinic(60, 9))
    return table.assign(stage=["I", "II", "III", "IV"] * 15, dosis_cgy=np.linspace(1500, 9000, 60).round())


@pytest.mark.parametrize("name", ["started", "started_over_time"])
def test_the_printed_equation_and_every_copy_give_its_risks(name, request, tmp_path):
    study = request.getfixturevalue(name)
    table, text = later_patients(study), equation_text(study)
    risks = study.model.risks(table.to_dict("records"))
    patients = table.rename(columns={each.name: each.title for each in study.model.inputs}).to_dict("records")
    assert np.array([by_hand(text, each) for each in patients]) == pytest.approx(risks, abs=1e-3)
    study.export(tmp_path / "copy.riskcore")
    for source in (tmp_path / "copy.riskcore", study.equation()):
        copy = open_study(import_study(source))
        assert copy.model.risks(table.to_dict("records")) == pytest.approx(risks, abs=1e-9)
    assert study.model.has_range


def test_the_known_model_as_it_is_has_its_own_risks_in_other_units_and_codes(started, paper):
    common = (started.patients.table["stage"] != NOTE).to_numpy()
    theirs = open_study(paper).model.risks(clinic(250, 0).to_dict("records"))[:, 0]
    assert started.patients.score("known")[common] == pytest.approx(theirs[common], abs=1e-8)


def test_over_time_each_known_model_has_its_own_risks(started_over_time, time_study):
    study = started_over_time
    theirs = time_study.model.risks(study.patients.table)[:, time_study.horizons.index(5)]
    assert study.patients.score("known", 5) == pytest.approx(theirs, abs=1e-6)
    assert list(borrowed_cells(study, 5)["Model"])[1:3] == ["“Relapse score” as it is", "This cohort alone"]
    assert 0.6 < study.tables[Table.BORROWED]["weight"].sum() < 1.3  # two alike share one model's weight
    assert [each.code for each in study.notices].count("known_overlap") == 1


def test_it_keeps_what_is_known_of_rare_levels_and_names_no_other(started, tmp_path):
    patient = started.model.typical
    risks = started.model.risks([patient | {"stage": each} for each in ("II", "III", "IV")])[:, 0]
    assert (np.diff(np.log(risks / (1 - risks))) > 0.5).all()
    encoder, stage = started.model.encoder, started.model.metadata.predictors.index("stage")
    rare = (encoder.owner == stage) & (encoder.level == 2)
    assert np.count_nonzero(encoder.covariance[rare]) == 1
    started.export(tmp_path / "copy.riskcore")
    assert "Quillfeather" not in unpacked((tmp_path / "copy.riskcore").read_bytes())


def test_it_says_what_came_from_where(started):
    assert "marker" in started.model.metadata.predictors
    share = started.tables[Table.BORROWED]["share"][0]
    assert 0.5 < share < 1
    said = borrowed_sentence(release(started), None)
    assert f"about {5 * round(20 * share)}% comes from “Paper”" in said
    assert f"{started.performance_of('alone')[0]['auc']:.3f} for the cohort alone" in said
    assert NOT_ALLOWED_FOR in verdict(finding_of(started, None))["data"].reason


def test_a_good_model_helps_and_nonsense_costs_little(tmp_path):
    turned = [term | {"coefficient": -term["coefficient"]} for term in PAPER["terms"]]
    table, others, found = clinic(150, 1), clinic(4000, 2), {}
    for name, known in {"alone": (), "good": PAPER, "nonsense": PAPER | {"terms": turned}}.items():
        study = run_study(table, **SETTINGS, start_from=known and import_study(known))
        found[name] = auc(others["toxicity"].eq("yes").to_numpy(int), study.model.risks(others)[:, 0])
    assert found["good"] > found["alone"] + 0.005
    assert found["nonsense"] > found["alone"] - 0.03


def starting(table, known, spec=None, **answers):
    cohort = read_cohort(table)
    return prepare(
        cohort, start_from(cohort, Spec(outcome="toxicity", **spec or {}), [opened(known)], **answers)
    )


def test_an_absent_input_needs_an_answer(paper):
    table = clinic(200, 0).drop(columns="crp")
    with pytest.raises(RiskcoreError, match='takes "crp", of which this cohort has no value'):
        starting(table, paper)
    assert "known_input" in [each.code for each in starting(table, paper, without=["crp"]).notices]
    with pytest.raises(RiskcoreError, match="not yet matched"):
        starting(clinic(200, 0).assign(smoker=[1, 2] * 100), paper)


def test_a_model_of_these_patients_is_refused(yes_no_study, paper, tmp_path):
    saved, own = save_study(yes_no_study), yes_no_table()
    yes_no_study.export(copy := tmp_path / "copy.riskcore")
    partly = pd.concat(
        [own[:40], yes_no_table(200, seed=4).assign(patient_id=lambda t: "Q" + t["patient_id"])]
    )
    for table, known, words in (
        (own, saved, "on these"),
        (own, copy, "on these"),
        (partly, saved, "40 of these"),
    ):
        with pytest.raises(RiskcoreError, match=words):
            starting(table, known)
    with pytest.raises(RiskcoreError, match="fitted on these patients"):
        starting(clinic(200, 0), paper, independent=False)
    for known, asks in ((saved, False), (copy, True)):
        notices = starting(yes_no_table(seed=4), known).notices
        assert any(each.code == "known_overlap" for each in notices) == asks


def test_a_derived_predictor_is_taken_over_under_the_cohorts_names():
    bed = {"kind": "bed", "name": "bed", "fractions": "n", "dose_per_fraction": "d_gy"}
    known = import_study(
        PAPER | {"columns": [], "derived": [bed], "terms": [{"column": "bed", "coefficient": 0.1}]}
    )
    table = clinic(200, 0).assign(sessions=[20, 25, 30, 33] * 50, each_gy=lambda t: t["dose_gy"] / 25)
    ready = starting(table, known, mappings=[{"columns": {"n": "sessions", "d_gy": "each_gy"}}])
    assert ready.spec.known_inputs == ("bed",)
    assert ready.spec.derived[0].sources == ("sessions", "each_gy")


def test_a_direction_binds_the_known_terms_too_and_a_limit_keeps_its_inputs():
    falling = PAPER | {"columns": [], "terms": [{"column": "age", "coefficient": -0.05}, PAPER["terms"][0]]}
    study = run_study(
        clinic(150, 1), **SETTINGS, start_from=import_study(falling), rises="age", max_predictors=3
    )
    assert {"age", "dose_gy"} < set(study.model.metadata.predictors)
    risks = study.model.risks([study.model.typical | {"age": age} for age in range(20, 100)])
    assert np.diff(risks[:, 0]).min() > -1e-5


def test_an_ensemble_lends_its_equation_or_is_refused():
    ensemble = run_study(yes_no_table(200), **SETTINGS | {"model": "ensemble"})
    notices = starting(yes_no_table(seed=4), save_study(ensemble)).notices
    assert any("the equation that was fitted beside it" in each.message for each in notices)
    arrays = {name: each for name, each in ensemble.model.arrays.items() if not name.startswith("companion")}
    bare = replace(ensemble, model=replace(ensemble.model, arrays=arrays))
    with pytest.raises(RiskcoreError, match="nothing printable"):
        run_study(yes_no_table(seed=4), **SETTINGS, start_from=bare)


def test_an_lkb_model_takes_its_dose_from_the_cohorts_plans():
    known, made = lkb_study(), example("rectum", seed=3, patients=150)
    study = run_study(made.cohort, made.spec, **LEAN, lkb=None, validation="cv", sweep=[], start_from=known)
    assert study.spec.known_inputs == known.model.metadata.predictors
    theirs = known.model.risks(study.patients.table)[:, 0]
    assert study.patients.score("known") == pytest.approx(theirs, abs=1e-6)


def test_an_update_can_start_from_the_model_and_knows_the_first_cohort_again(yes_no_study):
    newer = yes_no_study.update(yes_no_table(200, seed=6), method="borrow", jobs=1).study
    assert newer.origin.lineage.change == "borrow"
    assert newer.tables[Table.BORROWED]["weight"][0] > 0.5
    assert newer.validate(yes_no_table()).overlap == "most"
