"""The one error family for whatever a user can cause."""


class RiskcoreError(Exception):
    """A refusal. The message names the cause and the remedy, and is shown to the user as it is."""
