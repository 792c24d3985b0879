import pytest

from riskcore.analysis.evidence.aggregates import CUTOFFS
from riskcore.base.formats import cutoff_text, significant
from riskcore.output.wording import words


@pytest.mark.parametrize(
    ("risk", "text"),
    [
        (0.125, "12.5%"),
        (0.2, "20%"),
        (0.996, "99.6%"),
        (0.99996, "99.996%"),
        (0.0025, "0.25%"),
        (0, "0%"),
        (1, "100%"),
    ],
)
def test_a_cutoff_has_no_exponent_and_is_not_rounded_to_an_end(risk, text):
    assert cutoff_text(risk) == text


def test_a_cutoff_reads_the_same_from_its_ratio_and_from_a_table():
    for ratio in (1 / 9, 1 / 3, *range(1, 101)):
        stored = CUTOFFS[abs(CUTOFFS - 1 / (1 + ratio)).argmin()]
        assert words.cutoff(ratio) == cutoff_text(stored)


@pytest.mark.parametrize(
    ("number", "text"),
    [(1234.6, "1,235"), (99.97, "100"), (-2.341e-5, "-0.0000234"), (-0.0, "0"), (2.5, "2.5")],
)
def test_significant_digits_have_no_exponent(number, text):
    assert significant(number) == text
