"""Who is caught, missed and falsely flagged, as 100 icons in SVG."""

from base64 import b64encode
from html import escape

import numpy as np
import pandas as pd

from riskcore.analysis.evidence.flagging import Flagging
from riskcore.output.charts.theme import BLUE, GREY, INK, ORANGE

#: Each cell's words, fill and edge. The flagged are solid.
_ICONS = {
    "tp": ("cases caught", ORANGE, ORANGE),
    "fn": ("cases missed", "url(#stripes)", ORANGE),
    "fp": ("false alarms", BLUE, BLUE),
    "tn": ("rightly not flagged", "#fff", GREY),
}


def whole_patients(per_100: pd.Series) -> pd.Series:
    """Whole numbers that add up to 100, by the method of largest remainders."""
    whole = np.floor(per_100 + 1e-9).astype(int)
    whole[(per_100 - whole).nlargest(100 - whole.sum()).index] += 1
    return whole


def icons(found: Flagging) -> str:
    """100 patients as an HTML image that stands alone."""
    per_100 = found.per_100[list(_ICONS)].astype(float)
    said = {cell: f"{per_100[cell]:.1f} {name}" for cell, (name, _, _) in _ICONS.items()}

    def person(cell: str, x: int, y: int) -> str:
        return f'<use href="#{cell}" x="{x}" y="{y}"/>'

    shapes = "".join(
        f'<g id="{cell}" fill="{fill}" stroke="{edge}"><circle cx="12" cy="6" r="4.5"/>'
        '<path d="M3.5 23.5v-3a8.5 8.5 0 0 1 17 0v3z"/></g>'
        for cell, (_, fill, edge) in _ICONS.items()
    )
    everybody = per_100.index.repeat(whole_patients(per_100))
    grid = "".join(person(cell, 24 * (i % 10), 26 * (i // 10)) for i, cell in enumerate(everybody))
    key = "".join(
        f'{person(cell, 254, 62 + 36 * i)}<text x="284" y="{81 + 36 * i}">{text}</text>'
        for i, (cell, text) in enumerate(said.items())
    )
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="480" height="260" viewBox="0 0 480 260"'
        f' font-family="Helvetica, Arial, sans-serif" font-size="16" fill="{INK}"><defs>{shapes}'
        '<pattern id="stripes" width="4" height="4" patternUnits="userSpaceOnUse"'
        f' patternTransform="rotate(45)"><rect width="1.5" height="4" fill="{ORANGE}"/></pattern></defs>'
        f'{grid}<text x="257" y="45" font-weight="bold">Of 100 patients</text>{key}</svg>'
    )
    return picture(svg, f"Of 100 patients: {', '.join(said.values())}")


def picture(svg: str, described: str) -> str:
    """As an image, an SVG runs no script and fetches nothing."""
    source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
    return f'<img class="picture" src="{source}" alt="{escape(described)}">'
