from dataclasses import replace

import pandas as pd
import pytest

from riskcore import RiskcoreError, example, import_study, open_study, read_cohort
from riskcore.analysis.patient.entry import ages_out_of_order, read_input, sections
from riskcore.models.risk.metadata import Profile
from riskcore.models.risk.orders import past_ages
from tests.papers import JAW


def with_metadata(model, **changes):
    return replace(model, metadata=model.metadata.model_copy(update=changes))


@pytest.mark.parametrize(
    ("text", "value"), [("5,5", 5.5), (" 5.5 gy", 5.5), ("0,125", 0.125), ("1e1", 10), ("3800 cGy", 38)]
)
def test_a_number_takes_either_decimal_mark(yes_no_study, text, value):
    assert read_input(yes_no_study, "mean_dose_gy", text) == value


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("-40", "below zero"),
        ("6,500", "6500 or 6.500"),
        ("50 kg", "not a number"),
        ("5200", "no risk is given. Did you mean 52 Gy"),
        ("520 Gy", "no risk is given. Did you mean 52 Gy"),
        ("1e7", "no risk is given.$"),
        ("1e999", "not a number"),
    ],
)
def test_what_no_patient_can_have_is_refused(yes_no_study, text, why):
    with pytest.raises(RiskcoreError, match=why):
        read_input(yes_no_study, "mean_dose_gy", text)


def test_a_slip_is_found_without_a_cohort_and_on_the_low_side(clinic_study):
    with pytest.raises(RiskcoreError, match="Did you mean 38 Gy"):
        read_input(open_study(import_study(JAW)), "mandible_D30_gy", "3800")
    with pytest.raises(RiskcoreError, match="Did you mean 75 kg"):
        read_input(clinic_study, "weight_kg", "7.5")
    assert read_input(clinic_study, "crp", "300") == 300
    assert read_input(clinic_study, "mandible_D35_gy", "0") == 0


@pytest.mark.parametrize("stored", [True, False])
def test_an_age_below_the_age_at_diagnosis_is_refused(yes_no_study, stored):
    cohort, plan = example("ovarian", patients=200).cohort, {"age_at_diagnosis_years": 15.0}
    inputs = tuple(column for column in cohort.columns if column.name != "age_at_exit")
    ages = past_ages(cohort.table, inputs, "age_at_exit", "years") if stored else None
    model = with_metadata(yes_no_study.model, columns=inputs, past_ages=ages)
    assert ages_out_of_order(model, plan, 12).startswith(
        "“Age now” (12) is below “Age at cancer diagnosis” (15)"
    )
    assert ages_out_of_order(model, plan, 15) is None
    model = with_metadata(model, columns=cohort.columns, orders={"age_at_diagnosis_years": ("age_at_exit",)})
    assert "is below" in ages_out_of_order(model, plan | {"age_at_exit": 14.0})


def test_sections_keep_the_cohorts_order_and_one_organs_curve_together(yes_no_study):
    boost = [f"photon_boost_{name}" for name in ("energy", "fields", "width", "depth")]
    names = ["age", "height", "lung_V5_pct", "weight", "lung_V20_pct", "lung_mean_dose_gy", *boost]
    columns = read_cohort(pd.DataFrame({name: [1.5, 2.5, 3.5] for name in names})).columns
    profiles = dict.fromkeys(names, Profile())
    model = with_metadata(yes_no_study.model, columns=columns, profiles=profiles, dose_volumes=None)
    assert sections(model) == [
        ("Age … Height", ["age", "height"]),
        ("Lung dose and volume", ["lung_V5_pct", "lung_V20_pct", "lung_mean_dose_gy"]),
        ("Weight", ["weight"]),
        ("Photon boost", boost),
    ]
