"""The women of the synthetic desquamation cohort, their illnesses, tumours and drugs.

A duration or an amount that does not apply is 0, so that a gap means that nobody recorded the value.
"""

import numpy as np

from riskcore.data.examples.sheet import Sheet

#: Each regimen's share of those who had chemotherapy, and its drugs.
REGIMENS = {
    "FEC": (0.17, ("fluorouracil", "epirubicin", "cyclophosphamide")),
    "FEC-T": (0.25, ("fluorouracil", "epirubicin", "cyclophosphamide", "docetaxel")),
    "EC-P": (0.22, ("epirubicin", "cyclophosphamide", "paclitaxel")),
    "AC-P": (0.10, ("doxorubicin", "cyclophosphamide", "paclitaxel")),
    "TC": (0.11, ("docetaxel", "cyclophosphamide")),
    "TCarbo": (0.06, ("docetaxel", "carboplatin")),
    "CMF": (0.03, ("cyclophosphamide", "methotrexate", "fluorouracil")),
    "P": (0.045, ("paclitaxel",)),
    "Eribulin": (0.015, ("eribulin",)),
}


def add_body(sheet: Sheet) -> None:
    age = sheet.number("age_years", "Age at radiotherapy", "years", sheet.normal(58, 11).clip(23, 90))
    height = sheet.number("height_cm", "Height", "cm", sheet.normal(163 - 0.1 * (age - 58), 6.5))
    build = (13 + sheet.skewed(12.4 + 0.04 * (age - 58), 0.36)).clip(16.5, 52)
    weight = sheet.number("weight_kg", "Weight at diagnosis", "kg", build * (height / 100) ** 2, 1)
    bmi = sheet.number("bmi_kg_m2", "Body mass index", "kg/m²", weight / (height / 100) ** 2, 1)
    volume = sheet.skewed(720 * (bmi / 25.4) ** 1.7, 0.36).clip(120, 3500)
    size = np.log(sheet.number("breast_volume_cm3", "Breast volume on CT", "cm³", volume) / 720)
    separation = sheet.normal(21 + 3.2 * size + 0.15 * (bmi - 25), 1.4)
    sheet.number("breast_separation_cm", "Breast separation", "cm", separation, 1)
    band = 2 * (sheet.normal(35.5 + 0.5 * (bmi - 25), 1.5) / 2).round().clip(14, 25)
    sheet.number("bra_band_inches", "Bra band size", "inches", band)
    cups = {"A": 0.09, "B": 0.32, "C": 0.29, "D": 0.17, "E": 0.08, "F or larger": 0.05}
    sheet.graded("bra_cup_size", "Bra cup size", cups, 5 * size)
    menopause = sheet.normal(50, 4).round().clip(38, 59)
    stages = ("premenopausal", "perimenopausal", "postmenopausal")
    sheet.category("menopausal_status", "Menopausal status", stages, np.digitize(age - menopause, [-2, 1]))
    past = age > menopause
    sheet.number("menopause_age_years", "Age at menopause", "years", np.where(past, menopause, np.nan))
    sheet.yes_no("hormone_replacement", "Ever had hormone replacement", past & sheet.chance(0.27))


def add_background(sheet: Sheet) -> None:
    age, standing = sheet["age_years"], sheet.normal(0, 1.5)
    sheet.graded("ethnicity", "Ethnicity", {"White": 0.94, "Black": 0.02, "Asian": 0.02, "other": 0.02})
    schooling = {"primary": 0.16, "secondary": 0.33, "vocational": 0.22, "university": 0.29}
    sheet.graded("education", "Education", schooling, standing - 0.05 * age)
    sheet.graded("household_income", "Household income", {"low": 0.3, "middle": 0.48, "high": 0.22}, standing)
    members = 1 + sheet.split([0.2, 0.46, 0.16, 0.13, 0.05], -0.09 * age)
    sheet.number("household_members", "People in the household", "", members)
    sheet.yes_no("family_breast_cancer", "Breast cancer in a first-degree relative", sheet.share(0.2))
    sheet.yes_no("family_radiotherapy_toxicity", "Radiotherapy toxicity in a relative", sheet.share(0.03))


def add_habits(sheet: Sheet) -> None:
    age = sheet["age_years"]
    smoking = sheet.graded(
        "smoking", "Smoking", {"never": 0.573, "former": 0.29, "current": 0.137}, -age / 50
    )
    ever = sheet.yes_no("ever_smoked", "Ever smoked", smoking != "never")
    since_starting = age - sheet.normal(18, 2).round().clip(13, 21)
    stopped = (smoking == "former") * np.ceil((since_starting - 1) * sheet.rng.beta(2, 2, sheet.patients))
    sheet.number("smoking_years", "Time as a smoker", "years", ever * (since_starting - stopped))
    sheet.number("since_quitting_years", "Time since giving up smoking", "years", stopped)
    products = ("never smoked", "cigarettes", "hand-rolled", "cigars or pipe")
    sheet.category(
        "tobacco_product", "Tobacco product", products, ever * (1 + sheet.split([0.9, 0.07, 0.03]))
    )
    sheet.number("tobacco_per_day", "Cigarettes or the like", "a day", ever * sheet.skewed(11, 0.55))

    habits = {"never": 0.27, "former": 0.08, "current": 0.65}
    alcohol = sheet.graded("alcohol", "Alcohol", habits, 0.6 * ever)
    before = (alcohol != "never") * np.ceil(sheet.skewed(3.5, 0.8))
    now = (alcohol == "current") * np.ceil(before * sheet.skewed(0.7, 0.25))
    sheet.number("alcohol_before_units_per_week", "Alcohol before diagnosis", "units a week", before)
    sheet.number("alcohol_now_units_per_week", "Alcohol now", "units a week", now)


