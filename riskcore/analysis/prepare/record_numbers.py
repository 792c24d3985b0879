"""Whether a column of numbers only numbers the patients. It is told from the values, whatever the name."""

from typing import Any

import numpy as np

FEWEST_IDS = 10
#: An id may repeat now and then, for a patient with two rows.
DISTINCT_IDS = 0.9
RECORD_NUMBER_DIGITS = 6
#: So many of a hospital's record numbers have the same length. Costs and viral loads are more spread out.
SAME_LENGTH = 0.8
#: Evenness says something from so many numbers, each with at least so many digits.
_EVEN_FROM, _EVEN_DIGITS = 50, 5


def sign_of_id(numbers: np.ndarray) -> dict[str, Any] | None:
    """What shows the known `numbers`, in the file's order, to be ids, as the parameters of that reason."""
    count = len(numbers)
    if count < FEWEST_IDS or (numbers != numbers.round()).any() or numbers.min() < 0:
        return None
    repeats = count - len(np.unique(numbers))
    if repeats > (1 - DISTINCT_IDS) * count:
        return None
    steps = np.diff(numbers)
    if (steps >= 0).all() or (steps <= 0).all():
        return {"sign": "order"}
    # Measurements spread evenly over this span would repeat so often by chance; in any other shape, more.
    span = 2 * np.ptp(np.quantile(numbers, [0.25, 0.75]))
    by_chance = count + span * np.expm1(-count / span)
    if by_chance >= 10 * max(repeats, 1):
        return {"sign": "dense"}
    lengths = np.bincount(np.log10(np.maximum(numbers, 1)).astype(int) + 1)
    digits = int(lengths.argmax())
    if (numbers % 10 == 0).mean() > 0.5 or lengths[digits] < SAME_LENGTH * count:
        return None
    if digits >= RECORD_NUMBER_DIGITS or (
        digits >= _EVEN_DIGITS and count >= _EVEN_FROM and _is_even(numbers)
    ):
        return {"sign": "digits"}
    return None


def _is_even(numbers: np.ndarray) -> bool:
    """Whether they fill their range evenly, as no measurement does (Kolmogorov and Smirnov, at 5%)."""
    position = (np.sort(numbers) - numbers.min()) / np.ptp(numbers)
    return bool(np.abs(position - np.linspace(0, 1, len(numbers))).max() < 1.36 / np.sqrt(len(numbers)))
