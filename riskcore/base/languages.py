"""The language in which sentences, numbers and dates are spelled. It is English outside `in_language`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from babel import Locale
from babel.dates import format_date
from babel.numbers import get_decimal_symbol, get_group_symbol
from babel.units import get_unit_name

#: A sentence or, where a number governs it, one for each of the language's plural categories, such as "one".
Forms = str | Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Language:
    #: Such as "es" or "pt_BR".
    code: str
    #: By the name of the sentence. One that is not here stays in English.
    sentences: Mapping[str, Forms] = field(default_factory=dict)
    #: Whether it rests on a translation that comes with Riskcore.
    is_shipped: bool = False
    #: Whether a hospital's own file adds or corrects it.
    is_local: bool = False

    @cached_property
    def locale(self) -> Locale:
        return Locale.parse("en_GB" if self.code == "en" else self.code)

    @property
    def is_english(self) -> bool:
        return self.locale.language == "en"

    @property
    def name(self) -> str:
        """In English."""
        return str(Locale.parse(self.code).english_name)

    @property
    def tag(self) -> str:
        """As HTML names it."""
        return str(self.locale).replace("_", "-")

    @property
    def direction(self) -> str:
        return self.locale.text_direction

    @cached_property
    def marks(self) -> dict[str, str]:
        """What stands for the English decimal point, and for the comma between thousands."""
        return {".": get_decimal_symbol(self.locale), ",": get_group_symbol(self.locale)}

    def number(self, english: str) -> str:
        return "".join(self.marks.get(each, each) for each in english)

    def unit(self, unit: str) -> str:
        """Only a unit of time is a word. Others, such as Gy, are alike in every language."""
        is_time = unit in ("days", "weeks", "months", "years")
        return (is_time and get_unit_name(f"duration-{unit[:-1]}", locale=self.locale)) or unit

    def date(self, day: date) -> str:
        return format_date(day, "long", self.locale)


ENGLISH = Language("en")
_SPOKEN = ContextVar("language", default=ENGLISH)


def spoken() -> Language:
    return _SPOKEN.get()


@contextmanager
def in_language(language: Language) -> Iterator[None]:
    """Spell in this language for the length of the block, in this thread alone."""
    before = _SPOKEN.set(language)
    try:
        yield
    finally:
        _SPOKEN.reset(before)
