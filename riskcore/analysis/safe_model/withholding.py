"""A model without those of its arrays that no risk of a fully known patient rests on."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from riskcore.models.risk.encoder import Encoder
from riskcore.models.risk.ensemble import COMPANION
from riskcore.models.risk.equation import Equation
from riskcore.models.risk.model import RiskModel


def equations(model: RiskModel) -> Iterator[tuple[str, Equation]]:
    """Its own equation, or the one that gives an ensemble its range, with the prefix of its arrays."""
    for prefix in ("", COMPANION):
        if f"{prefix}equation.terms" in model.arrays:
            own = {
                name.removeprefix(prefix): x for name, x in model.arrays.items() if name.startswith(prefix)
            }
            yield prefix, Equation.from_arrays(own)


def with_equations(model: RiskModel, change: Callable[[Equation], Equation]) -> RiskModel:
    """The model with its `equations` changed. It is yet to be sealed."""
    arrays = dict(model.arrays)
    for prefix, equation in equations(model):
        arrays |= {prefix + name: array for name, array in change(equation).to_arrays().items()}
    return replace(model, arrays=arrays)


def with_encoder(model: RiskModel, encoder: Encoder) -> RiskModel:
    return replace(model, arrays=model.arrays | encoder.to_arrays())


def without_estimates(model: RiskModel) -> RiskModel:
    """A model that knows nothing of how its inputs go together, and so asks for every one."""
    alone = {"loadings": np.empty((0, 0)), "covariance": np.ones(model.encoder.owner.size)}
    model = with_encoder(model, replace(model.encoder, estimates=np.array(False), **alone))
    metadata = model.metadata.model_copy(update={"short_form": model.metadata.predictors})
    return RiskModel(metadata, model.arrays | {"surprise": np.zeros(model.encoder.owner.size)})


def errors_only(equation: Equation) -> Equation:
    """With each coefficient's error in place of their covariance, so that a risk has no range."""
    causes = tuple(replace(cause, root=cause.errors[:, None]) for cause in equation.causes)
    return replace(equation, causes=causes, covaries=False)


def without_covariances(model: RiskModel) -> RiskModel:
    """Neither the predictors' nor the coefficients'."""
    return with_equations(without_estimates(model), errors_only).sealed()
