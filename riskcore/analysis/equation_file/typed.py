"""An equation as it is typed into tables: all text, and kept whether or not it makes sense yet."""

import re
import secrets
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any, Literal, Self

from pydantic import Field

from riskcore.analysis.equation_file.file import LARGEST_NUMBER, TIMED, EquationFile, Term, TermFactor
from riskcore.analysis.equation_file.formula import formula, parse, with_points
from riskcore.analysis.equation_file.reading import checked
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import number_text
from riskcore.base.notices import Frozen
from riskcore.data.cohort.derived.compute import lineage
from riskcore.data.cohort.derived.recipes import TimeUnit
from riskcore.data.spec import UNNAMED_OUTCOME

Rows = Literal["inputs", "terms", "baseline"]
_TEXTS = ("name", "event_words", "by_when", "source", "population", "outcome", "event", "time", "censored")
#: The keys of an equation file that the tables decide. Any other passes through as it is.
_SHOWN = {*_TEXTS, "kind", "unit", "intercept", "intercept_se", "terms", "columns", "baseline", "horizons"}
_SHOWN |= {"examples", "outcome_values", "lkb"}
_LKB_FIGURES = ("n", "m", "td50", "alpha_beta")


class Row(Frozen):
    id: str = Field(default_factory=lambda: secrets.token_hex(4))


class InputRow(Row):
    name: str = ""
    unit: str = ""
    levels: str = ""
    low: str = ""
    high: str = ""
    typical: str = ""
    #: Its value in the worked example.
    example: str = ""
    unshown: dict[str, Any] = Field(default_factory=dict)

    @property
    def level_list(self) -> list[str]:
        return _listed(self.levels)


class TermRow(Row):
    #: The id of its input, and a level of that or a formula in x.
    input: str | None = None
    way: str = ""
    size: str = ""
    #: The same of a product's second factor.
    is_product: bool = False
    other: str | None = None
    other_way: str = ""


class BaselineRow(Row):
    time: str = ""
    value: str = ""


