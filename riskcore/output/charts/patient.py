"""One patient's charts. Risks are read off in whole percentages."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from riskcore.base.sentences import Sentence
from riskcore.models.risk.model import Value
from riskcore.output.charts.theme import BLUE, GREY, INK, band, figure, safe, series
from riskcore.output.wording import words


def _risk_figure(traces: list[Any], axis: str, highest: float, **layout: Any) -> go.Figure:
    risk_axis = {"tickformat": ".0%", "rangemode": "tozero", "range": [0, min(max(1.1 * highest, 0.05), 1)]}
    return figure(traces, safe(axis), "Risk", 340, yaxis=risk_axis, **layout)


def _hover(risks: pd.Series) -> dict[str, object]:
    return {"text": risks.map(words.in_100), "hovertemplate": "%{text}"}


def curve_chart(curves: pd.DataFrame, span: np.ndarray | None = None, cohort: bool = True) -> go.Figure:
    """Risk over time, from `wording.patient.curves`. `span` is the first's range, and the `cohort` last."""
    traces = [] if span is None else [band(curves.index, span[0], span[1], name=Sentence.BAND())]
    for i, (name, risks) in enumerate(curves.items()):
        is_cohort = cohort and i == curves.shape[1] - 1
        line = {"color": GREY, "dash": "dot", "width": 2.5} if is_cohort else series(i)["line"]
        traces.append(
            go.Scatter(x=curves.index, y=risks, name=safe(name), mode="lines", line=line, **_hover(risks))
        )
    highest = max(curves.max().max(), 0 if span is None else span.max())
    return _risk_figure(
        traces, curves.index.name, highest, hovermode="x unified", legend={"traceorder": "normal"}
    )


def sweep_chart(table: pd.DataFrame, axis: str, own: Value | None, risk: float) -> go.Figure:
    """The `risk` at each `value` of one input, and the patient's own."""
    levels = not pd.api.types.is_numeric_dtype(table["value"])
    common = {"y": table["risk"], "name": "Risk", "showlegend": False, **_hover(table["risk"])}
    if levels:
        traces = [go.Bar(x=table["value"].map(safe), marker_color=BLUE, **common)]
    else:
        traces = [go.Scatter(x=table["value"], mode="lines", line=series(0)["line"], **common)]
    if own is not None:
        marker = {"symbol": "diamond", "size": 14, "color": "white", "line": {"color": INK, "width": 2}}
        point = {"x": [safe(own) if levels else own], "y": [risk]}
        traces.append(
            go.Scatter(**point, mode="markers", marker=marker, name=Sentence.PRESENT_PLAN(), hoverinfo="skip")
        )
    highest, scale = max(table["risk"].max(), risk), "category" if levels else "linear"
    return _risk_figure(traces, axis, highest, xaxis={"type": scale}, showlegend=True)
