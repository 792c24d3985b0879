"""Units as people spell them, in a cell, in a row of units or at the end of a column's name."""

import re
import unicodedata
from collections.abc import Sequence

#: The units of time in which follow-up and visits are counted.
DAYS = {"days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}

_CUSTOMARY = (
    "% Gy cGy kg g mg µg lb mm cm m mm² cm² m² mm³ cm³ cc mL L mmHg kPa bpm °C °F years months weeks days "
    "hours minutes kg/m² mg/m² g/m² mg/kg µg/kg g/L g/dL mg/L mg/dL µg/L µg/dL ng/mL ng/L pg/mL mmol/L "
    "µmol/L nmol/L pmol/L mmol/mol mEq/L U/L IU/L mL/min mm/h $ £ €"
)
#: Those that are offered as a list.
UNITS = (*_CUSTOMARY.split(), "inches")
_OTHER_SPELLINGS = {
    **{"pct": "%", "percent": "%", "lbs": "lb", "mcg": "µg", "year": "years", "yrs": "years", "yr": "years"},
    **{"month": "months", "week": "weeks", "wks": "weeks", "day": "days", "hour": "hours", "hrs": "hours"},
    **{"h": "hours", "min": "minutes", "mins": "minutes", "kilograms": "kg"},
}
#: Only their capitals tell millimolar from millimetres.
_MOLAR = {"mM": "mmol/L", "µM": "µmol/L", "μM": "µmol/L", "uM": "µmol/L", "nM": "nmol/L", "pM": "pmol/L"}
#: At the end of a name these more often mean something else: "surgery_year", "dose_min", "stage_m".
_NO_SUFFIX = {"year", "yr", "month", "week", "day", "hour", "h", "min", "m", "l", "g"}
#: Before a word of time these make it part of the phrase: "pack_years", "mi_last_6_months".
_NO_UNIT_AFTER = re.compile(r"\d+|pack|of|last|first|person|at|to|by")


def _key(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower().replace("μ", "u").replace(" ", "").replace("^", "")


def _by_key(units: str) -> dict[str, str]:
    return {_key(unit): unit for unit in units.split()}


_SIMPLE = _by_key(_CUSTOMARY) | _OTHER_SPELLINGS
_VOLUMES = _by_key("L dL mL µL mm³ cc")
_AMOUNTS = _by_key("kg g mg µg ng pg mol mmol µmol nmol pmol mEq mOsm µkat cells copies") | {"mcg": "µg"}
_AMOUNTS |= _by_key("U kU mU µU IU kIU mIU µIU") | {"units": "U"}
_SIZES = _by_key("kg g m² 1.73m² mol mmol")
_TIMES = _by_key("min h day week year") | {"hr": "h", "hour": "h", "d": "day"}


def _ratio(top: str, *under: str) -> str | None:
    """An amount in a volume. Or an amount or a volume for a size of body, in a time, or both."""
    if len(under) == 1 and top in _AMOUNTS and under[0] in _VOLUMES:
        return f"{_AMOUNTS[top]}/{_VOLUMES[under[0]]}"
    if top in _AMOUNTS and under == ("min",):  # "dose_mg_min" is as likely the lowest dose
        return None
    sizes, times = (sum(each in kind for each in under) for kind in (_SIZES, _TIMES))
    if top not in _AMOUNTS | _VOLUMES or max(sizes, times) != 1 or sizes + times != len(under):
        return None
    return "/".join([(_AMOUNTS | _VOLUMES)[top], *((_SIZES | _TIMES)[each] for each in under)])


def known_unit(text: str) -> str | None:
    """The customary spelling of a unit, or None if this is no unit that is known."""
    return _MOLAR.get(text.strip()) or _SIMPLE.get(key := _key(text)) or _ratio(*key.split("/"))


def plain_unit(text: str) -> str:
    """One spelling for units that are equal by definition: an international unit is written as a unit."""
    return re.sub(r"\b(cc|cm³)(?!\w)", "mL", (known_unit(text) or text.strip()).replace("IU", "U"))


def same_unit(ours: str, theirs: str) -> bool:
    return plain_unit(ours) == plain_unit(theirs)


def unit_keys(unit: str) -> list[str]:
    """The ways in which a cell may write this unit, without case or spaces."""
    known = (each for each in (unit, *UNITS, *_OTHER_SPELLINGS) if known_unit(each))
    return sorted({_key(each) for each in known if same_unit(each, unit)})


def looks_like_unit(text: str) -> bool:
    """For what stands in brackets after a name, where "10^9/L" is a unit though it is not known."""
    return bool(known_unit(text) or re.search(r"/(?:[mdµμu]?[lL]|min|m|h|s|kg|day)\b", text))


def split_unit(words: Sequence[str]) -> tuple[list[str], str]:
    """A name's words without the unit at their end, and that unit. The longest is taken: µg/kg, not kg."""
    for start in range(max(1, len(words) - 5), len(words)):
        rest, tail = list(words[:start]), [word for word in words[start:] if word.lower() != "per"]
        unit, before = known_unit("/".join(tail)), rest[-1].lower()
        if unit is None or "/".join(tail).lower() in _NO_SUFFIX or "per" in (before, words[start].lower()):
            continue
        if unit in (*DAYS, "hours") and _NO_UNIT_AFTER.fullmatch(before):
            continue
        return (rest[:-1] if rest[1:] and before == "in" else rest), unit
    return list(words), ""
