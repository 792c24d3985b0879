"""The matching table in words."""

import numpy as np
import pandas as pd

from riskcore.analysis.harmonise.mapping import FileMapping
from riskcore.analysis.harmonise.review import ColumnMatch, Distribution, Review
from riskcore.base.formats import count, listed, number_text, quoted, shown, significant

UNKNOWN = "unknown"


def absent_sentence(found: Review) -> str:
    names = [line.column.label for line in found.absent]
    empty = [
        line.column.label
        for line in found.lines
        if line.in_file.missing == 1 and not (line.counts or line.doubts)
    ]
    parts = (("Absent from the file", names), ("Empty in the file", empty))
    return " ".join(f"{lead}: {quoted(each, 12)}." for lead, each in parts if each)


def unused_sentence(found: Review) -> str:
    return f"Not used from the file: {quoted(found.file.unused, 12)}." if found.file.unused else ""


def headline(found: Review) -> str:
    matched = sum(line.theirs is not None for line in found.lines)
    total, doubtful = matched + len(found.absent), sum(bool(line.open) for line in found.lines)
    state = f"{doubtful:,} to check" if doubtful else "nothing in doubt"
    return f"{matched:,} of {count(total, 'column')} found, {state}"


def proposal(remedy: FileMapping) -> str:
    """What accepting it would do, as a button says it."""
    parts = [f"use “{name}”" for name in remedy.columns.values()]
    parts += [f"convert from {unit}" for unit in remedy.units.values()]
    parts += [f"multiply by {significant(factor, 4)}" for factor in set(remedy.factors.values())]
    for said in remedy.values.values():
        if any(said.values()):
            parts.append("read " + listed((f"{text} as {to or UNKNOWN}" for text, to in said.items()), 5))
        else:
            parts.append(f"treat {listed(said, 4)} as {UNKNOWN}")
    text = listed(parts)
    return text[:1].upper() + text[1:]


def meaning(value: str | float | None) -> str:
    return number_text(value) if isinstance(value, float) else value or UNKNOWN


def reading(line: ColumnMatch, mapping: FileMapping) -> str:
    """How the file's values or unit become the study's."""
    column, name = line.column, line.column.name
    if line.theirs is None or column.kind in ("identifier", "date"):
        return ""
    if unmatched := list(line.in_file.unmatched):
        return f"not matched: {listed(unmatched, 3)}"
    changed = [f"{text} → {meaning(to)}" for text, to in line.read.items() if meaning(to) != text]
    if column.kind != "numeric":
        return listed(changed, 4) if changed else listed(line.read, 4)
    if name in mapping.factors:
        return " ".join(
            [f"× {significant(mapping.factors[name], 4)}", *(["→", column.unit] if column.unit else [])]
        )
    if name in mapping.units:
        return f"{mapping.units[name]} → {column.unit}"
    return listed(changed, 3) or line.stated or (f"{column.unit} assumed" if column.unit else "as it is")


def spread(own: Distribution) -> str:
    """ "median 8.1 (0.3 to 154)", or "no: 70%, yes: 30%"."""
    parts = [f"{level}: {share * (1 - own.missing):.0%}" for level, share in list(own.shares.items())[:4]]
    parts += [f"{len(own.shares) - 4:,} more"] if len(own.shares) > 4 else []
    span = "" if np.isnan(own.low) else f"{shown(own.low)} to {shown(own.high)}"
    name, middle = ("mean", own.mean) if np.isnan(own.median) else ("median", own.median)
    if not np.isnan(middle):
        parts.append(f"{name} {shown(middle)} ({span})" if span else f"{name} {shown(middle)}")
    elif span:
        parts.append(span)
    parts += [f"“{text}”: {_percent(share)}" for text, share in list(own.unmatched.items())[:4]]
    if (empty := own.missing - sum(own.unmatched.values())) >= 0.005:
        parts.append(f"{UNKNOWN}: {empty:.0%}")
    return ", ".join(parts)


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.005 else "under 1%"


def cells(found: Review) -> pd.DataFrame:
    """A row for each column that is found or missed."""
    rows = [
        (
            line.column.name,
            line.theirs or "",
            reading(line, found.file.mapping),
            spread(line.in_study),
            spread(line.in_file),
            " ".join(doubt.notice.message for doubt in line.open),
        )
        for line in found.lines
        if line.theirs or line.is_missed or line.open
    ]
    return pd.DataFrame(rows, columns=["column", "file_column", "reading", "in_study", "in_file", "doubts"])
