"""The rows of each fit of the risk model, with what is learnt from them before any model is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from riskcore.analysis.prepare.censoring import censoring_strata
from riskcore.analysis.prepare.equation import encoder_for, fit_equation
from riskcore.analysis.prepare.outcomes import Outcomes
from riskcore.analysis.prepare.prepared import Prepared
from riskcore.analysis.prepare.splits import stratified_folds
from riskcore.base.tasks import Result, Runner, Task
from riskcore.data.cohort import Column
from riskcore.data.spec import Spec
from riskcore.models.risk.encoder import GIVEN, NUMBER, Encoder, level_counts
from riskcore.models.risk.ends import rounded
from riskcore.models.risk.ensemble import MemberInput, views
from riskcore.models.risk.function import RiskFunction
from riskcore.models.risk.model import decided_by, named_risks
from riskcore.models.risk.profiles import best_predictors
from riskcore.stats.metrics import logit

#: By the fit's name: the rows that it learns from, and the rows that it scores.
Rows = Mapping[str, tuple[np.ndarray, np.ndarray]]
SHORT_FORM = 10
#: As shares of one fit of the ensemble: encoding or scoring a fold, and one regression of the equation.
LIGHT, REGRESSION = 0.25, 2


@dataclass(frozen=True)
class Fold:
    name: str
    spec: Spec
    #: All of them, or those that this fold chose, and their coded values for the whole cohort.
    predictors: tuple[Column, ...]
    values: np.ndarray
    train: np.ndarray
    test: np.ndarray
    encoder: Encoder
    #: Of the training rows alone.
    outcomes: Outcomes
    patient: np.ndarray
    seconds: float = 1.0
    #: Where predictors were chosen: the full equation's linear predictor in training, and its test risks.
    full_linear: np.ndarray | None = None
    full_risks: np.ndarray | None = None

    @property
    def interactions(self) -> np.ndarray:
        """EN-ALR's pairs of predictors, by position. A product could turn a direction round."""
        names = [column.name for column in self.predictors]
        usable = set(names) - {*self.spec.rises, *self.spec.falls}
        pairs = [
            [names.index(name) for name in pair] for pair in self.spec.interactions if set(pair) <= usable
        ]
        return np.array(pairs, dtype=int).reshape(-1, 2)

    def views(self) -> tuple[MemberInput, MemberInput]:
        """The training rows as the ensemble's linear member takes them, and as its trees do.

        The trees' are rounded down, so that every threshold is a round number and no patient's own.
        """
        encoder, x = self.encoder, self.encoder.fill(self.values[self.train])
        linear, trees = views(encoder, x, self.interactions)
        taken, rows_each = encoder.level != GIVEN, len(self.patient) / len(np.unique(self.patient))
        lower = rounded(np.clip(x, encoder.low, encoder.high), encoder.high - encoder.low, np.floor)[:, taken]
        lower = np.where(encoder.level[taken] == NUMBER, lower, trees.x).astype(np.float32, order="C")
        return linear, MemberInput(lower, trees.signs, rows_each)

    @property
    def layout(self) -> Result:
        """The ensemble's arrays that are the same at every horizon."""
        found = {"interactions": self.interactions}
        if name := self.spec.late_entry:
            j = [column.name for column in self.predictors].index(name)
            found |= {
                "entry": np.array(np.argmax(self.encoder.owner == j)),
                "horizons": np.array(self.spec.horizons),
            }
        return found

    def labelled(self, index: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """The labels and weights from which the ensemble learns at one horizon.

        Where some patients entered too early to be followed so far, their labels are drawn from the equation,
        which chains the hazards of all ages. The ensemble would else give them the risk of a later entry.
        """
        horizon, outcomes = self.spec.horizons[index], self.outcomes
        label, weight = outcomes.at(horizon)
        if horizon is None or not (early := (outcomes.entry < horizon) & ~outcomes.judged(horizon)).any():
            return label, weight
        values = self.values[self.train]
        fitted = fit_equation(self.spec, self.predictors, self.encoder, values, outcomes, self.patient)
        risk = fitted.equation_.risks(self.encoder.fill(values))[:, index]
        drawn = np.random.default_rng(seed).random(len(risk)) < risk
        return np.where(early, drawn, label), np.where(early, outcomes.sampling, weight)

    def inner_folds(self, label: np.ndarray, folds: int, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
        fold = stratified_folds(label, self.patient, folds, seed)
        return [(fold != k, fold == k) for k in np.unique(fold)]

    def scores(self, function: RiskFunction, columns: Mapping[str, Column]) -> Result:
        """The test rows' `named_risks`. The fit on everyone has none, and gives its `short_form`."""
        encoder, names = self.encoder, [column.name for column in self.predictors]
        sample = encoder.fill(self.values[self.train[:: len(self.train) // 5000 + 1]])
        odds = logit(function.risks(sample)).mean(axis=1)
        short = [names[j] for j in best_predictors(sample / encoder.scale, encoder.owner, odds, SHORT_FORM)]
        if (entry := self.spec.late_entry) and entry not in short:
            short = [entry, *short[:-1]]
        if not self.test.size:
            return {"short_form": np.array(short)}
        return named_risks(function, encoder, self.values[self.test], decided_by(short, names, columns))


def equation_fits(spec: Spec) -> int:
    """The cost of the equation, in the same terms. Each subset of known models is tried in two ways."""
    return REGRESSION * (2 ** (len(spec.start_from) + 1) if spec.start_from else 1)


def fit_seconds(prepared: Prepared, rows: np.ndarray) -> float:
    """The rough CPU time of one fit of the ensemble. Every other task counts as so many of these."""
    cells = (len(rows) + 800) * float(np.maximum(level_counts(prepared.predictors), 1).sum())
    return (0.07 + cells / 2e6) * (0.6 if prepared.spec.follow_up else 1)  # over time it has no forest


def summing_seconds(prepared: Prepared) -> float:
    """The weight of each step that describes every column in one process, while the other workers wait."""
    return 0.3 + (len(prepared.fold) + 4000) * len(prepared.predictors) / 1.5e6


def _encode(
    spec: Spec,
    predictors: Sequence[Column],
    values: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
    outcomes: Outcomes,
    patient: np.ndarray,
) -> Result:
    """Learn the encoding and the strata of censoring, and choose the predictors if there are too many."""
    encoder = encoder_for(spec, predictors, values[train], outcomes.sampling, patient)
    found = {"stratum": outcomes.stratum}
    if (until := spec.horizons[-1]) is not None:
        found["stratum"] = censoring_strata(encoder.fill(values[train]), outcomes, until)[0]
    if spec.max_predictors is not None and spec.max_predictors < len(predictors):
        shrunken = spec.model_copy(update={"plain": False, "splines": (), "products": ()})
        full = fit_equation(shrunken, predictors, encoder, values[train], outcomes, patient)
        fit = full.regressions_[0]
        # A known model's inputs stay, and the others are chosen for what they add to those.
        best = [j for j, column in enumerate(predictors) if column.name in spec.known_inputs]
        if more := spec.max_predictors - len(best):
            free = (fit.design.owner >= 0) & ~np.isin(fit.design.owner, best)
            z = fit.design.z[:, free]
            best += best_predictors(z, fit.design.owner[free], z @ fit.solution.coefficients[free], more)
        chosen = sorted(
            {*best, *(j for j, column in enumerate(predictors) if column.name == spec.late_entry)}
        )
        found |= {
            "chosen": np.array(chosen),
            "full_linear": full.equation_.linear(encoder.fill(values[train]))[:, 0],
            "full_risks": full.equation_.risks(encoder.fill(values[test])),
        }
        encoder = encoder_for(
            spec, [predictors[j] for j in chosen], values[train][:, chosen], outcomes.sampling, patient
        )
    return found | encoder.to_arrays()


def make_folds(prepared: Prepared, rows: Rows, runner: Runner) -> list[Fold]:
    spec, predictors, values = prepared.spec, prepared.predictors, prepared.values
    tasks = [
        Task(
            f"encode/{name}",
            _encode,
            (spec, predictors, values, train, test, prepared.outcomes[train], prepared.patient[train]),
            LIGHT * fit_seconds(prepared, train),
        )
        for name, (train, test) in rows.items()
    ]
    results = runner.run("Learning how the predictors hang together", tasks).values()
    return [
        Fold(
            name,
            spec,
            tuple(predictors[j] for j in found.get("chosen", range(len(predictors)))),
            values[:, found["chosen"]] if "chosen" in found else values,
            train,
            test,
            Encoder.from_arrays(found),
            prepared.outcomes[train].stratified(found["stratum"]),
            prepared.patient[train],
            fit_seconds(prepared, train),
            found.get("full_linear"),
            found.get("full_risks"),
        )
        for (name, (train, test)), found in zip(rows.items(), results, strict=True)
    ]
