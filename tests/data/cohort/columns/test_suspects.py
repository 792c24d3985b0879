"""Numbers and dates that are not what they seem."""

import numpy as np
import pandas as pd
import pytest

from riskcore.data.cohort import ReadOptions, read_cohort
from tests.data.cohort.helpers import codes, column_of, kinds, notice, read_like, values

RNG = np.random.default_rng(0)


def normal(mean, sd, size=200):
    return RNG.normal(mean, sd, size).round(2).tolist()


def skewed(median, sd, size=200):
    return RNG.lognormal(np.log(median), sd, size).round(2).tolist()


def accepted(cells):
    (proposal,) = column_of(cells).proposals
    return column_of(cells, **ReadOptions().accept(proposal).columns["x"].model_dump())


@pytest.mark.parametrize(
    "cells",
    [
        normal(170, 9) + normal(1.7, 0.09, 90),
        normal(13, 1.6, 60) + normal(130, 16),
        normal(37, 0.6) + normal(98.6, 1, 70),
        skewed(1, 0.35) + skewed(88, 0.35),
    ],
    ids=["height", "haemoglobin", "temperature", "creatinine"],
)
def test_two_units_in_one_column(cells):
    assert "two units" in notice(column_of(cells), "suspect_scales").message
    assert values(accepted(cells)).count(None) == min(len(cells) - 200, 200)


def test_two_codings_in_one_column():
    assert '"F" and "M"' in notice(column_of(["1", "2", "M", "F"] * 9), "suspect_words").message


def test_kilograms_beside_pounds():
    assert "suspect_scales" in codes(column_of(skewed(75, 0.16) + skewed(165, 0.16, 90)))


@pytest.mark.parametrize("measured", [normal(38, 5), skewed(210, 0.25), normal(29, 7)])
def test_zeros_that_cannot_be(measured):
    cells = measured + [0] * 25
    assert notice(column_of(cells), "suspect_zeros").rows.tolist() == list(range(202, 227))
    assert values(accepted(cells)).count(None) == 25


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("boost_gy", normal(14, 2) + [0] * 60),
        ("nodes", RNG.poisson(3, 300).tolist()),
        ("pack_years", skewed(20, 0.8) + [0] * 90),
        ("crp", skewed(8, 1.3)),
        ("creatinine", [round(88.4 * round(x, 1)) for x in skewed(1.5, 0.2, 600)]),
        ("total", [800, 2000, 3000, 4005, 4256, 5000, 5040, 6000] * 9),
    ],
)
def test_ordinary_numbers_are_no_suspects(name, cells):
    assert not column_of(cells, name).proposals


@pytest.mark.parametrize(
    "listed",
    [
        ["038.9", "428.0", "250.00", "414.01", "486"],
        [f"{number:05}" for number in RNG.integers(1000, 99999, 60)],
        ["0414", "414", "4280", "41401"],
    ],
)
def test_codes_keep_their_leading_zeros(listed):
    cohort = column_of(listed * 4)
    assert kinds(cohort)["x"] == "categorical"
    assert [level for level in values(cohort) if level[0] == "0"] == [x for x in listed * 4 if x[0] == "0"]
    assert len(cohort.column("x").levels) == len(set(listed))


def test_a_measurement_padded_to_a_fixed_width_is_a_number():
    assert values(column_of([f"{kg:03}" for kg in range(50, 120)] * 2))[0] == 50


def test_codes_without_leading_zeros_are_categories():
    cells = [4019, 4280, 41401, 486, 5849, 42731, 51881, 5990, 1629] * 8
    assert kinds(column_of(cells))["x"] == "categorical"
    assert kinds(column_of([*cells, "V581"]))["x"] == "categorical"
    assert values(column_of(cells, kind="numeric")) == cells
    assert kinds(column_of([128, 256, 512, 1024, 2048] * 8))["x"] == "numeric"


@pytest.mark.parametrize(
    ("saved", "typed"),
    [
        (["0", "01-Mar", "04-Sep", ">9"], ["0", "1-3", "4-9", ">9"]),
        (["0-4", "9-May", "Oct-14", "15-19"], ["0-4", "5-9", "10-14", "15-19"]),
        (["02. Jan", "05. Mrz", "0"], ["1-2", "3-5", "0"]),
        (["2024-01-02", "2024-03-05", "2024-06-10"], ["1-2", "3-5", "6-10"]),
        (["0", "01/03/2024", "04/09/2024"], ["0", "1-3", "4-9"]),
        (["0", "45294", "45391", "10+"], ["0", "1-3", "4-9", "10+"]),
    ],
)
def test_bands_that_a_spreadsheet_made_dates(saved, typed):
    assert "suspect_bands" in codes(column_of(saved * 6))
    assert values(accepted(saved * 6)) == typed * 6


def test_a_few_real_dates_stay_dates():
    assert kinds(column_of(["2024-01-15", "2024-02-20", "2024-03-18"] * 9))["x"] == "date"


@pytest.mark.parametrize("never", ["9999-12-31", "31/12/2999", "0000-00-00", "01JAN0001", "99991231"])
def test_a_date_in_no_real_year_is_a_gap(never):
    cohort = column_of(["2020-05-01", never, never, never, "2021-06-02"], "death_date")
    assert kinds(cohort)["death_date"] == "date"
    assert cohort.table["death_date"].isna().tolist() == [False, True, True, True, False]


@pytest.mark.parametrize("never", ["01/01/1900", "31/12/2099"])
def test_a_date_that_stands_for_none_is_proposed_as_a_gap_in_any_spelling(never):
    cohort = accepted(["13/05/2020", never, never, "02/06/2021"])
    assert values(cohort).count(None) == 2
    later = pd.DataFrame({"x": [pd.to_datetime(never, dayfirst=True)]})
    assert values(read_like(later, cohort.columns)) == [None]


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("Baseline Complete", [0, 2], "text"),
        ("LABS_COMPLETE", [0, 1, 2], "text"),
        ("Complete?", ["Complete", "Incomplete"], "text"),
        ("chemo_complete", [0, 1], "categorical"),
        ("chemo_complete", [1, 2], "numeric"),
    ],
)
def test_a_forms_status_is_no_predictor(name, cells, kind):
    assert kinds(column_of(cells * 5, name))[name] == kind


def test_zeros_that_another_column_explains_and_a_dose_in_two_arms_are_no_warning():
    table = pd.DataFrame({"boost": ["yes"] * 200 + ["no"] * 90, "diameter": normal(6, 1) + [0] * 90})
    table["dose_gy"] = normal(60, 4) + normal(20, 1.5, 90)
    assert [(each.code, each.severity) for each in read_cohort(table).notices] == [("suspect_zeros", "info")]
    table["dose_gy"] = normal(60, 4) + normal(6000, 400, 90)
    assert "suspect_scales" in codes(read_cohort(table))
