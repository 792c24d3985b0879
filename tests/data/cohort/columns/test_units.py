import pandas as pd
import pytest

from riskcore import read_cohort
from riskcore.data.cohort.columns.labels import readable


@pytest.mark.parametrize(
    ("name", "label", "unit"),
    [
        ("dose_ug_kg", "Dose", "µg/kg"),
        ("fsh_miu_ml", "Fsh", "mIU/mL"),
        ("noradrenaline_mcg_kg_min", "Noradrenaline", "µg/kg/min"),
        ("dose_mg_per_kg", "Dose", "mg/kg"),
        ("cd4_cells_mm3", "Cd4", "cells/mm³"),
        ("egfr_ml_min_1.73m2", "eGFR", "mL/min/1.73m²"),
        ("glucose_mM", "Glucose", "mmol/L"),
        ("Glucose (mM)", "Glucose", "mM"),
        ("size_mm", "Size", "mm"),
        ("weight_in_kg", "Weight", "kg"),
        ("tumour_volume_ml", "Tumour volume", "mL"),
        ("dose_min_gy", "Dose min", "Gy"),
        ("v_30_gy_cc", "V 30 gy", "cc"),
        ("dose_per_kg", "Dose per kg", ""),
        ("dose_mg_min", "Dose mg min", ""),
        ("cigarettes_per_day", "Cigarettes per day", ""),
        ("pack_years", "Pack years", ""),
    ],
)
def test_the_whole_unit_is_taken_from_a_name(name, label, unit):
    assert readable(name, numeric=True) == (label, unit)


def test_cells_may_spell_the_columns_unit_another_way():
    cells = {"alt_u_l": ["31 U/L", "45 IU/L", "28"], "urea_mmol_l": ["5.1 mM", "6.2", "7 mmol/l"]}
    table = read_cohort(pd.DataFrame(cells)).table
    assert table.to_dict("list") == {"alt_u_l": [31, 45, 28], "urea_mmol_l": [5.1, 6.2, 7]}
