"""Counts, numbers and lists as messages spell them."""

from collections.abc import Iterable


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def number_text(number: float) -> str:
    """The shortest text that reads back as the same number, with no ".0"."""
    return repr(float(number) + 0.0).removesuffix(".0")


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
