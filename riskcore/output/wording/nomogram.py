"""A nomogram's scales with their titles and labels, and how to read them."""

from collections.abc import Iterator
from decimal import Decimal

import numpy as np
import pandas as pd

from riskcore.analysis.explanation import nomogram as geometry
from riskcore.analysis.explanation.nomogram import RISKS, Axis, Nomogram, Obstacle
from riskcore.analysis.explanation.parts import Parts, round_step
from riskcore.analysis.study import StudyData
from riskcore.output.wording import words
from riskcore.output.wording.effects import given_text
from riskcore.output.wording.equation import competing_events, ranges_wanted, value_text

TOTALS = ("Total points", "Total competing points")
_OBSTACLES: dict[Obstacle, str] = {
    "predictors": "With {predictors:,} predictors a nomogram could not be read.",
    "numbers": "A nomogram adds up separate scales, and this equation multiplies two numbers together.",
    "scales": "Its products need a scale for each combination of levels, which makes too many to read.",
    "flat": "No predictor moves the risk in this equation, so there are no points to add up.",
    "entry": "Each patient’s risk runs from her own entry, so no one scale turns points into a risk.",
    "ranges": "A nomogram has a scale for each number, and a scale needs two ends. {ranges_wanted}",
}
#: How a new study would get round each. A paper's predictors and products cannot be changed.
_REMEDIES: dict[Obstacle, str] = {
    "predictors": f"and keep at most {geometry.MOST_PREDICTORS} predictors. Five to eight read best",
    "numbers": "without such a product",
    "scales": "with fewer products",
}


def why_no_nomogram(parts: Parts) -> str | None:
    if (obstacle := geometry.obstacle(parts)) is None:
        return None
    said = _OBSTACLES[obstacle].format(predictors=len(parts.predictors), ranges_wanted=ranges_wanted(parts))
    if parts.is_fitted and obstacle in _REMEDIES:
        return f"{said} To get one, start a new study from this cohort {_REMEDIES[obstacle]}."
    return said


def _roundness(value: float) -> float:
    """The coarsest of 1, 5, 10, 50, ... of which it is a multiple. An even last digit beats an odd one."""
    _, digits, exponent = Decimal(f"{value:.10g}").normalize().as_tuple()
    return 10.0 ** int(exponent) * (5 if digits[-1] == 5 else 1 if digits[-1] % 2 else 2) if value else np.inf


def _marks(parts: Parts, axis: Axis) -> Iterator[tuple[str, float]]:
    """A number's two ends, then its other values from the roundest down."""
    j, values = axis.predictor, axis.values
    labels = [value_text(parts, j, value, unit=False) for value in values]
    order = list(range(len(values)))
    if not parts.choices(j) and len(values) > 1:
        scale = parts.scales[j]
        profile = parts.model.metadata.profiles[parts.predictors[j].name]
        if values[0] == scale.low != profile.low and not scale.others:
            labels[0] = f"≤{labels[0]}"
        if values[-1] == scale.high != profile.high and not scale.others:
            labels[-1] = f"≥{labels[-1]}"
        order = [0, order[-1], *sorted(order[1:-1], key=lambda i: -_roundness(values[i]))]
    return ((labels[i], axis.points[i]) for i in order)


def scale_table(study: StudyData, parts: Parts, own: Nomogram, cause: int = 0) -> pd.DataFrame:
    """A row a mark, those to label first leading: its `scale`, `title`, `kind`, `label` and `points`."""
    step = round_step(own.most / 15)
    scales: list[tuple[str, str, list[tuple[str, float]]]] = [
        ("Competing points" if cause else "Points", "points", [(f"{at}", at) for at in range(0, 101, 10)])
    ]
    for axis in own.axes:
        title = parts.predictors[axis.predictor].title
        title += f", where {given_text(parts, axis.given)}" if axis.given else ""
        scales.append(
            (title, "levels" if parts.choices(axis.predictor) else "number", [*_marks(parts, axis)])
        )
    if not parts.competes:
        scales.append((TOTALS[0], "total", [(f"{at:g}", at) for at in np.arange(0, own.most + 1, step)]))
        totals = geometry.totals_at_risks(parts, own)
        for at in geometry.shown_horizons(parts):
            horizon = study.horizons[at]
            title = "Risk (%)" if horizon is None else f"Risk {words.by_when(study, horizon)} (%)"
            marks = [(f"{r:g}", total) for r, total in zip(RISKS, totals[:, at], strict=True) if total >= 0]
            scales.append((title, "risk", marks))
    return pd.DataFrame(
        [(i, title, kind, *mark) for i, (title, kind, marks) in enumerate(scales) for mark in marks],
        columns=["scale", "title", "kind", "label", "points"],
    )


def contour_tables(parts: Parts, event: Nomogram, other: Nomogram) -> dict[int, pd.DataFrame]:
    """By a horizon's position: the `total` at which the `risk` is reached, for each `competing_total`."""
    totals = np.linspace(0, other.most, 41)
    found = np.array([geometry.totals_at_risks(parts, event, each) for each in other.linear(totals)])
    index = pd.MultiIndex.from_product([np.array(RISKS) / 100, totals], names=["risk", "competing_total"])
    return {
        at: pd.DataFrame({"total": found[..., at].T.ravel()}, index).dropna().reset_index()
        for at in geometry.shown_horizons(parts)
    }


def how_to_read(study: StudyData, parts: Parts) -> str:
    if parts.competes:
        return (
            f"The risk depends on two totals, since {competing_events(study)} can come first: add up the"
            " points on each nomogram, and find where the two totals meet on a risk chart."
        )
    return "Read each predictor’s points off the top scale, add them up, and read the risk below that total."


def scale_notes(parts: Parts, own: Nomogram) -> str:
    """How to read those of its scales that are not plain."""
    said = ["Go straight up from the patient’s value to the points."]
    settings = [(axis.predictor, axis.given) for axis in own.axes]
    if len(set(settings)) < len(settings):
        said.append("A curve that turns round runs over several lines: use the one that holds the value.")
    if any(given for _, given in settings):
        said.append("For a product, use only the line that fits the patient. It counts both predictors.")
    if len(geometry.shown_horizons(parts)) < len(parts.horizon_positions):
        said.append("The equation gives the horizons that are not shown.")
    return " ".join(said)
