"""The Model page's text, ratios and nomogram, for an equation that was not fitted here."""

import re
from math import exp, log

import numpy as np
import pytest

from riskcore.analysis.equation_file.study import published_study
from riskcore.analysis.explanation.nomogram import nomogram
from riskcore.analysis.explanation.parts import Parts
from riskcore.analysis.release import release
from riskcore.output.wording.effects import effect_table, effects_notes
from riskcore.output.wording.equation import equation_text, whole_text
from riskcore.output.wording.nomogram import scale_table, why_no_nomogram
from tests.analysis.equation_file.test_study import WAYS
from tests.cohorts import yes_no_table
from tests.later import validate
from tests.manuscripts import text_of
from tests.papers import JAW, RELAPSE, TOXICITY
from tests.updates import recalibrated


def test_the_printed_equation_gives_the_models_linear_predictor():
    terms = [{"column": "x", "coefficient": 0.01 * i} | way for i, (way, _) in enumerate(WAYS, start=1)]
    study = published_study(JAW | {"terms": terms})
    printed = equation_text(study).split("LP = ")[1].split("\n\n")[0]
    for old, new in {"[X]": "x", "×": "*", "^": "**", "≥": ">=", "\n": " "}.items():
        printed = printed.replace(old, new)
    names = {"ln": log, "log2": np.log2, "sqrt": np.sqrt, "exp": exp}
    for x in (0.5, 5, 7, 12):
        assert eval(printed, names | {"x": x}) == pytest.approx(
            study.model.equation.linear(np.array([[x]])).item()
        )


def test_ratios_are_the_papers_and_no_interval_is_invented():
    dose, age, former, current = effect_table(published_study(TOXICITY)).itertuples()
    assert (age.comparison, age.ratio) == ("≥65 against <65 years", pytest.approx(1.1))
    assert (current.ratio, current.high) == pytest.approx((2.5, 2.5 * exp(1.959964 * 0.3)))
    assert former.ratio == 1
    assert np.isnan([age.low, former.low]).all()
    assert (dose.comparison, dose.ratio) == ("60 against 40 Gy", pytest.approx(exp(20 / 7)))
    straight, curved, *rest = TOXICITY["terms"]
    both = published_study(TOXICITY | {"terms": [straight, curved | {"shift": 0, "se": 0.1}, *rest]})
    assert np.isnan(effect_table(both)["low"][0])  # it would take the two coefficients' covariance


def test_without_ranges_it_says_which_would_unlock_what():
    study = published_study(RELAPSE)
    table = effect_table(study)
    assert table["comparison"].tolist() == ["high against other"]
    assert "valid range for Size." in " ".join(effects_notes(study))
    assert "valid range for Size." in why_no_nomogram(Parts.of(study.model))
    assert "worked patient" not in whole_text(release(study))
    jaw = effect_table(published_study(JAW)).iloc[0]
    assert (jaw["comparison"], jaw["ratio"]) == ("per 1 Gy more", pytest.approx(exp(0.0933)))


def test_the_nomogram_marks_bands_and_adds_up():
    study = published_study(TOXICITY)
    parts = Parts.of(study.model)
    drawn = nomogram(parts)
    marks = scale_table(study, parts, drawn).set_index(["title", "label"])["points"]
    total = marks["Mean dose (Gy)", "60"] + marks["Age (years)", "≥65"] + marks["Smoking", "current"]
    assert drawn.linear(total) == pytest.approx(-2.2 + 10 / 7 + 0.01 + log(1.1 * 2.5))


def test_a_recalibrated_copy_has_a_cohort_but_still_needs_every_input():
    study = published_study(TOXICITY)
    copy = recalibrated(study, validate(study, yes_no_table()))
    assert copy.has_cohort
    assert copy.model.knows_average
    assert np.isnan(copy.model.risks([{"age": 50.0, "smoking": "never"}])).all()
    texts = text_of(copy)
    assert "Source: A made-up paper" in texts
    assert not re.search(r"\bnan\b", texts)
