import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from riskcore.stats.learners.elastic_net import elastic_net
from riskcore.stats.metrics import censoring_weights


@pytest.mark.parametrize(("alpha", "penalty"), [(0.2, 0.05), (0.9, 0.02)])
def test_coefficients_are_glmnets(shared, alpha, penalty):
    table = pd.read_csv(shared / "cohorts" / "rotterdam_competing.csv")
    status = table["event"].map({"censored": 0, "recurrence": 1}).fillna(2)
    x = table[["age", "positive_nodes", "pgr", "er"]].assign(grade_3=table["grade"] == "grade 3")
    reference = pd.read_csv(shared / "reference" / "r_values.csv")
    expected = reference.loc[reference["what"].str.contains(f"alpha {alpha} lambda {penalty}"), "value"]
    found = elastic_net(
        x.to_numpy(float), *censoring_weights(table["time_years"], status, 5), alpha, [penalty]
    )
    assert found[0] == pytest.approx(expected.to_numpy(), abs=1e-4)


def test_ridge_is_scikit_learns_on_standardised_predictors():
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 4))
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    label = (random.random(200) < 1 / (1 + np.exp(-x[:, 0]))).astype(int)
    other = LogisticRegression(C=1 / (0.1 * 200), tol=1e-10).fit(x, label)
    found = elastic_net(x, label, np.ones(200), 0, [0.1])[0]
    assert found == pytest.approx([*other.intercept_, *other.coef_[0]], abs=1e-4)


def test_constant_predictors_and_one_class_give_a_constant_model():
    x = np.column_stack([np.ones(20), np.arange(20)])
    assert elastic_net(x, np.arange(20) % 2, np.ones(20), 0.5, [0.01])[0, 1] == 0
    assert not elastic_net(x, np.zeros(20), np.ones(20), 0.5, [0.01])[0, 1:].any()


@pytest.mark.parametrize("alpha", [0, 0.5])
@pytest.mark.parametrize("directed", [False, True])
def test_a_wide_table_reaches_the_optimum(alpha, directed):
    random = np.random.default_rng(0)
    x = random.normal(size=(40, 450))
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    label, signs = (x[:, 0] - x[:, 1] + random.normal(size=40) > 0).astype(int), np.zeros(450)
    signs[:2] = directed
    intercept, *slopes = elastic_net(x, label, np.ones(40), alpha, [0.1], signs)[0]
    slopes = np.array(slopes)
    pull = (label - 1 / (1 + np.exp(-intercept - x @ slopes))) @ x / 40 - 0.1 * (1 - alpha) * slopes
    assert pull[slopes != 0] == pytest.approx(0.1 * alpha * np.sign(slopes[slopes != 0]), abs=1e-3)
    assert (np.abs(pull[2:]) <= 0.1 * alpha + 1e-3).all()
    assert slopes[0] > 0
    assert (slopes[1] == 0) == directed
