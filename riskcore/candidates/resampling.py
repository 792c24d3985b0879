"""Treatments of class imbalance: resampling, SMOTE (Chawla et al. 2002) and cost-sensitive weights."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from riskcore.candidates.folds import DesignMatrix, PreparedFold, sample
from riskcore.errors import RiskcoreError
from riskcore.spec import Spec
from riskcore.tasks import Result, Runner, Task, seed_for

NEIGHBOURS = 5
#: SMOTE compares every pair of the rarer class, so it draws on at most so many of them.
MAX_SMOTE_ROWS = 3000
#: It holds each new row's neighbours with one column a level, so it makes about so many cells at a time.
SMOTE_BATCH_CELLS = 4_000_000
SMOTE_TIME_WEIGHT = 2


def _smote(values: np.ndarray, categorical: np.ndarray, is_rare: np.ndarray, seed: int) -> np.ndarray:
    """As many new rows of the rarer class as balance the two, by the variant that suits the columns."""
    from imblearn.over_sampling import SMOTE, SMOTEN, SMOTENC  # slow to import, and needed only here

    n_new = len(is_rare) - 2 * is_rare.sum()
    rare, common = values[is_rare], values[~is_rare]
    rare = rare[sample(len(rare), MAX_SMOTE_ROWS, seed)]
    # A column that is constant in the rarer class stays so. Left in, it would shrink SMOTENC's distance
    # between categories, which is the median deviation of the numbers.
    used = np.ptp(rare, axis=0) > 0
    kinds, new = categorical[used], np.tile(rare[0], (n_new, 1))
    if not used.any():
        return new
    # Only the variant for categories alone looks at the commoner class.
    common = common if kinds.all() else common[:1]
    table, label = np.vstack([rare, common])[:, used], np.arange(len(rare) + len(common)) < len(rare)
    width = used.sum() + sum(len(np.unique(cells)) for cells in rare[:, used & categorical].T)
    size = n_new if kinds.all() else SMOTE_BATCH_CELLS // width
    for start in range(0, n_new, max(size, 1)):
        count = min(size, n_new - start)
        settings = {"sampling_strategy": {1: len(rare) + count}, "random_state": seed + start}
        if kinds.all():
            sampler = SMOTEN(k_neighbors=NEIGHBOURS, **settings)
        elif kinds.any():
            sampler = SMOTENC(np.flatnonzero(kinds).tolist(), k_neighbors=NEIGHBOURS, **settings)
        else:
            sampler = SMOTE(k_neighbors=NEIGHBOURS, **settings)
        new[start : start + count, used] = sampler.fit_resample(table, label.astype(int))[0][len(table) :]
    return new


def _draw_smote(design: DesignMatrix, part: PreparedFold, seed: int) -> Result:
    label = design.label[part.train.rows]
    counts = np.bincount(label, minlength=2)
    if counts.min() <= NEIGHBOURS:
        who = "with" if counts[1] <= counts[0] else "without"
        reason = (
            f"SMOTE needs at least {NEIGHBOURS + 1} patients {who} the event in every training fold, and one "
            f"has {counts.min()}. Use more patients, or another way of resampling."
        )
        return {"failure": np.array(reason)}
    return {"new": _smote(part.train.table(design), design.categorical, label == counts.argmin(), seed)}


def with_smote(
    design: DesignMatrix, spec: Spec, parts: Sequence[PreparedFold], runner: Runner
) -> tuple[PreparedFold, ...]:
    """The parts, each with its synthetic rows."""
    keyed, seconds = {f"grid/smote/{part.name}": part for part in parts}, design.seconds(SMOTE_TIME_WEIGHT)
    tasks = [
        Task(key, _draw_smote, (design, part, seed_for(spec.seed, key)), seconds / len(parts))
        for key, part in keyed.items()
    ]
    drawn = runner.run("Making synthetic cases (SMOTE)", tasks)
    return tuple(replace(part, smote=drawn[key]) for key, part in keyed.items())


def penalty_of(treatment: str) -> float | None:
    """What a missed case costs under a treatment such as "cost60", and None under a resampler."""
    return float(treatment.removeprefix("cost")) if treatment.startswith("cost") else None


def treated(design: DesignMatrix, part: PreparedFold, treatment: str, seed: int) -> tuple[np.ndarray, ...]:
    """The part's training table, labels and weights under a treatment, the same for every classifier."""
    values, label = part.train.table(design), design.label[part.train.rows]
    rare, common = sorted((np.flatnonzero(label == value) for value in (0, 1)), key=len)
    if len(rare) == 0:
        raise RiskcoreError(
            f"One fold leaves no patient {'without' if label.any() else 'with'} the event to learn from. "
            "Use more patients, or folds that are not whole centres."
        )
    if (penalty := penalty_of(treatment)) or treatment == "none":
        weight = part.weight * np.where(label == 1, penalty or 1.0, 1.0)
        return values, label, weight / weight.mean()
    random = np.random.default_rng(seed_for(seed, f"grid/{treatment}/{part.name}"))
    if treatment == "smote":
        assert part.smote is not None
        if "failure" in part.smote:
            raise RiskcoreError(str(part.smote["failure"]))
        label = np.append(label, np.full(len(part.smote["new"]), label[rare[0]]))
        return np.vstack([values, part.smote["new"]]), label, np.ones(len(label))
    if treatment == "rus":
        rows = np.sort(np.append(rare, random.choice(common, len(rare), replace=False)))
    else:
        rows = np.append(np.arange(len(label)), random.choice(rare, len(common) - len(rare)))
    return values[rows], label[rows], np.ones(len(rows))
