"""No plan that linked inputs make is one that no patient could have."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from riskcore import read_cohort
from riskcore.data.cohort import Column
from riskcore.models.risk.cautions import cautions
from riskcore.models.risk.dose_volume import dose_volumes
from riskcore.models.risk.encoder import Encoder, coded, level_counts
from riskcore.models.risk.metadata import ModelMetadata
from riskcore.models.risk.model import RiskModel
from riskcore.models.risk.orders import broken, cohort_orders
from riskcore.models.risk.profiles import profiles
from riskcore.models.risk.what_if import changed

MEAN = "mandible_mean_dose_gy"


def model_of(cohort, names):
    """All that moving inputs asks of a risk model. Nothing is fitted to an outcome."""
    table, inputs = cohort.table, [cohort.column(name) for name in names]
    values = coded(table, inputs)
    encoder = Encoder.fit(values, level_counts(inputs))
    metadata = ModelMetadata(
        columns=tuple(inputs),
        predictors=tuple(names),
        horizons=(None,),
        average=(0.1,),
        short_form=(),
        profiles=profiles(table, inputs, np.ones(len(table)), np.arange(len(table)), encoder, inputs),
        groups=(),
        implied={},
        orders=cohort_orders(table, inputs),
        dose_volumes=dose_volumes(inputs, table),
    )
    arrays = encoder.to_arrays() | {"surprise": encoder.surprise(values).max(axis=0)}
    return RiskModel(metadata, arrays), table[list(names)].to_dict("records")


@pytest.fixture(scope="module")
def mandible(shared):
    cohort = read_cohort(shared / "cohorts" / "radiotherapy_osteoradionecrosis.csv")
    return model_of(cohort, [name for name in cohort.table if name.startswith("mandible")])


def faults(plan):
    """By how much the worst two points rise together, and the mean misses the area."""
    points = [(plan["mandible_min_dose_cgy"] / 100, 100), (plan["mandible_max_dose_cgy"] / 100, 0)]
    for name, value in plan.items():
        if found := re.search(r"_([DV])(\d+)_", name):
            points.append((value, float(found[2])) if found[1] == "D" else (float(found[2]), value))
    dose, volume = np.array(sorted(points, key=lambda point: (point[0], -point[1]))).T
    area = np.trapezoid([100, *volume], [0, *dose]) / 100
    return np.minimum(dose[:, None] - dose, volume[:, None] - volume).max(), abs(area - plan[MEAN])


def within_bounds(model, plan, *given):
    """In the usual range, or no further beyond it than one of the `given` plans."""
    profiles = model.metadata.profiles
    ends = {
        n: [profiles[n].low, profiles[n].high, *(each.get(n, profiles[n].low) for each in given)]
        for n in plan
    }
    return all(min(ends[n]) <= value <= max(ends[n]) for n, value in plan.items())


def test_a_fifth_less_mean_dose_is_a_possible_curve_for_every_patient(mandible):
    model, plans = mandible
    for plan in plans:
        cut = changed(model, plan, {MEAN: 0.8 * plan[MEAN]})
        rise, missed = faults(cut)
        assert rise <= max(faults(plan)[0], 0.005)  # three of the cohort's own rows are off by 0.02 Gy
        assert missed < 0.15
        assert within_bounds(model, cut, plan, {MEAN: cut[MEAN]})
        assert set(broken(model.metadata.orders, cut)) == set()


@pytest.mark.parametrize("stored", [True, False])
def test_a_new_mean_scales_every_dose_and_a_model_of_format_1_goes_by_names(mandible, stored):
    model, (_, plan, *_) = mandible
    if not stored:
        model = replace(
            model, metadata=model.metadata.model_copy(update={"dose_volumes": None, "orders": {}})
        )
    cut = changed(model, plan, {MEAN: 30.0})
    assert cut["mandible_max_dose_cgy"] == pytest.approx(6388 * 30 / 47.33, rel=0.003)
    assert cut["mandible_V45_pct"] == cut["mandible_V50_pct"] == 0
    assert cut["mandible_V35_pct"] == pytest.approx(plan["mandible_V55_pct"], abs=2)
    values = model.values(plans := [cut, plan | {MEAN: 30.0}])
    linked, alone = cautions(model, plans, values, model.encoder.surprise(values))
    assert "impossible_curve" not in [notice.code for notice in linked]
    assert [notice.code for notice in alone] == ["impossible_curve"]


def test_the_typical_patient_lies_on_one_curve(mandible):
    model, _ = mandible
    profiles = dict(model.metadata.profiles)
    profiles["mandible_D5_gy"] = profiles["mandible_D5_gy"].model_copy(update={"typical": 66.7})
    model = replace(model, metadata=model.metadata.model_copy(update={"profiles": profiles}))
    assert model.typical["mandible_D5_gy"] < 65
    assert max(faults(model.typical)) < 0.1


def test_any_one_or_two_columns_taken_from_another_patient_give_a_possible_curve(mandible):
    model, plans = mandible
    random, (curve,) = np.random.default_rng(0), model.dose_volumes
    for turn in range(300):
        plan, other = (plans[i] for i in random.integers(len(plans), size=2))
        names = random.choice(list(curve.points), 1 + turn % 2, replace=False)
        new = changed(model, plan, {name: other[name] for name in names})
        assert all(new[name] == other[name] for name in names)
        assert within_bounds(model, new, plan, other)
        assert not curve.conflicts(np.array([[new[name] for name in curve.points]]))[0], (turn, names)


@pytest.mark.parametrize(
    ("known", "below"),
    [
        ({"D35_gy": 55.0, "V55_pct": 35.0}, 53),
        ({"D35_gy": 55.0, "V55_pct": 40.0}, 53),
        ({"D35_gy": 55.5, "D30_gy": 55.5}, 53),
        ({"D35_gy": 55.0, "D10_gy": 55.0, "V55_pct": 40.0}, 55),
    ],
)
def test_a_cut_of_a_volume_takes_the_doses_of_larger_volumes_below_it(mandible, known, below):
    plan = {f"mandible_{name}": value for name, value in known.items()}
    assert changed(mandible[0], plan, {"mandible_V55_pct": 10.0})["mandible_D35_gy"] < below


def test_a_dose_with_decimals_has_little_rounding_to_excuse_it(mandible):
    model, plans = mandible[0], [{"mandible_D35_gy": 55.5, "mandible_V55_pct": 10.0}]
    values = model.values(plans)
    (notice,) = cautions(model, plans, values, model.encoder.surprise(values))[0]
    assert notice.code == "impossible_curve"


@pytest.mark.parametrize(
    ("names", "organs"),
    [
        (["lung_V20", "lung_mean_dose_gy", "Heart Dmean (Gy)", "Heart V30Gy (%)"], ["heart", "lung"]),
        (["rectumD2cc_gy", "rectum_max_dose_gy"], ["rectum"]),
        (["ecg_V1", "ecg_V2", "crp_d1", "crp_d7", "mean_pressure", "max_pressure"], []),
        (["ptv_V95%", "ptv_mean_dose_gy"], []),
    ],
)
def test_curves_are_known_by_names_that_speak_of_dose(names, organs):
    cohort = read_cohort(pd.DataFrame(dict.fromkeys(names, np.linspace(15.1, 19.9, 30))))
    assert sorted(curve.organ for curve in dose_volumes(cohort.columns, cohort.table)) == organs


def test_names_that_the_cohort_belies_make_no_curve():
    columns = [Column(name=name, kind="numeric", label=name, unit="%") for name in ("V20", "V30")]
    assert dose_volumes(columns, pd.DataFrame({"V20": [50.0] * 9, "V30": 40.0}))
    assert not dose_volumes(columns, pd.DataFrame({"V20": [50.0] * 9, "V30": 60.0}))


def test_a_follower_keeps_the_orders_and_bounds_of_the_cohort():
    random = np.random.default_rng(0)
    whole = random.uniform(5, 60, 300)
    table = pd.DataFrame({"tumour_mm": whole, "invasive_mm": whole * random.beta(5, 1, 300)}).round(1)
    table["core_mm"] = (table["invasive_mm"] * random.beta(5, 1, 300)).round(1)
    model, plans = model_of(read_cohort(table), list(table))
    assert model.metadata.orders == {"invasive_mm": ("tumour_mm",), "core_mm": ("tumour_mm", "invasive_mm")}
    for plan in plans[:40]:
        for name, value in (("tumour_mm", 8.0), ("invasive_mm", 8.0), ("core_mm", 50.0)):
            new = changed(model, plan, {name: value})
            assert new["core_mm"] <= new["invasive_mm"] <= new["tumour_mm"]
            assert within_bounds(model, new, plan, dict.fromkeys(plan, value))
    values = model.values(odd := [{"tumour_mm": 20.0, "invasive_mm": 21.0}])
    (notice,) = cautions(model, odd, values, model.encoder.surprise(values))[0]
    assert notice.message.startswith("Invasive is above Tumour")
