"""One fit of the risk model's whole procedure, on one set of training rows."""

from dataclasses import dataclass

import numpy as np

from riskcore.prepare.censoring import censoring_strata
from riskcore.prepare.outcomes import Outcomes
from riskcore.prepare.prepared import Prepared
from riskcore.prepare.splits import parts, stratified_folds
from riskcore.risk.encoder import Encoder, level_counts
from riskcore.risk.ensemble import linear_view, tree_view
from riskcore.tasks import Result, Runner, Task


@dataclass(frozen=True)
class Fold:
    """Tasks get the coded predictors of the whole cohort, which all parts share, and fill their own rows."""

    name: str
    values: np.ndarray
    train: np.ndarray
    test: np.ndarray
    encoder: Encoder
    interactions: np.ndarray
    #: Of the training rows alone.
    outcomes: Outcomes
    patient: np.ndarray
    seconds: float

    def views(self) -> tuple[np.ndarray, np.ndarray]:
        """The training rows as the linear member takes them, and as trees do."""
        x = self.encoder.fill(self.values[self.train])
        return linear_view(self.encoder, x, self.interactions), tree_view(self.encoder, x)

    def inner_folds(self, label: np.ndarray, folds: int, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
        fold = stratified_folds(label, self.patient, folds, seed)
        return [(fold != k, fold == k) for k in np.unique(fold)]


def fit_seconds(prepared: Prepared, rows: np.ndarray) -> float:
    """The rough CPU time of one fit of the ensemble. Every other task counts as so many of these."""
    return 0.04 + len(rows) * float(np.maximum(level_counts(prepared.predictors) - 1, 1).sum() + 10) / 1e6


def _encode(
    values: np.ndarray,
    train: np.ndarray,
    levels: np.ndarray,
    doses: list[int],
    outcomes: Outcomes,
    until: float | None,
) -> Result:
    encoder = Encoder.fit(values[train], levels, doses, outcomes.sampling)
    stratum = outcomes.stratum
    if until is not None:
        stratum = censoring_strata(encoder.fill(values[train]), outcomes, until)[0]
    return encoder.to_arrays() | {"stratum": stratum}


def make_folds(prepared: Prepared, runner: Runner) -> list[Fold]:
    """One for each fold, for the training half if there is a validation half, and last for everyone."""
    spec, values, outcomes, rows = prepared.spec, prepared.values, prepared.outcomes, parts(prepared.fold)
    names, levels = [column.name for column in prepared.predictors], level_counts(prepared.predictors)
    doses = [j for j, name in enumerate(names) if name in spec.yes_no and not levels[j]]
    pairs = [[names.index(name) for name in pair] for pair in spec.interactions if set(pair) <= set(names)]
    tasks = [
        Task(
            f"encode/{name}",
            _encode,
            (values, train, levels, doses, outcomes[train], spec.horizons[-1]),
            fit_seconds(prepared, train),
        )
        for name, (train, _) in rows.items()
    ]
    results = runner.run("Learning how the predictors hang together", tasks).values()
    return [
        Fold(
            name,
            values,
            train,
            test,
            Encoder.from_arrays(result),
            np.array(pairs, dtype=int).reshape(-1, 2),
            outcomes[train].stratified(result["stratum"]),
            prepared.patient[train],
            fit_seconds(prepared, train),
        )
        for (name, (train, test)), result in zip(rows.items(), results, strict=True)
    ]
