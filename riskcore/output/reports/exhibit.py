"""An exhibit is a chart with its words and its table. Each is declared once, for its page and the report."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import pandas as pd
import plotly.graph_objects as go

from riskcore.analysis.study import Table
from riskcore.output.reports.evidence import Evidence


@dataclass(frozen=True)
class Exhibit:
    figure: go.Figure
    data: pd.DataFrame
    #: How to read it, in plain text.
    caption: str = ""
    #: Left empty, these two are the declaration's. The name is that of the downloads, and unique on a page.
    title: str = ""
    name: str = ""


Builder = Callable[[Evidence], Exhibit | list[Exhibit]]


@dataclass(frozen=True)
class Declaration:
    """Decorate a builder with one, in `reports.exhibits`. It may build several exhibits, or none."""

    name: str
    title: str
    #: It applies wherever there is this table.
    needs: Table
    #: The view of a page that shows it. None where a page draws its own, with controls.
    view: str | None = None
    #: Whether a manuscript's supplement has it, in these words. Its text places others by their names.
    supplement: bool = False

    def __call__(self, build: Builder) -> Builder:
        DECLARED[self] = build
        return build

    def built(self, evidence: Evidence) -> list[Exhibit]:
        made = DECLARED[self](evidence) if self.needs in evidence.tables else []
        return [
            replace(each, title=each.title or self.title, name=each.name or self.name)
            for each in (made if isinstance(made, list) else [made])
        ]


#: In the order in which they are shown.
DECLARED: dict[Declaration, Builder] = {}
