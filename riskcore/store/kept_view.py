"""A view that was added to a study's meeting: where it is, and a copy of what it showed."""

import secrets
import zlib
from base64 import b64decode, b64encode
from datetime import UTC, datetime
from typing import Literal

from pydantic import Field

from riskcore.base.notices import Frozen

_LARGEST_PICTURE = 2**22


class Part(Frozen):
    """A sentence, a table or a chart of a view. It is plain text, and never markup."""

    kind: Literal["answer", "settings", "heading", "text", "note", "warning", "code", "table", "picture"]
    #: For a picture, its SVG, as `packed` gives it.
    text: str = ""
    #: A table's cells under its headings, and how many of its columns align left.
    rows: tuple[tuple[str, ...], ...] = ()
    words: int = 1

    @property
    def svg(self) -> str:
        return zlib.decompressobj().decompress(b64decode(self.text), _LARGEST_PICTURE).decode()


def packed(svg: str) -> str:
    """Compressed, since every page reads the record."""
    return b64encode(zlib.compress(svg.encode(), 9)).decode()


class KeptView(Frozen):
    id: str = Field(default_factory=lambda: secrets.token_hex(4), pattern=r"^[0-9a-f]{8}$")
    #: The page and the settings of its link, from which it is drawn again.
    page: str
    settings: dict[str, str] = Field(default_factory=dict)
    title: str
    note: str = ""
    added: datetime = Field(default_factory=lambda: datetime.now(UTC))
    #: What it showed when it was added. A page that shows single patients is never copied.
    parts: tuple[Part, ...] = ()
    #: Counts of fewer people than this are withheld in that copy. At 1, it is of the owner's exact screen.
    fewest_shown: int = 1
