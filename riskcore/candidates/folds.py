"""The tables that the candidates learn from: each fold's rows, filled and scaled once for them all.

A part keeps row numbers and the values of its gaps, never a table, so that eleven of them stay small.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from riskcore.errors import RiskcoreError
from riskcore.learners.dmi import DMI
from riskcore.spec import Spec
from riskcore.tasks import Result, Runner, Task, seed_for

#: The part that trains on every training row and scores the validation rows.
WHOLE = "whole"
#: The most rows, and cells, that a part trains on and that DMI learns from.
MAX_ROWS, MAX_CELLS = 40_000, 6_000_000
MAX_DMI_ROWS, MAX_DMI_CELLS = 10_000, 1_500_000
#: A very rare outcome gets this share of a sample. A half would leave nothing to resample.
SPARED = 0.1
#: Beyond this a number's square overflows.
MAX_VALUE = 1e150
#: Patients are filled and scored in batches of about so many cells.
BATCH_CELLS = 2_000_000


@dataclass(frozen=True)
class Design:
    """The predictors as the candidates see them."""

    #: Patients x predictors, with NaN for a gap and codes for categories.
    values: np.ndarray
    categorical: np.ndarray
    names: tuple[str, ...]
    label: np.ndarray
    #: A training row's cross-validation fold, and -1 for a validation row, of which there may be none.
    fold: np.ndarray


def row_limit(design: Design, rows: int = MAX_ROWS, cells: int = MAX_CELLS) -> int:
    return min(rows, max(cells // design.values.shape[1], 1000))


def batches(n_rows: int, width: int) -> list[slice]:
    size = max(BATCH_CELLS // max(width, 1), 1)
    return [slice(start, start + size) for start in range(0, n_rows, size)]


def sample(n_rows: int, limit: int, seed: int) -> np.ndarray:
    """The positions of at most `limit` rows, in order."""
    return np.sort(np.random.default_rng(seed).permutation(n_rows)[:limit])


def rare_kept(n_rare: int, n_rows: int, limit: int, spared: float = SPARED) -> int:
    """The rarer class keeps its share of a sample, but at least `spared` of it where it has so many rows."""
    return min(n_rare, max(round(limit * n_rare / n_rows), int(limit * spared), 10))


def sample_by_class(
    label: np.ndarray, weight: np.ndarray, limit: int, seed: int, spared: float = SPARED
) -> tuple[np.ndarray, np.ndarray]:
    """At most `limit` positions, and weights that restore the classes' shares."""
    if len(label) <= limit:
        return np.arange(len(label)), weight
    rare, common = sorted((np.flatnonzero(label == value) for value in (0, 1)), key=len)
    rare = rare[sample(len(rare), rare_kept(len(rare), len(label), limit, spared), seed)]
    kept = np.sort(np.append(rare, common[sample(len(common), limit - len(rare), seed + 1)]))
    shares = np.bincount(label, weight, 2) / weight.sum()
    return kept, weight[kept] * limit * shares[label[kept]] / np.bincount(label[kept], weight[kept])[
        label[kept]
    ]


@dataclass(frozen=True)
class Preparer:
    """DMI, then z-scores for the numbers. Neither sees the outcome."""

    imputer: DMI
    centre: np.ndarray
    scale: np.ndarray

    @classmethod
    def learn(cls, design: Design, rows: np.ndarray, seed: int, columns: np.ndarray | None = None) -> Self:
        values = design.values[rows[sample(len(rows), row_limit(design, MAX_DMI_ROWS, MAX_DMI_CELLS), seed)]]
        imputer = DMI(design.categorical, columns).fit(values)
        filled = imputer.transform(values)
        deviation = filled.std(axis=0)
        scaled = ~design.categorical & (np.ptp(filled, axis=0) > 0) & (deviation > 0)
        centre = np.where(design.categorical, 0.0, filled.mean(axis=0))
        return cls(imputer, centre, np.where(scaled, deviation, 1.0))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return (self.imputer.transform(values) - self.centre) / self.scale


@dataclass(frozen=True)
class Filled:
    """Some of the design's rows, in order, with what it takes to make their prepared table."""

    rows: np.ndarray
    #: Row i's gaps, from left to right, are `fills[starts[i] : starts[i + 1]]`.
    fills: np.ndarray
    starts: np.ndarray
    centre: np.ndarray
    scale: np.ndarray

    def take(self, rows: np.ndarray) -> "Filled":
        """Those of the design's `rows` alone, which must all be here."""
        at = np.searchsorted(self.rows, rows)
        sizes = self.starts[at + 1] - self.starts[at]
        starts = np.append(0, sizes.cumsum())
        cells = np.arange(starts[-1]) + np.repeat(self.starts[at] - starts[:-1], sizes)
        return Filled(rows, self.fills[cells], starts, self.centre, self.scale)

    def table(self, design: Design) -> np.ndarray:
        values = np.array(design.values[self.rows], np.float64, order="C")
        values[np.isnan(values)] = self.fills
        return (values - self.centre) / self.scale


