"""A cohort's signature, by which the same patients are known again although none of them is held.

It has only figures of whole columns. So it knows a cohort after corrections, in another order, and under
other ids, codes or units, but not a part of one. For that, `validation.overlap` compares rows.
"""

import hashlib
from collections.abc import Iterator, Sequence
from math import ceil, erf, sqrt
from typing import NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import betainc

from riskcore.base.notices import Frozen
from riskcore.base.privacy import fewest_people
from riskcore.data.cohort import Column

#: A column counts where so many people differ from its commonest value. With few, a search could find them.
FEWEST_APART = 20
#: The columns that are described, and the figures that count as independent, since columns go together.
MOST_COLUMNS, MOST_FIGURES = 40, 10
#: This share of the figures must agree, more closely than those of two samples do with this chance.
AGREEING, CHANCE = 0.7, 1e-5
#: Of two cohorts that are one, the smaller has at least this share of the other's rows.
SAME_SIZE = 0.9


class Moments(NamedTuple):
    mean: float
    sd: float
    #: Whether it is of a level or a few codes, where the SD follows from the mean.
    is_count: bool


class Signature(Frozen):
    """Two cohorts are the same if their moments are too close for two samples, or their patterns equal."""

    #: None where only the moments are known, as from an equation file.
    rows: int | None = None
    #: By column, or by "column=level".
    moments: dict[str, Moments] = Field(default_factory=dict)
    #: By column, one short digest of how all its values rise and fall in the order of the ids.
    patterns: dict[str, str] = Field(default_factory=dict)

    def matches(self, other: "Signature") -> bool:
        sizes = [each for each in (self.rows, other.rows) if each]
        if not sizes or min(sizes) < SAME_SIZE * max(sizes):
            return False
        equal = [
            self.patterns[name] == other.patterns[name] for name in self.patterns if name in other.patterns
        ]
        if sum(equal) >= 2:
            return True
        return _too_close(sorted(self._chances(other, min(sizes))))

    def _chances(self, other: "Signature", rows: int) -> Iterator[float]:
        """For each figure, the chance that two samples of one population agree in it so closely."""
        for name in self.moments.keys() & other.moments.keys():
            ours, theirs = self.moments[name], other.moments[name]
            error, is_count = 2 * min(ours.sd, theirs.sd) / sqrt(rows), ours.is_count or theirs.is_count
            # Counts are whole, and so are often equal by chance.
            yield erf(max(abs(ours.mean - theirs.mean), 0.5 / rows if is_count else error / 1000) / error)
            if not is_count:
                yield erf(max(abs(ours.sd - theirs.sd) * sqrt(2), error / 1000) / error)


def _too_close(chances: list[float]) -> bool:
    """Whether the smallest of these sorted chances are smaller than uniform numbers would be."""
    number = min(len(chances), MOST_FIGURES)
    ranks = range(max(ceil(AGREEING * number), 1), number + 1)
    return any(
        betainc(k, number - k + 1, chances[ceil(k * len(chances) / number) - 1]) < CHANCE for k in ranks
    )


def from_population(population: pd.DataFrame, columns: Sequence[Column], rows: int | None) -> Signature:
    """The signature of a cohort of which only a table of `describe_population` is left."""
    coded, moments = {column.name for column in columns if column.steps}, {}
    # One of several levels follows from the others.
    free = population.duplicated("column") | ~population.duplicated("column", keep=False)
    for row in population[free & (population["sd"] > 0)].itertuples():
        name = f"{row.column}={row.level}" if row.level else row.column
        moments[name] = Moments(row.mean, row.sd, bool(row.level) or row.column in coded)
    return Signature(rows=rows, moments=moments)


def signature(
    table: pd.DataFrame, columns: Sequence[Column], patient: np.ndarray, ids: pd.Series | None
) -> Signature:
    """The signature of these rows, of which those of one `patient` share a number."""
    first = table.index[np.sort(np.unique(patient, return_index=True)[1])]
    if ids is not None:
        padded = (
            ids[first].str.strip().str.casefold().str.replace(r"\d+", lambda n: n[0].zfill(20), regex=True)
        )
        first = padded.sort_values(kind="stable").index
    moments, patterns, fewest = {}, {}, fewest_people()
    for column in columns[:MOST_COLUMNS]:
        name, people, known = column.name, table[column.name][first], table[column.name].dropna()
        counts = people.value_counts()
        if counts.iloc[1:].sum() < max(FEWEST_APART, fewest):
            continue
        if pattern := _pattern(people):
            patterns[name] = pattern
        is_rare = (column.levels or column.steps) and counts.min() < fewest
        lines = {f"{name}={level}": known == level for level in column.levels[1:]} or {name: known}
        for key, values in () if is_rare else lines.items():
            if (sd := float(values.std(ddof=0))) > 0:
                mean = float(f"{values.mean():.5g}")
                moments[key] = Moments(mean, float(f"{sd:.5g}"), bool(column.levels or column.steps))
    return Signature(rows=len(table), moments=moments, patterns=patterns)


def _pattern(values: pd.Series) -> str | None:
    """A digest that no change of codes or unit alters. A sorted or repeating column has none."""
    codes = pd.factorize(values, sort=values.nunique() > FEWEST_APART)[0]
    steps = np.diff(codes)
    repeats = any(np.array_equal(codes[lag:], codes[:-lag]) for lag in range(1, FEWEST_APART))
    if repeats or min((steps > 0).sum(), (steps < 0).sum()) < FEWEST_APART:
        return None
    return hashlib.sha256(codes.astype("<i8").tobytes()).hexdigest()[:8]
