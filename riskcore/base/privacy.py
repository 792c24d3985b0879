"""The fewest people whom anything that leaves may describe."""

import os

from riskcore.base.errors import RiskcoreError

VARIABLE = "RISKCORE_FEWEST_PEOPLE"
FEWEST_PEOPLE = 5


def fewest_people() -> int:
    """Five, unless the installation has raised it. It cannot be lowered."""
    text = os.environ.get(VARIABLE, "").strip() or str(FEWEST_PEOPLE)
    if not (text.isdecimal() and int(text) >= FEWEST_PEOPLE):
        raise RiskcoreError(
            f'{VARIABLE} is "{text}". Set it to a whole number of {FEWEST_PEOPLE} or more, or remove it.'
        )
    return int(text)
