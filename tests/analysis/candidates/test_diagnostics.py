from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from riskcore.analysis.candidates.diagnostics import diagnose, diagnostics_seconds
from riskcore.analysis.candidates.grid import fit_candidates
from riskcore.base.tasks import Runner
from riskcore.data.spec import Spec
from riskcore.stats.metrics import auc
from tests.analysis.candidates.designs import synthetic_design

SPEC = Spec(outcome="y", learners=("knn3", "rf"), sweep=())
DESIGN = synthetic_design(600)


def diagnosed(design, hero="knn3/smote", forest="rf/none", spec=SPEC, runner=None):
    grid = fit_candidates(design, spec, Runner(jobs=1))
    return grid, diagnose(design, spec, grid.parts, hero, forest, runner or Runner(jobs=1))


@pytest.fixture(scope="module")
def found():
    return diagnosed(DESIGN)[1]


def test_information_gain_finds_the_signal_in_both_halves(found):
    gains = found.information_gain.pivot(index="predictor", columns=["half", "stage"], values="gain")
    assert gains.shape == (5, 4)
    assert (gains.loc["dose"] > 0.1).all()
    assert (gains.loc[["noise", "constant"]] == 0).all(axis=None)
    assert gains.loc["dose", ("training", "before")] != gains.loc["dose", ("training", "after")]


def test_class_counts_before_and_after_resampling(found):
    others, events = np.bincount(DESIGN.label[DESIGN.fold >= 0])
    expected = [
        ["none", events, others],
        ["rus", events, events],
        ["ros", others, others],
        ["smote", others, others],
    ]
    assert found.class_counts.to_numpy().tolist() == expected


def test_the_projection_separates_validation_patients_only_where_there_is_signal(found):
    def areas(points):
        return points.groupby("half").apply(lambda half: auc(half.label, half.x))

    assert list(found.projection) == ["resampler", "half", "label", "x", "y", "z"]
    for _, points in found.projection.groupby("resampler"):
        assert areas(points).min() > 0.75
        np.testing.assert_allclose(
            points[points.half == "training"][["x", "y", "z"]].cov(ddof=0), np.eye(3), atol=1e-6
        )
    values = np.random.default_rng(0).normal(size=(600, 80))
    noise = replace(DESIGN, values=values, categorical=np.zeros(80, bool), names=tuple(map(str, range(80))))
    spec = Spec(outcome="y", learners=("nb",), resamplers=("ros",), sweep=())
    separation = areas(diagnosed(noise, "nb/ros", spec=spec)[1].projection)
    assert separation["training"] > 0.8 > 0.62 > separation["validation"]


def test_a_large_projection_is_sampled():
    spec = Spec(outcome="y", learners=("nb",), resamplers=("ros",), sweep=())
    result = diagnosed(synthetic_design(2000, folds=2), "nb/ros", "rf/rus", spec)[1]
    assert result.projection.half.value_counts().tolist() == [750, 750]
    assert result.class_counts.resampler.tolist() == ["none", "ros"]


@pytest.mark.parametrize("validation", [True, False])
def test_impurity_flatters_continuous_noise_and_permutation_does_not(validation):
    result = diagnosed(synthetic_design(600, validation=validation))[1]
    table = result.importance.set_index("predictor")
    assert table.index[0] == "dose"
    assert table.impurity.sum() == pytest.approx(1)
    assert table.impurity["noise"] > table.impurity["stage"]
    assert table.permutation["dose"] > 0.2 > 0.03 > abs(table.permutation["noise"])
    assert table.loc["constant"].tolist() == [0, 0, 0]
    assert result.dropped == ("constant",)
    assert result.information_gain.half.nunique() == result.projection.half.nunique() == 1 + validation


def test_with_nothing_to_drop_the_simplified_hero_is_the_hero():
    design = replace(
        DESIGN, values=DESIGN.values[:, :4], categorical=DESIGN.categorical[:4], names=DESIGN.names[:4]
    )
    grid, result = diagnosed(design, "rf/ros", "rf/ros")
    assert (result.dropped, result.simplified.name) == ((), "rf/ros")
    np.testing.assert_array_equal(
        result.simplified.scores, next(c.scores for c in grid.candidates if c.name == "rf/ros")
    )


def test_a_folds_own_outcomes_do_not_choose_its_predictors():
    # The last column marks some rows of fold 0 and one of fold 1, and matters only if fold 0's are events.
    values, marked = DESIGN.values.copy(), np.flatnonzero(DESIGN.fold == 0)[:30]
    values[:, 4] = 0
    values[marked, 4] = values[np.flatnonzero((DESIGN.fold == 1) & (DESIGN.label == 0))[0], 4] = 1
    scores = []
    for outcome in (0, 1):
        label = DESIGN.label.copy()
        label[marked] = outcome
        scores.append(diagnosed(replace(DESIGN, values=values, label=label), "rf/none")[1].simplified.scores)
    np.testing.assert_array_equal(scores[0][DESIGN.fold == 0], scores[1][DESIGN.fold == 0])
    assert not np.array_equal(scores[0][DESIGN.fold == 1], scores[1][DESIGN.fold == 1])


def test_a_failed_resampler_is_left_out():
    label = np.zeros_like(DESIGN.label)
    label[[np.flatnonzero(DESIGN.fold == fold)[0] for fold in (-1, 0, 1, 2)]] = 1
    result = diagnosed(replace(DESIGN, label=label), "rf/none")[1]
    assert set(result.projection.resampler) == set(result.class_counts.resampler) == {"none", "rus", "ros"}


def test_the_work_is_as_long_as_promised_and_resumes(found):
    saved, progress = {}, []
    runner = Runner(
        1, saved=saved, on_progress=progress.append, expected_seconds=2 * diagnostics_seconds(DESIGN, SPEC)
    )
    grid, _ = diagnosed(DESIGN, runner=runner)
    assert progress[-1].fraction == pytest.approx(0.5)
    resumed = diagnose(DESIGN, SPEC, grid.parts, "knn3/smote", "rf/none", Runner(jobs=1, saved=saved))
    pd.testing.assert_frame_equal(resumed.importance, found.importance)
