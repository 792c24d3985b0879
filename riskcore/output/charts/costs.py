"""What a penalty buys, and what each way of flagging costs."""

import pandas as pd
import plotly.graph_objects as go

from riskcore.output.charts.compare import CANDIDATE_FIGURES
from riskcore.output.charts.theme import BLUE, ORANGE, figure, series


def penalty_chart(table: pd.DataFrame) -> go.Figure:
    """What each penalty buys, for one classifier and one half of `costs.penalty_table`."""
    traces = [
        go.Scatter(
            x=table["penalty"],
            y=table[name],
            name=title,
            mode="lines+markers",
            hovertemplate="%{y:.2f}",
            **series(i),
        )
        for i, (name, title) in enumerate(CANDIDATE_FIGURES.items())
    ]
    return figure(
        traces, "Penalty for a missed case", "Rate", 380, yaxis={"range": [0, 1.03]}, hovermode="x unified"
    )


def cost_chart(table: pd.DataFrame, ratio: float) -> go.Figure:
    """The harm of each way of flagging in `wording.costs.titled`, the cheapest at the top."""
    table = table.sort_values("cost", ascending=False)
    names = [f"<b>{row.strategy}</b>" if row.Index == "risk" else row.strategy for row in table.itertuples()]
    bar = {"y": names, "orientation": "h", "hovertemplate": "%{x:.1f}"}
    traces = [
        go.Bar(
            x=ratio * table["missed"],
            name="From missed cases",
            marker={
                "color": ORANGE,
                "pattern": {"shape": "/", "fgcolor": "white", "bgcolor": ORANGE, "solidity": 0.15},
            },
            **bar,
        ),
        go.Bar(
            x=table["false_alarms"],
            name="From false alarms",
            marker_color=BLUE,
            text=table["cost"].map(" {:.1f}".format),
            textposition="outside",
            cliponaxis=False,
            **bar,
        ),
    ]
    return figure(
        traces,
        "Harm per 100 patients, in false alarms",
        height=110 + 42 * len(table),
        barmode="stack",
        legend={"traceorder": "normal"},
        xaxis={"range": [0, 1.12 * table["cost"].max()]},
        yaxis={"ticks": "", "showgrid": False, "ticksuffix": " "},
    )
