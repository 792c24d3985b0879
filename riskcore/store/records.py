"""The little about a study that can change: its name, its owner, its cut-offs and its share links."""

import secrets
from datetime import UTC, datetime

from pydantic import Field

from riskcore.notices import Frozen
from riskcore.store.format import FORMAT


def _now() -> datetime:
    return datetime.now(UTC)


class Cutoff(Frozen):
    """A team's decision that one missed case is as bad as `ratio` false alarms."""

    ratio: float = Field(gt=0)
    horizon: float | None = None
    saved: datetime = Field(default_factory=_now)

    @property
    def risk(self) -> float:
        return 1 / (1 + self.ratio)


class Share(Frozen):
    """A link that lets any signed-in user who holds it see the results and use the calculator."""

    token: str = Field(default_factory=lambda: secrets.token_hex(16), min_length=16)
    label: str = ""
    created: datetime = Field(default_factory=_now)


class Record(Frozen):
    format: int = FORMAT
    name: str
    #: None for a study made by the commands, or on a dashboard without sign-in.
    owner: str | None = None
    created: datetime = Field(default_factory=_now)
    #: Every decision, the oldest first.
    cutoffs: tuple[Cutoff, ...] = ()
    shares: tuple[Share, ...] = ()

    def is_shared_by(self, token: str) -> bool:
        return any(secrets.compare_digest(share.token.encode(), token.encode()) for share in self.shares)

    def cutoff(self, horizon: float | None) -> Cutoff | None:
        return next((each for each in reversed(self.cutoffs) if each.horizon == horizon), None)
