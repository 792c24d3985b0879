"""The paper's trade-off chart. Each point carries its candidate's name as custom data."""

import pandas as pd
import plotly.graph_objects as go

from riskcore.output.charts.theme import BLUE, GREEN, INK, MUTED, figure, series, tint
from riskcore.output.wording import words
from riskcore.stats.metrics import Choice

RATES = {"tpr": "Cases caught (TPR)", "tnr": "Others cleared (TNR)"}
#: All that a candidate is judged by.
CANDIDATE_FIGURES = RATES | {"auc": "AUC"}
LINE_DASHES = {"Lower line": "dash", "Upper line": "solid"}
RISK_MODEL = "Risk model, at every cut-off"
#: A treatment keeps its mark, whichever candidates there are and in whatever order they arrive.
_TREATMENTS = (*words.RESAMPLERS.values(), "Penalty")


def candidate_points(table: pd.DataFrame) -> pd.DataFrame:
    """One half of the candidates table, with the `label` and `group` that `trade_off` needs."""
    groups = table["treatment"].map(lambda name: words.RESAMPLERS.get(name, "Penalty"))
    return table.assign(label=table["name"].map(words.candidate), group=groups)


def trade_off(
    points: pd.DataFrame,
    choice: Choice,
    lower: float,
    upper: float,
    picked: str | None = None,
    curve: pd.DataFrame | None = None,
) -> go.Figure:
    """Points have a `name`, `label`, `group`, `tpr` and `tnr`. The shaded corner is past both lines.

    `curve` is the risk model's `tpr` and `tnr` at each cut-off, in the same patients.
    """
    groups = dict(list(points.groupby("group", sort=False)))
    order = _TREATMENTS if groups.keys() <= set(_TREATMENTS) else tuple(groups)
    traces = [
        go.Scatter(
            x=rows["tnr"],
            y=rows["tpr"],
            customdata=rows[["name"]],
            text=rows["label"],
            name=group,
            mode="markers",
            marker=series(i)["marker"] | {"size": 10, "opacity": 0.8},
            unselected={"marker": {"opacity": 0.8}},
            hovertemplate="%{text}<br>Catches %{y:.0%}, clears %{x:.0%}<extra></extra>",
        )
        for i, group in enumerate(order)
        if (rows := groups.get(group)) is not None
    ]
    if curve is not None:
        # It takes no hover, so that a click near it still finds a candidate.
        style = {"mode": "lines", "line": {"color": INK, "width": 2.5}, "hoverinfo": "skip"}
        traces.insert(
            0, go.Scatter(x=curve["tnr"], y=curve["tpr"], name=RISK_MODEL, legendrank=2000, **style)
        )
    if len(ring := points[points["name"] == picked]):
        marker = {"symbol": "circle-open", "size": 20, "color": BLUE, "line": {"width": 2}}
        style = {"mode": "markers", "marker": marker, "hoverinfo": "skip"}
        traces.append(go.Scatter(x=ring["tnr"], y=ring["tpr"], showlegend=False, **style))
    axis = {"range": [-0.01, 1.02], "tickformat": ".0%", "dtick": 0.2, "showgrid": False}
    drawn = figure(traces, RATES["tnr"], RATES["tpr"], 560, xaxis=axis, yaxis=axis, clickmode="event+select")
    _draw_lines(drawn, lower, upper)
    best, title = points.iloc[choice.winner], "Nearest" if choice.hero is None else "Hero"
    arrow = {"ax": 45, "ay": -45, "standoff": 6, "arrowcolor": INK, "bgcolor": "white"}
    return drawn.add_annotation(x=best["tnr"], y=best["tpr"], text=f"<b>{title}</b>", **arrow)


def _draw_lines(drawn: go.Figure, lower: float, upper: float) -> None:
    """Both threshold lines on both axes, and the corner that lies past them."""
    top = max(lower, upper)
    corner = f"M{lower},1 L{lower},{top} L{top},{top} L{top},{lower} L1,{lower} L1,1 Z"
    drawn.add_shape(type="path", path=corner, fillcolor=tint(GREEN, 0.12), line_width=0, layer="below")
    sides = ("top", "bottom") if lower <= upper else ("bottom", "top")
    for (name, dash), level, side in zip(LINE_DASHES.items(), (lower, upper), sides, strict=True):
        line = {"type": "line", "line": {"color": MUTED, "width": 1.2, "dash": dash}, "layer": "below"}
        drawn.add_shape(line, x0=0, x1=1, y0=level, y1=level)
        drawn.add_shape(line, x0=level, x1=level, y0=0, y1=1)
        text = f"{name} {level:.0%}"
        drawn.add_annotation(x=0.005, y=level, text=text, showarrow=False, xanchor="left", yanchor=side)
