"""Any of our charts as a picture for print, with no browser: a Plotly figure is redrawn by Matplotlib.

It knows the traces, shapes and axes that `charts` uses, and no more. Import it only to make a file.
"""

import html
import re
import threading
import warnings
from collections.abc import Sequence
from io import BytesIO
from textwrap import fill
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
import plotly.graph_objects as go
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase
from matplotlib.patches import Polygon
from matplotlib.ticker import MaxNLocator, NullLocator
from matplotlib.transforms import blended_transform_factory

from riskcore.output.charts.theme import GREY, GRID, INK, MUTED, SYNTHETIC

#: In inches: a journal's full width of 17 cm, and the most that leaves room for a caption on a page.
WIDTH, _TALLEST = 6.69, 8.3
#: The points to a pixel of a chart that is 700 wide.
_POINTS = 72 * WIDTH / 700
#: Each serves for the letters that those before it lack.
_FONTS = (
    *("Arial", "Liberation Sans", "DejaVu Sans"),
    *("Arial Unicode MS", "Microsoft YaHei", "Noto Sans CJK JP", "WenQuanYi Zen Hei"),
)
_STYLE: dict[Any, Any] = {
    "font.family": [name for name in _FONTS if name in font_manager.get_font_names()],
    "font.size": 8,
    "text.parse_math": False,
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": GRID,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse Type 3
}
_DASHES = {
    "dot": ":",
    "dash": "--",
    "dashdot": "-.",
    "longdash": (0, (7, 3)),
    "longdashdot": (0, (7, 2, 1, 2)),
}
_SYMBOLS = {"circle": "o", "square": "s", "diamond": "D", "triangle-up": "^", "cross": "P", "x": "X"}
#: Matplotlib's style is global, and the dashboard makes files in threads.
_DRAWING = threading.Lock()


