"""Formulas as papers print them, and the tables into which an equation is typed."""

from contextlib import suppress
from math import exp, log, log10, sqrt

import numpy as np
import pytest

from riskcore import RiskcoreError
from riskcore.analysis.equation_file.document import stated
from riskcore.analysis.equation_file.formula import formula, parse
from riskcore.analysis.equation_file.study import published_study
from riskcore.analysis.equation_file.typed import BaselineRow, TypedEquation, as_typed
from riskcore.analysis.release import release
from riskcore.models.risk.terms import Scale
from riskcore.output.wording.equation import whole_text
from tests.cohorts import time_table, yes_no_table
from tests.papers import RELAPSE, TOXICITY

FORMULAS = {
    "": lambda x: x,
    "(X − 60) / 10": lambda x: (x - 60) / 10,
    "x / 10 - 6": lambda x: x / 10 - 6,
    "100 - x": lambda x: 100 - x,
    "ln((x + 1) / 10) + 1.387": lambda x: log((x + 1) / 10) + 1.387,
    "log10(x)^2": lambda x: log10(x) ** 2,
    "sqrt(2 * x)": lambda x: sqrt(2 * x),
    "(x/10)^-2 - 0.0287": lambda x: (x / 10) ** -2 - 0.0287,
    "x^(1/3)": lambda x: x ** (1 / 3),
    "(x - 60)²": lambda x: (x - 60) ** 2,
    "exp(-0.12 × x)": lambda x: exp(-0.12 * x),
    "3 / x": lambda x: 3 / x,
    "max(x - 50, 0)^3": lambda x: max(x - 50, 0) ** 3,
    "max(0, 65 - x)": lambda x: max(0, 65 - x),
    "min(max(x / 10, 3), 6.5)": lambda x: min(max(x / 10, 3), 6.5),
    "x ≥ 65": lambda x: x >= 65,
    "65 > x": lambda x: x < 65,
    "50 < x <= 65": lambda x: 50 < x <= 65,
}


@pytest.mark.parametrize("text", FORMULAS)
def test_a_formula_means_what_it_says_and_is_printed_so_that_it_reads_back(text):
    values, scale = np.array([1, 20, 50, 60, 65, 80.0]), Scale(**parse(text))
    assert scale(values) == pytest.approx([float(FORMULAS[text](x)) for x in values])
    assert Scale(**parse(formula(scale)))(values) == pytest.approx(scale(values))


@pytest.mark.parametrize(
    "text", ["age - 60", "x * x", "ln(x^2)", "2 * ln(x)", "x / x", "x = 3", "x'", "exit()"]
)
def test_what_is_no_such_formula_is_refused(text):
    with pytest.raises(RiskcoreError, match="is no formula"):
        parse(text)


def test_log_could_be_either_logarithm():
    with pytest.raises(RiskcoreError, match="which logarithm"):
        parse("log(x)")


def test_primes_count_a_splines_curves():
    assert parse("spline(ln(x), 1, 2, 3, 4)″") == {"transform": "log", "knots": [1, 2, 3, 4], "curve": 2}


def test_inputs_bring_their_terms_and_a_size_that_was_typed_stays():
    typed = TypedEquation().with_cell("inputs", "first", "name", "smoking")
    assert [term.way for term in typed.terms] == [""]
    typed = typed.with_cell("inputs", "first", "levels", "never, former, current")
    assert [term.way for term in typed.terms] == ["former", "current"]
    typed = typed.with_cell("terms", typed.terms[0].id, "size", "0.3")
    typed = typed.with_cell("inputs", "first", "levels", "never; ex; daily, or more")
    assert [(t.way, t.size) for t in typed.terms] == [("former", "0.3"), ("ex", ""), ("daily, or more", "")]
    assert typed.without_row("inputs", "first").terms == ()


def test_hazard_ratios_a_mean_and_a_pasted_minus():
    typed = TypedEquation(name="A", kind="cox", event_words="relapse", sizes="ratio", mean="− 0.5")
    typed = typed.with_(baseline=(BaselineRow(time="5", value="0.9"),)).with_cell(
        "inputs", "first", "name", "n"
    )
    typed = typed.with_cell("terms", typed.terms[0].id, "size", "2")
    risk = published_study(typed.document()).model.risks([{"n": 3.0}]).item()
    assert risk == pytest.approx(1 - 0.9 ** (8 * exp(0.5)))
    with pytest.raises(RiskcoreError, match='hazard ratio, "1,5", is no number'):
        published_study(typed.with_cell("terms", typed.terms[0].id, "size", "1,5").document())


def with_each_number(text):
    """A Cox equation with a worked example, once for each place where a number is typed."""
    columns = [{"name": "size_mm", "low": 1, "high": 90, "typical": 20}]
    example = {"values": {"size_mm": 24, "grade": "other"}, "risk": 0.27, "horizon": 5}
    typed = as_typed(stated(release(published_study(RELAPSE | {"columns": columns, "examples": [example]}))))
    yield from (typed.with_(**{name: text}) for name in ("mean", "example_risk", "example_time"))
    yield typed.with_(kind="logistic", intercept=text)
    cells = {
        "inputs": ("low", "high", "typical", "example"),
        "terms": ("size",),
        "baseline": ("time", "value"),
    }
    for table, names in cells.items():
        yield from (typed.with_cell(table, getattr(typed, table)[0].id, name, text) for name in names)
    for way in ("x - {}", "x / {}", "{} * x", "x^{}", "x > {}", "max(x, {})", "spline(x, 1, 2, {})'"):
        yield typed.with_cell("terms", typed.terms[0].id, "way", way.format(text))


@pytest.mark.parametrize(
    "text", ["1e999999999", "-1e999999999", "1e" + "9" * 30, "1e308", "9" * 5000, "nan", "snan"]
)
def test_a_number_beyond_all_use_is_refused_wherever_it_is_typed(text):
    for typed in with_each_number(text):
        with pytest.raises(RiskcoreError):
            published_study(typed.document())


@pytest.mark.parametrize("text", ["1e-999999999", "1e-320", "1e99", "-1e99"])
def test_any_other_extreme_number_is_refused_or_can_be_printed(text):
    for typed in with_each_number(text):
        inputs = tuple(row.model_copy(update={"example": ""}) for row in typed.inputs)
        for each in (typed, typed.with_(inputs=inputs, example_risk="")):
            with suppress(RiskcoreError):
                assert "LP = " in whole_text(release(published_study(each.document())))


@pytest.mark.parametrize(("document", "table"), [(TOXICITY, yes_no_table), (RELAPSE, time_table)])
def test_an_imported_equation_goes_into_the_tables_unchanged(document, table):
    study = published_study(document)
    again = published_study(as_typed(stated(release(study))).document())
    patients = table().replace({"low": "other"}).dropna()
    assert again.model.risks(patients) == pytest.approx(study.model.risks(patients))
    assert again.spec == study.spec
