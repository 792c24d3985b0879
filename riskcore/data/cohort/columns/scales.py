"""Values off a column's scale: "lost" among yes and no, or "No follow-up" among grades.

The scale is told from the values that are on it, so the stray words can be in any language.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from riskcore.data.cohort.columns.labels import name_words
from riskcore.data.cohort.columns.levels import (
    SCALES,
    grade_of,
    is_yes_no,
    level_key,
    stem_and_number,
    yes_or_no,
)
from riskcore.data.cohort.columns.numbers import to_number
from riskcore.data.cohort.columns.order import former_levels, unmerged
from riskcore.data.cohort.schema import Column

#: With more levels than this, a column is a list of names and no scale.
MOST_LEVELS = 30
#: A word that so many columns share is an answer that the form offered.
_OFFERED = 5
_SCALE_WORDS = {word for scale in SCALES for word in scale}
_PAIRS = ({"negative", "positive"}, {"neg", "pos"}, {"alive", "dead"}, {"absent", "present"})
_NOTHING = {"no", "none", "nil", "never", "absent", "normal", "negative"}
_CUSTOMARY = re.compile(r"-\d+|7{2,}|9*[89]|8+|9+7")

#: Each stray level, and whether it may well be meant as a category, as "Tx" is among stages.
Strays = dict[str, bool]


def find_strays(
    columns: Sequence[Column], counts: Mapping[str, Mapping[str, int]], among_numbers: set[str]
) -> dict[str, Strays]:
    """The levels that are off each column's scale. `among_numbers` are the words in numeric columns."""
    pairs = [*_PAIRS, *(set(map(level_key, each.levels)) for each in columns if len(each.levels) == 2)]
    short = [column for column in columns if 2 <= len(column.levels) <= MOST_LEVELS]
    found = {column.name: _own_strays(column, counts[column.name], pairs) for column in short}
    uses = Counter(level_key(level) for strays in found.values() for level in strays)
    elsewhere = {*uses, *map(level_key, among_numbers)} - _SCALE_WORDS - _NOTHING - {"other"}
    for column in short:
        strays = found[column.name]
        alike = [level for level in column.levels if level_key(level) in elsewhere]
        if not strays and len(column.levels) - len(alike) == 2:
            strays = dict.fromkeys(alike, False)
        found[column.name] = {
            level: meant or uses[level_key(level)] >= _OFFERED for level, meant in strays.items()
        }
    return found


def _own_strays(column: Column, counts: Mapping[str, int], pairs: Sequence[set[str]]) -> Strays:
    if (before := unmerged(column)).levels != column.levels:
        former = former_levels(column)
        shares = {old: counts.get(level, 0) // len(olds) for level, olds in former.items() for old in olds}
        found = _own_strays(before, shares, pairs)
        return {level: found[olds[0]] for level, olds in former.items() if found.keys() >= set(olds)}
    for strays in (_beside_grades(column), _beside_words(column.levels, pairs)):
        if strays and 4 * sum(counts.get(level, 0) for level in strays) <= 3 * sum(counts.values()):
            return strays
    codes = {level: number for code, level in column.codes if (number := to_number(code)) is not None}
    return dict.fromkeys(_coded_apart(codes), True)


def _beside_words(levels: Sequence[str], pairs: Sequence[set[str]]) -> Strays:
    """Beside yes and no, a familiar scale, or the two answers that make up another column."""
    if None not in map(to_number, levels):  # among 0 to 4, the 0 and the 1 are no answers
        return {}
    keys = {level: level_key(level) for level in levels}
    answers = [level for level in levels if yes_or_no(level) is not None]
    scales = [[level for level in levels if level.casefold() in scale] for scale in SCALES]
    on = max(scales, key=len)
    if len({yes_or_no(level) for level in answers}) == 2 and is_yes_no(answers) and len(on) < 3:
        on = answers
    elif len(on) < 3:
        pair = next((pair for pair in pairs if pair < set(keys.values())), set())
        on = [level for level in levels if keys[level] in pair] if len(levels) <= 4 else []
    if not on:
        return {}
    strays = [level for level in levels if level not in on and level.casefold() not in _SCALE_WORDS]
    # "Yes, twice" may well be meant. "No follow-up" is no kind of no.
    return {level: any(map(yes_or_no, name_words(level)[:1])) for level in strays}


def _beside_grades(column: Column) -> Strays:
    """Beside values that differ only in their number, such as "Grade 1" and "Grade 2", or 1, 2 and 3."""
    parts = {level: part for level in column.levels if (part := stem_and_number(level))}
    numbers = defaultdict(set)
    for stem, number in parts.values():
        numbers[stem].add(number)
    if not numbers or is_yes_no(column.levels):
        return {}
    stem = max(numbers, key=lambda stem: len(numbers[stem]))
    on = {level: number for level, (own, number) in parts.items() if _same_stem(own, stem)}
    if stem:  # "3 visits missed" is no Grade 3
        on = {level: number for level, number in on.items() if parts[level][0] or not name_words(level)}
    has_zero = 0 in on.values() or any(level_key(level) in _NOTHING for level in column.levels)
    # Two numbered arms beside "Placebo" are no scale, and nor are C34, C50 and C61.
    steps = sorted(numbers[stem] - {on[level] for level in _coded_apart(on)})
    is_scale = len(steps) + has_zero >= 3 and (steps[0] <= 1 or steps[-1] - steps[0] < len(steps))
    is_scale = is_scale or sum(to_number(level) is not None for level in on) >= 2
    familiar = {*name_words(column.name), *name_words(column.label)}
    familiar |= {word for level in on for word in name_words(level)} - {stem}
    strays = dict.fromkeys(_coded_apart(on), False)
    for level in column.levels:
        key, words = level_key(level), set(name_words(level)) - _NOTHING - {"of", "to", "in", "at"}
        if level in on or key in _NOTHING or (yes_or_no(level) is not None and steps[-1] <= 1):
            continue
        if level not in parts and grade_of(level) == 0:
            # "No angina" is the lowest class of angina. "No angina data" is not.
            if not words <= familiar:
                strays[level] = not has_zero
        elif is_scale and not words & (familiar - {*name_words(column.name), *name_words(column.label)}):
            strays[level] = bool(stem) and key.startswith(stem) and len(key) <= len(stem) + 2
    return strays


def _same_stem(own: str, stem: str) -> bool:
    """ "G3", "3" and "Grade 3" are on one scale, as are "pT2" and "T2". "Lost at week 3" is not."""
    if not own or not stem:
        return " " not in own
    return own == stem or (
        " " not in own and (stem.startswith(own) or own.startswith(stem) or own.endswith(stem))
    )


def is_customary_code(text: str) -> bool:
    """Whether this is a customary code for "not known", as 9, 99 and -1 are."""
    return bool(_CUSTOMARY.fullmatch(text))


def _coded_apart(numbers: Mapping[str, float]) -> list[str]:
    """The levels with a customary code for "not known", such as 9 or -1, that is apart from the others."""
    coded = {level: number for level, number in numbers.items() if _CUSTOMARY.fullmatch(f"{number:g}")}
    rest = [number for level, number in numbers.items() if level not in coded]
    if len(set(rest)) < 2 or max(rest) - min(rest) > len(rest) + 1:
        return []
    return [level for level, number in coded.items() if number > max(rest) + 2 or number < min(rest) - 1]
