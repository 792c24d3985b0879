"""The plain regression against R 4.2.2: glm, and coxph, survfit and concordance of survival 3.5."""

import numpy as np
import pandas as pd
import pytest

from tests.analysis.fitting.studies import over_time, yes_no


@pytest.fixture
def reference(shared):
    return pd.read_csv(shared / "reference/r_regression.csv").set_index(["model", "what"]).sort_index()


def test_the_logistic_coefficients_and_errors(shared, reference):
    file, only = (
        shared / "cohorts/radiotherapy_osteoradionecrosis.csv",
        ["dental_extraction", "mandible_D30_gy"],
    )
    (cause,) = yes_no(file, "osteoradionecrosis", plain=True, only=only).model.equation.causes
    expected = reference.loc["jaw"].loc[["(Intercept)", "dental_extractionyes", "mandible_D30_gy"]]
    assert np.column_stack([cause.coefficients, cause.errors]) == pytest.approx(expected.to_numpy(), abs=1e-4)


def test_the_cox_coefficients_risks_and_concordance(shared, reference):
    only, other = ["age", "menopause", "grade", "positive_nodes"], shared / "cohorts/gbsg_rfs.csv"
    file = shared / "cohorts/rotterdam_rfs.csv"
    study = over_time(file, "recurrence or death", "event", "time_years", [5], plain=True, only=only)
    (cause,), expected = study.model.equation.causes, reference.loc["rotterdam"]
    terms = expected.loc[["age", "menopausepre", "gradegrade 3", "positive_nodes"]]
    # R takes "post" as the reference, and Riskcore "pre".
    assert cause.coefficients[1:] * [1, -1, 1, 1] == pytest.approx(terms["value"].to_numpy(), abs=1e-6)
    assert cause.errors[1:] == pytest.approx(terms["se"].to_numpy(), abs=1e-6)
    for row in study.predict(other)[:3].itertuples():
        wanted = expected["value"][f"risk at 5 years, gbsg patient {row.patient_id}"]
        assert row.risk_5 == pytest.approx(wanted, abs=1e-6)
    found = study.validate(other).intervals.set_index("figure")["value"]["concordance"]
    assert found == pytest.approx(expected["value"]["Harrell's C on gbsg"], abs=1e-4)


def test_the_cause_specific_models_and_their_published_risks(shared, reference):
    file = shared / "cohorts/bmj2022_development.csv"
    study = over_time(file, "recurrence", "event", "time_years", [5], plain=True)
    names = ["age", "size_cm", "nodal_statuspositive", "hormone_receptorER-/PR-"]
    for cause, name in zip(
        study.model.equation.causes, ("recurrence", "death without recurrence"), strict=True
    ):
        found = np.column_stack([cause.coefficients, cause.errors])[1:]
        assert found == pytest.approx(reference.loc[f"bmj2022 {name}"].loc[names].to_numpy(), abs=1e-6)
    published = pd.read_csv(shared / "reference/bmj2022_validation_predictions.csv")["risk_5y"]
    risks = study.predict(shared / "cohorts/bmj2022_validation.csv")["risk_5"]
    assert risks.to_numpy() == pytest.approx(published.to_numpy(), abs=1e-3)
