"""Starting from a known model, against the equation alone and the known model alone.

Usage: python -m benchmarks.known [gusto_mi] [ist_stroke] [over_time]
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.cohorts import LEAN, real
from riskcore import Cohort, Spec, Study, run_study
from riskcore.analysis.harmonise.mapping import FileMapping
from riskcore.analysis.prepare.equation import encoder_for, fit_equation
from riskcore.analysis.prepare.outcomes import read_outcomes
from riskcore.analysis.prepare.prepared import prepare
from riskcore.analysis.validation.starting import KnownMatch, KnownModel
from riskcore.base.errors import RiskcoreError
from riskcore.models.risk.encoder import coded
from riskcore.stats.metrics import performance

#: The column of sites, how many of the largest are used, the known model's inputs, and what is no predictor.
SITES = {
    "gusto_mi": ("region", 5, ["age", "killip_class", "systolic_bp", "pulse", "infarct_location"], []),
    "ist_stroke": (
        "country",
        3,
        ["age", "consciousness", "stroke_subtype", "atrial_fibrillation"],
        ["hospital", "year"],
    ),
}
KNOWN_PATIENTS, SAMPLES = 4000, 4
FEW: dict[str, Any] = LEAN | {"learners": ["nb"], "model": "equation", "validation": "cv", "jobs": 1}


def rows(cohort: Cohort, table: pd.DataFrame) -> Cohort:
    return replace(cohort, table=table, patient=None)


def nonsense(spec: Spec, known: KnownModel, local: Cohort, random: np.random.Generator) -> Spec:
    """Started from the known model with its standardised coefficients shuffled, and signed anew."""
    model, equation = known.parts.model, known.parts.equation
    spread = equation.terms(model.encoder.fill(model.values(known.study.needs_patients().table))).std(axis=0)
    (cause,) = equation.causes
    sizes = random.permutation((cause.coefficients * spread)[1:]) * random.choice([-1, 1], len(spread) - 1)
    shuffled = replace(cause, coefficients=np.append(0, sizes / spread[1:]))
    parts = replace(known.parts, equation=replace(equation, causes=(shuffled,)))
    return started(spec, replace(known, parts=parts), local)


def started(spec: Spec, known: KnownModel, local: Cohort) -> Spec:
    return KnownMatch(known, local, spec, FileMapping()).started(spec, independent=True)


def scores(known: Study, spec: Spec, local: Cohort, others: Cohort, seed: int) -> Iterator[dict[str, Any]]:
    """Each model as a study keeps it, fitted to the `local` patients and scored on the `others`."""
    start, horizon = KnownModel.of("known", known, ""), spec.horizons[-1]
    specs = {"alone": spec, "started": started(spec, start, local)}
    specs["nonsense"] = nonsense(spec, start, local, np.random.default_rng(seed))
    risks = {"known": known.model.risks(others.table)}
    for name, own in specs.items():
        ready = prepare(local, own, guard=lambda *_: [])
        data = ready.values, ready.outcomes, ready.patient
        encoder = encoder_for(
            ready.spec, ready.predictors, ready.values, ready.outcomes.sampling, ready.patient
        )
        equation = fit_equation(ready.spec, ready.predictors, encoder, *data).equation_
        risks[name] = equation.risks(encoder.fill(coded(others.table, ready.predictors)))
    label, weight = read_outcomes(others, ready.spec).at(horizon)
    for name, risk in risks.items():
        found = performance(label, risk[:, -1], weight)
        yield {"model": name, "auc": found["auc"], "scaled_brier": found["scaled_brier"]}


def sampled(
    known: Study, spec: Spec, site: Cohort, sizes: list[int], samples: int
) -> Iterator[dict[str, Any]]:
    """A sample with too few events for any study is drawn again."""
    for size in sizes:
        done, seed = 0, 0
        while done < samples:
            local = site.table.sample(size, random_state=(seed := seed + 1)).sort_index()
            others = rows(site, site.table.drop(local.index))
            try:
                found = list(scores(known, spec, rows(site, local), others, seed))
            except RiskcoreError as error:
                if "too few" not in str(error):
                    raise
                continue
            done += 1
            yield from (each | {"patients": size} for each in found)


def report(name: str, found: list[dict[str, Any]]) -> None:
    means = pd.DataFrame(found).groupby(["patients", "model"]).mean().unstack()
    print(name, means.round(4).to_string(), sep="\n", flush=True)


def plain_regression(others: Cohort, outcome: str, inputs: list[str]) -> Study:
    """Of 4,000 patients with no gap in the inputs. They are drawn again if some level has no event."""
    for seed in count():
        table = others.table.dropna(subset=inputs).sample(KNOWN_PATIENTS, random_state=seed).sort_index()
        levels = (name for name in inputs if others.column(name).levels)
        if all(table[outcome].eq("yes").groupby(table[name]).any().all() for name in levels):
            break
    return run_study(rows(others, table), **FEW, outcome=outcome, only=inputs, plain=True)


def sites(name: str) -> None:
    """At each large site, from a plain regression on patients of the others."""
    (site, number, inputs, idle), cohort, found = SITES[name], real(name), list[dict[str, Any]]()
    outcome = cohort.columns[-1].name
    table = cohort.table.dropna(subset=outcome)
    spec = Spec(
        outcome=outcome, event="yes", drop=[site, *idle], folds=2, validation="cv", resamplers=["none"]
    )
    for here in table[site].value_counts().index[:number]:
        known = plain_regression(rows(cohort, table[table[site] != here]), outcome, inputs)
        found += sampled(known, spec, rows(cohort, table[table[site] == here]), [250, 500, 1000], SAMPLES)
    report(name, found)


def over_time() -> None:
    """Samples of `gbsg_rfs` at five years, from the default equation of `rotterdam_rfs`."""
    follow_up = {"time": "time_years", "censored": "censored", "horizons": (5,)}
    spec = Spec(outcome="event", event="recurrence or death", follow_up=follow_up, folds=2)
    known = run_study(real("rotterdam_rfs"), spec, **FEW)
    report("gbsg_rfs", list(sampled(known, spec, real("gbsg_rfs"), [150, 300], 20)))


if __name__ == "__main__":
    with threadpool_limits(1):
        for part in sys.argv[1:] or [*SITES, "over_time"]:
            over_time() if part == "over_time" else sites(part)
