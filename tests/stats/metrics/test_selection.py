import numpy as np
import pytest

from riskcore.base.errors import RiskcoreError
from riskcore.stats import metrics
from riskcore.stats.metrics.bootstrap import draws

NAN = np.nan


def test_the_papers_five_finalists_and_hero():
    finalists = [
        (0.65, 0.74, 0.74),
        (0.64, 0.70, 0.72),
        (0.65, 0.77, 0.76),
        (0.70, 0.65, 0.75),
        (0.70, 0.63, 0.73),
    ]
    others = [
        (0.833, 0.5, 0.737),
        (0.999, 0.01, 0.742),
        (0.62, 0.79, 0.8),
        (0.69, 0.69, 0.8),
        (NAN, NAN, NAN),
    ]
    tnr, tpr, auc = np.transpose(finalists + others)
    choice = metrics.choose(tpr, tnr, auc)
    assert choice.finalists.tolist() == [True] * 5 + [False] * 5
    assert (choice.hero, choice.winner, choice.nearest) == (2, 2, 8)


def test_rounding_decides_neither_a_line_nor_a_tie():
    assert metrics.choose([0.3 - 0.1 + 0.5 - 1e-16], [0.63 - 1e-16], [0.7]).hero == 0
    assert metrics.choose([0.8 + 1e-15, 0.8], [0.7, 0.7], [0.75, 0.76]).hero == 1


def test_where_nothing_crosses_the_nearest_is_offered():
    choice = metrics.choose([0.9, 0.9, 0.6, 0.55], [0.9, 0.2, 0.55, 0.6], [NAN, 0.9, 0.6, 0.7])
    assert (choice.finalists.any(), choice.hero, choice.winner) == (False, None, 3)
    with pytest.raises(RiskcoreError, match="No candidate"):
        metrics.choose([NAN], [NAN], [NAN])


def test_settings_are_ranked_by_the_scaled_mean():
    ranks = metrics.rank_settings([0.6, 0.7, 0.8, NAN], [0.2, 0.2, 0.2, NAN], [0.1, -0.1, 0.0, NAN])
    assert ranks == pytest.approx([1 / 3, 1 / 6, 1 / 2, 0])


def rates(label, scores, weight=None):
    counts = [metrics.confusion(label, score, [0.5], weight).iloc[0] for score in scores.T]
    tpr, tnr = zip(*[(c.tp / (c.tp + c.fn), c.tn / (c.tn + c.fp)) for c in counts], strict=True)
    return np.array([tpr, tnr, [metrics.auc(label, score, weight) for score in scores.T]])


@pytest.mark.parametrize("signal", [0, 0.25])
def test_the_correction_is_the_real_rule_scored_out_of_bag(signal):
    rng = np.random.default_rng(0)
    label = np.arange(80) < 20
    scores = rng.normal(0.5 + signal * (label[:, None] - 0.5), 0.25, (80, 6))
    scores[:, 2] = NAN
    slow = [
        rates(label, scores, times == 0)[:, metrics.choose(*rates(label, scores, times)).winner]
        for times in np.vstack(list(draws(np.arange(80), 30, seed=4)))
    ]
    found = metrics.selection_optimism(label, scores, seed=4, replicates=30)
    assert [found[name].value for name in ("tpr", "tnr", "auc")] == pytest.approx(np.mean(slow, axis=0))


def test_the_winner_among_useless_candidates_is_corrected_to_chance():
    label, apparent, corrected = np.arange(600) < 60, [], []
    for seed in range(20):
        scores = np.random.default_rng(seed).random((600, 40))
        figures = rates(label, scores)
        apparent.append(figures[2, metrics.choose(*figures).winner])
        corrected.append(metrics.selection_optimism(label, scores, replicates=100)["auc"].value)
    assert 0.48 < np.mean(corrected) < 0.52 < np.mean(apparent)


def test_nothing_is_corrected_where_every_candidate_failed():
    found = metrics.selection_optimism([0, 1, 0, 1], np.full((4, 2), NAN), replicates=5)
    assert np.isnan(found["auc"][:3]).all()


def test_a_near_copy_is_tied_with_the_hero_and_noise_is_not():
    rng = np.random.default_rng(0)
    label = np.arange(1000) < 150
    hero = rng.normal(0.35 + 0.3 * label, 0.2)
    near = hero + rng.normal(0, 0.005, 1000)
    scores = np.column_stack([near, hero, rng.random(1000), hero - 0.2, np.full(1000, NAN)])
    table = metrics.tied_with(label, scores, hero=1)
    assert table["tied"].tolist() == [True, True, False, False, False]
    paired = metrics.auc_difference(label, scores[:, 2], hero)
    assert table.loc[2, ["auc", "auc_low", "auc_high"]].tolist() == pytest.approx(paired[:3])
    doubled = metrics.tied_with(
        label.repeat(2), scores.repeat(2, axis=0), 1, groups=np.arange(1000).repeat(2)
    )
    assert doubled["tpr_low"].tolist() == pytest.approx(table["tpr_low"].tolist(), nan_ok=True)
