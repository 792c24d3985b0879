"""Curves, their metrics, and the set that holds them."""

from dataclasses import replace

import numpy as np
import pytest

from riskcore import RiskcoreError
from riskcore.data.curves import Curve, CurveKey, CurveSet, CurveStack, Metric, curve_through

#: Half the volume gets 20 Gy, 30% gets 50 Gy, and 20% gets 70 Gy.
STEPS = Curve.cumulative([20, 20, 50, 50, 70, 70], [100, 50, 50, 20, 20, 0], volume_cc=80)
RAMP = Curve.cumulative([0, 10, 30, 40, 50], [40, 40, 0, 0, 0], volume_cc=40)


@pytest.mark.parametrize(
    ("name", "steps", "ramp"),
    [
        ("Mean[Gy]", 39, 20),
        ("Max[Gy]", 70, 30),
        ("Min[Gy]", 20, 10),
        ("D50%[Gy]", 50, 20),
        ("D20%[Gy]", 70, 26),
        ("d95%", 20, 11),
        ("D2cc[Gy]", 70, 29),
        ("D60cc[Gy]", 20, np.nan),
        ("V20Gy[%]", 100, 50),
        ("V2500cGy[cc]", 40, 10),
        ("V71Gy[%]", 0, 0),
        ("gEUD4[Gy]", 50.984537, 20),
        ("gEUD-10[Gy]", 21.435331, 20),
        (f"gEUD{1 / 0.09}", 60.752086, 20),
        ("gEUD1000", 70 * 0.2**0.001, 20),
    ],
)
def test_metrics_have_their_worked_values(name, steps, ramp):
    found = CurveStack([STEPS, None, RAMP]).measure(name)
    assert found == pytest.approx([steps, np.nan, ramp], abs=1e-4, nan_ok=True)


def test_eqd2_is_worked_bin_by_bin():
    stack = CurveStack(
        [replace(each, fractions=20).as_eqd2(3) for each in (STEPS, Curve.cumulative([60, 60], [1, 0]))]
    )
    assert stack.measure("Mean") == pytest.approx([42.7, 72], abs=1e-4)  # the mean's own EQD2 is 38.61
    assert stack.measure(Metric("geud", 1 / 0.09))[0] == pytest.approx(78.768293, abs=1e-4)
    assert STEPS.as_eqd2(3) is None


@pytest.mark.parametrize("name", ["", "D95", "D101%", "V20", "V95%", "gEUD0", "Mean[%]", "D2cc[cGy]"])
def test_a_name_that_could_mean_two_things_is_refused(name):
    with pytest.raises(RiskcoreError, match="is no dose metric"):
        Metric.named(name)


def test_a_curve_from_samples_is_small_and_keeps_its_hot_tail():
    doses = np.random.default_rng(0).gamma(1.5, 6, 500_000)
    curve = Curve.sampled(doses, np.full(len(doses), 0.002))
    found = [CurveStack([curve]).measure(name)[0] for name in ("Mean", "D50%", "D2cc", "Max")]
    assert found == pytest.approx([doses.mean(), *np.quantile(doses, [0.5, 0.998, 1])], abs=0.03)
    assert len(curve.dose) <= 400


def test_columns_of_a_cohort_give_a_coarse_curve_through_them():
    values = {"Min": 5, "D50%": 30, "V40Gy[%]": 20, "D4%": 55, "Max": 60}
    curve = curve_through({Metric.named(name): value for name, value in values.items()})
    assert {name: CurveStack([curve]).measure(name)[0] for name in values} == pytest.approx(values)
    assert curve.share_at([0, 30, 70]).tolist() == [1, 0.5, 0]


def test_a_set_comes_back_from_parquet_as_it_was():
    whole = replace(STEPS, prescription=70.0, summed_eqd2={3.0: RAMP})
    curves = CurveSet({CurveKey("007", "A", "x"): whole, CurveKey("8", "", "y"): replace(RAMP, fractions=5)})
    assert CurveSet.from_parquet(curves.to_parquet()) == curves
    assert CurveSet.from_parquet(CurveSet().to_parquet()).table(["Mean"]).empty