def add_illnesses(sheet: Sheet) -> None:
    age = sheet["age_years"]
    metabolic = 0.06 * (age - 58) + 0.12 * (sheet["bmi_kg_m2"] - 26)

    def history(name: str, label: str, has: np.ndarray, within: np.ndarray | None = None) -> np.ndarray:
        """Adds a condition or a drug, and its years, which are at most `within`. Returns those years."""
        sheet.yes_no(name, label, has)
        years = np.minimum(np.ceil(sheet.skewed(6, 0.7)), age - 18 if within is None else within)
        return sheet.number(f"{name}_years", f"{label}, duration", "years", has * years)

    def treatment(name: str, label: str, illness: np.ndarray, share: float | np.ndarray) -> np.ndarray:
        return history(name, label, (illness > 0) & sheet.chance(share), illness)

    diabetes = history("diabetes", "Diabetes", sheet.share(0.061, metabolic))
    treatment("antidiabetic", "Antidiabetic drug", diabetes, 0.85)
    pressure = history("hypertension", "Hypertension", sheet.share(0.28, metabolic + 0.8 * (diabetes > 0)))
    ace = treatment("ace_inhibitor", "ACE inhibitor", pressure, 0.33)
    treatment("other_antihypertensive", "Other antihypertensive", pressure, np.where(ace > 0, 0.4, 0.9))
    systolic = sheet.normal(125 + 3 * metabolic + 12 * (pressure > 0), 12)
    sheet.number("systolic_pressure_mmhg", "Systolic blood pressure", "mmHg", systolic)
    vascular = metabolic + 0.8 * (pressure > 0) + 0.8 * (diabetes > 0)
    heart = history("heart_disease", "Heart disease", sheet.share(0.069, vascular))
    treatment("amiodarone", "Amiodarone", heart, 0.08)
    history("statin", "Statin", sheet.share(0.15, vascular + 1.5 * (heart > 0)))
    history("other_lipid_drug", "Other lipid-lowering drug", sheet.share(0.025, vascular))
    depression = history("depression", "Depression", sheet.share(0.12))
    treatment("antidepressant", "Antidepressant", depression, 0.8)
    arthritis = history("rheumatoid_arthritis", "Rheumatoid arthritis", sheet.share(0.028, 0.03 * age))
    history("lupus", "Systemic lupus erythematosus", sheet.share(0.003))
    history("other_collagen_disease", "Other collagen vascular disease", sheet.share(0.008))
    history("analgesics", "Regular analgesics", sheet.share(0.1, 2.5 * (arthritis > 0)))


def add_tumour(sheet: Sheet) -> None:
    sheet.graded("treated_breast", "Treated breast", {"left": 0.51, "right": 0.49})
    kinds = {"in situ": 0.12, "ductal": 0.69, "lobular": 0.1, "other invasive": 0.09}
    invasive = sheet.graded("histology", "Histology", kinds) != "in situ"
    size = sheet.number("tumour_size_mm", "Tumour size", "mm", sheet.skewed(14.5, 0.5))
    spread = np.log(size / 14.5)
    sheet.category("t_stage", "T stage", ("Tis", "T1", "T2", "T3"), invasive * np.digitize(size, [0, 21, 51]))
    nodes = invasive * sheet.split([0.76, 0.19, 0.035, 0.015], 1.8 * spread)
    sheet.category("n_stage", "N stage", ("N0", "N1", "N2", "N3"), nodes)
    grade = invasive * (1 + sheet.split([0.21, 0.53, 0.26], spread))
    sheet.category("invasive_grade", "Invasive grade", ("none", "low", "intermediate", "high"), grade)
    receptors = {"negative": 0.14, "positive": 0.86}
    sheet.graded("oestrogen_receptor", "Oestrogen receptor", receptors, -2.0 * (grade == 3))
    operations = {"wide local excision": 0.6, "quadrantectomy": 0.4}
    sheet.graded("surgery", "Type of surgery", operations, spread)


def add_drugs(sheet: Sheet) -> None:
    invasive, responsive = sheet["histology"] != "in situ", sheet["oestrogen_receptor"] == "positive"
    need = 2.0 * (sheet["n_stage"] != "N0") + 1.5 * (sheet["invasive_grade"] == "high") + 2.0 * ~responsive
    need += 0.05 * (sheet["tumour_size_mm"] - sheet["age_years"])
    given = sheet.yes_no("chemotherapy", "Chemotherapy", sheet.share(0.31, np.where(invasive, need, -99)))
    shares, regimens = zip(*REGIMENS.values(), strict=True)
    regimen = sheet.split(shares)
    counts = np.array([len(drugs) for drugs in regimens])
    sheet.number("chemotherapy_drugs", "Number of chemotherapy drugs", "", given * counts[regimen])
    for drug in sorted({drug for drugs in regimens for drug in drugs}):
        sheet.yes_no(
            drug, drug.capitalize(), given & np.array([drug in drugs for drugs in regimens])[regimen]
        )
    sheet.yes_no("pegfilgrastim", "Pegfilgrastim", given & sheet.chance(0.12))
    her2 = sheet.yes_no("trastuzumab", "Trastuzumab", given & sheet.chance(0.24))
    sheet.yes_no("pertuzumab", "Pertuzumab", her2 & sheet.chance(0.12))
    endocrine = responsive & sheet.chance(np.where(invasive, 0.94, 0.3))
    aromatase = (sheet["menopausal_status"] == "postmenopausal") & sheet.chance(0.68)
    sheet.yes_no("tamoxifen", "Tamoxifen", endocrine & ~aromatase)
    sheet.yes_no("aromatase_inhibitor", "Aromatase inhibitor", endocrine & aromatase)
