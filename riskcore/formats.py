"""Counts, numbers and lists as messages spell them."""

from collections.abc import Iterable
from decimal import Decimal
from math import floor, log10


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def number_text(number: float) -> str:
    """The shortest text that reads back as the same number, with no ".0"."""
    return repr(float(number) + 0.0).removesuffix(".0")


def significant(number: float, digits: int = 3) -> str:
    """Rounded to this many digits, though never within the whole part, and with no exponent: "1,235"."""
    if abs(number) >= 10 ** (digits - 1):
        return f"{number:,.0f}"
    return format(Decimal(f"{number + 0.0:.{digits}g}"), ",f")


def cutoff_text(risk: float) -> str:
    """A cut-off: "12.5%", "20%" or "0.25%". Only 0 and 1 themselves read as 0% and 100%."""
    percent = round(100 * float(risk), 8)  # 1 / 16 is rounded alike however it was worked out
    margin = min(percent, 100 - percent)
    decimals = 1 - floor(log10(margin)) if 0 < margin < 1 else 1
    return f"{percent:.{decimals}f}".rstrip("0").removesuffix(".") + "%"


def listed(items: Iterable[object], most: int = 6) -> str:
    texts = [str(item) for item in items]
    if len(texts) > most:
        return f"{', '.join(texts[:most])} and {len(texts) - most:,} more"
    return f"{', '.join(texts[:-1])} and {texts[-1]}" if len(texts) > 1 else "".join(texts)


def quoted(texts: Iterable[str], most: int = 6) -> str:
    return listed((f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."' for text in texts), most)


def rows_text(numbers: Iterable[int]) -> str:
    rows = list(numbers)
    return f"{'row' if len(rows) == 1 else 'rows'} {listed(rows)}"
