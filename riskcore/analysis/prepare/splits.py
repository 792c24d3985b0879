"""Who trains and who validates. All the rows of one patient stay together in every split."""

import numpy as np
import pandas as pd

from riskcore.analysis.prepare.times import rows_named
from riskcore.base.errors import RiskcoreError
from riskcore.base.tasks import seed_for
from riskcore.data.cohort import Cohort, as_text
from riskcore.data.spec import Spec

#: The fold of a patient in the validation half.
VALIDATION = -1
#: Cross-validation is repeated until there are about so many scores, unless predictors make that too slow.
ENOUGH_SCORES, MOST_ROUNDS, MOST_TO_REPEAT = 4000, 5, 400


def _shuffled(stratum: np.ndarray, patient: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's patient's place in a random order within strata, and the stratum at each place."""
    _, patient = np.unique(patient, return_inverse=True)
    own = np.zeros(patient.max() + 1, dtype=int)
    np.maximum.at(own, patient, stratum)
    order = np.lexsort((np.random.default_rng(seed).random(len(own)), own))
    return np.argsort(order)[patient], own[order]


def stratified_folds(stratum: np.ndarray, patient: np.ndarray, folds: int, seed: int) -> np.ndarray:
    return _shuffled(stratum, patient, seed)[0] % folds


def _stratified_share(stratum: np.ndarray, patient: np.ndarray, share: float, seed: int) -> np.ndarray:
    place, strata = _shuffled(stratum, patient, seed)
    within = np.arange(len(strata)) - np.searchsorted(strata, strata)
    return (within < np.floor(np.bincount(strata) * share)[strata])[place]


def assign_folds(
    cohort: Cohort, spec: Spec, stratum: np.ndarray, patient: np.ndarray
) -> tuple[np.ndarray, str]:
    """Each row's fold, or VALIDATION, and the held-out patients in words."""
    if spec.design == "centres":
        return _by_centre(cohort, spec, patient)
    held, words = np.zeros(len(patient), dtype=bool), ""
    if spec.design == "split":
        held = _stratified_share(stratum, patient, spec.validation_share, seed_for(spec.seed, "split"))
        words = f"a random {spec.validation_share:.0%} of the patients, kept apart from all fitting"
    if spec.design == "years":
        held, first = _later_years(cohort, spec, patient)
        words = f"the patients from {first} on, kept apart from all fitting"
    fold = np.full(len(patient), VALIDATION)
    fold[~held] = stratified_folds(stratum[~held], patient[~held], spec.n_folds, seed_for(spec.seed, "folds"))
    return fold, words


def judging_rounds(
    spec: Spec, fold: np.ndarray, words: str, stratum: np.ndarray, patient: np.ndarray, predictors: int
) -> tuple[tuple[np.ndarray, ...], str]:
    """The folds of each round in which the risk model is judged, and who is held out, in words.

    A small cohort is cross-validated several times, and a patient's log-odds are averaged. Where predictors
    are chosen, that average would draw on more of them than any one model has, so there is one round.
    """
    if spec.design != "cv" and not spec.judged_apart:
        return (fold,), words
    once = (spec.max_predictors or predictors) < predictors or predictors > MOST_TO_REPEAT
    count = 1 if once else int(np.clip(round(ENOUGH_SCORES / len(fold)), 1, MOST_ROUNDS))
    rounds = [
        stratified_folds(stratum, patient, spec.n_folds, seed_for(spec.seed, f"round{i}"))
        for i in range(count)
    ]
    rounds[0] = rounds[0] if spec.judged_apart else fold
    repeated = f", repeated {count} times" if count > 1 else ""
    how = f"{spec.n_folds}-fold cross-validation{repeated}"
    return tuple(rounds), f"every patient, each scored by a model that had not seen them ({how})"


def _by_centre(cohort: Cohort, spec: Spec, patient: np.ndarray) -> tuple[np.ndarray, str]:
    if spec.centre is None:
        raise RiskcoreError("Leaving centres out needs a centre column. Name it, or validate another way.")
    centre = _required(as_text(cohort.table[spec.centre]), "centre").groupby(patient).transform("first")
    sizes = centre.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    if len(sizes) < 2:
        raise RiskcoreError(
            f'"{spec.centre}" has only one centre, so none can be left out. Validate another way.'
        )
    load, fold = np.zeros(min(spec.n_folds, len(sizes))), {}
    for name, size in sizes.items():
        fold[name] = int(load.argmin())
        load[fold[name]] += size
    words = (
        f"every patient, each scored by a model fitted at other centres ({len(sizes)} centres, left out in"
        f" {len(load)} turns)"
    )
    return centre.map(fold).to_numpy(int), words


def _later_years(cohort: Cohort, spec: Spec, patient: np.ndarray) -> tuple[np.ndarray, int]:
    if spec.date is None or cohort.column(spec.date).kind not in ("date", "numeric"):
        raise RiskcoreError(
            "Validating on later years needs a column of dates or years. Name it, or validate another way."
        )
    cells = _required(cohort.table[spec.date], "date")
    year = (
        (cells.dt.year if cells.dtype.kind == "M" else cells // 1)
        .groupby(patient)
        .transform("min")
        .to_numpy(int)
    )
    years = np.unique(year)[1:]
    if not years.size:
        raise RiskcoreError(
            f'"{spec.date}" covers only one year, so there are no later years. Validate another way.'
        )
    first = min(years, key=lambda start: abs((year >= start).mean() - spec.validation_share))
    return year >= first, int(first)


def _required(cells: pd.Series, role: str) -> pd.Series:
    if cells.isna().any():
        raise RiskcoreError(
            f'The {role} "{cells.name}" is missing in {rows_named(cells.isna())}, and the validation needs'
            " it. Correct the file, or exclude those patients."
        )
    return cells


def parts(fold: np.ndarray) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Every fit of a study by name, as the rows that it learns from and the rows that it scores."""
    rows, training = np.arange(len(fold)), fold != VALIDATION
    found = {f"fold{k}": (rows[training & (fold != k)], rows[fold == k]) for k in np.unique(fold[training])}
    if not training.all():
        found["training"] = rows[training], rows[~training]
    return found | {"everyone": (rows, rows[:0])}
