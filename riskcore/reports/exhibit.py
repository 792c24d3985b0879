"""A chart with its words and its table, as a page and a report both show it."""

from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go


@dataclass(frozen=True)
class Exhibit:
    #: Names the downloads, and is unique on a page.
    name: str
    title: str
    #: How to read it, in plain text.
    caption: str
    figure: go.Figure
    data: pd.DataFrame
