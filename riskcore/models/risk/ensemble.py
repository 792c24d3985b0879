"""The ensemble: at each horizon, a logistic regression averaged with XGBoost models."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from itertools import count, takewhile
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.special import expit

from riskcore.base.errors import RiskcoreError
from riskcore.base.notices import Frozen
from riskcore.base.notices.study import XGBOOST_REMEDY
from riskcore.base.privacy import fewest_people
from riskcore.base.tasks import Result
from riskcore.models.risk.encoder import GIVEN, NUMBER, Encoder
from riskcore.models.risk.equation import Equation
from riskcore.models.risk.function import RiskFunction
from riskcore.stats.metrics import logit

if TYPE_CHECKING:
    from xgboost import Booster

COMPANION = "companion."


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

    @property
    def name(self) -> str:
        return "forest" if self.forest else "xgboost"


class Settings(Frozen):
    """All that tuning decides at one horizon. `shares` weigh the linear member, then each of `trees`."""

    linear: Linear
    trees: tuple[Trees, ...]
    shares: tuple[float, ...]
    #: (a, b) in logit(risk) = a + b logit(mean of the members).
    calibration: tuple[float, float] = (0.0, 1.0)


class MemberInput(NamedTuple):
    """Rows as one member takes them. Its risk only rises along a sign of 1, and only falls along -1."""

    x: np.ndarray
    signs: np.ndarray
    #: The mean number of rows that one person has.
    rows_each: float = 1.0

    def rows(self, chosen: np.ndarray) -> "MemberInput":
        return self._replace(x=self.x[chosen])


def linear_terms(encoder: Encoder, interactions: np.ndarray) -> list[tuple[int, ...]]:
    """The encoded columns that the linear member takes, some doses as yes/no, and then pairs to multiply."""
    taken = ~np.isin(encoder.owner, encoder.owner[encoder.level == GIVEN]) | (encoder.level != NUMBER)
    alone: list[tuple[int, ...]] = [(int(i),) for i in np.flatnonzero(taken)]
    return alone + [
        (int(i), int(j))
        for first, second in interactions
        for i in np.flatnonzero(taken & (encoder.owner == first))
        for j in np.flatnonzero(taken & (encoder.owner == second))
    ]


def views(encoder: Encoder, x: np.ndarray, interactions: np.ndarray) -> tuple[MemberInput, MemberInput]:
    """The inputs as the linear member takes them, and as the trees do."""
    x, terms = np.clip(x, encoder.low, encoder.high), linear_terms(encoder, interactions)
    alone = [term[0] for term in terms if len(term) == 1]
    products = [x[:, i] * x[:, j] for i, j in terms[len(alone) :]]
    linear = MemberInput(
        np.column_stack([x[:, alone], *products]), np.pad(encoder.directions[alone], (0, len(products)))
    )
    # A tree splits an indicator just below 1, so a filled-in 0.9 must be rounded to count as a yes.
    rounded, taken = np.where(encoder.level == NUMBER, x, np.round(x)), encoder.level != GIVEN
    return linear, MemberInput(np.ascontiguousarray(rounded[:, taken], np.float32), encoder.directions[taken])


def fit_linear(linear: Linear, view: MemberInput, label: np.ndarray, weight: np.ndarray) -> np.ndarray:
    from riskcore.stats.learners.elastic_net import elastic_net

    return elastic_net(view.x, label, weight, linear.alpha, [linear.penalty], view.signs)[0]


def linear_risk(coefficients: np.ndarray, x: np.ndarray) -> np.ndarray:
    """The risks of rows `x` under one row of (intercept, coefficients), or one column each under several."""
    return expit(x @ coefficients[..., 1:].T + coefficients[..., 0])


def load_xgboost() -> ModuleType:
    """Import XGBoost, which on a Mac needs an OpenMP library that it does not ship."""
    try:
        return import_module("xgboost")
    except (ImportError, OSError, ValueError):  # its own error is a ValueError
        raise RiskcoreError(f"The ensemble needs XGBoost, which cannot be loaded. {XGBOOST_REMEDY}") from None


def xgboost_version() -> dict[str, str]:
    """XGBoost's version. Empty where it cannot be loaded."""
    try:
        return {"xgboost": load_xgboost().__version__}
    except RiskcoreError:
        return {}


def fit_trees(trees: Trees, view: MemberInput, label: np.ndarray, weight: np.ndarray, seed: int) -> "Booster":
    xgboost, used = load_xgboost(), weight > 0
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
        # A row adds at most a quarter to a boosted leaf's weight.
        "min_child_weight": fewest_people() * view.rows_each / (1 if trees.forest else 4),
    }
    if view.signs.any():
        options["monotone_constraints"] = tuple(view.signs.tolist())
    if trees.forest:  # squared error makes each leaf the share of events in it, and its weight the rows in it
        options |= {"objective": "reg:squarederror", "num_parallel_tree": trees.rounds, "lambda": 0}
    rows = xgboost.DMatrix(view.x[used], label[used], weight=weight[used] / weight[used].mean(), nthread=1)
    booster = xgboost.Booster(options, [rows])
    for turn in range(1 if trees.forest else trees.rounds):  # `train` would add a tenth, for its callbacks
        booster.update(rows, turn)
    return booster


