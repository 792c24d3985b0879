"""What is worth a look before a run: near-duplicate predictors, rare levels, doses, and the centre.

None of it looks at the outcome, so acting on it does not flatter the figures.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from riskcore.base.notices import Notice
from riskcore.data.cohort import Column
from riskcore.data.cohort.columns.labels import name_words

#: Numbers whose ranks correlate this strongly are near-duplicates, and a chain of such pairs is a group.
NEAR_DUPLICATE = 0.9
#: Thinning keeps enough of a group for each member to correlate this strongly with one that is kept.
STANDS_IN = 0.8
#: A level with no more patients than this has a handful.
HANDFUL = 5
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
    #: The levels to pool: the rare ones and, while those are still a handful, the next smallest. It is empty
    #: where that would leave one level.
    pool: tuple[str, ...]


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


def rare_levels(predictors: Sequence[Column], values: np.ndarray) -> list[RareLevels]:
    found = []
    for column, codes in ((c, own) for c, own in zip(predictors, values.T, strict=True) if c.levels):
        counts = np.bincount(codes[~np.isnan(codes)].astype(int), minlength=len(column.levels))
        order, rare = np.argsort(counts, kind="stable"), int((counts <= HANDFUL).sum())
        pooled = max(rare, 2, int((counts[order].cumsum() <= HANDFUL).sum()) + 1)
        if rare:
            levels, pool = (tuple(column.levels[i] for i in sorted(order[:size])) for size in (rare, pooled))
            found.append(RareLevels(column.name, levels, pool if pooled < len(counts) else ()))
    return found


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


def pointers(predictors: Sequence[Column], values: np.ndarray) -> list[Notice]:
    groups, rare = near_duplicates(predictors, values), rare_levels(predictors, values)
    notices = []
    if groups:
        members = sum(len(each.members) for each in groups)
        largest = groups[0].members
        notices.append(
            Notice.of("near_duplicates", largest[0], number=members, groups=len(groups), names=largest)
        )
    if rare:
        notices.append(
            Notice.of("rare_levels", rare[0].column, names=[each.column for each in rare], most=HANDFUL)
        )
    return notices
