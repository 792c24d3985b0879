"""Eclipse's text export: lines of "key: value", and after each structure's lines a table of its curve."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from riskcore.data.cohort.columns.numbers import to_number
from riskcore.data.curves.curve import Curve
from riskcore.data.curves.metrics import TO_GY
from riskcore.data.dose.exports.points import bin_edges, listed_curve
from riskcore.data.dose.findings import Findings, UnusableDose
from riskcore.data.dose.options import DoseOptions

_DOSE = r"dos(?:e|is)"
#: What each key looks like without its unit, accents and punctuation. Eclipse translates them.
_KEYS = {
    "patient": r"(?:patient|patienten) ?id|id (?:del? |du |do )?pa[ctz]iente?",
    "uncertainty": r"(?:uncertainty|unsicherheits) ?plan|plan d(?:e incertidumbre| incertitude)",
    "plan": r"plano?|piano|plan ?summe?|plan sum|summenplan|s[uo]m+[ae] d\w+ p[li]an\w*",
    "course": r"course|kurs|serie|curso|corso",
    "structure": r"stru[ck]tuu?re?|estruc?tura|struttura",
    "level": rf"% .*{_DOSE}",
    "prescription": rf"(?:prescribed|total|verschriebene|verordnete|gesamt) ?{_DOSE}"
    rf"|{_DOSE} (?:prescr|total)\w*",
    "volume": r"volumen?",
    "cover": rf"{_DOSE} ?(?:cover|abdeck|uberdeck)\w*|co(?:b|uv|p)\w* (?:\w+ )*{_DOSE}",
    "min": rf"min\w* ?{_DOSE}|{_DOSE} min\w*",
    "max": rf"max\w* ?{_DOSE}|{_DOSE} max\w*",
    "mean": rf"(?:mean|mittl\w*|mittel|gemiddelde) ?{_DOSE}|{_DOSE} (?:media|moy\w*)",
}
_UNIT = re.compile(r"[\[(]([^\])]*)[\])]")
_HEADING = re.compile(r"[^:]*\[(?:c?Gy|%)][^:]*\[[^:]*", re.IGNORECASE)
_ROW = re.compile(r"[-+]?[.,]?\d")
#: Below this share inside the dose grid, a structure's curve is not its own.
_LEAST_COVER = 0.98
#: Beside half a bin and the rounding, the share by which a header's figure may differ from the curve's.
_SLACK = 0.005


@dataclass(frozen=True)
class _Entry:
    """A line of "key [unit]: text"."""

    key: str
    unit: str
    text: str

    @property
    def number(self) -> float | None:
        return to_number(self.text)

    @property
    def rounding(self) -> float:
        return 0.5 * 10.0 ** -len(self.text.replace(",", ".").partition(".")[2])


@dataclass
class _Block:
    """The lines about one plan or structure, and a structure's table."""

    entries: dict[str, _Entry]
    units: list[str]
    #: By line number.
    rows: dict[int, str]

    def text(self, key: str) -> str:
        return self.entries[key].text if key in self.entries else ""

    def number(self, key: str) -> float | None:
        return self.entries[key].number if key in self.entries else None


def _entry(line: str) -> _Entry | None:
    key, colon, text = line.partition(":")
    plain = unicodedata.normalize("NFKD", _UNIT.sub("", key)).encode("ascii", "ignore").decode().lower()
    plain = " ".join(re.findall(r"[a-z]+|%", plain))
    known = next((name for name, pattern in _KEYS.items() if re.fullmatch(pattern, plain)), None)
    unit = _UNIT.search(key)
    return (
        _Entry(known, unit[1].strip().lower() if unit else "", text.strip(' \t;"'))
        if known and colon
        else None
    )


def is_eclipse(text: str) -> bool:
    entries = (_entry(line[:200]) for line in text[:20_000].splitlines() if ":" in line)
    return {"structure", "volume"} <= {entry.key for entry in entries if entry}


def _blocks(text: str) -> Iterator[_Block]:
    """A block ends with its table, or where a structure starts or a key comes again.

    An uncertainty plan is named above its structure, and any other plan below it.
    """
    block = _Block({}, [], {})
    for number, line in enumerate(text.splitlines(), 1):
        line = line.strip(' \t;"\ufeff\xa0')
        if block.units and ":" not in line and _ROW.match(line):
            block.rows[number] = line
        elif _HEADING.fullmatch(line[:300]):
            block.units = [unit.lower().replace(" ", "") for unit in re.findall(r"\[([^\]]*)]", line)]
        elif entry := _entry(line[:300]):
            starts = entry.key in ("patient", "structure", "uncertainty") or entry.key in block.entries
            continues = entry.key == "structure" and "uncertainty" in block.entries
            if block.units or (starts and not continues):
                yield block
                block = _Block({}, [], {})
            block.entries[entry.key] = entry
    yield block