class TypedEquation(Frozen):
    name: str = ""
    kind: Literal["logistic", "cox", "fine-gray", "lkb"] = "logistic"
    event_words: str = ""
    by_when: str = ""
    source: str = ""
    population: str = ""
    outcome: str = ""
    event: str = ""
    time: str = ""
    censored: str = ""
    unit: TimeUnit = "years"
    sizes: Literal["coefficient", "ratio"] = "coefficient"
    intercept: str = ""
    #: Of a Cox model's linear predictor, from which it is taken away.
    mean: str = ""
    baseline_as: Literal["survival", "risk", "cumulative_hazard"] = "survival"
    inputs: tuple[InputRow, ...] = (InputRow(id="first"), InputRow(id="second"))
    terms: tuple[TermRow, ...] = ()
    baseline: tuple[BaselineRow, ...] = (BaselineRow(id="first"),)
    #: Of an LKB model, and the gEUD of its worked example.
    structure: str = ""
    n: str = ""
    m: str = ""
    td50: str = ""
    alpha_beta: str = ""
    example_dose: str = ""
    #: In per cent.
    example_risk: str = ""
    example_time: str = ""
    unshown: dict[str, Any] = Field(default_factory=dict)

    @property
    def is_timed(self) -> bool:
        return self.kind in TIMED

    @property
    def named(self) -> dict[str, InputRow]:
        """The inputs that have a name, by id."""
        return {row.id: row for row in self.inputs if row.name.strip()}

    def with_(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)

    def with_row(self, table: Rows, row: Row) -> Self:
        return self.with_(**{table: (*getattr(self, table), row)})

    def with_cell(self, table: Rows, row_id: str, name: str, value: Any) -> Self:
        rows = [
            row.model_copy(update={name: value}) if row.id == row_id else row for row in getattr(self, table)
        ]
        changed = self.with_(**{table: tuple(rows)})
        return (
            changed._with_usual_terms(row_id) if table == "inputs" and name in ("name", "levels") else changed
        )

    def without_row(self, table: Rows, row_id: str) -> Self:
        """An input takes its terms along."""
        left = self.with_(**{table: tuple(row for row in getattr(self, table) if row.id != row_id)})
        if table != "inputs":
            return left
        return left.with_(terms=tuple(term for term in left.terms if row_id not in (term.input, term.other)))

    def _with_usual_terms(self, input_id: str) -> Self:
        """An empty term for a number, or for each level but the first. None that has a size is touched."""
        if input_id not in self.named:
            return self
        ways = self.named[input_id].level_list[1:] if self.named[input_id].level_list else [""]
        own = [term for term in self.terms if term.input == input_id and not term.is_product]
        stale = [
            term for term in own if not term.size and term.way not in ways and (ways != [""] or len(own) > 1)
        ]
        used = {term.way for term in own if term not in stale}
        added = [TermRow(input=input_id, way=way) for way in ways if way not in used and (way or not used)]
        at = self.terms.index(own[-1]) + 1 if own else len(self.terms)
        terms = (*self.terms[:at], *added, *self.terms[at:])
        return self.with_(terms=tuple(term for term in terms if term not in stale))

    def document(self) -> dict[str, Any]:
        """The equation file. What is no number stays text, for that to refuse."""
        for number, row in enumerate(self.inputs, start=1):
            if not row.name.strip() and (row.unit or row.levels or row.low or row.high):
                raise RiskcoreError(f"Input {number} has no name. Give it one, or remove its row.")
        if not self.name.strip():
            raise RiskcoreError("The equation has no name. Give it one, such as its first author and year.")
        if not (self.event_words.strip() or self.outcome.strip()):
            raise RiskcoreError("Say what the equation predicts.")
        named = self.named
        found = self.unshown | {name: text for name in _TEXTS if (text := getattr(self, name).strip())}
        found = {"outcome": UNNAMED_OUTCOME, "event": "yes"} | found | {"kind": self.kind, "unit": self.unit}
        if self.kind == "lkb":
            return found | {"time": "time", "censored": []} | self._lkb()
        found |= {
            "censored": _listed(self.censored),
            "columns": [_column(row) for row in named.values()],
            "terms": [self._term(number, row, named) for number, row in enumerate(self.terms, start=1)],
            "examples": self._examples({row.name.strip(): row.example for row in named.values()}),
        }
        if self.kind == "logistic":
            return found | {"intercept": _figure(self.intercept), "censored": [], "time": "time"}
        baseline = [
            {"horizon": _figure(row.time) or "", self.baseline_as: _figure(row.value) or ""}
            for row in self.baseline
            if (row.time + row.value).strip()
        ]
        mean = _decimal(self.mean, "mean linear predictor") if self.mean.strip() else None
        return found | {
            "intercept": None if mean is None else float(-mean),
            "baseline": baseline,
            "by_when": "",
        }

    def _term(self, number: int, row: TermRow, named: dict[str, InputRow]) -> dict[str, Any]:
        ratio = "odds_ratio" if self.kind == "logistic" else "hazard_ratio"
        key = "coefficient" if self.sizes == "coefficient" else ratio
        found = _factor(number, named.get(row.input or ""), row.way)
        if not row.size.strip():
            raise RiskcoreError(
                f'Term {number} ("{found["column"]}") has no {key.replace("_", " ")}. Give it, or remove it.'
            )
        product = (
            {"times": _factor(number, named.get(row.other or ""), row.other_way)} if row.is_product else {}
        )
        return found | product | {key: _figure(row.size)}

    def _lkb(self) -> dict[str, Any]:
        figures = {name: figure for name in _LKB_FIGURES if (figure := _figure(getattr(self, name)))}
        found = {"lkb": {"structure": self.structure} | figures}
        stated = checked(
            {"name": self.name, "kind": "lkb", "outcome": UNNAMED_OUTCOME, "event": "yes"} | found
        )
        return found | {"examples": self._examples(dict.fromkeys(stated.uses, self.example_dose))}

    def _examples(self, texts: dict[str, str]) -> list[dict[str, Any]]:
        values = {name: value for name, text in texts.items() if (value := _figure(text))}
        if not self.example_risk.strip():
            if values:
                raise RiskcoreError("The worked example has no risk. Give the paper's, or clear its values.")
            return []
        percent = _decimal(self.example_risk.replace("%", ""), "worked example's risk")
        if not 0 < percent < 100:
            raise RiskcoreError("The worked example's risk is in per cent, and must lie between 0 and 100.")
        horizon = _figure(self.example_time) if self.is_timed else None
        return [{"values": values, "risk": float(percent / 100), "horizon": horizon}]


def _factor(number: int, row: InputRow | None, way: str) -> dict[str, Any]:
    """The keys by which an input enters the term with this number."""
    if row is None:
        raise RiskcoreError(f"Term {number} names no input. Choose one, or remove the row.")
    name = row.name.strip()
    if row.level_list:
        if not way:
            raise RiskcoreError(f'Term {number} ("{name}") names no level. Choose one.')
        return {"column": name, "level": way}
    try:
        return {"column": name} | parse(way)
    except RiskcoreError as error:
        raise RiskcoreError(f'Term {number} ("{name}"): {error}') from None


