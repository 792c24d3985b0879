"""An ensemble's stored trees, as they may leave."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from riskcore.models.risk.ensemble import load_xgboost
from riskcore.models.risk.model import RiskModel

#: One tree in XGBoost's JSON: a list for each field, with an item for each node.
Tree = dict[str, Any]


def with_trees(model: RiskModel, change: Callable[[Tree], Tree]) -> RiskModel:
    """The model with the fields that `change` gives for each of its trees. It is yet to be sealed."""
    arrays = dict(model.arrays)
    for name in filter(re.compile(r"\d+\.trees\d+").fullmatch, model.arrays):
        booster = load_xgboost().Booster({"nthread": 1}, model_file=bytearray(arrays[name].tobytes()))
        whole = json.loads(bytes(booster.save_raw("json")))
        for tree in whole["learner"]["gradient_booster"]["model"]["trees"]:
            tree |= change(tree)
        booster.load_model(bytearray(json.dumps(whole).encode()))
        arrays[name] = np.frombuffer(booster.save_raw("ubj"), np.uint8)
    return replace(model, arrays=arrays)


def without_node_counts(model: RiskModel) -> RiskModel:
    """XGBoost keeps how many patients reached each node, and their mean outcome. No risk rests on those."""
    fields = ("sum_hessian", "loss_changes", "base_weights")
    return with_trees(model, lambda tree: {name: [0.0] * len(tree[name]) for name in fields})
