"""The paper's radars: a spoke for each candidate, whose name its points carry as custom data.

The spokes leave a gap at the top, where the scale is written clear of the data.
"""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from riskcore.analysis.evidence.ranking import FINALIST, HERO, NEAREST
from riskcore.output.charts.compare import LINE_DASHES, RATES
from riskcore.output.charts.theme import GREEN, GREY, INK, MUTED, YELLOW, figure, series, tint
from riskcore.output.wording import words
from riskcore.stats.learners.registry import LEARNERS

#: For each standing: the sign beside its spoke, the colour of its words, and the colour behind its spoke.
MARKS = {
    HERO: ("★", "#8A5A00", tint(YELLOW, 0.42)),
    FINALIST: ("✓", GREEN, tint(GREEN, 0.17)),
    NEAREST: ("◆", INK, tint(GREY, 0.35)),
}
#: In degrees: the least gap between the last spoke and the first, and how far a mark reaches either way.
_GAP, _REACH = 54, 11
_DISC, _WEB = "#F5F8FA", "#D9E1E9"


def radar_tables(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each radar's table by its title: one for each resampling and each swept classifier of one half."""
    order = table["learner"].map(list(LEARNERS).index)
    spokes = [LEARNERS[name].label for name in table["learner"]]
    grid = table.assign(spoke=spokes).iloc[order.argsort(kind="stable")]
    found = {title: grid[grid["treatment"] == name] for name, title in words.RESAMPLERS.items()}
    for learner, rows in grid.dropna(subset="penalty").groupby("learner", sort=False):
        rows = rows.sort_values("penalty")
        found[f"{LEARNERS[learner].title}, by penalty"] = rows.assign(
            spoke=[f"{each:g}:1" for each in rows["penalty"]]
        )
    return {title: rows for title, rows in found.items() if len(rows)}


def radar(table: pd.DataFrame, lower: float, upper: float) -> go.Figure:
    """One of `radar_tables` as a radar, with each candidate's `standing`, and the two lines as rings."""
    gap = max(_GAP, 360 / len(table))
    angles = np.linspace(gap / 2, 360 - gap / 2, len(table))
    reach = min(0.42 * (360 - gap) / max(len(table) - 1, 1), _REACH)
    ends = _GAP / 2 - _REACH, 360 - _GAP / 2 + _REACH
    wedges = [
        _wedge(angle - reach, angle + reach, MARKS[standing][2], standing)
        for angle, standing in zip(angles, table["standing"], strict=True)
        if standing in MARKS
    ]
    web = {"color": _WEB, "width": 1}
    spokes = _backdrop([0, 1, None] * len(table), np.repeat(angles, 3), line=web)
    rings = [
        _arc(level, *ends, name=f"{name} {level:.0%}", line={"color": INK, "width": 1.3, "dash": dash})
        for (name, dash), level in zip(LINE_DASHES.items(), (lower, upper), strict=True)
    ]
    scale = [0.5, 0.75, 1]
    traces = [
        _wedge(*ends, _DISC),
        *wedges,
        spokes,
        *(_arc(level, *ends, line=web) for level in (0.25, *scale)),
        _backdrop(scale, [0] * 3, mode="text", texttemplate="%{r:.0%}", textfont_color=MUTED),
        _area(table["tpr"], angles),
        *rings,
        *(_points(table, rate, angles, i) for i, rate in enumerate(RATES)),
    ]
    polar = {
        "bgcolor": "rgba(0,0,0,0)",
        "radialaxis": {"range": [0, 1.07], "visible": False},
        "angularaxis": {
            "direction": "clockwise",
            "tickvals": angles,
            "ticktext": [_label(row.spoke, row.standing) for row in table.itertuples()],
            "showgrid": False,
            "showline": False,
            "ticks": "outside",  # unseen, to keep a label off a point at 100%
            "ticklen": 4,
            "tickcolor": "white",
        },
    }
    return figure(
        traces,
        height=460,
        polar=polar,
        showlegend=False,
        legend={"yref": "container", "y": 0, "x": 0.5, "xanchor": "center"},
        margin={"l": 72, "r": 72, "t": 70, "b": 64},
        clickmode="event+select",
        dragmode="zoom",
    )


def _label(spoke: str, standing: str) -> str:
    if standing not in MARKS:
        return f"{spoke}<br>{standing.lower()}" if standing else spoke
    sign, colour, _ = MARKS[standing]
    text = f"{sign} {spoke}" if standing == FINALIST else f"{spoke}<br>{sign} {standing}"
    return f'<span style="color:{colour}"><b>{text}</b></span>'


def _backdrop(r: Any, theta: Any, **style: Any) -> go.Scatterpolar:
    """What cannot be pointed at, so that a click always finds a candidate."""
    return go.Scatterpolar(
        {"r": r, "theta": theta, "mode": "lines", "hoverinfo": "skip", "showlegend": "name" in style} | style
    )


def _sweep(start: float, end: float) -> list[float]:
    return np.linspace(start, end, 2 + int((end - start) / 4)).round(1).tolist()


def _arc(level: float, start: float, end: float, **style: Any) -> go.Scatterpolar:
    theta = _sweep(start, end)
    return _backdrop([level] * len(theta), theta, **style)


def _wedge(start: float, end: float, colour: str, standing: str = "") -> go.Scatterpolar:
    theta = _sweep(start, end)
    r = [0, *[1] * len(theta)]
    return _backdrop(r, [start, *theta], fill="toself", fillcolor=colour, line_width=0, meta=standing)


def _area(rates: pd.Series, angles: np.ndarray) -> go.Scatterpolar:
    colour = tint(series(0)["line"]["color"], 0.13)
    return _backdrop([0, *rates.fillna(0)], [0, *angles], fill="toself", fillcolor=colour, line_width=0)


def _points(table: pd.DataFrame, rate: str, angles: np.ndarray, index: int) -> go.Scatterpolar:
    style = series(index)
    sizes = np.where(table["standing"].isin([HERO, NEAREST]), 14, 10)
    return go.Scatterpolar(
        r=table[rate],
        theta=angles,
        customdata=table[["name"]],
        text=[f"{words.candidate(row['name'])}<br>It {words.rates(row)}" for _, row in table.iterrows()],
        name=RATES[rate],
        mode="lines+markers",
        line=style["line"] | {"dash": "solid"},
        marker=style["marker"] | {"size": sizes, "opacity": 1, "line": {"color": "white", "width": 1.5}},
        unselected={"marker": {"opacity": 1}},
        hovertemplate="%{text}<extra></extra>",
    )


def key_html(standings: pd.Series, lower: float, upper: float) -> str:
    """The one legend that serves all the radars, styled by `assets/radars.css`."""
    entries = [
        (f'<i class="{style["symbol"]}" style="color:{style["color"]}"></i>', title)
        for i, title in enumerate(RATES.values())
        for style in [series(i)["marker"]]
    ]
    entries += [
        (f'<i class="{dash}"></i>', f"{name} {level:.0%}")
        for (name, dash), level in zip(LINE_DASHES.items(), (lower, upper), strict=True)
    ]
    entries += [
        (f'<b style="color:{colour};background:{behind}">{sign}</b>', standing)
        for standing, (sign, colour, behind) in MARKS.items()
        if (standings == standing).any()
    ]
    return f'<div class="radar-key">{"".join(f"<span>{sign}{text}</span>" for sign, text in entries)}</div>'
