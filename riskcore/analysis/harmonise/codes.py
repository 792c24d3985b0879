"""Whether a later file's codes are the study's, and which level each of its values may stand for."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from riskcore.base.formats import number_text
from riskcore.base.privacy import FEWEST_PEOPLE
from riskcore.data.cohort.checks import MOST_STEPS
from riskcore.data.cohort.columns.levels import grade_of, level_key, stem_and_number, yes_or_no
from riskcore.data.cohort.columns.numbers import to_number
from riskcore.data.cohort.columns.scales import is_customary_code
from riskcore.data.cohort.columns.usual import UsualValues
from riskcore.data.cohort.schema import Column

#: A level with this share of the study's patients is missed where a file lacks it.
_COMMON = 0.05
#: With this share of strange codes, the familiar ones cannot be trusted either.
_MANY = 0.25
#: Levels that chance would leave out of a file less often than this are lacking for a reason.
_BY_CHANCE = 0.01
#: One reading is preferred to another where it makes the file's counts e^8, or 3,000, times as likely.
_DECISIVE = 8
#: Where a column has dozens of levels, such as wards, a new one says nothing of the others.
_FEW_LEVELS = 12


def is_code(text: str) -> bool:
    """A number or one letter means only what a codebook says: M is male, or mujer."""
    return len(text) == 1 or to_number(text) is not None


def misfit(
    counts: Mapping[str, int], read: Mapping[str, str | None], levels: Sequence[str], usual: UsualValues
) -> bool:
    """Whether the file has other codes, so that even those which the study knows mean something else.

    `counts` has the rows of each value, and `read` the level that it would be taken for.
    """
    read = {text: None if level in usual.rare else level for text, level in read.items()}
    strange = [text for text in counts if not read[text] and is_code(text) and not is_customary_code(text)]
    if not strange or not all(is_code(text) for text in counts if read[text]):
        return False
    lacking = set(levels) - set(read.values())
    missed = sum(usual.shares.get(level, 1 / len(levels)) for level in lacking)
    rows, strange_rows = sum(counts.values()), sum(counts[text] for text in strange)
    lacks_some, has_many = missed >= _COMMON, strange_rows >= _MANY * rows
    if {*map(level_key, strange)} <= {*map(level_key, usual.rare)}:
        # The study had these codes too, and a short list may lack a level, or have a rare one, by chance.
        lacks_some &= max(1 - missed, 0) ** (rows - strange_rows) < _BY_CHANCE
        has_many &= strange_rows >= FEWEST_PEOPLE
    return len(levels) <= _FEW_LEVELS and (lacks_some or has_many)


def are_other_words(strange: int, rows: int) -> bool:
    """Whether so many rows have strange levels that the file has its own words, and not a few new ones."""
    return rows >= 20 and strange >= _MANY * rows


def steps_of(column: Column, usual: UsualValues) -> dict[float, float]:
    """The study's numbers with their shares, if they are few enough to be codes. A share may be unknown."""
    if column.steps or not (usual.whole and 1 <= usual.high - usual.low <= MOST_STEPS):
        return dict(column.steps)
    return dict.fromkeys(np.arange(usual.low, usual.high + 1).tolist(), np.nan)


def shift(values: np.ndarray, steps: Mapping[float, float]) -> float:
    """What makes the study's codes of a file's whole numbers, as -1 does 0 to 4 of 1 to 5. Otherwise 0."""
    codes = np.array([each for each in np.unique(values) if not is_customary_code(number_text(each))])
    if not steps or len(codes) < 2 or (codes % 1).any():
        return 0
    low, high = min(steps), max(steps)
    if np.ptp(codes) > high - low or low <= codes[0] <= codes[-1] <= high:
        return 0
    # The highest code may be too rare to occur, but it takes many rows to be sure of the lowest.
    return float(low - codes[0]) if np.ptp(codes) == high - low or len(values) >= 20 else 0


def lacks_lowest(values: np.ndarray, steps: Mapping[float, float]) -> bool:
    """Grades counted from 1 stay within the study's 0 to 4, as long as nobody has the worst."""
    low = min(steps, default=np.nan)
    return bool(len(values) >= 50 and steps.get(low, 0) >= 0.2 and values.min() == low + 1 < values.max())


def _log_likelihood(counts: ArrayLike, shares: ArrayLike) -> float:
    return float(np.dot(counts, np.log(np.clip(shares, 0.02, 1))))


def turned_round(counts: Sequence[int], usual: UsualValues) -> bool:
    """Whether the levels are about as common as the study's only when their order is reversed."""
    own, theirs = np.array(list(usual.shares.values())), np.array(counts)
    if not len(own) or theirs.sum() < 20:
        return False
    apart, turned = (np.abs(theirs / theirs.sum() - each).sum() / 2 for each in (own, own[::-1]))
    lead = _log_likelihood(theirs, own[::-1]) - _log_likelihood(theirs, own)
    return bool(apart >= 0.3 and turned <= apart / 2 and lead >= _DECISIVE)


def by_frequency(
    counts: Mapping[str, int], levels: Sequence[str], usual: UsualValues
) -> dict[str, str | None]:
    """Numbered codes as the levels, in order or in reverse, if how common each is tells which.

    1 and 2 are "no" and "yes" in one hospital, and "yes" and "no" in the next.
    """
    numbers = {text: to_number(text) for text in counts if not is_customary_code(text)}
    if None in numbers.values() or len(numbers) != len(levels) or not usual.shares:
        return {}
    codes = sorted(numbers, key=lambda text: numbers[text] or 0)
    shares, rows = [usual.shares[level] for level in levels], [counts[code] for code in codes]
    lead = _log_likelihood(rows, shares) - _log_likelihood(rows, shares[::-1])
    if not abs(lead) >= _DECISIVE:
        return {}
    return dict(zip(codes, levels if lead > 0 else levels[::-1], strict=True))


def by_number(texts: Sequence[str], steps: Mapping[int, float]) -> dict[str, str | None]:
    """ "Grade 2" and "II" for 2, where several values are written in that one way."""
    parts = {text: part for text in texts if (part := stem_and_number(text)) and grade_of(text) is not None}
    if len(parts) < 2 or len({stem for stem, _ in parts.values()}) > 1:
        return {}
    return {text: number_text(number) for text, (_, number) in parts.items() if number <= max(steps) + 1}


def by_spelling(texts: Sequence[str], levels: Sequence[str]) -> dict[str, str | None]:
    """The level that each word is plainly nearest to. "Non-smoker" is near "smoker", and is not it."""
    from rapidfuzz import fuzz

    def likeness(text: str, level: str) -> float:
        one, other = sorted((level_key(text), level_key(level)), key=len)
        if [c for c in one if c.isdigit()] != [c for c in other if c.isdigit()]:
            return 0
        if to_number(one) is not None:  # "Grade 2" for 2
            return 90
        if yes_or_no(one) is not None or one[0] != other[0]:
            return 0
        # An abbreviation, or a word with more after it. "II" is not short for "III".
        return 85 if other.startswith(one) and set(other) - set("ivxabc") else fuzz.ratio(one, other)

    found: dict[str, str | None] = {}
    for text in (each for each in texts if set(level_key(each)) - set("ivxabc+-")):
        near = [level for level in levels if likeness(text, level) >= 80]
        if len(near) == 1:
            found[text] = near[0]
    return found
