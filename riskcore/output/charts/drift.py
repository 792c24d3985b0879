"""A model's performance as the years go by."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from riskcore.analysis.evidence.drift import alarms
from riskcore.output.charts.evidence import LEGEND
from riskcore.output.charts.theme import BLUE, INK, MUTED, ORANGE, error_bars, figure, safe, series, tint


def _points(
    periods: pd.DataFrame, name: str, value: pd.Series, low: pd.Series, high: pd.Series
) -> go.Scatter:
    """A period that is too small to judge is hollow."""
    return go.Scatter(
        x=periods["group"].map(safe),
        y=value,
        name=name,
        mode="markers",
        marker={
            "color": BLUE,
            "size": 9,
            "symbol": np.where(periods["remark"] == "", "circle", "circle-open"),
        },
        error_y=error_bars(value, low, high, color=BLUE),
    )


def _by_period(traces: list[go.Scatter], title: str, **axis: Any) -> go.Figure:
    slanted = {"tickangle": -45} if sum(map(len, traces[0].x)) > 40 else {}
    return figure(traces, "", title, 380, xaxis={"type": "category", "showgrid": False} | slanted, yaxis=axis)


def events_chart(periods: pd.DataFrame) -> go.Figure:
    """The observed risk in each period, beside the mean risk that the model gave."""
    low, high = (periods[f"oe_{end}"] * periods["predicted"] for end in ("low", "high"))
    expected = go.Scatter(x=periods["group"].map(safe), y=periods["predicted"], name="Expected", **series(1))
    traces = [expected, _points(periods, "Observed", periods["observed"], low, high)]
    return _by_period(traces, "Patients with the event", tickformat=".1~%", rangemode="tozero")


def auc_chart(periods: pd.DataFrame, overall: float) -> go.Figure:
    points = _points(periods, "AUC", periods["auc"], periods["auc_low"], periods["auc_high"])
    lowest = max(np.nanmin([0.5, periods["auc_low"].min() - 0.02]), 0)
    drawn = _by_period([points], "AUC", range=[lowest, 1.01], hoverformat=".2f")
    return drawn.add_hline(overall, line={"color": MUTED, "dash": "dot", "width": 1})


def cusum_chart(chart: pd.DataFrame) -> go.Figure:
    """The sum for more events rises, and that for fewer is drawn downward."""
    limit, at = chart["limit"].iloc[0], chart["patients"]
    traces = [
        go.Scatter(
            x=at,
            y=sign * chart[side],
            name=f"{side.capitalize()} events than predicted",
            mode="lines",
            line={"color": colour, "width": 2.5},
            customdata=chart[["when", side]],
            hovertemplate="%{customdata[0]}, patient %{x:,}: %{customdata[1]:.1f}<extra></extra>",
        )
        for side, sign, colour in (("more", 1, ORANGE), ("fewer", -1, BLUE))
    ]
    dashed = {"color": INK, "dash": "dash", "width": 1}
    ends = [0, at.iloc[-1], None] * 2
    traces.append(
        go.Scatter(x=ends, y=np.repeat([limit, -limit], 3), name="Limit", mode="lines", line=dashed)
    )
    ticks: dict[int, str] = {}
    for patients, when in chart.drop_duplicates("when")[["patients", "when"]].to_numpy():
        if patients - max(ticks, default=-np.inf) >= at.iloc[-1] / 8:
            ticks[patients] = when
    drawn = figure(
        traces,
        "Patients, in order of date",
        "Evidence of drift",
        400,
        xaxis={"tickvals": list(ticks), "ticktext": list(ticks.values()), "range": [0, at.iloc[-1]]},
        yaxis={"range": [-1.15 * max(limit, chart["fewer"].max()), 1.15 * max(limit, chart["more"].max())]},
        legend=LEGEND,
    )
    for alarm in alarms(chart):
        began = at[at < alarm.began["patients"]].to_numpy().max(initial=0)
        colour = ORANGE if alarm.side == "more" else BLUE
        drawn.add_vrect(began, alarm.raised["patients"], fillcolor=tint(colour), line_width=0, layer="below")
    return drawn
