"""The fitted part of a risk model: at each horizon, a logistic regression averaged with XGBoost models."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit

from riskcore.metrics import logit
from riskcore.notices import Frozen
from riskcore.risk.encoder import GIVEN, NUMBER, Encoder
from riskcore.tasks import Result

if TYPE_CHECKING:
    from xgboost import Booster


class Linear(Frozen):
    alpha: float
    penalty: float


class Trees(Frozen):
    """Boosted trees or, with `forest`, XGBoost's own random forest of `rounds` trees."""

    depth: int
    rounds: int
    eta: float = 1.0
    subsample: float = 1.0
    columns: float = 1.0
    bins: int = 32
    forest: bool = False


class Settings(Frozen):
    """All that tuning decides at one horizon. `shares` weigh the linear member, then each of `trees`."""

    linear: Linear
    trees: tuple[Trees, ...]
    shares: tuple[float, ...]
    #: (a, b) in logit(risk) = a + b logit(mean of the members).
    calibration: tuple[float, float] = (0.0, 1.0)


def linear_view(encoder: Encoder, x: np.ndarray, interactions: np.ndarray) -> np.ndarray:
    """What the linear member takes: some doses as yes/no, and the products of some pairs of predictors."""
    replaced = np.isin(encoder.owner, encoder.owner[encoder.level == GIVEN]) & (encoder.level == NUMBER)
    x, owner = x[:, ~replaced], encoder.owner[~replaced]
    products = [
        x[:, i] * x[:, j]
        for first, second in interactions
        for i in np.flatnonzero(owner == first)
        for j in np.flatnonzero(owner == second)
    ]
    return np.column_stack([x, *products])


def tree_view(encoder: Encoder, x: np.ndarray) -> np.ndarray:
    """A tree splits an indicator just below 1, so a filled-in 0.9 must be rounded to count as a yes."""
    rounded = np.where(encoder.level == NUMBER, x, np.round(x))
    return np.ascontiguousarray(rounded[:, encoder.level != GIVEN], np.float32)


def linear_risk(coefficients: np.ndarray, x: np.ndarray) -> np.ndarray:
    """The risks of rows `x` under one row of (intercept, coefficients), or one column each under several."""
    return expit(x @ coefficients[..., 1:].T + coefficients[..., 0])


def fit_trees(trees: Trees, x: np.ndarray, label: np.ndarray, weight: np.ndarray, seed: int) -> "Booster":
    import xgboost

    used = weight > 0
    rate = float(np.clip(np.average(label, weights=weight), 1e-4, 1 - 1e-4))
    options = {
        "max_depth": trees.depth,
        "eta": trees.eta,
        "subsample": trees.subsample,
        "colsample_bynode": trees.columns,
        "max_bin": trees.bins,
        "objective": "binary:logistic",
        "base_score": rate,
        "seed": seed,
        "nthread": 1,
    }
    if trees.forest:  # squared error makes each leaf the share of events in it, and its weight the rows in it
        options |= {"objective": "reg:squarederror", "num_parallel_tree": trees.rounds}
        options |= {"lambda": 0, "min_child_weight": 5}
    rows = xgboost.DMatrix(x[used], label[used], weight=weight[used] / weight[used].mean(), nthread=1)
    return xgboost.train(options, rows, 1 if trees.forest else trees.rounds)


def tree_risk(booster: "Booster", x: np.ndarray) -> np.ndarray:
    return np.clip(booster.inplace_predict(x).astype(float), 0.0, 1.0)


@dataclass(frozen=True)
class Ensemble:
    settings: Settings
    coefficients: np.ndarray
    boosters: tuple["Booster", ...]

    @classmethod
    def fit(
        cls,
        settings: Settings,
        linear: np.ndarray,
        trees: np.ndarray,
        label: np.ndarray,
        weight: np.ndarray,
        seed: int,
    ) -> "Ensemble":
        from riskcore.learners.elastic_net import elastic_net

        coefficients = elastic_net(linear, label, weight, settings.linear.alpha, [settings.linear.penalty])[0]
        boosters = tuple(fit_trees(each, trees, label, weight, seed) for each in settings.trees)
        return cls(settings, coefficients, boosters)

    def members(self, linear: np.ndarray, trees: np.ndarray) -> np.ndarray:
        risks = [linear_risk(self.coefficients, linear), *(tree_risk(each, trees) for each in self.boosters)]
        return np.column_stack(risks)

    def combine(self, members: np.ndarray) -> np.ndarray:
        intercept, slope = self.settings.calibration
        return expit(intercept + slope * logit(members @ np.array(self.settings.shares)))

    def to_arrays(self, prefix: str) -> Result:
        arrays = {"settings": np.array(self.settings.model_dump_json()), "coefficients": self.coefficients}
        for i, booster in enumerate(self.boosters):
            arrays[f"trees{i}"] = np.frombuffer(booster.save_raw("ubj"), np.uint8)
        return {f"{prefix}.{name}": array for name, array in arrays.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> "Ensemble":
        from xgboost import Booster

        settings = Settings.model_validate_json(str(arrays[f"{prefix}.settings"]))
        boosters = tuple(
            Booster({"nthread": 1}, model_file=bytearray(arrays[f"{prefix}.trees{i}"].tobytes()))
            for i in range(len(settings.trees))
        )
        return cls(settings, arrays[f"{prefix}.coefficients"], boosters)


@dataclass(frozen=True)
class Fit:
    """One ensemble a horizon, over one encoding. A yes/no outcome is the case of one horizon."""

    encoder: Encoder
    #: Pairs of predictors, by position.
    interactions: np.ndarray
    ensembles: tuple[Ensemble, ...]

    def members(self, x: np.ndarray) -> list[np.ndarray]:
        linear, trees = linear_view(self.encoder, x, self.interactions), tree_view(self.encoder, x)
        return [ensemble.members(linear, trees) for ensemble in self.ensembles]

    def risks(self, x: np.ndarray) -> np.ndarray:
        """Filled rows by horizons. The horizons are fitted apart, so the running maximum is taken."""
        risks = [each.combine(found) for each, found in zip(self.ensembles, self.members(x), strict=True)]
        return np.maximum.accumulate(np.column_stack(risks), axis=1)