def pictures(
    panels: Sequence[tuple[str, go.Figure]], dots: dict[str, int], title: str = "", synthetic: bool = False
) -> dict[str, bytes]:
    """One picture of these titled charts, two to a row, in each format that has its `dots` to the inch."""
    across = min(len(panels), 2)
    down = -(-len(panels) // across)
    tall = max(chart.layout.height or 380 for _, chart in panels) * _POINTS / 72
    height = min(tall * down * (1 if across == 1 else 0.85) + 0.3 * bool(title), _TALLEST)
    with _DRAWING, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        page = Figure((WIDTH, height), layout="constrained")
        places = page.subfigures(down, across, squeeze=False).ravel()
        for place, (heading, chart) in zip(places, panels, strict=False):
            entries = _draw(place, chart)
            if heading:
                place.suptitle(fill(heading, 50), size=8, weight="bold")
            if entries and not chart.layout.polar.to_plotly_json() and chart.layout.showlegend is not False:
                _legend(place, entries, 84 // across, _plain(chart.layout.legend.title.text))
        if chart.layout.polar.to_plotly_json():
            _legend(page, entries, 110)
        lines = [fill(title, 105)] * bool(title) + [SYNTHETIC] * synthetic
        if lines:
            style = {"weight": "bold", "size": 9} if title else {"color": MUTED, "size": 8}
            page.suptitle("\n".join(lines), x=0.005, ha="left", **style)
        files = {kind: BytesIO() for kind in dots}
        for kind, file in files.items():
            page.savefig(file, format=kind, dpi=dots[kind], metadata={"Title": title})
    return {kind: file.getvalue() for kind, file in files.items()}


def _plain(text: object) -> str:
    return html.unescape(re.sub("<[^>]*>", "", str(text or "").replace("<br>", "\n")))


def _weight(text: str) -> str:
    return "normal" if re.sub("<b>.*?</b>|<[^>]*>", "", text).strip() else "bold"


def _colour(colour: Any, otherwise: Any = INK) -> Any:
    if isinstance(colour, str) and colour.startswith("rgba"):
        *channels, opacity = map(float, colour[5:-1].split(","))
        return *(each / 255 for each in channels), opacity
    return colour or otherwise


def _stroke(line: Any) -> dict[str, Any]:
    width = 2 if line.width is None else line.width
    return {"color": _colour(line.color), "lw": _POINTS * width, "ls": _DASHES.get(line.dash, "-")}


def _each(value: Any, otherwise: object, count: int) -> list[Any]:
    return list(value) if isinstance(value, tuple | np.ndarray) else [value or otherwise] * count


def _legend(place: FigureBase, entries: dict[str, Any], letters: int, title: str = "") -> None:
    across = max(letters // (min(max(map(len, entries)), 40) + 4), 1)
    names = [fill(name, 40) for name in entries]
    place.legend(list(entries.values()), names, loc="outside lower center", ncols=across, title=title or None)


def _draw(place: FigureBase, chart: go.Figure) -> dict[str, Any]:
    """Returns the legend's entries."""
    layout: Any = chart.layout
    traces: Any = chart.data
    panes = _polar(place, layout.polar) if layout.polar.to_plotly_json() else _panes(place, chart)
    first, entries = next(iter(panes.values())), []
    for trace in traces:
        if trace.type == "scatterpolar":
            drawn = _scatter(first, trace, np.radians(np.array(trace.theta, float)), np.array(trace.r, float))
        elif trace.type == "bar":
            drawn = _bars(first, trace)
        else:
            x = trace.x if layout.xaxis.type != "category" else pd.Index(traces[0].x).get_indexer(trace.x)
            pane = panes[trace.xaxis or "x", trace.yaxis or "y"]
            drawn = _scatter(pane, trace, np.array(x, float), np.array(trace.y, float))
        if drawn and trace.name and trace.showlegend is not False:
            entries.append((trace.legendrank or 1000, _plain(trace.name), drawn))
    if first.name != "polar":
        for (x, y), pane in panes.items():
            if pane is first or x != "x":  # a pane that lies over the first shares its axis
                _axis(pane, "x", layout[x.replace("x", "xaxis")], traces[0].x)
            _axis(pane, "y", layout[y.replace("y", "yaxis")], is_repeat=y == "y" and pane is not first)
    for shape in layout.shapes:
        _shape(panes.get((shape.xref, "y"), first), shape)
    for note in layout.annotations:
        _annotation(first, note)
    return {name: drawn for _, name, drawn in sorted(entries, key=lambda entry: entry[0])}


def _panes(place: FigureBase, chart: go.Figure) -> dict[tuple[str, str], Axes]:
    """By their axes' names. A second pane lies beside the first, over it or below it."""
    traces: Any = chart.data
    second = {(each.xaxis or "x", each.yaxis or "y") for each in traces} - {("x", "y")}
    if not second:
        return {("x", "y"): place.subplots()}
    (names,) = second
    if names == ("x", "y2"):
        first = place.subplots()
        return {("x", "y"): first, names: first.twinx()}
    if names == ("x2", "y"):
        return dict(zip([("x", "y"), names], place.subplots(1, 2), strict=True))
    heights = [np.ptp(chart.layout[name].domain) for name in ("yaxis", "yaxis2")]
    return dict(zip([("x", "y"), names], place.subplots(2, 1, height_ratios=heights), strict=True))


def _polar(place: FigureBase, polar: Any) -> dict[tuple[str, str], Axes]:
    pane: Any = place.add_subplot(projection="polar", theta_direction=-1, theta_offset=np.pi / 2)
    pane.set_xticks(np.radians(polar.angularaxis.tickvals), map(_plain, polar.angularaxis.ticktext), size=7)
    pane.set(ylim=polar.radialaxis.range, yticks=[], frame_on=False)
    pane.tick_params(pad=1)
    pane.grid(False)
    return {("x", "y"): pane}


def _axis(pane: Axes, side: str, given: Any, names: Sequence[str] = (), is_repeat: bool = False) -> None:
    axis = pane.xaxis if side == "x" else pane.yaxis
    if given.type == "log":
        pane.set(**{f"{side}scale": "log"})
        axis.set_minor_locator(NullLocator())
    if given.type == "category":
        axis.set_ticks(range(len(names)), map(_plain, names), rotation=-(given.tickangle or 0))
    elif given.tickvals is not None:
        texts = [f"{each:g}" for each in given.tickvals] if given.ticktext is None else given.ticktext
        axis.set_ticks(given.tickvals, map(_plain, texts))
        for label, text in zip(axis.get_ticklabels(), texts, strict=True):
            label.set_fontweight(_weight(text))
            label.set_color(next(iter(re.findall(r'color:(#\w+)">■', text)), INK))
    else:
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=given.dtick == 1))
        is_share = "%" in (given.tickformat or "")
        axis.set_major_formatter(lambda at, _: f"{100 * at:z.6g}%" if is_share else f"{at:z.10g}")
    if given.range is not None:
        pane.set(**{f"{side}lim": 10 ** np.array(given.range) if given.type == "log" else given.range})
    elif given.rangemode == "tozero":
        pane.set(**{f"{side}lim": (0, None)})
    axis.set_label_text(_plain(given.title.text))
    axis.set_visible(given.visible is not False)
    axis.grid(given.showgrid is not False)
    axis.set_tick_params(length=3 * bool(given.ticks), color=GREY)
    if given.showticklabels is False or is_repeat:
        axis.set_tick_params(label1On=False)
    pane.spines["bottom" if side == "x" else "left"].set_visible(bool(given.showline))


def _scatter(pane: Axes, trace: Any, x: np.ndarray, y: np.ndarray) -> Any:
    """Returns what stands for it in a legend."""
    mode, drawn = trace.mode or "lines+markers", list[Any]()
    if not len(x):
        return None
    if trace.fill == "toself":
        known = np.isfinite(x + y)
        return known.any() and pane.fill(x[known], y[known], color=_colour(trace.fillcolor), lw=0)[0]
    if "lines" in mode:
        kept = np.isfinite(y) | (not trace.connectgaps)
        drawn += pane.plot(x[kept], y[kept], **_stroke(trace.line))
    for name in ("error_x", "error_y") if trace.type == "scatter" else ():
        if (bars := trace[name]).array is not None:
            reach: Any = {f"{name[-1]}err": np.array([bars.arrayminus, bars.array], float).clip(0)}
            thick = _POINTS * (bars.thickness or 2)
            pane.errorbar(x, y, **reach, fmt="none", ecolor=_colour(bars.color), elinewidth=thick)
    if "markers" in mode:
        symbols = np.array(_each(trace.marker.symbol, "circle", len(x)))
        areas = (0.8 * _POINTS * np.array(_each(trace.marker.size, 6, len(x)), float)) ** 2
        for at, symbol in enumerate(dict.fromkeys(symbols)):
            own, colour = symbols == symbol, _colour(trace.marker.color)
            style = {"edgecolors": colour, "facecolors": "none" if symbol.endswith("-open") else colour}
            shape = _SYMBOLS[symbol.removesuffix("-open")]
            points = pane.scatter(x[own], y[own], areas[own], marker=shape, zorder=3, **style)
            drawn += [] if at else [points]
    if mode == "text":
        texts = [f"{each:.0%}" for each in y] if trace.texttemplate else trace.text
        places = _each(trace.textposition, "middle center", len(x))
        for left, height, text, where in zip(x, y, texts, places, strict=True):
            up, across = where.split()
            ha = {"left": "right", "right": "left"}.get(across, "center")
            va = {"top": "bottom", "bottom": "top"}.get(up, "center")
            pane.text(left, height, _plain(text), ha=ha, va=va, color=_colour(trace.textfont.color), size=7.5)
    return tuple(drawn)


def _bars(pane: Axes, trace: Any) -> Any:
    """Only those that lie in rows."""
    bars = pane.barh(trace.y, trace.x, color=_colour(trace.marker.color))
    return len(bars) and bars


def _in_units(pane: Axes, item: Any) -> Any:
    """Plotly places a thing by the data, or by shares of the pane, along each axis apart."""
    ways = ((ref or "x").endswith(("paper", "domain")) for ref in (item.xref, item.yref))
    return blended_transform_factory(*(pane.transAxes if share else pane.transData for share in ways))


def _shape(pane: Axes, shape: Any) -> None:
    common = {"transform": _in_units(pane, shape), "zorder": 0.4 if shape.layer == "below" else 2}
    x0, x1, y0, y1 = shape.x0, shape.x1, shape.y0, shape.y1
    if shape.type == "line":
        pane.plot([x0, x1], [y0, y1], scalex=False, scaley=False, **_stroke(shape.line), **common)
    else:
        corners: Any = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
        if shape.type == "path":
            corners = np.array(re.findall(r"([\d.]+),([\d.]+)", shape.path), float)
        pane.add_artist(Polygon(corners, color=_colour(shape.fillcolor), lw=0, **common))
    if shape.label.text:
        offset: Any = {"xytext": (3, 2), "textcoords": "offset points"}
        pane.annotate(_plain(shape.label.text), (x0, y0), xycoords=_in_units(pane, shape), **offset)


def _annotation(pane: Axes, note: Any) -> None:
    has_arrow = note.showarrow is not False
    shift = (note.ax, -note.ay) if has_arrow else (note.xshift or 0, note.yshift or 0)
    pane.annotate(
        _plain(note.text),
        (note.x, note.y),
        (_POINTS * shift[0], _POINTS * shift[1]),
        xycoords=_in_units(pane, note),
        textcoords="offset points",
        ha=note.xanchor or "center",
        va=note.yanchor or "center",
        color=_colour(note.font.color),
        weight=_weight(note.text),
        arrowprops={"arrowstyle": "-", "color": INK} if has_arrow else None,
        bbox={"color": note.bgcolor, "pad": 0.5} if note.bgcolor else None,
    )
