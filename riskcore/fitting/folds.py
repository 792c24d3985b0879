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
class Part:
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

    def views(self) -> tuple[np.ndarray, np.ndarray]:
        """The training rows as the linear member takes them, and as trees do."""
        x = self.encoder.fill(self.values[self.train])
        return linear_view(self.encoder, x, self.interactions), tree_view(self.encoder, x)

    def inner_folds(self, label: np.ndarray, folds: int, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
        fold = stratified_folds(label, self.patient, folds, seed)
        return [(fold != k, fold == k) for k in np.unique(fold)]


def size(prepared: Prepared, rows: np.ndarray) -> float:
    """Millions of encoded cells, by which the time of every fit is estimated."""
    return len(rows) * float(np.maximum(level_counts(prepared.predictors) - 1, 1).sum() + 10) / 1e6


def encoding_tasks(prepared: Prepared) -> list[Task]:
    follow_up, names = prepared.spec.follow_up, [column.name for column in prepared.predictors]
    levels = level_counts(prepared.predictors)
    doses = [j for j, name in enumerate(names) if follow_up and name in follow_up.yes_no and not levels[j]]
    until = follow_up.horizons[-1] if follow_up else None
    return [
        Task(
            f"encode/{name}",
            _encode,
            (prepared.values, train, levels, doses, prepared.outcomes[train], until),
            size(prepared, train),
        )
        for name, (train, _) in parts(prepared.fold).items()
    ]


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


def make_parts(prepared: Prepared, runner: Runner) -> list[Part]:
    """A part for each fold, for the training half if there is a validation half, and last for everyone."""
    names = [column.name for column in prepared.predictors]
    pairs = prepared.spec.follow_up.interactions if prepared.spec.follow_up else ()
    interactions = np.array(
        [[names.index(name) for name in pair] for pair in pairs if set(pair) <= set(names)], dtype=int
    )
    results = runner.run("Learning how the predictors hang together", encoding_tasks(prepared))
    return [
        Part(
            name,
            prepared.values,
            train,
            test,
            Encoder.from_arrays(result),
            interactions.reshape(-1, 2),
            prepared.outcomes[train].stratified(result["stratum"]),
            prepared.patient[train],
        )
        for (name, (train, test)), result in zip(parts(prepared.fold).items(), results.values(), strict=True)
    ]
