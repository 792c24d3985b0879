"""A list with two rows a patient, one for each plan: how much lower is the risk under the second?

This is the model-based choice between treatments (Langendijk 2013), where a patient is offered the scarcer
one if the fall in risk reaches an agreed threshold.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskcore.analysis.patient.predict import Predictions, in_blocks, risk_name
from riskcore.base.notices import Notice
from riskcore.data.cohort.columns.levels import level_key
from riskcore.models.risk.patient_risk import PatientRisk


@dataclass(frozen=True)
class Pairs:
    """The patients of a list who have a row under each of two plans."""

    ids: pd.Index
    #: What the two plans are called, where the list names them.
    plans: tuple[str, str] | None
    #: Two rows of positions in the list: each patient's first plan, and her second.
    rows: np.ndarray
    #: How many of the list's other patients there are.
    others: int

    @property
    def are_most(self) -> bool:
        """Whether the list is mainly a comparison of plans."""
        return len(self.ids) >= self.others


def find_pairs(found: Predictions) -> tuple[Pairs | None, list[Notice]]:
    """The list's pairs, if it has any, and what is to be said of the patients who are in none.

    Where the list names plans, only their names pair its rows: the two commonest, however they are spelt.
    The first in the file is every patient's first. Without names her upper row is, if most patients have two.
    """
    file, ids = found.file, found.table.iloc[:, 0].reset_index(drop=True)
    if file.id_column is None or ids.dropna().is_unique:
        return None, []
    turn, plans = ids.groupby(ids).cumcount(), None
    if file.plan_column and (names := found.table.iloc[:, 1].reset_index(drop=True).dropna()).size:
        keys = names.map(level_key)
        spelt, counts = names.groupby(keys, sort=False).first(), keys.value_counts()
        if len(counts) < 2 or (len(counts) > 2 and counts.iloc[1] == counts.iloc[2]):
            return None, [Notice.of("plans_unclear", file.plan_column, values=list(spelt))]
        first, second = (key for key in spelt.index if key in counts.index[:2])
        turn, plans = keys.map({first: 0, second: 1}).reindex(ids.index), (spelt[first], spelt[second])
    table = pd.DataFrame({"patient": pd.factorize(ids)[0], "turn": turn})[ids.notna()]
    turns = table.groupby("patient")["turn"]
    paired = table[(turns.transform("size") == 2) & (turns.transform("nunique") == 2)]
    rows = paired.sort_values(["patient", "turn"]).index.to_numpy().reshape(-1, 2).T
    others = ids.nunique() + int(ids.isna().sum()) - rows.shape[1]
    pairs = Pairs(pd.Index(ids[rows[0]], name=file.id_column), plans, rows, others)
    if paired.empty or not (plans or pairs.are_most):
        return None, [Notice.of("not_paired", file.id_column, values=ids[ids.duplicated()].dropna().unique())]
    return pairs, [Notice.of("unpaired", number=others, plans=plans)] if others else []


def differences(
    found: Predictions, pairs: Pairs, horizon: float | None, ranged: int | None = None
) -> pd.DataFrame:
    """A row a patient: `risk_first`, `risk_second`, their `fall` with its `low` and `high`, and `notices`.

    With unknown inputs a range is slow to work out, so only the first `ranged` such patients need get one.
    """
    study, rows = found.file.study, pairs.rows
    first, second = found.table[risk_name(horizon)].to_numpy()[pairs.rows]
    high, low = np.full((2, len(first)), np.nan)
    if (ends := in_blocks(PatientRisk(study.model).difference_intervals, *found.filled[rows])) is not None:
        with_gaps = np.flatnonzero(np.isnan(found.values[rows]).any(axis=(0, 2)))
        ends[:, with_gaps[len(with_gaps[:ranged]) :]] = np.nan
        for i in with_gaps[:ranged]:
            own, other = map(found.unknowns, rows[:, i])
            ends[:, i] = own.widened_difference(other, ends[:, i])
        high, low = 0 - ends[..., study.horizons.index(horizon)]
    labels, gaps = np.array([column.label for column in study.model.predictors]), np.isnan(found.values)
    notes = found.table["notices"].to_numpy()
    titles = pairs.plans or ("First row", "Second row")

    def said(rows: np.ndarray) -> str:
        lopsided = labels[gaps[rows[0]] != gaps[rows[1]]]
        parts = [Notice.of("one_row_only", names=lopsided).message] if lopsided.size else []
        if notes[rows[0]] == notes[rows[1]]:
            return " ".join([*parts, notes[rows[0]]]).strip()
        return " ".join(
            parts + [f"{title}: {note}" for title, note in zip(titles, notes[rows], strict=True) if note]
        )

    table = pd.DataFrame({"risk_first": first, "risk_second": second, "fall": first - second})
    table["low"], table["high"] = np.where(np.isnan(first - second), np.nan, [low, high])
    return table.assign(notices=[said(rows) for rows in pairs.rows.T]).set_axis(pairs.ids)
