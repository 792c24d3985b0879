import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import riskcore
from riskcore.analysis.evidence import curves
from riskcore.output.wording import verdict
from riskcore.stats import metrics
from riskcore.stats.metrics import Estimate
from tests.cohorts import truly_scored


def grades(label, risk):
    found = riskcore.evaluate(pd.DataFrame({"y": label, "p": risk}), outcome="y", risk="p")
    return {name: line.grade for name, line in verdict.verdict(found.tables, None).items()}


def test_only_a_model_that_passed_its_check_has_no_caveat():
    scored = truly_scored(6000)

    def caveat(risk):
        table = pd.DataFrame({"y": scored.label, "p": risk})
        return verdict.caveat(riskcore.evaluate(table, outcome="y", risk="p").tables, None)

    assert caveat(scored.score) is None
    assert "too low overall" in caveat(scored.score / 2)
    assert "hardly told" in caveat(scored.score[::-1])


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
    assert verdict.risks_right(right, right, curve[:1]).grade == "yes"
    assert "near 30%" in verdict.risks_right(right, right, curve).reason


def test_a_small_but_clear_error_is_named():
    line = verdict.risks_right(Estimate(0.81, 0.67, 0.95, ""), Estimate(1.3, 0.9, 1.7, ""), pd.DataFrame())
    assert (line.answer, line.reason.partition(".")[0]) == ("Not quite", "They are somewhat too high overall")


def test_the_saved_cutoff_decides_whether_it_helps():
    decision = curves.decision(truly_scored(3000))
    assert verdict.would_help(decision, 0.17, None).grade == "yes"
    assert verdict.would_help(decision, 0.17, 0.99).grade == "no"


@pytest.mark.parametrize(
    ("grades", "said"),
    [
        ("yes yes yes yes", "worth validating at another hospital"),
        ("no yes yes yes", "rests on too few patients"),
        ("no yes unsure yes", "to show that its risks are right"),
        ("yes yes yes no", "do not flag at this cut-off"),
        ("no unsure unsure unsure", "too early to say"),
        ("yes yes no yes", "until they have been recalibrated"),
        ("yes no no no", "do not use it"),
    ],
)
def test_the_gravest_finding_decides_the_advice_and_a_leak_overrules_all(grades, said):
    lines = {
        name: verdict.Line(grade, "", "")
        for name, grade in zip(verdict.QUESTIONS, grades.split(), strict=True)
    }
    assert said in verdict.advice(lines, is_own=True)
    leak = riskcore.Notice(code="leak", severity="warning", column="cream", message="")
    assert "do not rely on these figures" in verdict.advice(lines, True, [leak])
