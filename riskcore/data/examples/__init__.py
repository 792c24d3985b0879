"""Synthetic cohorts that know each patient's true risk. Their effect sizes are invented."""

import tomllib
from functools import cache
from pathlib import Path

from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import listed
from riskcore.data.examples import desquamation, ovarian, rectum
from riskcore.data.examples.sheet import Example
from riskcore.data.spec import Spec
from riskcore.data.wordings import Wording, Wordings

__all__ = ["DESCRIPTIONS", "NAMES", "Example", "example", "wordings"]

DESCRIPTIONS = {
    "desquamation": desquamation.DESCRIPTION,
    "ovarian": ovarian.DESCRIPTION,
    "rectum": rectum.DESCRIPTION,
}
NAMES = tuple(DESCRIPTIONS)
FEWEST_PATIENTS = 20


def example(
    name: str, seed: int = 0, patients: int | None = None, *, dependent_censoring: bool = False
) -> Example:
    """A synthetic cohort whose true risks are known.

    Args:
        name: "desquamation" (a yes/no outcome), "ovarian" (time to an event) or "rectum" (with plans).
        seed: The same seed gives the same patients.
        patients: At least 20. By default, as many as in the study that it imitates.
        dependent_censoring: In "ovarian", a higher dose shortens follow-up. Nothing else changes.

    Returns the `cohort`, its `spec` and its `true_risk`. Raises `RiskcoreError` for any other arguments.

    >>> len(riskcore.example("ovarian", patients=50).cohort.table)
    50
    """
    if name not in NAMES:
        raise RiskcoreError(f'There is no example named "{name}". The examples are {listed(NAMES)}.')
    if seed < 0:
        raise RiskcoreError("The seed is negative. Give a whole number from 0 up.")
    if patients is not None and patients < FEWEST_PATIENTS:
        raise RiskcoreError(f"That is too few patients for an example. Ask for {FEWEST_PATIENTS} or more.")
    if name == "ovarian":
        return ovarian.generate(seed, patients or ovarian.PATIENTS, dependent_censoring)
    if dependent_censoring:
        raise RiskcoreError(f'Nobody is censored in "{name}". For dependent censoring, choose ovarian.')
    if name == "rectum":
        return rectum.generate(seed, patients or rectum.PATIENTS)
    return desquamation.generate(seed, patients or desquamation.PATIENTS)


def wordings(spec: Spec) -> Wordings:
    """The words for patients that come with the example whose outcome this is. Empty for any other."""
    return _wordings().get(f"{spec.outcome}: {spec.event}", {})


@cache
def _wordings() -> dict[str, Wordings]:
    found = tomllib.loads(Path(__file__).with_name("wordings.toml").read_text("utf-8"))
    return {name: {code: Wording(**own) for code, own in each.items()} for name, each in found.items()}
