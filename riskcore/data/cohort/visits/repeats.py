"""Rows that are one patient, found from the data: the names of the columns play no part.

Were such rows split between training and testing, a model would be praised for recognising them. Each sign
is believed only far beyond chance: an id typed on the first row only, a column that repeats as an id does,
and rows that are copies of each other.
"""

from dataclasses import dataclass
from functools import cached_property
from math import lgamma, log

import numpy as np
import pandas as pd

from riskcore.base.notices import Notice
from riskcore.data.cohort.output import as_text
from riskcore.data.cohort.schema import Cohort, Column

#: The codes of the warnings that rows are repeated.
SIGNS = ("repeated_ids", "ids_missing")
#: The columns that are searched and compared, and the pairs of rows that are, at most.
MOST_COLUMNS, MOST_PAIRS = 120, 4000
#: Less than this many patients with several rows show nothing.
FEWEST = 5
#: A patient has fewer rows than this, on average. A hospital has more.
MOST_VISITS = 40
#: And fewer than this, where nothing but their numbering shows that they are one patient's.
MOST_NUMBERED = 15
#: A column stays the same where it agrees this far beyond chance (Cohen's kappa).
SAME = 0.9
#: Copies are at least this share of the rows, and this many times as common as chance makes them.
FEWEST_COPIES, BEYOND_CHANCE = 0.01, 4
#: A value is telling if at most this share of the rows has it.
TELLING = 0.15
FALSE_ALARM = 1e-4


@dataclass(frozen=True)
class Repeats:
    #: By row number. Rows of one patient share a number.
    patient: pd.Series
    #: The column that says whose row each is, if any does.
    id: str | None
    notices: tuple[Notice, ...]
    #: Whether it took more than the given id to tell whose rows they are.
    is_inferred: bool = False


class _Values:
    """A table as whole numbers, in the order of the values where they have one. A gap is -1."""

    def __init__(self, table: pd.DataFrame, columns: list[Column]) -> None:
        self.columns = columns
        self.codes = np.array([pd.factorize(table[each.name], sort=True)[0] for each in columns])
        self.counts = [np.bincount(codes[codes >= 0]) for codes in self.codes]
        #: That two rows with a value have the same one.
        self.chance = np.array([each @ each / each.sum() ** 2 if len(each) else 1.0 for each in self.counts])
        self.facts = np.array([each.kind not in ("identifier", "text") for each in columns]) & (
            self.chance < 1
        )

    def same(self, first: np.ndarray, second: np.ndarray, least: float = SAME) -> np.ndarray:
        """The columns in which these pairs of rows agree, beyond any luck."""
        one, other = self.codes[:, first[:MOST_PAIRS]], self.codes[:, second[:MOST_PAIRS]]
        known = (one >= 0) & (other >= 0)
        pairs, agreeing = known.sum(axis=1), (known & (one == other)).sum(axis=1)
        by_luck = pairs * self.chance
        spread = np.sqrt(by_luck * (1 - self.chance))
        return self.facts & (agreeing - by_luck > np.maximum(least * (pairs - by_luck), 4 * spread))

    def follows(self, leader: int, others: np.ndarray) -> np.ndarray:
        """Which of the `others` only restate this column, as its bands or another unit do."""
        found, rows = np.zeros(len(self.codes), bool), np.flatnonzero(self.codes[leader] >= 0)
        rows = rows[np.argsort(self.codes[leader][rows], kind="stable")]
        for j in np.flatnonzero(others):
            codes = self.codes[j][rows]
            steps = np.diff(codes[codes >= 0])
            if self.columns[j].kind == "categorical":
                found[j] = np.count_nonzero(steps) < len(self.counts[j])
            else:
                found[j] = min((steps > 0).sum(), (steps < 0).sum()) <= 0.05 * np.count_nonzero(steps)
        return found

    @cached_property
    def _salts(self) -> np.ndarray:
        return np.random.default_rng(0).integers(1, 2**62, len(self.codes))

    def key(self, columns: np.ndarray) -> np.ndarray:
        """A number that rows share where they are equal in these columns."""
        return pd.factorize(self._salts[columns] @ self.codes[columns])[0]


