import numpy as np
import pandas as pd

from riskcore import read_cohort
from riskcore.analysis.prepare.pointers import Duplicates, RareLevels, doses, near_duplicates, rare_levels
from riskcore.models.risk.encoder import coded


def read(**columns):
    cohort = read_cohort(pd.DataFrame(columns))
    return cohort.columns, coded(cohort.table, cohort.columns)


def test_a_chain_of_near_duplicates_is_one_group_and_a_few_stand_in():
    random = np.random.default_rng(0)
    chain = [random.normal(size=2000)]
    for _ in range(9):
        chain.append(0.95 * chain[-1] + 0.31 * random.normal(size=2000))
    age = random.normal(60, 9, 2000)
    columns = {f"x{i}": each for i, each in enumerate(chain)}
    long, pair = near_duplicates(*read(**columns, age=age, born=2020 - age, other=random.random(2000)))
    assert (long.members, len(long.kept), pair) == (tuple(columns), 2, Duplicates(("age", "born"), ("age",)))


def test_rare_levels_are_pooled_until_they_are_more_than_a_handful():
    site = np.repeat(["jaw", "lip", "nose", "ear", "neck"], [60, 2, 3, 9, 26])
    found = rare_levels(*read(site=site, graft=["no"] * 97 + ["yes"] * 3, sex=["f", "m"] * 50))
    assert found == [
        RareLevels("site", ("lip", "nose"), ("ear", "lip", "nose")),
        RareLevels("graft", ("yes",), ()),
    ]


def test_doses_are_known_by_their_unit_or_their_name():
    names = ["mean_gy", "lung_V20_pct", "cisplatin dose", "total_BED", "vitamin_D3", "v1_score", "age"]
    assert doses(read(**dict.fromkeys(names, np.linspace(1, 50, 30)))[0]) == names[:4]


def test_the_dose_columns_of_a_real_cohort(shared):
    cohort = read_cohort(shared / "cohorts/radiotherapy_osteoradionecrosis.csv")
    columns = cohort.columns[1:-1]
    found = near_duplicates(columns, coded(cohort.table, columns))
    assert len(doses(columns)) == 40
    assert 35 <= len(found[0].members) <= 40
    assert len(found[0].kept) <= 8
