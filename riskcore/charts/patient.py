"""One patient's charts. Risks are read off in whole percentages."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from riskcore.charts.theme import BLUE, GREY, INK, MUTED, ORANGE, band, figure, safe, series
from riskcore.risk.model import Value
from riskcore.wording import words

_RISK_AXIS = {"tickformat": ".0%", "rangemode": "tozero"}


def _risk_axis(highest: float) -> dict[str, object]:
    return _RISK_AXIS | {"range": [0, min(max(1.1 * highest, 0.05), 1)]}


def _hover(risks: pd.Series) -> dict[str, object]:
    return {"text": risks.map(words.in_100), "hovertemplate": "%{text}"}


def curve_chart(curves: pd.DataFrame, axis: str, span: np.ndarray | None = None) -> go.Figure:
    """For `PatientView.curves`, whose last column is the cohort. `span` is the first column's (low, high)."""
    traces = [] if span is None else [band(curves.index, span[0], span[1], name="With plausible unknowns")]
    for i, (name, risks) in enumerate(curves.items()):
        line = {"color": GREY, "dash": "dot", "width": 2.5} if i == curves.shape[1] - 1 else series(i)["line"]
        traces.append(
            go.Scatter(x=curves.index, y=risks, name=safe(name), mode="lines", line=line, **_hover(risks))
        )
    highest = max(curves.max().max(), 0 if span is None else span.max())
    return figure(
        traces,
        safe(axis),
        "Risk",
        340,
        yaxis=_risk_axis(highest),
        hovermode="x unified",
        legend={"traceorder": "normal"},
    )


def reasons_chart(table: pd.DataFrame) -> go.Figure:
    change = table["change"] * 100
    trace = go.Bar(
        x=change,
        y=table["reason"].map(safe),
        orientation="h",
        marker_color=np.where(change > 0, ORANGE, BLUE),
        text=[f"{each:+.1f}".replace("-", "−") if abs(each) >= 0.05 else "about 0" for each in change],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    reach = max(change.abs().max(), 0.5)
    return figure(
        [trace],
        "Patients in 100: fewer (−) or more (+)",
        height=110 + 30 * len(table),
        xaxis={
            "range": [min(change.min(), 0) - 0.25 * reach, max(change.max(), 0) + 0.25 * reach],
            "zeroline": True,
            "zerolinecolor": MUTED,
        },
        yaxis={
            "autorange": "reversed",
            "ticks": "",
            "showline": False,
            "showgrid": False,
            "type": "category",
        },
        margin={"t": 6},
    )


def sweep_chart(table: pd.DataFrame, axis: str, own: Value | None, risk: float) -> go.Figure:
    """The `risk` at each `value` of one input, and the patient's own."""
    levels = not pd.api.types.is_numeric_dtype(table["value"])
    if levels:
        traces = [
            go.Bar(
                x=table["value"].map(safe),
                y=table["risk"],
                marker_color=BLUE,
                name="Risk",
                **_hover(table["risk"]),
            )
        ]
    else:
        traces = [
            go.Scatter(
                x=table["value"],
                y=table["risk"],
                mode="lines",
                line=series(0)["line"],
                name="Risk",
                **_hover(table["risk"]),
            )
        ]
    traces[0].showlegend = False
    if own is not None:
        marker = {"symbol": "diamond", "size": 14, "color": "white", "line": {"color": INK, "width": 2}}
        traces.append(
            go.Scatter(
                x=[safe(own) if levels else own],
                y=[risk],
                mode="markers",
                marker=marker,
                name="Present plan",
                hoverinfo="skip",
            )
        )
    highest = max(table["risk"].max(), risk)
    return figure(
        traces,
        safe(axis),
        "Risk",
        340,
        yaxis=_risk_axis(highest),
        xaxis={"type": "category" if levels else "linear"},
        showlegend=True,
    )
