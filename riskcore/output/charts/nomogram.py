"""A nomogram's scales, and the chart that turns two totals into a risk."""

from dataclasses import dataclass, field
from textwrap import wrap
from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from riskcore.output.charts.theme import BLUE, GRID, INK, MUTED, figure, safe

#: The width of a letter, and the room between labels, in hundredths of a scale as narrow as a report's.
_LETTER, _GAP = 1.3, 1.2
_EDGES = (-4, 104)
_ROW, _TICK = 52, 0.11
_COLOURS = {"points": MUTED, "total": MUTED, "risk": BLUE}


class _Mark(NamedTuple):
    at: float
    label: str
    #: 1 above the line, and -1 below it.
    side: int

    @property
    def extent(self) -> tuple[float, float]:
        """A label is centred on its mark, unless it would then run over an edge."""
        width = _LETTER * len(self.label)
        start = self.at - width * {"right": 0, "center": 0.5, "left": 1}[self.runs]
        return start, start + width

    @property
    def runs(self) -> str:
        half = _LETTER * len(self.label) / 2
        return "right" if self.at - half < _EDGES[0] else "left" if self.at + half > _EDGES[1] else "center"


@dataclass
class _Line:
    title: str
    kind: str
    marks: list[_Mark] = field(default_factory=list)

    def place(self, at: float, label: str, sides: tuple[int, ...]) -> bool:
        """Add the mark on the first side that has room for its label."""
        for mark in (_Mark(at, label, side) for side in sides):
            start, end = mark.extent
            taken = (other.extent for other in self.marks if other.side == mark.side)
            if all(end + _GAP <= left or right + _GAP <= start for left, right in taken):
                self.marks.append(mark)
                return True
        return False


def _lines(scale: pd.DataFrame, most: float) -> list[_Line]:
    """Every level is labelled, on further lines if need be. A number has its ends, and what else fits."""
    title, kind = scale["title"].iloc[0], scale["kind"].iloc[0]
    places = scale["points"] * (100 / most if kind in ("total", "risk") else 1)
    lines = [_Line(title, kind)]
    for i, (at, label) in enumerate(zip(places, scale["label"], strict=True)):
        if kind == "levels":
            if not any(line.place(at, label, (1, -1)) for line in lines):
                lines.append(_Line(title, kind, [_Mark(at, label, 1)]))
        elif kind == "number" and i < 2:
            lines[0].marks.append(_Mark(at, label, -1 if i == 0 or abs(at - places.iloc[0]) > 12 else 1))
        else:
            lines[0].place(at, label, (1,))
    return lines


def _traces(line: _Line, row: float) -> list[go.Scatter]:
    colour, places = _COLOURS.get(line.kind, INK), [mark.at for mark in line.marks]
    strokes = [(0 if line.kind == "levels" else min(places), row), (max(places), row), (None, None)]
    ticks = [(mark.at, mark.side * _TICK) for mark in line.marks]
    if line.kind in ("points", "total"):
        ticks += [(at, _TICK / 2) for at in np.linspace(0, 100, 5 * len(places) - 4)]
    for at, length in ticks:
        strokes += [(at, row), (at, row - length), (None, None)]
    x, y = zip(*strokes, strict=True)
    labels = go.Scatter(
        x=places,
        y=[row - mark.side * _TICK for mark in line.marks],
        mode="text",
        name=safe(line.title),
        text=[safe(mark.label) for mark in line.marks],
        textposition=[f"{'top' if mark.side > 0 else 'bottom'} {mark.runs}" for mark in line.marks],
        textfont={"color": colour},
        cliponaxis=False,
        hoverinfo="skip",
    )
    return [
        go.Scatter(x=x, y=y, mode="lines", line={"color": colour, "width": 1.3}, hoverinfo="skip"),
        labels,
    ]


def nomogram_chart(table: pd.DataFrame, most: float) -> go.Figure:
    """The scales of `wording.nomogram.scale_table`, with totals that run up to `most`."""
    lines = [line for _, scale in table.groupby("scale") for line in _lines(scale, most)]
    lower = np.array([line.kind in ("total", "risk") for line in lines])
    rows = np.arange(len(lines)) + 0.5 * lower
    titles = [
        f'<span style="color:{MUTED}">or</span> '
        if i and line.title == lines[i - 1].title
        else "<br>".join(
            f"<b>{safe(each)}</b> " for each in wrap(line.title, 26, max_lines=3, placeholder="…")
        )
        for i, line in enumerate(lines)
    ]
    bare = {"showgrid": False, "showline": False, "ticks": "", "fixedrange": True}
    drawn = figure(
        [trace for line, row in zip(lines, rows, strict=True) for trace in _traces(line, row)],
        height=int(_ROW * (rows[-1] + 1.3)) + 20,
        xaxis=bare | {"range": _EDGES, "showticklabels": False},
        yaxis=bare | {"range": [rows[-1] + 0.65, -0.65], "tickvals": rows, "ticktext": titles},
        showlegend=False,
        margin={"t": 10},
    )
    guide = {"type": "line", "y0": 0, "y1": rows[~lower][-1] + 0.3, "layer": "below", "line_color": GRID}
    return drawn.update_layout(
        shapes=[guide | {"x0": at, "x1": at, "line_width": 1} for at in range(0, 101, 10)]
    )


def contour_chart(table: pd.DataFrame, most: tuple[float, float], titles: tuple[str, str]) -> go.Figure:
    """A line for each `risk` that has room for its label, through its `total` and `competing_total`."""
    traces, taken = [], list[np.ndarray]()
    for risk, line in table.groupby("risk", sort=False):
        foot = line.iloc[0]
        at = np.array([foot["total"], foot["competing_total"]]) / most
        if len(line) < 2 or any(np.abs(at - other).max() < 0.065 for other in taken):
            continue
        taken.append(at)
        traces.append(
            go.Scatter(
                x=line["total"],
                y=line["competing_total"],
                mode="lines",
                line={"color": BLUE, "width": 1.5},
                name=f"{100 * risk:g}",
                hovertemplate=f"{100 * risk:g}%<extra></extra>",
            )
        )
    drawn = figure(
        traces,
        *titles,
        height=400,
        xaxis={"range": [0, most[0]], "minor": {"showgrid": True, "gridcolor": "#F4F7FA"}},
        yaxis={"range": [0, most[1]]},
        showlegend=False,
        margin={"t": 14},
    )
    label = {"showarrow": False, "bgcolor": "white", "font_color": BLUE, "borderpad": 0, "yanchor": "bottom"}
    notes = [label | {"x": each.x[0], "y": each.y[0], "text": each.name, "yshift": 4} for each in traces]
    return drawn.update_layout(annotations=notes)
