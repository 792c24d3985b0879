import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from riskcore.stats.learners.c45 import C45
from riskcore.stats.learners.dmi import DMI
from riskcore.stats.learners.forest import Forest
from riskcore.stats.learners.lmt import LogisticModelTree
from riskcore.stats.learners.neighbours import Neighbours
from riskcore.stats.learners.network import Network
from riskcore.stats.learners.registry import LEARNERS

CLASSIFIERS = list(dict.fromkeys(type(learner.make()) for learner in LEARNERS.values()))
WEIGHT_IS_NOT_REPETITION = {
    LogisticModelTree: "copies of a row fall into different inner folds, and a weighted row into one",
    Forest: "a bootstrap sample is as large as the number of rows, whatever their weights",
    Neighbours: "copies of a row fill several of the k places, and a weighted row one",
    Network: "copies of a row fall into different mini-batches",
}


def expected_failures(estimator):
    reason = WEIGHT_IS_NOT_REPETITION.get(type(estimator))
    return {"check_sample_weight_equivalence_on_dense_data": reason} if reason else {}


@parametrize_with_checks(
    [DMI(), *(learner() for learner in CLASSIFIERS)],
    expected_failed_checks=expected_failures,
    xfail_strict=True,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def fitted(learner, categorical, *data):
    model = learner(np.array(categorical))
    return (model.set_params(random_state=0) if "random_state" in model.get_params() else model).fit(*data)


@pytest.mark.parametrize("learner", CLASSIFIERS)
def test_codes_of_a_category_are_names_and_not_numbers(learner):
    codes = np.arange(240.0)[:, None] % 6
    model = fitted(learner, [True], codes, codes[:, 0] % 2)
    assert model.predict(codes[:6]).tolist() == [0, 1, 0, 1, 0, 1]


@pytest.mark.parametrize("learner", CLASSIFIERS)
def test_weights_raise_the_events_score(learner):
    random = np.random.default_rng(0)
    values = random.integers(4, size=(400, 2)).astype(float)
    label = (random.random(400) < 0.05 + 0.05 * values[:, 0]).astype(int)
    plain = fitted(learner, [False, True], values, label)
    weighted = fitted(learner, [False, True], values, label, 0.5 + 4 * label)
    assert plain.predict_proba(values)[:, 1].mean() < 0.2 < 0.4 < weighted.predict_proba(values)[:, 1].mean()


@pytest.mark.parametrize("learner", CLASSIFIERS)
def test_columns_that_were_constant_or_empty_in_training_have_no_say(learner):
    random = np.random.default_rng(1)
    values = np.column_stack([random.normal(size=90), np.full((90, 2), 0.1), np.full((90, 2), np.nan)])
    values[::7, 1] = np.nan
    model = fitted(learner, [False, False, True, False, True], values, values[:, 0] > 0.5)
    changed = values.copy()
    changed[:, 1:] = 7
    np.testing.assert_array_equal(model.predict_proba(changed), model.predict_proba(values))


@pytest.mark.parametrize("learner", CLASSIFIERS)
def test_with_nothing_to_learn_from_the_score_is_the_event_rate(learner):
    model = fitted(learner, [False, True], np.ones((100, 2)), np.arange(100) < 20)
    assert model.predict_proba([[3.0, 2.0]])[0, 1] == pytest.approx(0.2, abs=0.02)


def test_bad_masks_and_weights_are_refused():
    values, label = np.eye(4), [0, 1, 0, 1]
    with pytest.raises(ValueError, match="each of the 4 columns"):
        C45([0, 2]).fit(values, label)
    with pytest.raises(ValueError, match="negative"):
        C45().fit(values, label, [1, 1, -1, 1])
