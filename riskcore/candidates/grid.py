"""The grid of Aldraimli et al.: every classifier under every resampling, then a sweep of penalties."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from riskcore.candidates.folds import (
    WHOLE,
    Design,
    Part,
    Preparer,
    fill_seconds,
    part_rows,
    prepare_parts,
    row_limit,
    validation_preparer,
)
from riskcore.candidates.limits import Size, family_of, limit_notices
from riskcore.candidates.resampling import smote_parts, smote_seconds, smote_task
from riskcore.candidates.scoring import Candidate, Material, Setting, fit, score_parts
from riskcore.errors import RiskcoreError
from riskcore.learners.base import BinaryClassifier
from riskcore.metrics import auc
from riskcore.notices import Notice
from riskcore.spec import LEARNERS, RESAMPLERS, Spec
from riskcore.tasks import Result, Runner, Task

__all__ = ["Candidate", "Design", "Grid", "Refitted", "expected_seconds", "fit_candidates", "refit"]

#: Multiples of the class ratio: the full sweep, and that of a quick look.
MULTIPLES, QUICK_MULTIPLES = tuple(range(1, 11)), (1, 3, 10)


@dataclass(frozen=True)
class Grid:
    """Candidates by resampler and classifier in the spec's order, then each swept classifier by penalty."""

    candidates: tuple[Candidate, ...]
    swept: tuple[str, ...]
    penalties: tuple[float, ...]
    notices: tuple[Notice, ...]
    #: The prepared folds, the whole training half last, and their synthetic rows if SMOTE was run.
    parts: tuple[Part, ...] = field(default=(), repr=False)
    smote: tuple[Result, ...] = field(default=(), repr=False)

    def materials(self, treatment: str) -> list[Material]:
        smote = self.smote if treatment == "smote" else [None] * len(self.parts)
        return list(zip(self.parts, smote, strict=True))


@dataclass(frozen=True)
class Refitted:
    """A candidate that scores raw design rows. Its scores rank and flag; they are no risks."""

    name: str
    preparer: Preparer
    model: BinaryClassifier

    def predict_proba(self, values: ArrayLike) -> np.ndarray:
        return self.model.predict_proba(self.preparer(np.asarray(values, np.float64)))


def _is_quick_sweep(spec: Spec) -> bool:
    return spec.quick and spec.sweep is None and spec.penalties is None


def _penalties(design: Design, spec: Spec) -> tuple[float, ...]:
    if spec.penalties:
        return tuple(sorted(set(spec.penalties)))
    others, events = np.bincount(design.label[design.fold >= 0].astype(int), minlength=2)
    ratio = max(int(others / max(events, 1) + 0.5), 1)
    return tuple(float(k * ratio) for k in (QUICK_MULTIPLES if _is_quick_sweep(spec) else MULTIPLES))


def _n_swept(spec: Spec) -> int:
    return min(1 if _is_quick_sweep(spec) else 3, len(spec.grid_learners))


def _best_learners(design: Design, spec: Spec, candidates: Iterable[Candidate]) -> tuple[str, ...]:
    """By untreated AUC or, where that was not run, by each classifier's best. The first wins a tie."""
    rows = design.fold < 0 if spec.chooses_on == "validation" and design.fold.min() < 0 else design.fold >= 0
    best: dict[str, float] = {}
    for candidate in candidates:
        if candidate.scores is not None and (
            candidate.treatment == "none" or "none" not in spec.grid_resamplers
        ):
            area = np.nan_to_num(auc(design.label[rows], candidate.scores[rows]))
            best[candidate.learner] = max(area, best.get(candidate.learner, 0.0))
    return tuple(sorted(best, key=lambda learner: -best[learner])[: _n_swept(spec)])


def _settings(
    size: Size, spec: Spec, learners: Sequence[str], treatments: Iterable[tuple[str, float | None]]
) -> list[Setting]:
    families: dict[str, list[str]] = {}
    for learner in learners:
        families.setdefault(family_of(learner), []).append(learner)
    return [
        Setting(tuple(members), treatment, penalty, size.limit(family), spec.seed)
        for treatment, penalty in treatments
        for family, members in families.items()
    ]


def _cost_name(penalty: float) -> str:
    return "cost" + np.format_float_positional(penalty, trim="-")


def _resampled(size: Size, spec: Spec) -> list[Setting]:
    return _settings(size, spec, spec.grid_learners, [(name, None) for name in spec.grid_resamplers])


def _swept(size: Size, spec: Spec, learners: Sequence[str], penalties: Iterable[float]) -> list[Setting]:
    return _settings(size, spec, learners, [(_cost_name(penalty), penalty) for penalty in penalties])


