"""Dose-volume curves: a cohort's, and one patient's plans over its band."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from riskcore.analysis.explanation.dose_curves import CohortCurves
from riskcore.data.curves import Curve
from riskcore.output.charts import theme

#: Of a larger cohort, so many curves are drawn beside those that stand out.
MOST_CURVES = 600
_HOVER = "%{y:.0%} gets %{x:.1f} Gy or more"


def _figure(traces: list[Any], alpha_beta: float | None, height: int) -> go.Figure:
    dose = f"EQD2 (Gy, α/β = {alpha_beta:g})" if alpha_beta else "Dose (Gy)"
    axes: dict[str, Any] = {
        "yaxis": {"tickformat": ".0%", "range": [0, 1.02]},
        "xaxis": {"rangemode": "tozero"},
    }
    return theme.figure(traces, dose, "Volume", height, showlegend=True, hovermode="closest", **axes)


def _each(doses: np.ndarray, shares: pd.DataFrame, colour: str, **options: Any) -> go.Scatter:
    """Many curves as one trace, parted by gaps."""
    return go.Scatter(
        x=np.tile(np.append(doses, np.nan), len(shares)).astype(np.float32),
        y=np.pad(shares.to_numpy(np.float32), ((0, 0), (0, 1)), constant_values=np.nan).ravel(),
        text=np.repeat([theme.safe(each) for each in shares.index], len(doses) + 1),
        mode="lines",
        line={"color": colour, "width": 1},
        hovertemplate=f"%{{text}}: {_HOVER}<extra></extra>",
        **options,
    )


def cohort_chart(curves: CohortCurves) -> go.Figure:
    """Every patient's curve, and the medians of those with the event and without."""
    shares, event, thin, medians = curves.shares, curves.event, [], []
    groups = (
        {"Median": shares}
        if event is None
        else {"Median without the event": shares[~event], "Median with it": shares[event]}
    )
    for i, (name, own) in enumerate(groups.items()):
        line = theme.series(i)["line"] | {"width": 3.5}
        drawn = own.iloc[:: len(shares) // MOST_CURVES + 1]
        thin.append(_each(curves.doses, drawn, theme.tint(line["color"], 0.16), showlegend=False))
        medians.append(
            go.Scatter(
                x=curves.doses, y=own.median(), mode="lines", name=name, line=line, hovertemplate=_HOVER
            )
        )
    if outlying := curves.outlying:
        thin.append(_each(curves.doses, shares[shares.index.isin(outlying)], theme.INK, name="Stands out"))
    return _figure([*thin, *medians], curves.alpha_beta, 420)


def plans_chart(
    plans: Mapping[str, Curve], cohort: CohortCurves | None, alpha_beta: float | None
) -> go.Figure:
    traces = []
    if cohort and (band := cohort.band) is not None:
        traces.append(theme.band(cohort.doses, band[0], band[2], theme.GREY, "Middle 80% of the cohort"))
        line = {"color": theme.GREY, "width": 1.5, "dash": "dot"}
        traces.append(
            go.Scatter(
                x=cohort.doses, y=band[1], mode="lines", name="Its median", line=line, hoverinfo="skip"
            )
        )
    for i, (name, curve) in enumerate(plans.items()):
        x, y, line = np.append(0, curve.dose), np.append(1, curve.share), theme.series(i)["line"]
        traces.append(
            go.Scatter(x=x, y=y, mode="lines", name=theme.safe(name), line=line, hovertemplate=_HOVER)
        )
    return _figure(traces, alpha_beta, 320)
