"""The LKB model, with n, m and TD50 found anew in each fold."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from riskcore.analysis.fitting.folds import LIGHT, Fold
from riskcore.analysis.prepare.lkb import fit_lkb
from riskcore.analysis.prepare.prepared import Prepared
from riskcore.base.tasks import Result, Runner, Task
from riskcore.data.cohort import Column
from riskcore.models.risk.encoder import Encoder, coded


def fit_lkbs(
    prepared: Prepared, folds: Sequence[Fold], columns: Mapping[str, Column], runner: Runner
) -> list[Result]:
    """Each fold's scores. The fit on everyone was made before the run, and gives the model's arrays."""
    assert prepared.lkb
    lkb, event = prepared.lkb, prepared.outcomes.event
    tasks = [
        Task(
            f"lkb/{fold.name}",
            _scores,
            (lkb.doses[fold.train], event[fold.train], fold.patient, lkb.doses[fold.test]),
            LIGHT * fold.seconds,
        )
        for fold in folds
        if fold.test.size
    ]
    scores = iter(runner.run("Fitting the LKB model", tasks).values())
    kept = lkb.model.to_arrays() | {"short_form": np.array([lkb.column.name])}
    return [next(scores) if fold.test.size else kept for fold in folds]


def _scores(doses: np.ndarray, event: np.ndarray, patient: np.ndarray, held_out: np.ndarray) -> Result:
    risks = fit_lkb(doses, event, patient).risks(held_out)[:, None]
    return {"risk": risks, "short": risks}


def on_its_dose(prepared: Prepared, everyone: Fold) -> Fold:
    """The fit on everyone, with the LKB model's one predictor, which is never cut to its range."""
    assert prepared.lkb
    predictors = (prepared.lkb.column,)
    values = coded(prepared.cohort.table, predictors)
    encoder = replace(
        Encoder.fit(values, np.zeros(1, int), people=everyone.patient), extrapolates=np.array(True)
    )
    return replace(everyone, predictors=predictors, values=values, encoder=encoder)
