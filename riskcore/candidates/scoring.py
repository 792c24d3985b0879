"""Fitting one candidate to the parts of a grid, as a pure task."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from riskcore.candidates.folds import DesignMatrix, PreparedFold, batches, sample_by_class
from riskcore.candidates.resampling import penalty_of, treated
from riskcore.errors import RiskcoreError
from riskcore.learners.registry import LEARNERS, Learner
from riskcore.tasks import Result, seed_for


@dataclass(frozen=True)
class Candidate:
    """A classifier under a treatment, such as "rf/cost60"."""

    name: str
    learner: str
    treatment: str
    penalty: float | None
    #: A training row's out-of-fold score, and a validation row's from the fit to all training rows.
    scores: np.ndarray | None
    #: Why there are no scores.
    failure: str | None


@dataclass(frozen=True)
class FitPlan:
    """All that decides a fit, besides its part. Several learners are several k of one neighbour search."""

    learners: tuple[Learner, ...]
    treatment: str
    seed: int

    @classmethod
    def named(cls, candidate: str, seed: int) -> Self:
        learner, treatment = candidate.split("/")
        return cls((LEARNERS[learner],), treatment, seed)

    @property
    def family(self) -> str:
        return self.learners[0].family

    @property
    def key(self) -> str:
        return f"grid/{self.family}/{self.treatment}"

    def fit(self, design: DesignMatrix, part: PreparedFold, columns: np.ndarray | slice = slice(None)) -> Any:
        """The family's estimator, fitted to these columns of the part's treated training rows."""
        values, label, weight = treated(design, part, self.treatment, self.seed)
        learner, seed = self.learners[0], seed_for(self.seed, f"{self.key}/{part.name}")
        # Weights undo a sample that spares the rarer class, but not in deciding who is nearest.
        kept, weight = sample_by_class(label, design.max_rows(learner), seed, weight, 0 if learner.k else 0.5)
        model = learner.make(design.categorical[columns], seed)
        return model.fit(values[kept][:, columns], label[kept], weight)

    def candidates(self, result: Result) -> list[Candidate]:
        how, failure = self.treatment, str(result["failure"]) if "failure" in result else None
        scores = result.get("scores", [None] * len(self.learners))
        return [
            Candidate(f"{learner.name}/{how}", learner.name, how, penalty_of(how), own, failure)
            for learner, own in zip(self.learners, scores, strict=True)
        ]


def score_parts(
    design: DesignMatrix,
    plan: FitPlan,
    parts: Sequence[PreparedFold],
    choose: Callable[[PreparedFold], np.ndarray] | None = None,
) -> Result:
    """Every row's score under "scores", or the reason under "failure". `choose` picks a part's columns."""
    scores = np.full((len(plan.learners), len(design.label)), np.nan)
    ks = [learner.k for learner in plan.learners if learner.k]
    try:
        with np.errstate(all="ignore"):  # the scores are checked instead
            for part in (part for part in parts if len(part.test.rows)):
                columns = choose(part) if choose else slice(None)
                model = plan.fit(design, part, columns)
                for rows in batches(part.test.rows, max(len(design.names), 200)):
                    x = part.test.take(rows).table(design)[:, columns]
                    scores[:, rows] = model.scores_by_k(x, ks).T if ks else model.predict_proba(x)[:, 1]
        if not np.isfinite(scores).all():
            raise FloatingPointError("some scores are not numbers")
    except RiskcoreError as error:
        return {"failure": np.array(str(error))}
    except MemoryError:
        return {"failure": np.array("There was not enough memory. Use fewer predictors or fewer workers.")}
    except (ArithmeticError, ValueError) as error:
        reason = f"The fit broke down ({error}). Look for extreme values among the predictors."
        return {"failure": np.array(reason)}
    return {"scores": scores}
