"""The paper's radars and its trade-off chart. Each point carries its candidate's name as custom data."""

import pandas as pd
import plotly.graph_objects as go

from riskcore.charts.theme import BLUE, GREEN, GRID, INK, MUTED, figure, series, tint
from riskcore.metrics import Choice
from riskcore.studies import words

CAUGHT, CLEARED = "Cases caught (TPR)", "Others cleared (TNR)"
_SPOKES = {
    "nb": "Bayes",
    "lr": "Logistic",
    "ann": "Network",
    "svm": "SVM",
    "c45": "C4.5",
    "lmt": "LMT",
    "rf": "Forest",
}


def radar_tables(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """By title, from one half of the candidates: one for each resampling and each swept classifier."""
    spokes = table["learner"].map(lambda name: _SPOKES.get(name, f"{name[3:]}-NN"))
    order = table["learner"].map(list(words.LEARNERS).index)
    grid = table.assign(spoke=spokes).iloc[order.argsort(kind="stable")]
    resamplers = [name for name in words.RESAMPLERS if (table["treatment"] == name).any()]
    shown = [name for name in resamplers if name != "none"] or resamplers
    found = {words.RESAMPLERS[name]: grid[grid["treatment"] == name] for name in shown}
    for learner, rows in grid.dropna(subset="penalty").groupby("learner", sort=False):
        rows = rows.sort_values("penalty")
        found[f"{words.LEARNERS[learner]}, by penalty"] = rows.assign(
            spoke=[f"{each:g}:1" for each in rows["penalty"]]
        )
    return found


def radar(table: pd.DataFrame) -> go.Figure:
    closed = pd.concat([table, table[:1]])
    traces = [
        go.Scatterpolar(
            r=closed[rate],
            theta=closed["spoke"],
            customdata=closed[["name"]],
            text=closed["name"].map(words.candidate),
            name=title,
            mode="lines+markers",
            hovertemplate="%{text}<br>" + title + ": %{r:.0%}<extra></extra>",
            unselected={"marker": {"opacity": 1}},
            **series(i),
        )
        for i, (rate, title) in enumerate((("tpr", CAUGHT), ("tnr", CLEARED)))
    ]
    radial = {
        "range": [0, 1.03],
        "tickvals": [0.25, 0.5, 0.75, 1],
        "ticktext": ["", "50%", "", "100%"],
        "gridcolor": GRID,
    }
    polar = {
        "radialaxis": (
            radial
            | {
                "showline": False,
                "ticks": "",
                "angle": 165,
                "tickangle": 165,
                "tickfont": {"size": 11, "color": MUTED},
            }
        ),
        "angularaxis": {
            "type": "category",
            "direction": "clockwise",
            "gridcolor": GRID,
            "linecolor": GRID,
            "ticks": "",
        },
    }
    legend = {"y": -0.1, "yanchor": "top", "x": 0.5, "xanchor": "center"}
    margin = {"l": 56, "r": 56, "t": 26, "b": 10}
    return figure(
        traces,
        height=330,
        polar=polar,
        legend=legend,
        margin=margin,
        clickmode="event+select",
        dragmode="zoom",
    )


def candidate_points(table: pd.DataFrame) -> pd.DataFrame:
    """One half of the candidates table, with the `label` and `group` that `trade_off` needs."""
    groups = table["treatment"].map(lambda name: words.RESAMPLERS.get(name, "Penalty"))
    return table.assign(label=table["name"].map(words.candidate), group=groups)


def trade_off(
    points: pd.DataFrame, choice: Choice, lower: float, upper: float, picked: str | None = None
) -> go.Figure:
    """Points have a `name`, `label`, `group`, `tpr` and `tnr`. The shaded corner is past both lines."""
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
        for i, (group, rows) in enumerate(points.groupby("group", sort=False))
    ]
    top = max(lower, upper)
    corner = f"M{lower},1 L{lower},{top} L{top},{top} L{top},{lower} L1,{lower} L1,1 Z"
    shapes: list[dict[str, object]] = [
        {"type": "path", "path": corner, "fillcolor": tint(GREEN, 0.12), "line_width": 0, "layer": "below"}
    ]
    notes = []
    for level, dash, word, side in ((lower, "dash", "Lower", "top"), (upper, "solid", "Upper", "bottom")):
        line = {"type": "line", "line": {"color": MUTED, "width": 1.2, "dash": dash}, "layer": "below"}
        shapes += [
            line | {"x0": 0, "x1": 1, "y0": level, "y1": level},
            line | {"x0": level, "x1": level, "y0": 0, "y1": 1},
        ]
        notes.append(
            {
                "x": 0.005,
                "y": level,
                "text": f"{word} line {level:.0%}",
                "showarrow": False,
                "xanchor": "left",
                "yanchor": side,
            }
        )
    best = points.iloc[choice.winner]
    title = "Nearest" if choice.hero is None else "Hero"
    notes.append(
        {
            "x": best["tnr"],
            "y": best["tpr"],
            "text": f"<b>{title}</b>",
            "ax": 45,
            "ay": -45,
            "standoff": 6,
            "arrowcolor": INK,
            "bgcolor": "white",
        }
    )
    if len(ring := points[points["name"] == picked]):
        marker = {"symbol": "circle-open", "size": 20, "color": BLUE, "line": {"width": 2}}
        traces.append(
            go.Scatter(
                x=ring["tnr"],
                y=ring["tpr"],
                mode="markers",
                marker=marker,
                hoverinfo="skip",
                showlegend=False,
            )
        )
    axis = {"range": [-0.01, 1.02], "tickformat": ".0%", "dtick": 0.2, "showgrid": False}
    return figure(
        traces,
        CLEARED,
        CAUGHT,
        520,
        xaxis=axis,
        yaxis=axis,
        shapes=shapes,
        annotations=notes,
        clickmode="event+select",
    )