def find_repeats(cohort: Cohort, id_name: str | None) -> Repeats:
    """`id_name` is believed where it repeats. Where it does not, it may only number the rows."""
    table = cohort.table
    columns = [each for each in cohort.columns if not each.sources]
    columns = sorted(columns, key=lambda each: each.name != id_name)[:MOST_COLUMNS]
    values, notices = _Values(table, columns), []
    patient = given = numbered(table[id_name]) if id_name else np.arange(len(table))
    if patient.max() + 1 > 0.9 * len(table):
        if (found := _typed_once(values, table, id_name)) is not None:
            id_name, patient = found, numbered(table[found].ffill())
            notices.append(
                _notice("repeated_ids.first_row", id_name, patient, number=table[found].isna().sum())
            )
        elif (found := _repeating(values, table, id_name)) is not None:
            id_name, patient = found, numbered(table[found])
            ids = as_text(table[found]).dropna()
            notices.append(
                _notice("repeated_ids.found", id_name, patient, ids=ids[ids.duplicated()].unique())
            )
        elif id_name and 0.5 < (empty := table[id_name].isna().mean()) < 1:
            notices.append(Notice.of("ids_missing", id_name, share=empty))
    firsts = np.unique(patient, return_index=True)[1]
    others = [each for each in columns if each.name != id_name]
    if others and (copies := _copies(_Values(table.iloc[firsts], others))) is not None:
        twice = np.flatnonzero(np.bincount(copies) > 1)
        example = table.index[firsts[copies == twice[0]]]
        patient = copies[patient]
        notices.append(_notice("repeated_ids.copies", None, patient, number=len(twice), example=example))
    return Repeats(pd.Series(patient, table.index), id_name, tuple(notices), patient is not given)


def _notice(entry: str, column: str | None, patient: np.ndarray, **facts: object) -> Notice:
    return Notice.of(entry, column, None, rows=len(patient), patients=patient.max() + 1, **facts)


def numbered(ids: pd.Series) -> np.ndarray:
    """A number for each row's patient, from 0 in the order of the rows. A row with no id stands alone."""
    codes = pd.factorize(ids)[0]
    return pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]


