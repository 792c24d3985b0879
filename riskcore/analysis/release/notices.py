"""A notice as it may leave: without cells, small counts, or the names of rare levels. None is dropped."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

import numpy as np

from riskcore.analysis.prepare.flow import Step
from riskcore.analysis.release.cells import is_small
from riskcore.base.notices import Notice
from riskcore.base.notices.notice import CATALOGUE
from riskcore.base.notices.study import STEPS
from riskcore.base.notices.wording import SOME, say

#: Any other whole number among a notice's parameters is taken for a count of patients, or of their rows.
_NO_PATIENTS = {"horizon", "horizons", "inputs", "limit", "digits", "width", "needed", "fewest", "levels"}
_NO_PATIENTS |= {"distinct", "low", "high", "ratio", "factor", "until", "row", "copies", "structures", "more"}
#: These count columns or cells.
_COUNTING_COLUMNS = {"absent_inputs", "near_duplicates", "formulas", "empty_rows"}
#: Each of these counts is part of the other, so the rest must not be small either.
_PARTS = {
    "caught": "inside",
    "missed": "outside",
    "shared": "patients",
    "number": "patients",
    "events": "number",
}
#: These shares give a count of their notice back.
_SHARES = ("share", "risk", "lowest", "those", "others")
#: These list levels of the notice's column.
_LEVELS = ("levels", "others")
_COUNT_IN_WORDS = re.compile(r"(?<![\d.,])\b(\d+) (row|patient|value|gap|id|visit)s?\b")


def released_notice(
    notice: Notice, least: int, withheld: Collection[int | None], levels: Mapping[str, Collection[str]]
) -> Notice:
    """`withheld` are counts that the flow does not give. `levels` are those that may be named."""

    def hides(number: int) -> bool:
        return number in withheld or bool(is_small(number, least))

    notice = notice.without_cells()
    if notice.entry not in CATALOGUE:
        message = _COUNT_IN_WORDS.sub(
            lambda n: f"{SOME} {n[2]}s" if hides(int(n[1])) else n[0], notice.message
        )
        return notice.model_copy(update={"message": message})
    named = levels.get(notice.column or "", ())
    facts = {
        key: [each for each in value if each in named]
        if key in _LEVELS and isinstance(value, list)
        else value
        for key, value in notice.facts.items()
    }
    counts = {key: n for key, n in facts.items() if type(n) is int and key not in _NO_PATIENTS}
    hidden = {key for key, n in counts.items() if hides(n) and notice.code not in _COUNTING_COLUMNS}
    parts = ((part, whole) for part, whole in _PARTS.items() if {part, whole} <= counts.keys())
    hidden |= {part for part, whole in parts if is_small(counts[whole] - counts[part], least)}
    if (those := notice.facts.get("those")) is not None and "number" in counts:
        hidden |= (
            {"those"} if is_small(np.array([those, 1 - those]) * counts["number"], least).any() else set()
        )
    if not hidden and facts == notice.facts:
        return notice
    facts = {
        key: value for key, value in facts.items() if key not in hidden and not (hidden and key in _SHARES)
    }
    with suppress(KeyError):  # its words may do without those counts
        return Notice.of(notice.entry, notice.column, notice.severity, **facts)
    some = dict.fromkeys(notice.facts.keys() - facts.keys(), SOME)
    return Notice.of(notice.entry, notice.column, notice.severity, **facts | some)


def without_shares(step: Step, before: Sequence[Notice], after: Sequence[Notice]) -> Step:
    """A step of the flow, less the shares with the event that its notice has lost."""
    for was, now in zip(before, after, strict=True):
        if "those" in was.facts.keys() - now.facts.keys():
            step = step.model_copy(
                update={"reason": step.reason.removesuffix(say(STEPS["lopsided"], **was.facts))}
            )
    return step
