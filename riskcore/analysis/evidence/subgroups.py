"""Subgroup analysis: how the risk model does within groups of patients."""

from itertools import pairwise

import numpy as np
import pandas as pd

from riskcore.analysis.prepare.outcomes import FEWEST_FOLLOWED
from riskcore.analysis.study import Scored
from riskcore.base.formats import count
from riskcore.data.cohort import Column, as_text
from riskcore.stats.metrics import Estimate, auc_interval, performance_intervals, risk_interval

#: Smaller groups are pooled, and a pool that is still smaller gets no figure.
FEWEST_PATIENTS = 10
#: The fewest patients with the event, and without it, for an AUC at all, and for one that can be judged.
FEWEST_FOR_AUC, FEWEST_TO_JUDGE = 3, 10
MOST_GROUPS = 40
ALL, NOT_RECORDED = "All patients", "Not recorded"
TOO_SMALL, TOO_SHORT = "too small to judge", "not followed long enough"
_REST = "smaller group"
_NONE = Estimate(np.nan, np.nan, np.nan, "")


def groups_of(values: pd.Series, column: Column) -> pd.Series:
    """Each patient's group, as categories. Numbers, and dates by year, are cut near their quartiles."""
    if column.kind == "date":
        values = values.dt.year.astype(float)
    if column.kind in ("numeric", "date") and values.nunique() > 6:
        edges = _round_quartiles(values.dropna())
        names = [f"{low:g} to under {high:g}" for low, high in pairwise(edges)]
        names = [f"Under {edges[0]:g}", *names, f"{edges[-1]:g} or more"]
        return pd.cut(values, [-np.inf, *edges, np.inf], right=False, labels=names)
    order = column.levels or as_text(values.dropna().drop_duplicates().sort_values())
    return as_text(values).astype(pd.CategoricalDtype(list(dict.fromkeys(order))))


def _round_quartiles(known: pd.Series) -> list[float]:
    """Where most patients share the lowest value, as with a drug not given, the others are halved."""
    above = known[known > known.min()]
    edges = known.quantile([0.25, 0.5, 0.75], interpolation="higher").to_numpy()
    if edges[1] == known.min():
        edges = above.quantile([0, 0.5], interpolation="higher").to_numpy()
    edges = np.unique(edges[edges > known.min()])
    for digits in range(2, 7):
        rounded = [float(f"{edge:.{digits}g}") for edge in edges]
        moved = np.abs([(known < a).mean() - (known < b).mean() for a, b in zip(edges, rounded, strict=True)])
        if len(set(rounded)) == len(edges) and moved.max() < 0.05:
            break
    return sorted(set(rounded))


def subgroup_table(
    risk: Scored, horizon: float | None, group: pd.Series, seed: int = 0, replicates: int = 1000
) -> pd.DataFrame:
    """A row for all patients, then one for each group, with a `remark` where it cannot be judged.

    Censoring weights (IPCW) are estimated within each group, whose follow-up may be unlike the others'.
    """
    members = [(ALL, np.arange(len(group))), *_members(group)]
    return pd.DataFrame(
        [{"group": name} | _figures(risk, rows, horizon, seed, replicates) for name, rows in members]
    )


def is_one_group(name: str) -> bool:
    """Whether a row below the first is of one group, and is not where the others were put together."""
    return name != NOT_RECORDED and not name.removesuffix("s").endswith(f" {_REST}")


def _members(group: pd.Series) -> list[tuple[str, np.ndarray]]:
    codes = group.cat.codes.to_numpy()
    sizes = np.bincount(codes[codes >= 0], minlength=len(group.cat.categories))
    largest = np.argsort(-sizes, kind="stable")[:MOST_GROUPS]
    shown = sorted(largest[sizes[largest] >= FEWEST_PATIENTS])
    members = [(str(group.cat.categories[code]), codes == code) for code in shown]
    rest = int(np.count_nonzero(sizes)) - len(shown)
    members.append((count(rest, _REST), (codes >= 0) & ~np.isin(codes, shown)))
    members.append((NOT_RECORDED, codes < 0))
    return [(name, np.flatnonzero(inside)) for name, inside in members if inside.any()]


def _figures(
    risk: Scored, rows: np.ndarray, horizon: float | None, seed: int, replicates: int
) -> dict[str, object]:
    outcomes = risk.outcomes[rows]
    label, weight = outcomes.at(horizon)
    rarer = min(label.sum(), np.count_nonzero(weight) - label.sum())
    tiny = len(np.unique(risk.patient[rows])) < FEWEST_PATIENTS
    short = horizon is not None and not weight.all() and outcomes.followed(horizon).sum() < FEWEST_FOLLOWED
    found, predicted = dict.fromkeys(("auc", "oe", "observed_risk"), _NONE), np.nan
    if not tiny and not short:
        part = Scored(label, risk.score[rows], weight, outcomes, risk.patient[rows], rows)
        predicted = float(np.average(part.score, weights=outcomes.sampling))
        found = _estimates(part, predicted, horizon, seed, replicates)
    auc, oe = found["auc"] if rarer >= FEWEST_FOR_AUC else _NONE, found["oe"]
    return {
        "patients": len(rows),
        "events": np.nan if tiny else float(label.sum()),
        "predicted": predicted,
        "observed": found["observed_risk"].value,
        **dict(zip(("auc", "auc_low", "auc_high", "auc_method"), auc, strict=True)),
        **dict(zip(("oe", "oe_low", "oe_high", "oe_method"), oe, strict=True)),
        "remark": TOO_SHORT if short and not tiny else TOO_SMALL if tiny or rarer < FEWEST_TO_JUDGE else "",
    }


def _estimates(
    part: Scored, predicted: float, horizon: float | None, seed: int, replicates: int
) -> dict[str, Estimate]:
    """A bootstrap cannot give O/E an interval where events are few or none, so Wilson's is scaled."""
    arrays = part.label, part.score, part.weight, part.outcomes.sampling
    reweigh = None if horizon is None else part.outcomes.reweigher(horizon)
    if len(np.unique(part.patient)) < len(part.patient):
        return performance_intervals(
            *arrays, groups=part.patient, reweigh=reweigh, seed=seed, replicates=replicates
        )
    observed = risk_interval(part.label, part.weight)
    value, low, high = (end / predicted if predicted else np.nan for end in observed[:3])
    return {
        "auc": auc_interval(*arrays, reweigh=reweigh, seed=seed, replicates=replicates),
        "oe": Estimate(value, low, high, f"{observed.method}, over the mean predicted risk"),
        "observed_risk": observed,
    }
