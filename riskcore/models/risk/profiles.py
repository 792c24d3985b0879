"""What a risk model remembers of its cohort: ranges, typical values and which columns hang together."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from riskcore.base.privacy import fewest_people
from riskcore.data.cohort.schema import Column
from riskcore.models.risk.encoder import LINKED, Encoder, coded
from riskcore.models.risk.ends import by_person, ends, rounded, within
from riskcore.models.risk.metadata import Profile
from riskcore.models.risk.model import Value, roots

#: A tail runs on beyond the fifth patient for so many times her distance from the twentieth.
_TAIL = 2.5


def profiles(
    table: pd.DataFrame,
    columns: Sequence[Column],
    sampling: np.ndarray,
    people: np.ndarray,
    encoder: Encoder,
    predictors: Sequence[Column],
) -> dict[str, Profile]:
    """Each column's range and typical value.

    Medians and commonest levels, each taken alone, can make an impossible patient: a photon boost of no
    dose. So a predictor is typical of the patients who have the typical level of the categories linked to it.
    """
    position = {column.name: j for j, column in enumerate(predictors)}
    linked = _closeness(encoder, len(predictors)) >= LINKED
    found: dict[str, Profile] = {}
    with_level: dict[int, np.ndarray] = {}
    for column in sorted(columns, key=lambda column: column.kind != "categorical"):
        cells, j = table[column.name], position.get(column.name)
        rows = (cells.isin(column.levels) if column.levels else cells.notna()).to_numpy()
        for i, alike in with_level.items():
            if j is not None and linked[i, j] and (rows & alike).sum() >= 20:
                rows = rows & alike
        found[column.name] = _profile(cells, column, sampling, people, rows)
        if j is not None and column.kind == "categorical":
            with_level[j] = (cells == found[column.name].typical).to_numpy(bool, na_value=False)
    return {column.name: found[column.name] for column in columns}


def _profile(
    cells: pd.Series, column: Column, sampling: np.ndarray, people: np.ndarray, rows: np.ndarray
) -> Profile:
    if not rows.any() or column.kind not in ("numeric", "categorical"):
        return Profile()
    if column.kind == "categorical":
        return Profile(
            typical=str(pd.Series(sampling[rows], cells[rows].array).groupby(level=0).sum().idxmax())
        )
    values = cells.to_numpy(float)[:, None]
    if len(np.unique(people[cells.notna()])) < 2 * fewest_people():
        return Profile()
    (low, high), whole = np.ravel(ends(values, people)).tolist(), bool((cells.dropna() % 1 == 0).all())
    median = np.quantile(cells[rows], 0.5, weights=sampling[rows], method="inverted_cdf").item()
    if len(np.unique(people[values[:, 0] == median])) < fewest_people():
        median = within(median, low, high).item()
    lowest, highest = (own[~np.isnan(own)] for own in by_person(values, people))
    reach = -_reach(-lowest, -low, high - low), _reach(highest, high, high - low)
    return with_reach(
        Profile(typical=median, low=low, high=high, whole=whole), reach, cells.min(), cells.max()
    )


def _reach(values: np.ndarray, end: float, width: float) -> float:
    """How far above an `end` the highest of these people is likely to be, going by those below it."""
    if values.max() <= end:
        return end
    inner = np.sort(values)[-min(4 * fewest_people(), len(values) // 2 + 1)]
    return end + max(_TAIL * (end - inner), width / 5)


def with_reach(profile: Profile, reach: tuple[float, float], least: float, most: float) -> Profile:
    """With a rounded reach. Of the `least` and `most` values it keeps a sign, and whether they are far."""
    width = reach[1] - reach[0]
    low, high = (
        end if end == own else rounded(outward(end) if profile.whole else end, width, outward).item()
        for end, own, outward in zip(reach, (profile.low, profile.high), (np.floor, np.ceil), strict=True)
    )
    if (least < 0) != (low < 0):
        low = rounded(-width / 10 or -1, 0, digits=1).item() if least < 0 else 0.0
    tails = bool(least < (low / 2 if low >= 0 else low - width)), bool(most > high + min(abs(high), width))
    return profile.model_copy(update={"reach": (low + 0.0, high), "long_tails": tails})


def with_common_steps(column: Column, profile: Profile) -> Column:
    """A number without the steps beyond its ends, which only a few patients have."""
    steps = (
        each
        for each in column.steps
        if profile.low is not None and profile.low <= each[0] <= (profile.high or 0)
    )
    return column.model_copy(update={"steps": tuple(steps)})


def coarse_surprise(greatest: np.ndarray) -> np.ndarray:
    """The cohort's greatest surprises are single patients', so they are kept in whole standard deviations."""
    return np.where(greatest > 3.5, np.ceil(greatest), 0)


def _closeness(encoder: Encoder, predictors: int) -> np.ndarray:
    """For each pair of predictors, the strongest correlation between their encoded columns."""
    closeness = np.zeros((predictors, predictors), np.float32)
    for columns in np.array_split(np.arange(len(encoder.owner)), len(encoder.owner) // 500 + 1):
        strengths = np.abs(encoder.correlations(columns), dtype=np.float32)
        np.maximum.at(
            closeness.ravel(), encoder.owner[:, None] * predictors + encoder.owner[columns], strengths
        )
    return closeness


def linked_groups(
    encoder: Encoder, predictors: Sequence[Column], columns: dict[str, Column]
) -> tuple[tuple[str, ...], ...]:
    """Average-linkage clusters of the predictors. A derived one joins the clusters of its inputs."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    names = [column.name for column in predictors]
    position = {name: i for i, name in enumerate(names)}
    if len(names) == 1:
        return (tuple(names),)
    distance = squareform(np.clip(1 - _closeness(encoder, len(names)), 0, 1), checks=False)
    cluster = fcluster(linkage(distance, "average"), 1 - LINKED, "distance")
    for i, name in enumerate(names):
        family = [position[root] for root in roots(name, columns) if root in position]
        cluster[np.isin(cluster, cluster[family])] = cluster[i]
    named = np.array(names)
    return tuple(tuple(named[cluster == each].tolist()) for each in dict.fromkeys(cluster))


