"""The little about a study that can change: its name, its owner, its cut-offs and its share links."""

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal

from pydantic import Field

from riskcore.notices import Frozen
from riskcore.store.documents import Document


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


class Record(Document):
    name: str
    #: None for a study made by the commands, or on a dashboard without sign-in.
    owner: str | None = None
    created: datetime = Field(default_factory=_now)
    #: How it came here, where its results cannot say: from a study file, or from another study's cohort.
    origin: Literal["import", "copy"] | None = None
    #: Every decision, the oldest first.
    cutoffs: tuple[Cutoff, ...] = ()
    shares: tuple[Share, ...] = ()

    def is_shared_by(self, token: str) -> bool:
        return any(secrets.compare_digest(share.token.encode(), token.encode()) for share in self.shares)

    def main_horizon(self, horizons: Sequence[float | None]) -> float | None:
        """That of the latest saved cut-off, or else the middle one."""
        saved = [each.horizon for each in self.cutoffs if each.horizon in horizons]
        return saved[-1] if saved else horizons[len(horizons) // 2]

    def cutoff(self, horizon: float | None) -> Cutoff | None:
        return next((each for each in reversed(self.cutoffs) if each.horizon == horizon), None)