def setting_named(size: Size, spec: Spec, name: str) -> Setting:
    learner, _, treatment = name.partition("/")
    digits = treatment.removeprefix("cost") if treatment.startswith("cost") else ""
    penalty = float(digits) if digits.replace(".", "", 1).isdecimal() else None
    if learner not in LEARNERS or not (treatment in RESAMPLERS or penalty):
        raise RiskcoreError(f'There is no candidate "{name}". Give a name such as "rf/smote" or "nb/cost60".')
    return _settings(size, spec, [learner], [(_cost_name(penalty) if penalty else treatment, penalty)])[0]


def setting_seconds(size: Size, setting: Setting) -> float:
    return size.seconds(family_of(setting.learners[0]), setting.treatment)


def _sweep_seconds(design: Design, spec: Spec, size: Size) -> float:
    """Where the classifiers to sweep are not yet known, each is taken to be an average one."""
    penalties = _penalties(design, spec)
    if spec.sweep is not None:
        settings = _swept(size, spec, tuple(dict.fromkeys(spec.sweep)), penalties)
        return sum(setting_seconds(size, setting) for setting in settings)
    each = [size.seconds(family, "cost") for family in dict.fromkeys(map(family_of, spec.grid_learners))]
    return float(np.mean(each)) * _n_swept(spec) * len(penalties)


def expected_seconds(design: Design, spec: Spec) -> float:
    """The sum of `Task.seconds` that `fit_candidates` will submit."""
    size = Size.of(design)
    seconds = sum(fill_seconds(design, spec).values()) + _sweep_seconds(design, spec, size)
    if "smote" in spec.grid_resamplers:
        rows = [min(len(train), row_limit(design)) for train, _ in part_rows(design).values()]
        seconds += sum(smote_seconds(design, n_rows) for n_rows in rows)
    return seconds + sum(setting_seconds(size, setting) for setting in _resampled(size, spec))


def fit_candidates(
    design: Design, spec: Spec, runner: Runner, on_candidate: Callable[[Candidate], None] | None = None
) -> Grid:
    """Cross-validate and validate every candidate, cheapest first. One that fails carries its reason."""
    size, penalties = Size.of(design), _penalties(design, spec)
    parts = prepare_parts(design, spec, runner)
    found: dict[str, Candidate] = {}

    def run(stage: str, settings: list[Setting], smote: tuple[Result, ...] = (), pace: float = 1.0) -> None:
        prepared, by_key = Grid((), (), (), (), parts, smote), {f"grid/{each.key}": each for each in settings}

        def finish(key: str, result: Result) -> None:
            for candidate in by_key[key].candidates(result):
                found[candidate.name] = candidate
                if on_candidate:
                    on_candidate(candidate)

        tasks = [
            Task(
                key,
                score_parts,
                (design, each, prepared.materials(each.treatment)),
                pace * setting_seconds(size, each),
            )
            for key, each in by_key.items()
        ]
        if tasks:
            runner.run(stage, sorted(tasks, key=lambda task: task.seconds), finish)

    # SMOTE is slow to draw, so the other candidates do not wait for it.
    resampled = _resampled(size, spec)
    run("Trying the classifiers", [each for each in resampled if each.treatment != "smote"])
    smote = smote_parts(design, spec, parts, runner) if "smote" in spec.grid_resamplers else ()
    run(
        "Trying the classifiers with synthetic cases",
        [each for each in resampled if each.treatment == "smote"],
        smote,
    )
    names = [f"{learner}/{resampler}" for resampler in spec.grid_resamplers for learner in spec.grid_learners]

    swept: tuple[str, ...] = tuple(dict.fromkeys(spec.sweep or ()))
    if spec.sweep is None:
        swept = _best_learners(design, spec, [found[name] for name in names])
    sweep = _swept(size, spec, swept, penalties)
    if sweep:
        # The sweep takes up the share of the progress bar that was promised for it.
        pace = _sweep_seconds(design, spec, size) / sum(setting_seconds(size, each) for each in sweep)
        run("Raising the penalty for a missed case", sweep, pace=pace)
    names += [f"{learner}/{_cost_name(penalty)}" for learner in swept for penalty in penalties]

    notices = limit_notices(
        size, {(family_of(each.learners[0]), each.treatment) for each in resampled + sweep}
    )
    candidates = tuple(found[name] for name in names)
    return Grid(candidates, swept, penalties if swept else (), tuple(notices), parts, smote)


def refit(design: Design, spec: Spec, name: str) -> Refitted:
    """One candidate fitted to the training rows, just as it was for its validation scores.

    Under the published protocol, rows to score are filled and scaled as the validation half was.
    """
    setting = setting_named(Size.of(design), spec, name)
    with threadpool_limits(1):
        (part,) = prepare_parts(design, spec, Runner(jobs=1), only=WHOLE)
        task = smote_task(design, spec, part)
        smote = task.function(*task.arguments) if setting.treatment == "smote" else None
        return Refitted(
            name, validation_preparer(design, spec), fit(design, setting, (part, smote), slice(None))
        )
