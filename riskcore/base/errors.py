"""The one error family for whatever a user can cause."""

import traceback


class RiskcoreError(Exception):
    """A refusal. The message names the cause and the remedy, and is shown to the user as it is.

    >>> riskcore.example("lung")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    riskcore.base.errors.RiskcoreError: There is no example named "lung". The examples are ...
    """


def fault_report(error: BaseException) -> str:
    """Where a fault happened, for a log. The error's own message is left out, as it may quote a patient."""
    return "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__