def _neighbours(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row with the next that has its value."""
    order = np.argsort(codes, kind="stable")
    at = np.flatnonzero((np.diff(codes[order]) == 0) & (codes[order][1:] >= 0))
    at = at[:: len(at) // MOST_PAIRS + 1]
    return order[at], order[at + 1]


def _could_be_id(values: _Values, table: pd.DataFrame, j: int) -> bool:
    column = values.columns[j]
    if len(values.counts[j]) < FEWEST or column.kind == "date" or column.unit:
        return False
    return column.kind != "numeric" or bool((table[column.name].dropna() % 1 == 0).all())


def _typed_once(values: _Values, table: pd.DataFrame, id_name: str | None) -> str | None:
    """A column that never repeats, whose empty rows go on from the row above."""
    for j, (column, codes) in enumerate(zip(values.columns, values.codes, strict=True)):
        empty = np.flatnonzero(codes < 0)
        if codes[0] < 0 or len(empty) < FEWEST or values.counts[j].max() > 1:
            continue
        if not _could_be_id(values, table, j):
            continue
        # In a sorted table every row is like the one above. Here a row with an id must not be.
        begins = np.flatnonzero(codes >= 0)[1:]
        if (values.same(empty - 1, empty) & ~values.same(begins - 1, begins, 0.5)).any():
            return column.name
        if column.name == id_name or (j == 0 and column.kind == "identifier"):
            filled = values.codes[values.facts] >= 0
            with_it = (filled[:, begins].mean(axis=1) > 0.8) & ~filled[:, empty].any(axis=1)
            blocks = np.cumsum(codes >= 0)
            if (with_it.any() and not filled[:, empty].any(axis=0).mean() < 0.9) or _numbers_visits(
                values, blocks, j
            ):
                return column.name
    return None


def _numbers_visits(values: _Values, groups: np.ndarray, own: int) -> bool:
    """Whether some column never repeats within a group, though it often would by chance: a visit's number."""
    if _pairs(groups[groups >= 0]) > MOST_NUMBERED * len(groups) / 2:  # as a hospital numbers its patients
        return False
    for j in np.flatnonzero(values.facts):
        known = (values.codes[j] >= 0) & (groups >= 0)
        by_luck = _pairs(groups[known]) * (values.chance[j] - 1 / values.counts[j].sum())
        both = groups[known] * len(values.counts[j]) + values.codes[j][known]
        if j != own and by_luck >= 15 and _pairs(both) <= 0.05 * by_luck:
            return True
    return False


def _pairs(keys: np.ndarray) -> float:
    sizes = np.bincount(pd.factorize(keys)[0]).astype(float)
    return float(sizes @ (sizes - 1) / 2)


def _repeating(values: _Values, table: pd.DataFrame, id_name: str | None) -> str | None:
    """A column of many small groups, within each of which the facts about a patient stay the same."""
    found = {}
    for j, (column, counts) in enumerate(zip(values.columns, values.counts, strict=True)):
        rows = counts.sum()
        if column.name == id_name or rows < 0.8 * len(table) or (counts > 1).sum() < FEWEST:
            continue
        if counts @ counts / rows > MOST_VISITS or not _could_be_id(values, table, j):
            continue
        first, second = _neighbours(values.codes[j])
        # Patients share a measurement now and then, which they never do an id.
        same = values.same(first, second, 0.98 if column.kind == "numeric" else SAME)
        same[j] = False
        same &= ~values.follows(j, same)
        # Two facts that few patients share, or one beside a code that is no measurement, or a visit's number.
        rare, coded = values.chance[same].prod() <= 0.1, column.kind != "numeric" and id_name is None
        if (rare and same.sum() >= 2 - coded) or (
            (same.any() or coded) and _numbers_visits(values, values.codes[j], j)
        ):
            varied = values.facts & np.array([each.max(initial=0) > 1 for each in values.counts])
            alike = (values.codes[:, first] == values.codes[:, second]).mean(axis=1)[varied] >= 0.7
            found[column.name] = (coded or not alike.all(), column.kind != "numeric", len(counts), -j)
    best = max(found, key=found.__getitem__, default=None)
    # Where whole rows are copied every column repeats, and that makes none of them an id.
    return best if best and (found[best][0] or _copies(values) is None) else None


def _copies(values: _Values) -> np.ndarray | None:
    """A number for each row that its copies share. They may differ in a few columns, such as a date."""
    if (whole := _multiplied(values)) is not None:
        return whole
    varied = [j for j in np.argsort(values.chance) if values.facts[j] and values.counts[j].max() > 1]
    tried = [values.facts]
    leads = [values.codes[j] for j in varied[:4]] + [
        values.key(np.array(varied[i : i + 2])) for i in range(len(varied[:3]))
    ]
    for codes in leads:
        same = values.same(*_neighbours(codes), 0.5)
        if same.sum() >= 3 and 2 * same.sum() >= values.facts.sum():
            tried.append(same)
    found = []
    for columns in {each.tobytes(): each for each in tried if each.sum() >= 3}.values():
        key = values.key(columns)
        key = numbered(pd.Series(key).where((values.codes[columns] >= 0).mean(axis=0) >= 0.5))
        if len(key) - key.max() - 1 >= max(FEWEST_COPIES * len(key), 2) and _beyond_chance(values, columns):
            found.append(key)
    return min(found, key=np.max, default=None)


def _multiplied(values: _Values) -> np.ndarray | None:
    """Where every row occurs a multiple of k times, each k of them are one patient, however coarse."""
    key = values.key(values.facts)
    sizes = np.bincount(key)
    times = np.gcd.reduce(sizes)
    if times < 2 or len(sizes) < 4 * FEWEST or values.facts.sum() < 3:
        return None
    return pd.factorize(key * len(key) + pd.Series(key).groupby(key).cumcount() // times)[0]


def _beyond_chance(values: _Values, columns: np.ndarray) -> bool:
    """Whether rows that are equal in all else are also equal in a telling column, for each of up to three.

    Chance is taken from the rows themselves, so columns that go together cannot pass for copies.
    """
    verdicts: list[bool] = []
    for j in (each for each in np.argsort(values.chance) if columns[each]):
        codes, counts = values.codes[j], values.counts[j]
        rows = (codes >= 0) & (counts[codes] <= TELLING * len(codes))
        if rows.mean() < 0.25 or len(verdicts) == 3:
            continue
        rest = columns & ~values.follows(j, columns)
        key, sizes = values.key(rest)[rows], np.bincount(codes[rows])
        by_luck = _pairs(key) * (sizes @ (sizes - 1)) / (rows.sum() * (rows.sum() - 1.0))
        seen = _pairs(key * len(counts) + codes[rows])
        unlikely = seen > BEYOND_CHANCE * by_luck and seen * log(by_luck) - by_luck - lgamma(seen + 1) < log(
            FALSE_ALARM
        )
        verdicts.append(unlikely and rest.sum() >= 2)
    return bool(verdicts) and all(verdicts)
