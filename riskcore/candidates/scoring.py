"""Fitting one candidate to the parts of a grid, as a pure task."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from riskcore.candidates.folds import Design, Part, batches, sample_by_class
from riskcore.candidates.limits import family_of, k_of, make
from riskcore.candidates.resampling import treated
from riskcore.errors import RiskcoreError
from riskcore.learners.base import BinaryClassifier
from riskcore.learners.neighbours import Neighbours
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
class Setting:
    """All that decides a fit, besides its part. Several learners are several k of one neighbour search."""

    learners: tuple[str, ...]
    treatment: str
    penalty: float | None
    row_limit: int
    seed: int

    @property
    def key(self) -> str:
        return f"{family_of(self.learners[0])}/{self.treatment}"

    def candidates(self, result: Result) -> list[Candidate]:
        failure = str(result["failure"]) if "failure" in result else None
        return [
            Candidate(
                f"{learner}/{self.treatment}",
                learner,
                self.treatment,
                self.penalty,
                None if failure else result["scores"][index],
                failure,
            )
            for index, learner in enumerate(self.learners)
        ]


#: A part, with its synthetic rows where the treatment is SMOTE.
Material = tuple[Part, Result | None]


def fit(
    design: Design, setting: Setting, material: Material, columns: np.ndarray | slice
) -> BinaryClassifier:
    part, smote = material
    values, label, weight = treated(design, part, setting.treatment, setting.penalty, smote, setting.seed)
    seed = seed_for(setting.seed, f"grid/{setting.key}/{part.name}")
    model = make(setting.learners[0], design.categorical[columns], seed)
    # Weights undo a sample that spares the rarer class, but not in deciding who is nearest.
    spared = 0.0 if isinstance(model, Neighbours) else 0.5
    kept, weight = sample_by_class(label, weight, setting.row_limit, seed, spared)
    return model.fit(values[kept][:, columns], label[kept], weight)


def _scores(
    design: Design, setting: Setting, material: Material, columns: np.ndarray | slice
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of the part's test rows, with their scores (learners x rows)."""
    model, test = fit(design, setting, material, columns), material[0].test
    for batch in batches(len(test.rows), max(len(design.names), 200)):
        values = test.take(test.rows[batch]).table(design)[:, columns]
        if isinstance(model, Neighbours):
            yield test.rows[batch], model.scores_by_k(values, [k_of(name) for name in setting.learners]).T
        else:
            yield test.rows[batch], model.predict_proba(values)[:, 1]


def score_parts(
    design: Design,
    setting: Setting,
    materials: Sequence[Material],
    choose: Callable[[Material], np.ndarray] | None = None,
) -> Result:
    """Every row's score under "scores", or the reason under "failure". `choose` picks a part's columns."""
    scores = np.full((len(setting.learners), len(design.label)), np.nan)
    try:
        with np.errstate(all="ignore"):  # the scores are checked instead
            for material in materials:
                if len(material[0].test.rows):
                    columns = choose(material) if choose else slice(None)
                    for rows, batch in _scores(design, setting, material, columns):
                        scores[:, rows] = batch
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