def _listed(text: str) -> list[str]:
    """Semicolons part them where there are any, so that a level can hold a comma."""
    return [each.strip() for each in text.split(";" if ";" in text else ",") if each.strip()]


def _figure(text: str) -> str | None:
    """With the minus sign and the decimal mark that are pasted from a paper. A level stays as it is."""
    text = with_points(text) if re.fullmatch(r"[^a-df-zA-DF-Z]*", text) else text
    return re.sub(r"^[−–-] *(?=[\d.])", "-", text.strip()) or None


def _decimal(text: str, what: str) -> Decimal:
    with suppress(InvalidOperation):
        if (number := Decimal(_figure(text) or "")).copy_abs() < Decimal(LARGEST_NUMBER):
            return number
    raise RiskcoreError(f'The {what}, "{text.strip()}", is no number. Write it as 12.5.')


def _column(row: InputRow) -> dict[str, Any]:
    ends = {"low": _figure(row.low), "high": _figure(row.high), "typical": _figure(row.typical)}
    if len(row.level_list) == 1:
        raise RiskcoreError(f'"{row.name}" has only one level. List them all, the reference first.')
    return row.unshown | {"name": row.name, "unit": row.unit.strip() or None, "levels": row.level_list} | ends


def can_be_typed(file: EquationFile) -> bool:
    """Whether the tables have a place for all that decides its risks."""
    if file.lkb and file.lkb.dose.name != file.lkb.model_copy(update={"column": None}).dose.name:
        return False
    return not (lineage(file.uses, file.derived)[1] or file.competing or file.steps or file.recalibration)


def _text(value: float | str | None) -> str:
    return "" if value is None else value if isinstance(value, str) else number_text(value)


def _way(factor: TermFactor) -> str:
    if factor.level is not None:
        return factor.level
    text = formula(factor.scale)
    if factor.curve:
        return f"spline({text}, {', '.join(map(number_text, factor.knots))})" + "'" * factor.curve
    return "" if text == "x" else text


def as_typed(file: EquationFile) -> TypedEquation:
    """The tables for an equation file that lists its columns, and `can_be_typed`."""
    example = file.examples[0] if file.examples else None
    inputs = {
        each.name: InputRow(
            name=each.name,
            unit=_text(each.unit),
            levels=("; " if any("," in level for level in each.levels) else ", ").join(each.levels),
            low=_text(each.low),
            high=_text(each.high),
            typical=_text(each.typical),
            example=_text(example.values.get(each.name) if example else None),
            unshown=each.model_dump(
                include={"label", "all_levels", "reading", "whole"}, exclude_defaults=True
            ),
        )
        for each in file.columns
    }

    def row(term: Term) -> TermRow:
        own = TermRow(input=inputs[term.column].id, way=_way(term), size=_text(term.beta))
        if term.times is None:
            return own
        other = {"is_product": True, "other": inputs[term.times.column].id, "other_way": _way(term.times)}
        return own.model_copy(update=other)

    # The time's unit is the tables' to decide, and an exclusion outlasts the removal of its input.
    others = [
        each.model_copy(update={"unit": None}) if each.name == file.time else each
        for each in file.other_columns
    ]
    others += file.columns if file.exclusions else ()
    is_cox, whole = file.is_timed, file.model_copy(update={"other_columns": tuple(others)}).document()
    lkb: dict[str, Any] = {
        name: _text(getattr(file.lkb, name, None)) for name in ("structure", *_LKB_FIGURES)
    }
    return TypedEquation(
        **file.model_dump(include={*_TEXTS, "kind", "unit"} - {"censored"}),
        **lkb,
        example_dose=_text(next(iter(example.values.values())) if example and file.lkb else None),
        censored="; ".join(file.censored),
        intercept="" if is_cox else _text(file.intercept),
        mean=_text(0 - file.intercept) if is_cox and file.intercept is not None else "",
        baseline_as="cumulative_hazard",
        inputs=tuple(inputs.values()),
        terms=tuple(map(row, file.terms)),
        baseline=tuple(
            BaselineRow(time=_text(each.horizon), value=_text(each.hazard)) for each in file.baseline
        ),
        example_risk=f"{100 * example.risk:.10g}" if example else "",
        example_time=_text(example.horizon if example else None),
        unshown={key: value for key, value in whole.items() if key not in _SHOWN},
    )
