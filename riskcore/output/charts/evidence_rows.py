"""Evidence charts with a row for each thing: groups, sample sizes and differences between cohorts."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from riskcore.analysis.evidence.population import NOTABLE
from riskcore.analysis.evidence.subgroups import TOO_SHORT, TOO_SMALL
from riskcore.base.formats import WITHHELD, whole
from riskcore.output.charts.evidence import LEGEND
from riskcore.output.charts.theme import (
    BLUE,
    GREY,
    INK,
    MUTED,
    ORANGE,
    error_bars,
    figure,
    rows_axis,
    shortened,
    tint,
)

#: O/E is drawn on a log scale between these, and what lies beyond is drawn at the edge.
_OE_ENDS = (0.2, 5.0)


def forest_chart(table: pd.DataFrame, pooled: pd.DataFrame | None = None) -> go.Figure:
    """AUC beside O/E for each row of a subgroup table. A group that cannot be judged is hollow.

    The first row is all patients, unless the table says which are `apart`. Below come the `pooled` figures.
    """
    table = table.reset_index(drop=True)
    of_cohorts = "apart" in table
    apart = table["apart"] != "" if of_cohorts else table.index == 0
    marks = {TOO_SMALL: " *", TOO_SHORT: " †", WITHHELD: " ‡", "": ""}
    labels = [
        shortened(row.group, 26)
        + f" ({'' if np.isnan(row.events) else f'{row.events:,.0f}/'}{whole(row.patients, '–')})"
        + marks[row.remark]
        for row in table.itertuples()
    ]
    kinds = (
        (apart, "Not pooled" if of_cohorts else "All patients", INK, "diamond"),
        (~apart & (table["remark"] == ""), "Validation" if of_cohorts else "Group", BLUE, "square"),
        (~apart & ~table["remark"].isin(["", WITHHELD]), "* Too small to judge", GREY, "square-open"),
    )
    traces = [
        _whiskers(table[rows], name, ends, axis).update(
            name=legend, marker={"color": colour, "symbol": symbol, "size": 9}, error_x_color=colour
        )
        for name, ends, axis in (("auc", (0, 1), "x"), ("oe", _OE_ENDS, "x2"))
        for rows, legend, colour, symbol in kinds
        if rows.any()
    ]
    left = np.nanmin([0.45, table["auc_low"].min() - 0.02])
    if pooled is not None and "auc" in pooled.index:
        left = np.nanmin([left, *(pooled[["low", "new_low"]].loc["auc"] - 0.02)])
    for title, ends, size, thickness in (("Pooled", "", 14, 2.5), ("A new hospital", "new_", 0.1, 8)):
        if pooled is not None and len(known := pooled.dropna(subset=f"{ends}low")):
            for name, row in known.iterrows():
                cells = {
                    name: row["value"],
                    f"{name}_low": row[f"{ends}low"],
                    f"{name}_high": row[f"{ends}high"],
                }
                place = ((0, 1), "x") if name == "auc" else (_OE_ENDS, "x2")
                traces.append(
                    _whiskers(pd.DataFrame([cells], [len(labels)]), name, *place).update(
                        marker={"color": ORANGE, "symbol": "diamond", "size": size},
                        error_x={"color": ORANGE, "thickness": thickness},
                        showlegend=False,
                    )
                )
            labels.append(f"<b>{title}</b>")
    drawn = figure(
        traces,
        "AUC",
        height=150 + 25 * len(labels),
        xaxis={"domain": [0, 0.47], "range": [max(left, 0), 1.01]},
        yaxis=rows_axis(labels, grid=True),
        legend=LEGEND,
    )
    ticks = [0.25, 0.5, 1, 2, 4]
    second = {"domain": [0.53, 1], "type": "log", "range": np.log10([0.19, 5.3]), "tickvals": ticks}
    drawn.update_layout(xaxis2=drawn.layout.xaxis.to_plotly_json() | second | {"anchor": "y"})
    drawn.update_layout(xaxis2_title_text="O/E")
    for axis, at in (("x", table["auc"][0]), ("x2", 1.0)):
        if np.isfinite(at):
            line = {"color": MUTED, "dash": "dot", "width": 1}
            drawn.add_shape(type="line", xref=axis, yref="paper", x0=at, x1=at, y0=0, y1=1, line=line)
    return drawn


def _whiskers(table: pd.DataFrame, name: str, ends: tuple[float, float], axis: str) -> go.Scatter:
    columns = [name, f"{name}_low", f"{name}_high"]
    value, low, high = (table[column].clip(*ends) for column in columns)
    return go.Scatter(
        x=value,
        y=table.index,
        xaxis=axis,
        mode="markers",
        error_x=error_bars(value, low, high, thickness=1.5),
        customdata=table[columns],
        hovertemplate="%{customdata[0]:.2f} (%{customdata[1]:.2f} to %{customdata[2]:.2f})<extra></extra>",
        showlegend=axis == "x2",
    )


def sample_size_chart(table: pd.DataFrame) -> go.Figure:
    """For each `aim`, what there is (`have`) as a share of what is `needed`."""
    share = table["have"] / table["needed"]
    bars = go.Bar(
        x=share.clip(upper=1.5),
        y=list(range(len(table))),
        orientation="h",
        marker_color=[tint(BLUE, 0.45) if each >= 1 else tint(GREY, 0.45) for each in share],
        text=[f" {row.have:,} (needs {row.needed:,})" for row in table.itertuples()],
        textposition="auto",
        insidetextanchor="start",
        textfont_color=INK,
        hoverinfo="skip",
    )
    axis = {"range": [0, 1.5], "tickvals": [0, 0.5, 1, 1.5], "ticktext": ["0", "half", "enough", "more"]}
    drawn = figure([bars], height=80 + 46 * len(table), xaxis=axis, yaxis=rows_axis(list(table["aim"])))
    return drawn.add_vline(1, line={"color": INK, "width": 1.5, "dash": "dot"})


def differences_chart(table: pd.DataFrame) -> go.Figure:
    """The standardised `difference` of each `name`."""
    reach = 1.15 * np.nanmax([0.5, table["difference"].abs().max()])
    points = go.Scatter(
        x=table["difference"],
        y=list(range(len(table))),
        mode="markers",
        marker={"color": BLUE, "size": 10},
        hovertemplate="%{x:.2f}<extra></extra>",
    )
    drawn = figure(
        [points],
        "Lower here ← standardised difference → higher here",
        height=110 + 27 * len(table),
        xaxis={"range": [-reach, reach], "zeroline": True, "zerolinecolor": GREY},
        yaxis=rows_axis([shortened(name, 34) for name in table["name"]], grid=True),
    )
    return drawn.add_vrect(-NOTABLE, NOTABLE, fillcolor=tint(GREY), line_width=0, layer="below")