def read_eclipse(text: str, name: str, options: DoseOptions) -> list[Findings]:
    """`name` stands for the patient of a file that has no id."""
    patient, latest = "", _Block({}, [], {})
    plans: dict[tuple[str, str], _Block] = {}
    found: dict[tuple[str, str, str], Findings] = {}
    for block in _blocks(text):
        if "patient" in block.entries:
            patient, plans = block.text("patient"), {}
        if not (structure := block.text("structure")):
            latest = plans[block.text("plan"), block.text("course")] = block
            continue
        label = block.text("plan") or latest.text("plan")
        course = "" if "uncertainty" in block.entries and not latest.text("course") else block.text("course")
        findings = found.setdefault((patient, label, course), Findings(patient or name, label))
        if not patient:
            findings.note("dose_doubt.no_id")
        if "uncertainty" in block.entries:
            findings.note("dose_note.uncertainty", structure)
            continue
        plan = plans.get((label, course)) or plans.get((label, ""))
        with findings.attempt(structure):
            if curve := _curve(block, plan, findings, options):
                findings.add(structure, curve)
            else:
                findings.note("dose_note.empty", structure)
    return list(found.values())


def _table(block: _Block) -> np.ndarray:
    """By column."""
    rows = []
    for number, line in block.rows.items():
        try:
            rows.append([float(cell) for cell in line.replace(",", ".").replace(";", " ").split()])
        except ValueError:
            raise UnusableDose("not_a_number", row=number) from None
        if len(rows[-1]) != len(block.units):
            raise UnusableDose("not_a_number", row=number)
    return np.transpose(rows)


def _curve(block: _Block, plan: _Block | None, findings: Findings, options: DoseOptions) -> Curve | None:
    if not block.rows:
        if block.number("volume") and block.number("mean") is not None:
            raise UnusableDose("cut_off")
        return None
    if (cover := block.number("cover")) is not None and cover < 99.9:
        if cover < 100 * _LEAST_COVER:
            raise UnusableDose("beyond_grid", share=1 - cover / 100)
        findings.note("dose_doubt.cover", block.text("structure"), share=1 - cover / 100)
    *doses, volume = _table(block)
    columns = dict(zip(block.units, doses, strict=False))
    prescription = None
    if plan and (total := plan.number("prescription")) and plan.entries["prescription"].unit in TO_GY:
        prescription = total * TO_GY[plan.entries["prescription"].unit]

    # What 1% is in Gy: by the table's own two columns, or else the prescription is the "% for dose" isodose.
    to_gy, dose = dict(TO_GY), next((columns[unit] * TO_GY[unit] for unit in TO_GY if unit in columns), None)
    if dose is not None and "%" in columns and columns["%"][-1] > 0:
        to_gy["%"] = dose[-1] / columns["%"][-1]
    elif plan and prescription and (level := plan.number("level")):
        to_gy["%"] = prescription / level
    elif options.prescription:
        to_gy["%"] = options.prescription / 100
    if dose is None:
        if "%" not in to_gy:
            raise UnusableDose("relative")
        dose = columns["%"] * to_gy["%"]

    unit, _, per = block.units[-1].partition("/")
    if per and len(dose) > 1:
        volume = volume * np.diff(bin_edges(dose)) / to_gy.get(per, 1)
    in_cc = unit != "%" and (not per or per in to_gy)
    curve = listed_curve(dose, volume, "cc" if in_cc else "%", differential=bool(per))
    if curve is None:
        return None
    if block.number("mean") is None or block.entries["mean"].unit not in to_gy:
        findings.note("dose_doubt.unchecked", block.text("structure"))
    curve = _by_header(curve, block, to_gy, float(np.diff(dose).max()))
    return replace(
        curve, volume_cc=curve.volume_cc or block.number("volume") or None, prescription=prescription
    )


def _by_header(curve: Curve, block: _Block, to_gy: dict[str, float], width: float) -> Curve:
    """Checked against the header, whose minimum and maximum then say where in their bins the curve ends."""
    stated = {
        key: (number * to_gy[entry.unit], entry.rounding * to_gy[entry.unit])
        for key, entry in block.entries.items()
        if entry.unit in to_gy and (number := entry.number) is not None
    }
    checks = [
        ("mean", "mean in Gy", curve.mean, width / 2),
        ("max", "maximum in Gy", curve.dose[-1], 2 * width),
    ]
    if curve.volume_cc and (volume := block.number("volume")):
        stated["volume"] = volume, block.entries["volume"].rounding
        checks.append(("volume", "volume in cc", curve.volume_cc, (1 - _LEAST_COVER) * volume))
    for key, figure, found, allowed in checks:
        value, rounding = stated.get(key, (found, 0))
        if abs(found - value) > allowed + rounding + _SLACK * value:
            raise UnusableDose("header", figure=figure, found=float(found), stated=value)
    dose = curve.dose.copy()
    if "max" in stated and dose[-2] < stated["max"][0] < dose[-1]:
        dose[-1] = stated["max"][0]
    if "min" in stated and dose[0] < stated["min"][0] < dose[1]:
        dose[0] = stated["min"][0]
    return replace(curve, dose=dose)
