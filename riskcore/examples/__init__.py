"""Synthetic cohorts that know each patient's true risk. Their effect sizes are invented."""

from riskcore.errors import RiskcoreError
from riskcore.examples import desquamation, ovarian
from riskcore.examples.sheet import Example

__all__ = ["DESCRIPTIONS", "NAMES", "Example", "example"]

DESCRIPTIONS = {"desquamation": desquamation.DESCRIPTION, "ovarian": ovarian.DESCRIPTION}
NAMES = tuple(DESCRIPTIONS)
FEWEST_PATIENTS = 20


def example(
    name: str, seed: int = 0, patients: int | None = None, *, dependent_censoring: bool = False
) -> Example:
    """A synthetic cohort, by default of the size of the study that it imitates.

    With `dependent_censoring`, women of `ovarian` are lost to follow-up sooner after a higher ovarian dose.
    They and their true risks are otherwise the same.
    """
    if name not in NAMES:
        raise RiskcoreError(f'There is no example named "{name}". Choose {" or ".join(NAMES)}.')
    if seed < 0:
        raise RiskcoreError("The seed is negative. Give a whole number from 0 up.")
    if patients is not None and patients < FEWEST_PATIENTS:
        raise RiskcoreError(f"That is too few patients for an example. Ask for {FEWEST_PATIENTS} or more.")
    if name == "ovarian":
        return ovarian.generate(seed, patients or ovarian.PATIENTS, dependent_censoring)
    if dependent_censoring:
        raise RiskcoreError(f'Nobody is censored in "{name}". For dependent censoring, choose ovarian.')
    return desquamation.generate(seed, patients or desquamation.PATIENTS)