@dataclass(frozen=True)
class Part:
    """One fold, or the whole training half with the validation half as its test."""

    name: str
    train: Filled
    #: All 1, unless the training rows are a sample.
    weight: np.ndarray
    test: Filled


def part_rows(design: Design) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """The training and test rows of each part, by name."""
    training = design.fold >= 0
    masks = {
        f"fold{k}": (training & (design.fold != k), design.fold == k)
        for k in np.unique(design.fold[training])
    }
    masks[WHOLE] = training, ~training
    return {name: (np.flatnonzero(train), np.flatnonzero(test)) for name, (train, test) in masks.items()}


def _sources(design: Design, spec: Spec) -> dict[str, np.ndarray]:
    """The rows that each preparer learns from, by its name."""
    if spec.protocol == "published":
        halves = dict(zip(("training", "validation"), part_rows(design)[WHOLE], strict=True))
        return {name: rows for name, rows in halves.items() if len(rows)}
    return {name: train for name, (train, _) in part_rows(design).items()}


def _source_names(design: Design, spec: Spec, part: str) -> tuple[str, str]:
    """Whose preparer serves the part's training rows, and whose its test rows."""
    if spec.protocol != "published":
        return part, part
    return "training", "validation" if part == WHOLE and (design.fold < 0).any() else "training"


def validation_preparer(design: Design, spec: Spec) -> Preparer:
    """The preparer of the validation rows, able to fill any column."""
    _, name = _source_names(design, spec, WHOLE)
    return Preparer.learn(design, _sources(design, spec)[name], seed_for(spec.seed, f"grid/fill/{name}"))


def _fill(design: Design, source: np.ndarray, rows: np.ndarray, columns: np.ndarray, seed: int) -> Result:
    preparer = Preparer.learn(design, source, seed, columns)
    fills, sizes = [], []
    for batch in batches(len(rows), len(columns)):
        values = design.values[rows[batch]]
        gaps = np.isnan(values)
        fills.append(preparer.imputer.transform(values)[gaps])
        sizes.append(gaps.sum(axis=1))
    starts = np.append(0, np.concatenate(sizes).cumsum())
    return {
        "fills": np.concatenate(fills),
        "starts": starts,
        "centre": preparer.centre,
        "scale": preparer.scale,
    }


def fill_seconds(design: Design, spec: Spec) -> dict[str, float]:
    """The rough CPU time of each preparer."""
    width, n_gappy = design.values.shape[1], int(np.isnan(design.values).any(axis=0).sum())
    limit = row_limit(design, MAX_DMI_ROWS, MAX_DMI_CELLS)
    return {
        name: 0.03 + min(len(rows), limit) * (1e-7 * width + n_gappy * (1e-6 + 2e-8 * min(width, 200)))
        for name, rows in _sources(design, spec).items()
    }


def _refuse_huge_values(design: Design) -> None:
    huge = np.fmax(np.fmax.reduce(design.values), -np.fmin.reduce(design.values)) > MAX_VALUE
    if huge.any():
        raise RiskcoreError(
            f'"{design.names[huge.argmax()]}" holds a number too large to compute with. '
            "Give the column a plausible range, or leave it out."
        )


def prepare_parts(design: Design, spec: Spec, runner: Runner, only: str | None = None) -> tuple[Part, ...]:
    """Every fold, then the whole. Under the published protocol each half is filled and scaled by itself."""
    _refuse_huge_values(design)
    plans, sources = {}, _sources(design, spec)
    needed = {name: np.zeros(len(design.label), bool) for name in sources}
    for name, (train, test) in part_rows(design).items():
        if only not in (None, name):
            continue
        seed = seed_for(spec.seed, f"grid/sample/{name}")
        kept, weight = sample_by_class(
            design.label[train].astype(int), np.ones(len(train)), row_limit(design), seed
        )
        for_train, for_test = _source_names(design, spec, name)
        needed[for_train][train[kept]] = needed[for_test][test] = True
        plans[name] = for_train, train[kept], weight, for_test, test

    gappy, seconds = np.isnan(design.values).any(axis=0), fill_seconds(design, spec)
    rows = {name: np.flatnonzero(mask) for name, mask in needed.items() if mask.any()}
    tasks = []
    for name in rows:
        key = f"grid/fill/{name}"
        tasks.append(
            Task(
                key,
                _fill,
                (design, sources[name], rows[name], gappy, seed_for(spec.seed, key)),
                seconds[name],
            )
        )
    results = runner.run("Filling gaps", tasks)
    filled = {}
    for name, result in zip(rows, results.values(), strict=True):
        filled[name] = Filled(
            rows[name], result["fills"], result["starts"], result["centre"], result["scale"]
        )
    return tuple(
        Part(name, filled[for_train].take(train), weight, filled[for_test].take(test))
        for name, (for_train, train, weight, for_test, test) in plans.items()
    )
