"""What is worth a look before a run: near-duplicate predictors, rare levels, doses, and the centre.

None of it looks at the outcome, so acting on it does not flatter the figures.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from riskcore.analysis.prepare.rare import is_short
from riskcore.base.notices import Notice
from riskcore.base.privacy import fewest_people
from riskcore.data.cohort import Column
from riskcore.data.cohort.columns.labels import name_words
from riskcore.data.cohort.columns.levels import grade_of, level_key
from riskcore.data.cohort.columns.order import scale_of
from riskcore.data.cohort.derived.recipes import Pool

#: Numbers whose ranks correlate this strongly are near-duplicates, and a chain of such pairs is a group.
NEAR_DUPLICATE = 0.9
#: Thinning keeps enough of a group for each member to correlate this strongly with one that is kept.
STANDS_IN = 0.8
#: Levels with no order have no scale to be off, so there only its words can tell such a level.
_UNASSESSED = re.compile(r"(?i)(not |cannot (be )?|un)(assess|evalua|determin|stated|specified)\w*")
_DOSE_UNIT = re.compile(r"c?gy|m?g/m[2²]", re.IGNORECASE)
#: V20 and D30 are points of a dose-volume histogram, but D3 may be a vitamin and V1 a visit.
_DOSE_WORD = re.compile(r"dos(e|es|is)|bed|eqd2|ced|d(mean|max|min)")
#: A site alone may be the tumour's.
_CENTRE_NAME = re.compile(r"((study|treating) )?(centre|center|hospital|clinic)( id| code| name)?|study site")
_DOSE_VOLUME = re.compile(r"(^|[\W_])v\d+", re.IGNORECASE)


class Duplicates(NamedTuple):
    members: tuple[str, ...]
    #: The few that stand in for all.
    kept: tuple[str, ...]


class RareLevels(NamedTuple):
    column: str
    levels: tuple[str, ...]
    #: What leaves no rare level. None where only one level would be left.
    pool: Pool | None


def near_duplicates(predictors: Sequence[Column], values: np.ndarray) -> list[Duplicates]:
    """The largest group first."""
    from scipy.sparse.csgraph import connected_components

    numbers = [j for j, column in enumerate(predictors) if not column.levels]
    if len(numbers) < 2:
        return []
    ranks = pd.DataFrame(values[:: len(values) // 5000 + 1, numbers]).rank(pct=True)
    z = np.nan_to_num(((ranks - ranks.mean()) / ranks.std(ddof=0)).to_numpy(np.float32))
    closeness, names = np.abs(z.T @ z) / len(z), np.array([predictors[j].name for j in numbers])
    group = connected_components(closeness >= NEAR_DUPLICATE)[1]
    found = []
    for members in (np.flatnonzero(group == each) for each in np.flatnonzero(np.bincount(group) > 1)):
        own, left, kept = closeness[np.ix_(members, members)], np.ones(len(members), bool), []
        while left.any():
            kept.append(int((np.where(own >= STANDS_IN, own, 0) @ left).argmax()))
            left &= own[kept[-1]] < STANDS_IN
        found.append(Duplicates(tuple(names[members].tolist()), tuple(names[members[sorted(kept)]].tolist())))
    return sorted(found, key=lambda each: -len(each.members))


def handful() -> int:
    """A level with no more people than this has no steady effect, or cannot enter a model at all."""
    return max(5, fewest_people() - 1)


def rare_levels(
    predictors: Sequence[Column], values: np.ndarray, people: np.ndarray | None = None
) -> list[RareLevels]:
    """A scale's rare level joins a neighbour, and one that is off the scale, such as "Nx", is unknown.

    Rare levels with no order are pooled, with the next smallest while they are still a handful.
    """
    found, unassessed = [], {level_key(level) for column in predictors for level in column.off_scale}
    for column, codes in ((c, own) for c, own in zip(predictors, values.T, strict=True) if c.levels):
        own = codes if people is None else np.unique([codes, people], axis=1)[0]
        numbers = np.bincount(own[~np.isnan(own)].astype(int), minlength=len(column.levels))
        counts = {level: int(rows) for level, rows in zip(column.levels, numbers, strict=True)}
        if not (rare := tuple(level for level, rows in counts.items() if rows <= handful())):
            continue
        # A merged level is named after its members, so a note must not be one.
        scale = tuple(level for level in scale_of(column) if level not in rare or is_short(level))
        off = (level for level in rare if level not in scale)
        unknown = tuple(x for x in off if scale or level_key(x) in unassessed or _UNASSESSED.fullmatch(x))
        counts = {level: rows for level, rows in counts.items() if level not in unknown}
        groups, levels = (_neighbours(scale, counts), ()) if scale else ((), _smallest(counts))
        left = len(counts) - sum(len(each) - 1 for each in (*groups, levels) if each)
        name = f"{column.name} (pooled)"
        pool = Pool(name=name, column=column.name, levels=levels, groups=groups, unknown=unknown)
        found.append(RareLevels(column.name, rare, pool if left > 1 else None))
    return found


def _smallest(counts: Mapping[str, int]) -> tuple[str, ...]:
    order = sorted(counts, key=counts.__getitem__)
    rare = sum(rows <= handful() for rows in counts.values())
    size = max(rare, 2, int((np.cumsum([counts[level] for level in order]) <= handful()).sum()) + 1)
    return tuple(level for level in counts if rare and level in order[:size])


def _neighbours(scale: Sequence[str], counts: Mapping[str, int]) -> tuple[tuple[str, ...], ...]:
    """The smallest joins the neighbour of its own grade (T1a, T1b), or else the smaller. "None" is spared."""
    groups: list[tuple[str, ...]] = [(level,) for level in scale]

    def size(at: int) -> int:
        return sum(counts[level] for level in groups[at])

    def cost(lower: int) -> tuple[bool, bool, int]:
        below, above = grade_of(groups[lower][-1]), grade_of(groups[lower + 1][0])
        return below is None or below != above, below == 0, size(lower) + size(lower + 1)

    while len(groups) > 1 and size(rarest := min(range(len(groups)), key=size)) <= handful():
        at = min((lower for lower in (rarest - 1, rarest) if 0 <= lower < len(groups) - 1), key=cost)
        groups[at : at + 2] = [groups[at] + groups[at + 1]]
    return tuple(group for group in groups if len(group) > 1)


def likely_centre(predictors: Sequence[Column]) -> str | None:
    """The first category that is named like a hospital."""
    categories = (column.name for column in predictors if column.levels)
    return next((name for name in categories if _CENTRE_NAME.fullmatch(" ".join(name_words(name)))), None)


def doses(predictors: Sequence[Column]) -> list[str]:
    """The numbers that are doses by their unit or their name."""
    return [
        column.name
        for column in predictors
        if not column.levels
        and (
            _DOSE_UNIT.fullmatch(column.unit)
            or any(map(_DOSE_WORD.fullmatch, name_words(column.name) + name_words(column.label)))
            or (column.unit in ("%", "cm³", "cc", "mL") and _DOSE_VOLUME.search(column.name))
        )
    ]


def duplicate_notices(predictors: Sequence[Column], values: np.ndarray) -> list[Notice]:
    if not (groups := near_duplicates(predictors, values)):
        return []
    members, largest = sum(len(each.members) for each in groups), groups[0].members
    return [Notice.of("near_duplicates", largest[0], number=members, groups=len(groups), names=largest)]