def implied_values(
    table: pd.DataFrame, inputs: Sequence[Column], people: np.ndarray
) -> dict[str, dict[str, dict[str, Value]]]:
    """Where every patient with some level has the same value of another input, far beyond chance."""
    inputs = [column for column in inputs if column.kind in ("numeric", "categorical")]
    values = coded(table, inputs)
    known = ~np.isnan(values)
    found: dict[str, dict[str, dict[str, Value]]] = {}
    for i, column in enumerate(inputs):
        for code, level in enumerate(column.levels):
            rows = values[:, i] == code
            if rows.sum() < 20:
                continue
            low, high = np.fmin.reduce(values[rows]), np.fmax.reduce(values[rows])
            for j in np.flatnonzero(low == high):
                share, count = (values[known[:, j], j] == low[j]).mean(), known[rows, j].sum()
                enough = len(set(people[rows & known[:, j]])) >= fewest_people()
                if j != i and count >= 20 and share**count < 1e-8 and enough:
                    other = inputs[j]
                    value = other.levels[int(low[j])] if other.kind == "categorical" else float(low[j])
                    found.setdefault(column.name, {}).setdefault(level, {})[other.name] = value
    return found


def best_predictors(z: np.ndarray, owner: np.ndarray, log_odds: np.ndarray, size: int) -> list[int]:
    """Those, chosen greedily, whose least-squares fit best reproduces a model's log-odds.

    The columns `z` are standardised, and each has its predictor as `owner`.
    """
    rows = np.vstack([z.T, log_odds])
    rows = (rows - rows.mean(axis=1, keepdims=True)) / np.sqrt(len(z) - 1)
    members = [np.flatnonzero(owner == j) for j in np.unique(owner)]
    # Predictors with the same number of columns are tried together.
    batches = [np.array([own for own in members if len(own) == n]) for n in set(map(len, members))]
    blocks, with_odds = [rows[own] @ rows[own].mT for own in batches], rows @ rows[-1]
    chosen: list[int] = []
    gains = np.full(owner.max() + 1, -np.inf)
    taken = np.zeros((len(rows), 0))  # the covariance that the chosen explain is `taken @ taken.T`
    for _ in range(min(size, len(members))):
        for own, whole in zip(batches, blocks, strict=True):
            block = whole - taken[own] @ taken[own].mT
            toward = (with_odds[own] - taken[own] @ taken[-1])[..., None]
            slopes = np.linalg.solve(block + 1e-3 * np.eye(own.shape[1]), toward)
            gains[owner[own[:, 0]]] = (toward * slopes).sum(axis=(1, 2))
        gains[chosen] = -np.inf
        chosen.append(int(gains.argmax()))
        own = np.flatnonzero(owner == chosen[-1])
        left = rows[own] @ rows.T - taken[own] @ taken.T
        lower = np.linalg.cholesky(left[:, own] + 1e-3 * np.eye(len(own)))
        taken = np.hstack([taken, np.linalg.solve(lower, left).T])
    return chosen
