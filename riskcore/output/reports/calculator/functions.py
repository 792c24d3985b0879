"""Each kind of risk function as the data that script/functions.js reads."""

import json
from base64 import b64encode
from functools import singledispatch
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import logit

from riskcore.models.risk.encoder import GIVEN
from riskcore.models.risk.ensemble import Ensemble, linear_terms
from riskcore.models.risk.equation import WIDEST_COMPETING, Equation
from riskcore.models.risk.function import RiskFunction
from riskcore.models.risk.lkb import FARTHEST, Lkb
from riskcore.models.risk.recalibrated import Recalibrated
from riskcore.models.risk.terms import Scale

if TYPE_CHECKING:
    from xgboost import Booster

_SIGNS = {"above": ">", "at_least": ">=", "below": "<", "at_most": "<="}
#: In place of a tree node's column.
_LEAF = 65535


def packed(values: Any, dtype: str) -> str:
    return b64encode(np.asarray(values, dtype).tobytes()).decode()


@singledispatch
def function_data(function: RiskFunction, times: np.ndarray, columns: int) -> dict[str, Any]:
    """`times` are those at which a curve is drawn, and `columns` is the length of an encoded row."""
    raise NotImplementedError(type(function).__name__)


@function_data.register
def _equation(function: Equation, times: np.ndarray, columns: int) -> dict[str, Any]:
    scales = function.terms.scales
    causes: list[dict[str, Any]] = [{"coefficients": cause.coefficients} for cause in function.causes]
    found: dict[str, Any] = {
        "kind": "equation",
        "scales": [
            [_way(way) for way in (scales[i], *scales[i].others)] if i in scales else None
            for i in range(columns)
        ],
        "factors": function.terms.factors,
        "causes": causes,
    }
    if function.covaries:
        found["misfit"] = function.misfit
        for i, cause in enumerate(function.causes):
            centre = cause.centre @ cause.root
            causes[i] |= {"root": packed(cause.root.T, "<f4"), "centre": packed(centre, "<f4")}
            causes[i] |= {"baselineError": cause.baseline_error, "widest": WIDEST_COMPETING if i else None}
    return found | (_steps(function, times) if function.is_cox else {})


def _way(scale: Scale) -> dict[str, Any]:
    return scale.model_dump(exclude={"others", *_SIGNS}) | {
        "band": [(_SIGNS[side], at) for side, at in scale.band],
        "cubes": scale.cubes() if scale.knots else [],
    }


def _steps(function: Equation, times: np.ndarray) -> dict[str, Any]:
    """What each baseline hazard adds in each step. When the steps fall is left out: a plain regression's
    are the times of its patients' events. Only competing hazards need more steps than are drawn.
    """
    times = np.union1d(times, function.horizons)
    every = function.causes[1:] or function.entry is not None
    grid = np.union1d(function.times[function.times <= times[-1]], times) if every else times
    entry = None
    if function.entry is not None:  # a patient's entry must be placed among the steps
        variances = [np.interp(grid, function.times, c.variance) for c in function.causes if c.variance.size]
        entry = {"column": function.entry, "grid": grid, "variances": variances}
    return {
        "entry": entry,
        "steps": np.diff([np.interp(grid, function.times, c.baseline) for c in function.causes], prepend=0),
        "at": np.searchsorted(grid, times),
        "horizons": np.searchsorted(times, function.horizons),
    }


@function_data.register
def _ensemble(function: Ensemble, times: np.ndarray, columns: int) -> dict[str, Any]:
    return {
        "kind": "ensemble",
        "linearTerms": linear_terms(function.encoder, function.arrays["interactions"]),
        "treeColumns": np.flatnonzero(function.encoder.level != GIVEN),
        "fits": _fits(function),
        "entry": function.arrays.get("entry"),
        "horizons": function.arrays.get("horizons"),
        "companion": function.companion and function_data(function.companion, times, columns),
    }


def _fits(ensemble: Ensemble) -> list[dict[str, Any]]:
    return [
        own.model_dump(include={"shares", "calibration"})
        | {"coefficients": ensemble.arrays[f"{i}.coefficients"], "trees": [*map(_trees, boosters)]}
        for i, (own, boosters) in enumerate(zip(ensemble.settings, ensemble.boosters, strict=True))
    ]


def _trees(booster: "Booster") -> dict[str, Any]:
    """Each node's column, and its cut-point or a leaf's value, in preorder. How many it held is left out."""
    learner = json.loads(bytes(booster.save_raw("json")))["learner"]
    columns, values = [], []
    for tree in learner["gradient_booster"]["model"]["trees"]:
        left, right, waiting = tree["left_children"], tree["right_children"], [0]
        while waiting:
            node = waiting.pop()
            columns.append(_LEAF if left[node] < 0 else tree["split_indices"][node])
            values.append(tree["split_conditions"][node])
            waiting += [] if left[node] < 0 else [right[node], left[node]]
    logistic = learner["objective"]["name"] == "binary:logistic"
    start = np.float32(learner["learner_model_param"]["base_score"].strip("[]"))
    return {
        "columns": packed(columns, "<u2"),
        "values": packed(values, "<f4"),
        "start": float(logit(start) if logistic else start),
        "logistic": logistic,
    }


@function_data.register
def _lkb(function: Lkb, times: np.ndarray, columns: int) -> dict[str, Any]:
    own = function.parameters.model_dump(include={"m", "td50"})
    return {"kind": "lkb", **own, "errors": function.errors, "farthest": FARTHEST}


@function_data.register
def _recalibrated(function: Recalibrated, times: np.ndarray, columns: int) -> dict[str, Any]:
    return {
        "kind": "recalibrated",
        "base": function_data(function.base, times, columns),
        "at": function.at,
        "lines": function.lines,
        "resampled": function.resampled.round(7),
    }
