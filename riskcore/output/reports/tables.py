"""A table as HTML, for pages and reports alike."""

from collections.abc import Collection
from html import escape

import pandas as pd

from riskcore.base.formats import with_interval


def interval_cell(row: pd.Series, name: str, style: str = ".2f") -> str:
    """A figure with its interval, from the columns `<name>`, `<name>_low` and `<name>_high`."""
    return with_interval([row[name], row[f"{name}_low"], row[f"{name}_high"]], style)


def html_table(table: pd.DataFrame, words: int = 1, marked: Collection[int] = ()) -> str:
    """The cells are already formatted. The first `words` columns align left, and `marked` rows stand out."""

    def cells(tag: str, texts: Collection[object]) -> str:
        return "".join(
            f"<{tag}{' class=words' if i < words else ''}>{escape(str(text))}</{tag}>"
            for i, text in enumerate(texts)
        )

    rows = (
        f"<tr{' class=marked' if i in marked else ''}>{cells('td', row)}</tr>"
        for i, row in enumerate(table.to_numpy(object))
    )
    head, body = cells("th", table.columns), "".join(rows)
    inner = f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody>"
    return f'<div class="plain-table"><table>{inner}</table></div>'
