"""A column's distribution in the study and in the file, one above the other, on one axis."""

from html import escape

import numpy as np

from riskcore.analysis.harmonise.review import ColumnMatch, Distribution
from riskcore.output.wording import matching as wording

_COLOURS = ("#9CC3DC", "#0B6496", "#E0A23C", "#5B9E7A", "#A5679B", "#7B8794")


def spreads(line: ColumnMatch) -> str:
    both = {"Study": line.in_study, "File": line.in_file}
    ends = [end for each in both.values() for end in (each.low, each.high, each.mean) if not np.isnan(end)]
    levels = list(dict.fromkeys(level for each in both.values() for level in each.shares))
    rows = (
        f"<span>{title}</span><span class=axis>{_bar(own, levels) or _box(own, ends)}</span>"
        f"<span>{escape(said)}</span>"
        for title, own in both.items()
        if (said := wording.spread(own))
    )
    return f'<div class="spreads">{"".join(rows)}</div>'


def _mark(kind: str, left: float, width: float, more: str = "") -> str:
    return f'<i class="{kind}" style="left:{left:.1%};width:{width:.1%};{more}"></i>'


def _bar(own: Distribution, levels: list[str]) -> str:
    marks, left = [], 0.0
    for at, level in enumerate(levels):
        if share := own.shares.get(level, 0) * (1 - own.missing):
            marks.append(_mark("share", left, share, f"background:{_COLOURS[at % len(_COLOURS)]}"))
            left += share
    for share in own.unmatched.values() if own.shares or own.missing == 1 else ():
        marks.append(_mark("share unmatched", left, share))
        left += share
    return "".join(marks)


def _box(own: Distribution, ends: list[float]) -> str:
    """A box plot: the range, the middle half where it is known, and the median."""
    if not ends:
        return ""
    low, span = min(ends), max(ends) - min(ends) or 1
    middle = own.mean if np.isnan(own.median) else own.median
    parts = {"range": (own.low, own.high), "half": (own.lower, own.upper), "middle": (middle, middle)}
    return "".join(
        _mark(kind, (start - low) / span, (end - start) / span)
        for kind, (start, end) in parts.items()
        if not np.isnan(start)
    )
