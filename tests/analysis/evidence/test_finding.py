import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import riskcore
from riskcore.analysis.evidence import curves
from riskcore.analysis.evidence.answers import risks_right, would_help
from riskcore.analysis.evidence.finding import Finding, conclude
from riskcore.stats import metrics
from riskcore.stats.metrics import Estimate
from tests.cohorts import truly_scored


def grades(label, risk):
    found = riskcore.evaluate(pd.DataFrame({"y": label, "p": risk}), outcome="y", risk="p")
    return Finding(found.tables, None).grades


def test_true_risks_pass_and_doubled_risks_or_noise_do_not():
    scored = truly_scored(6000)
    assert set(grades(scored.label, scored.score).values()) == {"yes"}
    assert grades(scored.label, expit(metrics.logit(scored.score) + 1))["calibration"] == "no"
    noise = grades(scored.label, np.random.default_rng(1).permutation(scored.score))
    assert noise["discrimination"] == noise["calibration"] == "no"
    assert noise["benefit"] != "yes"


def test_a_good_model_on_few_patients_is_not_called_good():
    scored = truly_scored(50)
    found = grades(scored.label, scored.score)
    assert (found["data"], found["discrimination"], found["calibration"]) == ("no", "unsure", "unsure")


def test_a_bent_calibration_curve_withholds_the_yes():
    right = Estimate(1.0, 0.95, 1.05, "")
    curve = pd.DataFrame({"predicted": [0.1, 0.3], "low": [0.09, 0.36], "high": [0.11, 0.42]})
    assert risks_right(right, right, curve[:1]).grade == "yes"
    assert risks_right(right, right, curve).bent_at == 0.3


def test_a_small_but_clear_error_is_named():
    found = risks_right(Estimate(0.81, 0.67, 0.95, ""), Estimate(1.3, 0.9, 1.7, ""), pd.DataFrame())
    assert (found.grade, found.degree, found.faults) == ("partly", "slightly_wrong", ("too_high",))


def test_the_saved_cutoff_decides_whether_it_helps():
    decision = curves.decision(truly_scored(3000))
    assert would_help(decision, 0.17, None).grade == "yes"
    assert would_help(decision, 0.17, 0.99).grade == "no"


@pytest.mark.parametrize(
    ("grades", "conclusion"),
    [
        ("yes yes yes yes", "works_at_home"),
        ("no yes yes yes", "few_patients"),
        ("no yes unsure yes", "risks_unproven"),
        ("yes yes yes no", "no_benefit"),
        ("no unsure unsure unsure", "too_early"),
        ("yes yes no yes", "risks_wrong"),
        ("yes no no no", "no_discrimination"),
    ],
)
def test_the_gravest_grade_decides_the_conclusion_and_a_leak_overrules_all(grades, conclusion):
    found = dict(zip(("data", "discrimination", "calibration", "benefit"), grades.split(), strict=True))
    assert conclude(found, (), is_own=True) == conclusion
    assert conclude(found, ("drifting", "leak"), is_own=True) == "leak"
