import pytest

from riskcore.analysis.candidates.contest import design_of
from riskcore.analysis.candidates.grid import fit_candidates
from riskcore.analysis.prepare.prepared import prepare
from riskcore.analysis.prepare.splits import VALIDATION
from riskcore.base.tasks import Runner
from riskcore.data.examples import example
from riskcore.stats import metrics


@pytest.fixture(scope="module", params=range(3))
def made(request):
    return example("desquamation", request.param)


def test_it_has_the_papers_shape(made):
    table, spec = made.export, made.spec
    predictors = table.drop(columns=[spec.id, spec.centre, spec.outcome, *spec.drop])
    assert predictors.shape == (2058, 122)
    assert (table["centre"].nunique(), (table["desquamation"] == "yes").sum()) == (26, 192)
    assert 0.2 < predictors.isna().mean().max() < 0.37
    assert predictors.nunique().min() >= 2
    assert spec.drop == tuple(table.filter(like="radio_interrupted"))
    assert "causes interruptions" in made.cohort.notices[1].message


def test_it_has_the_shares_of_table_1(made):
    table = made.export
    for condition, share in {
        "breast_dose_per_fraction_gy > 2": 0.479,
        "technique == 'field-in-field IMRT'": 0.397,
        "technique == 'complex IMRT'": 0.098,
        "axillary_levels != 'not treated'": 0.119,
        "supraclavicular_fossa == 'yes'": 0.128,
        "boost == 'yes'": 0.678,
        "smoking != 'never'": 0.427,
        "chemotherapy == 'yes'": 0.31,
        "diabetes == 'yes'": 0.061,
        "hypertension == 'yes'": 0.28,
        "heart_disease == 'yes'": 0.069,
    }.items():
        assert table.eval(condition).mean() == pytest.approx(share, abs=0.001), condition
    assert (table["bmi_kg_m2"].dropna() >= 25).mean() == pytest.approx(0.54, abs=0.03)
    assert table["age_years"].median() == pytest.approx(58, abs=1)
    assert table["breast_dose_gy"].agg(["median", "min", "max"]).tolist() == [50, 28.5, 56]
    assert table["breast_fractions"].agg(["median", "min", "max"]).tolist() == [25, 5, 31]


def test_its_columns_hang_together(made):
    table = made.export
    for impossible in (
        "(boost == 'no') != (boost_BED_gy == 0)",
        "(photon_boost_dose_gy > 0) == (electron_boost_dose_gy > 0) and boost == 'yes'",
        "smoking == 'never' and (smoking_years > 0 or tobacco_per_day > 0)",
        "smoking != 'former' and since_quitting_years > 0",
        "smoking_years + since_quitting_years > age_years - 13",
        "menopause_age_years >= age_years",
        "antidiabetic_years > diabetes_years",
        "(chemotherapy == 'no') != (chemotherapy_drugs == 0)",
        "chemotherapy == 'no' and (epirubicin == 'yes' or trastuzumab == 'yes')",
        "histology == 'in situ' and (chemotherapy == 'yes' or n_stage != 'N0' or t_stage != 'Tis')",
        "tamoxifen == 'yes' and (aromatase_inhibitor == 'yes' or oestrogen_receptor == 'negative')",
        "abs(bmi_kg_m2 - weight_kg / (height_cm / 100) ** 2) > 0.06",
    ):
        assert table.query(impossible).empty, impossible
    assert (table.select_dtypes("number").min() >= 0).all()


def test_the_true_risk_is_calibrated_and_its_auc_is_near_0_86():
    made = example("desquamation", patients=20_000)
    table, risk = made.export, made.true_risk["risk"]
    found = metrics.performance(table["desquamation"] == "yes", risk)
    assert found["auc"] == pytest.approx(0.86, abs=0.02)
    assert [found["oe"], found["slope"]] == pytest.approx([1, 1], abs=0.06)
    for cause in ("breast_volume_cm3", "bmi_kg_m2", "total_BED_gy", "bolus", "boost", "ever_smoked"):
        values = table[cause] == "yes" if table[cause].dtype == "str" else table[cause]
        assert risk.corr(values) > 0.05, cause


def test_even_a_few_candidates_give_finalists_and_a_hero(made):
    few = {"learners": ("nb", "rf"), "resamplers": ("rus",), "sweep": ("nb",), "penalties": (30.0, 60.0)}
    prepared = prepare(made.cohort, made.spec.model_copy(update=few | {"folds": 4}))
    design = design_of(prepared)
    training = design.fold != VALIDATION
    label = design.label[training] == 1
    scores = [each.scores[training] for each in fit_candidates(design, prepared.spec, Runner(1)).candidates]
    aucs = [metrics.auc(label, each) for each in scores]
    tpr, tnr = (
        [(each[label] >= 0.5).mean() for each in scores],
        [(each[~label] < 0.5).mean() for each in scores],
    )
    assert metrics.choose(tpr, tnr, aucs).finalists.sum() >= 2
    assert 0.75 < max(aucs) < 0.86
