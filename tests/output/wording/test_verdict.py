from dataclasses import replace
from types import SimpleNamespace
from typing import get_args

import pandas as pd
import pytest

import riskcore
from riskcore.analysis.evidence.finding import Conclusion, Finding
from riskcore.output.wording.verdict import advice, caveat, verdict, what_showed
from tests.cohorts import truly_scored


@pytest.fixture(scope="module")
def findings():
    scored = truly_scored(6000)
    risks = {"true": scored.score, "halved": scored.score / 2, "noise": scored.score[::-1]}
    tables = {name: pd.DataFrame({"y": scored.label, "p": risk}) for name, risk in risks.items()}
    return {
        name: Finding(riskcore.evaluate(table, outcome="y", risk="p").tables, None)
        for name, table in tables.items()
    }


def test_only_a_model_that_passed_its_check_has_no_caveat(findings):
    assert caveat(findings["true"]) is None
    assert "too low overall" in caveat(findings["halved"])
    assert "hardly told" in caveat(findings["noise"])


def test_every_summary_of_a_finding_tells_of_its_fault(findings):
    halved = findings["halved"]
    assert verdict(halved)["calibration"].reason.startswith("They are too low overall")
    assert what_showed(halved).startswith("risks too low overall")
    assert "until they have been recalibrated" in advice(halved)
    leak = riskcore.Notice.of("leak.time", "cream")
    assert "do not rely on these figures" in advice(replace(halved, notices=[leak]))


def test_a_bent_curve_is_said_to_be_off_where_it_is(findings):
    curve = pd.DataFrame(
        {"predicted": [0.1, 0.3], "low": [0.09, 0.36], "high": [0.11, 0.42], "model": "risk"}
    )
    bent = Finding(findings["true"].tables | {"calibration": curve}, None)
    assert "risks near 30% are off" in verdict(bent)["calibration"].reason


def test_each_conclusion_has_advice_of_its_own():
    conclusions = get_args(Conclusion)
    assert len({advice(SimpleNamespace(conclusion=each)) for each in conclusions}) == len(conclusions) > 10
