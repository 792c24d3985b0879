"""Which of a file's columns is each of the study's, and which may be, by fuzzy matching with RapidFuzz."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from riskcore.analysis.harmonise.mapping import Doubt, FileMapping
from riskcore.base.notices import Notice
from riskcore.data.cohort.columns.cells import Cells, RawTable
from riskcore.data.cohort.columns.kinds import guess_kind, is_patient_id
from riskcore.data.cohort.columns.labels import name_key, readable, tidy
from riskcore.data.cohort.schema import Column

_ALIKE = 80
#: A proposal must be so much better than the next, both for the input and for the file's column.
_LEAD = 4


def find_columns(
    columns: Sequence[Column], offered: Sequence[Cells], mapping: FileMapping
) -> tuple[dict[str, Cells], list[Doubt]]:
    """The file's column for each: by name, or else the only one of that name or title in another case."""
    by_name, renamed, doubts = {cells.name: cells for cells in offered}, mapping.columns, []

    def refuse(entry: str, name: str, **facts: Any) -> None:
        doubts.append(Doubt(name, Notice.of(entry, name, **facts), refuses=True, confirmable=False))

    wanted = {c: tidy(renamed.get(c.name, c.name)) for c in columns if c.name not in mapping.absent}
    found = {column.name: by_name[theirs] for column, theirs in wanted.items() if theirs in by_name}
    taken, free = {cells.name: name for name, cells in found.items()}, defaultdict(list)
    for cells in (each for each in offered if each.name not in taken):
        if cells.repeats in taken and cells.repeats not in map(tidy, renamed.values()):
            refuse("column_twice", taken[cells.repeats], names=[cells.repeats, cells.name])
        free[name_key(cells.name)].append(cells)
    for column in (each for each in wanted if each.name not in found):
        names = [renamed[column.name]] if column.name in renamed else [column.name, column.title]
        fitting = next((free[key] for key in map(name_key, names) if free[key]), [])
        if len(fitting) > 1:
            refuse("column_twice", column.name, names=[cells.name for cells in fitting])
        elif fitting:
            found[column.name] = fitting.pop()
        elif column.name in renamed:
            refuse("column_lacking", column.name, theirs=names[0])
    return found, doubts


def _words(name: str) -> str:
    """A name's words, without its unit and with "D35" as one word."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", readable(name, numeric=True)[0])
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def _likeness(ours: str, theirs: str) -> float:
    from rapidfuzz import fuzz

    numbers = [re.findall(r"\d+", each) for each in (ours, theirs)]
    if not ours or not theirs or (numbers[0] != numbers[1] and (numbers[0] or len(numbers[1]) > 1)):
        return 0  # D30 is not D35
    whole = fuzz.ratio(ours.replace(" ", ""), theirs.replace(" ", ""))
    short, long = sorted((ours.split(), theirs.split()), key=lambda words: len("".join(words)))

    def is_in(word: str) -> bool:
        starts = len(word) > 2 and any(other.startswith(word) for other in long)
        return starts or any(fuzz.ratio(word, other) >= 75 and word[0] == other[0] for other in long)

    # "Max dose" is spelt much like "mean dose", so the words count one by one.
    if all(map(is_in, short)) and len("".join(short)) > 1:
        return _ALIKE + (100 - _ALIKE) * max(whole, fuzz.token_sort_ratio(ours, theirs)) / 100
    return whole if whole >= 92 else 0


def _could_hold(cells: Cells, column: Column) -> bool:
    known = ~cells.gap_words
    if column.kind == "numeric":
        return 2 * cells.rows(known & cells.numbers.found) > cells.rows(known)
    if column.kind == "date":
        return bool(cells.dates.found.any())
    return column.kind != "categorical" or known.sum() <= max(12, 3 * len(column.levels))


def propose_columns(lacking: Sequence[Column], unused: Sequence[Cells]) -> dict[str, str]:
    """The file's name by the study's. Where two are about as likely, neither is proposed."""
    if not lacking or not unused:
        return {}
    theirs = [(cells, {_words(cells.name), _words(cells.label)}) for cells in unused]
    scores = {}
    for column in lacking:
        ours = {_words(column.name), _words(column.label)}
        for cells, names in theirs:
            score = max(_likeness(one, other) for one in ours for other in names)
            if score >= _ALIKE and _could_hold(cells, column):
                scores[column.name, cells.name] = score
    found: dict[str, str] = {}
    for (name, own), score in sorted(scores.items(), key=lambda item: -item[1]):
        free = (each for each in scores if each[0] not in found and each[1] not in found.values())
        rivals = [scores[each] for each in free if (each[0] == name) != (each[1] == own)]
        if name not in found and own not in found.values() and score >= max(rivals, default=0) + _LEAD:
            found[name] = own
    return found


def own_id(unused: Sequence[Cells], table: RawTable) -> str | None:
    """The file's column of patient ids, by its name or its values. Names of people are not taken."""
    named = (cells.name for cells in unused if is_patient_id(cells.name) and not cells.blank.all())
    by_values = (c.name for c in unused if guess_kind(c, ~c.gap_words, c is table.columns[0]).reason == "id")
    return next(named, None) or next(by_values, None)


def are_alike(first: Column, second: Column) -> bool:
    """Whether the names of two studies' columns are close enough to propose them as one."""
    ours, theirs = ({_words(each.name), _words(each.label)} for each in (first, second))
    return any(
        max(_likeness(one, other), _likeness(other, one)) >= _ALIKE for one in ours for other in theirs
    )
