"""The order of a scale's levels, which outlasts a merge of some of them."""

from collections.abc import Sequence

from riskcore.data.cohort.columns.levels import SCALES, grade_of, in_order, on_scale, stem_and_number
from riskcore.data.cohort.schema import Column

#: A scale's grades run no higher. C34, C50 and C61 are names.
_HIGHEST_GRADE = 20
_WORDS = {word for scale in SCALES for word in scale}


def merged_name(levels: Sequence[str]) -> str:
    return " or ".join(levels)


def former_levels(column: Column) -> dict[str, tuple[str, ...]]:
    """Each level with those whose place on the scale it has: itself, unless a new name hides that place."""
    found = {}
    for level in column.levels:
        olds = [old for old, new in column.renamed if new == level and old != level]
        graded = tuple(old for old in olds if grade_of(old) is not None or stem_and_number(old))
        worded = tuple(old for old in olds if old.casefold() in _WORDS)
        if len(worded) > len(graded):
            found[level] = (level,) if level.casefold() in _WORDS else worded
        else:
            hidden = grade_of(level) is None or level == merged_name(olds)
            found[level] = graded if graded and hidden else (level,)
    return found


def unmerged(column: Column) -> Column:
    """The column with its `former_levels`."""
    if not column.renamed:
        return column
    former = former_levels(column)
    levels, off = (sum((former.get(x, (x,)) for x in own), ()) for own in (column.levels, column.off_scale))
    return column.model_copy(update={"levels": levels, "off_scale": off, "renamed": ()})


def scale_of(column: Column) -> tuple[str, ...]:
    """The levels that are on the column's scale, from least to most. Empty where they have no order."""
    former = {level: olds for level, olds in former_levels(column).items() if level not in column.off_scale}
    order = _by_themselves([old for olds in former.values() for old in olds])
    if order:
        return tuple(sorted(former, key=lambda level: min(map(order.index, former[level]))))
    # An order that is not the usual one was declared, by the user or by a file. Codes alone declare none.
    declared = not (column.codes or column.renamed) and column.levels != in_order(column.levels)
    graded = bool(column.codes) and sum(level.casefold() in _WORDS for level in former) >= 2
    return tuple(former) if declared or graded else ()


def _by_themselves(levels: Sequence[str]) -> tuple[str, ...]:
    if words := on_scale(levels):
        return words
    grades = {level: grade for level in levels if (grade := grade_of(level)) is not None}
    if len(grades) == len(levels) and max(grades.values(), default=0) <= _HIGHEST_GRADE:
        return tuple(sorted(in_order(levels), key=grades.__getitem__))
    parts = [stem_and_number(level) for level in levels if grade_of(level) != 0]
    banded = len(grades) < len(levels) and all(parts) and len({part[0] for part in parts if part}) == 1
    return in_order(levels) if banded else ()