def tree_risk(booster: "Booster", x: np.ndarray) -> np.ndarray:
    return np.clip(booster.inplace_predict(x).astype(float), 0.0, 1.0)


def fit_horizon(
    prefix: str,
    settings: Settings,
    linear: MemberInput,
    trees: MemberInput,
    label: np.ndarray,
    weight: np.ndarray,
    seed: int,
) -> Result:
    """The members at one horizon, as the arrays that `Ensemble` reads."""
    coefficients = fit_linear(settings.linear, linear, label, weight)
    arrays = {"settings": np.array(settings.model_dump_json()), "coefficients": coefficients}
    for i, each in enumerate(settings.trees):
        arrays[f"trees{i}"] = np.frombuffer(
            fit_trees(each, trees, label, weight, seed).save_raw("ubj"), np.uint8
        )
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


@dataclass(frozen=True, eq=False)
class Ensemble(RiskFunction):
    """A yes/no outcome is the case of one horizon."""

    encoder: Encoder
    #: `fit_horizon`'s under "0.", "1." and so on; the `interactions`; the lines of `competing` events; and
    #: the arrays of the `companion`, under that prefix.
    arrays: Mapping[str, np.ndarray] = field(repr=False)

    @cached_property
    def settings(self) -> list[Settings]:
        names = takewhile(self.arrays.__contains__, (f"{i}.settings" for i in count()))
        return [Settings.model_validate_json(str(self.arrays[name])) for name in names]

    @cached_property
    def boosters(self) -> list[list["Booster"]]:
        xgboost = load_xgboost()
        return [
            [
                xgboost.Booster({"nthread": 1}, model_file=bytearray(self.arrays[f"{i}.trees{k}"].tobytes()))
                for k in range(len(own.trees))
            ]
            for i, own in enumerate(self.settings)
        ]

    @cached_property
    def companion(self) -> Equation | None:
        """The equation that was fitted to the same patients, if it was kept. It gives the errors."""
        own = {n.removeprefix(COMPANION): each for n, each in self.arrays.items() if n.startswith(COMPANION)}
        return Equation.from_arrays(own) if own else None

    def _members(self, x: np.ndarray) -> list[dict[str, np.ndarray]]:
        """At each horizon, the members' risks in the order of their shares."""
        linear, trees = (view.x for view in views(self.encoder, x, self.arrays["interactions"]))
        return [
            {"baseline": linear_risk(self.arrays[f"{i}.coefficients"], linear)}
            | {
                each.name: tree_risk(booster, trees)
                for each, booster in zip(own.trees, boosters, strict=True)
            }
            for i, (own, boosters) in enumerate(zip(self.settings, self.boosters, strict=True))
        ]

    def separate_risks(self, x: np.ndarray) -> np.ndarray:
        means = [
            np.column_stack([*risks.values()]) @ np.array(own.shares)
            for own, risks in zip(self.settings, self._members(x), strict=True)
        ]
        intercept, slope = np.transpose([own.calibration for own in self.settings])
        return expit(intercept + slope * logit(np.column_stack(means))) * self._ahead(x)

    def entries(self, x: np.ndarray) -> np.ndarray | None:
        return x[:, int(self.arrays["entry"])] if "entry" in self.arrays else None

    def _ahead(self, x: np.ndarray) -> np.ndarray | bool:
        """Rows by horizons: whether the horizon comes after the patient's entry."""
        entry = self.entries(x)
        return True if entry is None else entry[:, None] < self.arrays["horizons"]

    def members(self, x: np.ndarray) -> dict[str, np.ndarray]:
        """The linear member, and XGBoost where it is the only other, as in the thesis."""
        found = self._members(x)
        names = ["baseline"] if "forest" in found[0] else list(found[0])
        risks = {name: np.column_stack([each[name] for each in found]) * self._ahead(x) for name in names}
        return {name: np.maximum.accumulate(own, axis=1) for name, own in risks.items()}

    def competing(self, x: np.ndarray) -> np.ndarray:
        linear = views(self.encoder, x, self.arrays["interactions"])[0].x
        return linear_risk(self.arrays["competing"], linear) * self._ahead(x)

    def deviations(self, x: np.ndarray) -> np.ndarray | None:
        """The companion's errors, and the two models' disagreement as one more.

        Refitting the ensemble would show its variance alone, and its bias is the larger part of its error.
        """
        if self.companion is None or (errors := self.companion.deviations(x)) is None:
            return None
        return np.concatenate([errors, [logit(self.risks(x)) - logit(self.companion.risks(x))]])
