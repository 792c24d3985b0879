"""A cell that lists several drugs."""

import re
from collections.abc import Callable, Sequence

from riskcore.data.cohort.columns.labels import tidy
from riskcore.data.cohort.columns.levels import level_key

BETWEEN = re.compile(r"->|[+,;/&|→\n]|\s(?:-|and|with|plus|then|followed by)\s", re.IGNORECASE)
NOTHING = re.compile(r"(no|none|nil|0)( .*)?", re.IGNORECASE)


def drugs_in(text: str) -> dict[str, str]:
    """Each drug's key and spelling. A hyphen is part of a name, as in 5-FU, and "none" lists nothing."""
    parts = (tidy(part) for part in BETWEEN.split(text))
    return {level_key(part): part for part in parts if part and not NOTHING.fullmatch(part)}


def regimen_matcher(levels: Sequence[str], match: Callable[[str], str | None]) -> Callable[[str], str | None]:
    """Also accept the drugs of a level in another order, and a new combination of known drugs as typed."""
    by_drugs = {frozenset(drugs_in(level)): level for level in levels}
    known = frozenset[str]().union(*by_drugs)

    def match_regimen(text: str) -> str | None:
        drugs = frozenset(drugs_in(text))
        return match(text) or by_drugs.get(drugs) or (tidy(text) if drugs <= known else None)

    return match_regimen
