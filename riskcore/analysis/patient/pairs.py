"""A list with two rows a patient, one for each plan: how much lower is the risk under the second?

This is the model-based choice between treatments (Langendijk 2013), where a patient is offered the scarcer
one if the fall in risk reaches an agreed threshold.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskcore.analysis.patient.predict import Predictions, in_blocks, risk_name
from riskcore.analysis.study import StudyData
from riskcore.base.notices import Notice
from riskcore.models.risk.patient_risk import PatientRisk


@dataclass(frozen=True)
class Pairs:
    #: The column that names the patients, and each patient's name in it.
    id_column: str
    ids: np.ndarray
    #: What the two plans are called, where the file names just two.
    plans: tuple[str, str] | None
    #: Two rows of positions in the list: each patient's first plan, and her second.
    rows: np.ndarray
    notices: tuple[Notice, ...]


def find_pairs(found: Predictions) -> Pairs | None:
    """None unless some patient has two rows.

    With a column "plan" of two names, the first in the file is every patient's first plan, however her own
    rows are ordered. Otherwise her upper row is.
    """
    id_column, ids = found.id_column, found.table.iloc[:, 0]
    if id_column is None or any(each.code == "visits_collapsed" for each in found.notices):
        return None
    table = pd.DataFrame({"id": ids.array, "plan": (ids if found.plans is None else found.plans).array})
    table = table.dropna(subset="id")
    labels = table["plan"].dropna().unique()
    named = found.plans is not None and len(labels) == 2
    turn = table["plan"].map({labels[0]: 0, labels[1]: 1}) if named else table.groupby("id").cumcount()
    table = table.assign(turn=turn, patient=pd.factorize(table["id"])[0])
    turns = table.groupby("id")["turn"]
    paired = table[(turns.transform("size") == 2) & (turns.transform("nunique") == 2)]
    if paired.empty:
        return None
    paired = paired.sort_values(["patient", "turn"])
    left = table["id"].nunique() - len(paired) // 2 + len(ids) - len(table)
    return Pairs(
        id_column,
        paired["id"].to_numpy()[::2],
        (labels[0], labels[1]) if named else None,
        paired.index.to_numpy().reshape(-1, 2).T,
        (Notice.of("unpaired", number=left),) if left else (),
    )


def differences(study: StudyData, found: Predictions, pairs: Pairs, horizon: float | None) -> pd.DataFrame:
    """A row a patient: `risk_first`, `risk_second`, their `fall` with its `low` and `high`, and `notices`."""
    first, second = found.table[risk_name(horizon)].to_numpy()[pairs.rows]
    ends = in_blocks(PatientRisk(study.model).difference_intervals, *found.filled[pairs.rows])
    high, low = (
        np.full((2, len(first)), np.nan) if ends is None else 0 - ends[..., study.horizons.index(horizon)]
    )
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
    return table.assign(notices=[said(rows) for rows in pairs.rows.T]).set_axis(
        pd.Index(pairs.ids, name=pairs.id_column)
    )
