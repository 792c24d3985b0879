"""Find the header among the top rows of a grid, and name the columns from it."""

import re
from collections.abc import Sequence, Set

from riskcore.data.cohort.columns.cells import GAP_WORDS
from riskcore.data.cohort.columns.labels import name_key, tidy
from riskcore.data.cohort.columns.units import known_unit

Row = Sequence[str]
_VALUE = re.compile(r"[<>+\-−]? ?[\d.,][\d.,/: \-]*([eET][+\-]?[\d:]+)?%?")


def is_value(cell: str) -> bool:
    """Whether a cell looks like a number or a date, as names seldom do."""
    return _VALUE.fullmatch(cell) is not None


def filled(row: Row) -> int:
    return sum(map(bool, row))


def find_header(rows: Sequence[Row], names: Set[str]) -> int:
    """The position of the row of names: the one with most of the `names` sought, or the first wide one."""
    named = [len(names & {name_key(cell) for cell in row}) for row in rows] if names else [0]
    if max(named) > 1:
        return named.index(max(named))
    if commented := _comment_rows(rows):
        return commented + find_header(rows[commented:], frozenset())
    width = max(map(filled, rows))
    wide = [position for position, row in enumerate(rows) if 2 * filled(row) > width]
    return next((position for position in wide if not _is_title(rows, position)), wide[0])


def _comment_rows(rows: Sequence[Row]) -> int:
    """How many rows at the top begin with a mark such as #, where a row of names follows them."""
    mark = re.match(r"#|//|[%!*]", rows[0][0])
    first = next(
        (at for at, row in enumerate(rows) if mark and filled(row) and not row[0].startswith(mark[0])), 0
    )
    if not first or not _only_words(rows[first]):
        return 0
    names, *below = rows[first:]
    # Under a header such as "#, Sex, Ward", the next row is a patient: its cells recur or no number follows.
    recurs = any(cell and cell == name for row in below for cell, name in zip(row, names, strict=True))
    return first if not recurs and (first > 1 or any(is_value(cell) for row in below for cell in row)) else 0


def describing_rows(body: Sequence[Row]) -> int:
    """How many of the first rows describe the columns: all words, none of them found again, above numbers."""
    for number in range(min(4, len(body) // 3), 0, -1):
        top, columns = body[:number], list(zip(*body[number:], strict=True))
        numeric = [at for at, cells in enumerate(columns) if sum(map(is_value, cells)) > 0.8 * filled(cells)]
        if len(numeric) > 1 and all(
            _only_words(row)
            and all(row[at] and not re.match(r"[<>≤≥]? ?\d", row[at]) for at in numeric)
            and not any(cell and cell in cells for cell, cells in zip(row, columns, strict=True))
            for row in top
        ):
            return number
    return 0


def header_span(rows: Sequence[Row], position: int, may_rise: bool) -> tuple[int, int]:
    """The first row and the number of rows of the header that includes this row."""
    if (
        may_rise
        and position
        and not rows[position - 1][0].startswith("#")
        and _groups(rows[position - 1], rows[position])
    ):
        return position - 1, 2
    if position + 2 < len(rows) and _continues(rows[position], rows[position + 1], rows[position + 2 :]):
        return position, 2
    return position, 1


def name_columns(header: Sequence[Row]) -> list[tuple[str, str, str]]:
    """Each column's name, label and unit. A heading spans the empty cells to its right."""
    *above, last = [[tidy(cell) for cell in row] for row in header]
    if above and _are_units(last):
        units = [_unit(cell) if cell else "" for cell in last]
        return [(name, "", unit) for (name, _, _), unit in zip(name_columns(above), units, strict=True)]
    if len(above) == 1 and _are_labels(above[0], last):
        return [(name, label, "") for name, label in zip(above[0], last, strict=True)]
    spread = [
        [wide if own or low else "" for own, wide, low in zip(row, _spread(row), last, strict=True)]
        for row in above
    ]
    return [
        (" ".join(dict.fromkeys(filter(None, parts))), "", "") for parts in zip(*spread, last, strict=True)
    ]


def _spread(row: Row) -> list[str]:
    spread = [""]
    for cell in row:
        spread.append(cell or spread[-1])
    return spread[1:]


def _reach(row: Row) -> int:
    return max((position for position, cell in enumerate(row) if cell), default=-1)


def _only_words(row: Row) -> bool:
    cells = [cell for cell in row if cell]
    return bool(cells) and not any(is_value(cell) or cell.lower() in GAP_WORDS for cell in cells)


def _is_title(rows: Sequence[Row], position: int) -> bool:
    """A title that has a separator in it, or a line such as "Exported:, 3 May", above a better header."""
    row = rows[position]
    remark = row[0].startswith("# ") or row[0].endswith(":")
    for below in range(position + 1, min(position + 10, len(rows) - 1)):
        candidate = rows[below]
        if _only_words(candidate) and filled(candidate) >= filled(row) and filled(rows[below + 1]):
            apart = not filled(rows[below - 1])
            unlike_data = any(is_value(cell) for later in rows[below + 1 : below + 4] for cell in later)
            if _reach(candidate) > _reach(row):
                return bool(candidate[0] or apart) and (apart or unlike_data or remark)
            return (
                unlike_data
                and (apart or remark)
                and below - position < 5
                and not _holds_data(rows[position + 1 : below])
            )
    return False


def _holds_data(rows: Sequence[Row]) -> bool:
    return any(is_value(cell) for row in rows if not row[0].endswith(":") for cell in row)


def _repeats(names: Row) -> int:
    return len(names) - len(set(names) - {""})


def _groups(upper: Row, lower: Row) -> bool:
    """Whether the upper row has headings such as "Visit 1" that tell the lower row's names apart."""
    joined = [name for name, _, _ in name_columns([upper, lower])]
    return filled(upper) > 1 and _repeats(joined) < _repeats(lower)


def _groups_all(upper: Row, lower: Row) -> bool:
    """Whether the upper row writes a heading out again above each of the names that it spans."""
    return filled(upper) > len(set(upper) - {""}) and filled(lower) >= filled(upper)


def _continues(upper: Row, lower: Row, body: Sequence[Row]) -> bool:
    """Whether the lower row is more header, and no patient: it has only words, even above numbers."""
    if set(lower) - {""} == {"-"}:
        return True
    if not _only_words([cell for cell in lower if cell != "-"]):
        return False
    numeric = [
        position
        for position, column in enumerate(zip(*body, strict=True))
        if 2 * sum(map(is_value, column)) > filled(column)
    ]
    words = [lower[position] for position in numeric if lower[position]]
    if words and _are_units(lower):
        return True
    if (
        len(words) > 1
        and len(words) == len(numeric)
        and (_are_labels(upper, lower) or _groups_all(upper, lower))
    ):
        return True
    return len(words) > 1 and any(lower[position] and not upper[position] for position in numeric)


def _unit(cell: str) -> str:
    return "" if cell == "-" else cell.strip("()[]")


def _are_units(row: Row) -> bool:
    units = [unit for unit in map(_unit, row) if unit]
    known = sum(known_unit(unit) is not None for unit in units)
    return 2 * known > len(units) if units else "-" in row


def _are_labels(names: Row, row: Row) -> bool:
    """Whether every column has both a name and a description of its own."""
    paired = all(bool(name) == bool(cell) for name, cell in zip(names, row, strict=True))
    return paired and len(set(names)) == len(set(row)) and len(set(names) - {""}) == filled(names)
