"""One list of patients before each study of a consultation."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from riskcore.analysis.patient.plan_rule import PlanRule


def side_by_side(
    tables: Mapping[str, pd.DataFrame], figures: Mapping[str, Mapping[str, str]]
) -> pd.DataFrame:
    """By each outcome's name: its table, and what its figures are to be called. Notices come last, as one."""
    parts = [
        table[[*figures[name]]].rename(columns=lambda each, name=name: f"{name}: {figures[name][each]}")
        for name, table in tables.items()
    ]
    said = pd.concat({name: table["notices"] for name, table in tables.items()}, axis=1).fillna("")
    notices = [_together(dict(zip(tables, row, strict=True))) for row in said.to_numpy()]
    return pd.concat(parts, axis=1).assign(notices=pd.Series(notices, said.index))


def _together(said: Mapping[str, str]) -> str:
    """What every outcome says is said once."""
    if len(set(said.values())) == 1:
        return next(iter(said.values()))
    return " ".join(f"{name}: {text}" for name, text in said.items() if text)


def chosen(
    rule: PlanRule, differences: Mapping[int, pd.DataFrame], outcomes: int, in_use: Collection[int]
) -> pd.DataFrame:
    """A row a patient: whether her second plan meets the rule, and each sum of gains that it asks about."""
    ids = pd.concat(differences.values(), axis=1).index
    gains = np.full((3, len(ids), outcomes), np.nan)
    for at in differences.keys() & set(in_use):
        gains[:, :, at] = 100 * differences[at].reindex(ids)[["fall", "low", "high"]].to_numpy().T
    found = rule.applied(*gains)
    met = pd.Series(found.met, ids).map({1: "yes", 0: "no"}).fillna("cannot tell")
    sums = [i for i, each in enumerate(rule.criteria) if each.outcomes[1:]]
    table = pd.DataFrame({"meets_rule": met, "unsure": found.unsure}, ids)
    return table.assign(
        **{f"summed_gain{f'_{n + 1}' if n else ''}": found.gains[:, i] / 100 for n, i in enumerate(sums)}
    )
