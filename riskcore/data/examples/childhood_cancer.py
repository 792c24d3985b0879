"""The diagnoses and treatments of the synthetic ovarian cohort. A treatment that was not given has dose 0."""

from typing import NamedTuple

import numpy as np

from riskcore.data.examples.sheet import Sheet

#: Each diagnosis's share of the women, and its mean age. Every row of eight below is in this order.
DIAGNOSES = {
    "leukaemia": (0.30, 6.0),
    "CNS tumour": (0.18, 8.0),
    "Hodgkin lymphoma": (0.13, 14.0),
    "kidney tumour": (0.09, 4.0),
    "bone tumour": (0.09, 13.0),
    "non-Hodgkin lymphoma": (0.08, 10.5),
    "neuroblastoma": (0.08, 2.2),
    "soft-tissue sarcoma": (0.05, 8.0),
}
OLDEST_AT_DIAGNOSIS = 18
TRANSPLANT = (0.09, 0.01, 0.02, 0.005, 0.01, 0.04, 0.12, 0.01)
TOTAL_BODY_IF_TRANSPLANT = (0.58, 0, 0, 0, 0, 0.45, 0.3, 0)
#: Fields that take in the pelvis, and the median dose in Gy to the better-spared ovary.
PELVIC_FIELD = (0.04, 0.19, 0.25, 0.43, 0.08, 0.10, 0.21, 0.22)
PELVIC_DOSE = (12, 8, 16, 15.5, 26, 16, 15, 28)
#: Radiotherapy elsewhere in the trunk scatters less than 2 Gy to the ovaries.
OTHER_FIELD = (0.02, 0.1, 0.65, 0.15, 0.25, 0.2, 0.2, 0.35)
CRANIAL_FIELD = (0.36, 0.58, 0.02, 0, 0.02, 0.15, 0.03, 0.18)
PITUITARY_DOSE = (20, 38, 5, 0, 25, 20, 12, 35)


class Drug(NamedTuple):
    label: str
    median_dose: float
    #: The chance of having it under each diagnosis, and in the conditioning for a transplant.
    chances: tuple[float, ...]
    in_conditioning: float = 0


DRUGS = {
    "BCNU": Drug("Carmustine (BCNU)", 220, (0.02, 0.03, 0.04, 0, 0.01, 0.14, 0, 0), 0.05),
    "busulfan": Drug("Busulfan", 450, (0, 0, 0, 0, 0, 0, 0, 0), 0.5),
    "CCNU": Drug("Lomustine (CCNU)", 400, (0, 0.13, 0.04, 0, 0, 0.01, 0, 0)),
    "chlorambucil": Drug("Chlorambucil", 350, (0, 0, 0.035, 0, 0, 0.01, 0, 0)),
    "cyclophosphamide": Drug("Cyclophosphamide", 6500, (0.4, 0.12, 0.34, 0.08, 0.66, 0.88, 0.6, 0.76), 0.5),
    "ifosfamide": Drug("Ifosfamide", 38000, (0.01, 0.02, 0.01, 0.02, 0.33, 0.04, 0.05, 0.2)),
    "melphalan": Drug("Melphalan", 150, (0, 0, 0, 0, 0.01, 0, 0.03, 0.02), 0.25),
    "nitrogen mustard": Drug("Nitrogen mustard", 40, (0, 0.25, 0.62, 0, 0, 0.3, 0, 0)),
    "procarbazine": Drug("Procarbazine", 4200, (0, 0.08, 0.57, 0, 0, 0.02, 0, 0)),
    "thiotepa": Drug("Thiotepa", 300, (0, 0.01, 0, 0, 0, 0, 0, 0), 0.1),
    "carboplatin": Drug("Carboplatin", 2400, (0, 0.1, 0, 0.03, 0.02, 0.01, 0.08, 0.03)),
    "cisplatin": Drug("Cisplatin", 420, (0, 0.17, 0.01, 0.01, 0.4, 0.02, 0.3, 0.1)),
    "bleomycin": Drug("Bleomycin", 70, (0, 0, 0.4, 0, 0.17, 0.03, 0, 0.02)),
    "daunorubicin": Drug("Daunorubicin", 120, (0.42, 0, 0, 0, 0, 0.25, 0.01, 0)),
    "doxorubicin": Drug("Doxorubicin", 200, (0.33, 0.01, 0.48, 0.42, 0.86, 0.55, 0.42, 0.45)),
    "idarubicin": Drug("Idarubicin", 35, (0.035, 0, 0, 0, 0, 0, 0, 0)),
    "methotrexate": Drug("Methotrexate", 4000, (0.88, 0.02, 0.02, 0, 0.5, 0.85, 0, 0.03)),
    "mitoxantrone": Drug("Mitoxantrone", 45, (0.025, 0, 0, 0, 0, 0.01, 0, 0)),
    "teniposide": Drug("Teniposide (VM-26)", 1400, (0.09, 0, 0, 0, 0, 0.05, 0.13, 0)),
    "etoposide": Drug("Etoposide (VP-16)", 1700, (0.17, 0.13, 0.12, 0.05, 0.25, 0.15, 0.22, 0.2), 0.25),
}


def dose_column(drug: str) -> str:
    return f"{drug.lower().replace(' ', '_')}_mg_m2"


def add_diagnosis(sheet: Sheet) -> np.ndarray:
    """Adds who each woman is and what she had, and returns the position of her diagnosis."""
    sheet.graded("race", "Race", {"White": 0.82, "Black": 0.07, "other": 0.11})
    shares, ages = zip(*DIAGNOSES.values(), strict=True)
    diagnosis = sheet.split(shares)
    sheet.category("diagnosis", "Cancer diagnosis", list(DIAGNOSES), diagnosis)
    mean = np.take(ages, diagnosis) / OLDEST_AT_DIAGNOSIS
    age = (OLDEST_AT_DIAGNOSIS * sheet.rng.beta(4.5 * mean, 4.5 * (1 - mean))).clip(0.1, 17.9)
    sheet.number("age_at_diagnosis_years", "Age at cancer diagnosis", "years", age, 1)
    sheet.yes_no("transplant", "Bone marrow transplant", sheet.chance(np.take(TRANSPLANT, diagnosis)))
    return diagnosis


def add_radiation(sheet: Sheet, diagnosis: np.ndarray) -> None:
    """Total-body irradiation counts in the doses to the ovaries and the pituitary."""

    def given(chances: tuple[float, ...]) -> np.ndarray:
        return sheet.chance(np.take(chances, diagnosis))

    conditioned = (sheet["transplant"] == "yes") & given(TOTAL_BODY_IF_TRANSPLANT)
    body = conditioned * sheet.pick([10, 12, 13.2, 14.4], [0.2, 0.5, 0.2, 0.1])
    direct = sheet.skewed(np.take(PELVIC_DOSE, diagnosis), 0.55).clip(2.5, 55)
    scatter = given(OTHER_FIELD) * sheet.skewed(0.4, 0.5)
    ovaries = np.where(given(PELVIC_FIELD), direct, scatter)
    pituitary = given(CRANIAL_FIELD) * sheet.skewed(np.take(PITUITARY_DOSE, diagnosis), 0.25).clip(0, 60)
    sheet.number("ovarian_dose_gy", "Minimum ovarian radiation dose", "Gy", ovaries + body, 1)
    sheet.number("pituitary_dose_gy", "Pituitary radiation dose", "Gy", pituitary + body, 1)
    sheet.number("total_body_dose_gy", "Total-body irradiation dose", "Gy", body, 1)


def add_chemotherapy(sheet: Sheet, diagnosis: np.ndarray) -> None:
    transplant, intensity = sheet["transplant"] == "yes", sheet.skewed(1, 0.3)
    given = {
        name: sheet.chance(np.take(drug.chances, diagnosis)) | transplant & sheet.chance(drug.in_conditioning)
        for name, drug in DRUGS.items()
    }
    # Nitrogen mustard comes with procarbazine, as in MOPP; busulfan takes the place of irradiation.
    given["nitrogen mustard"] &= given["procarbazine"]
    given["busulfan"] &= sheet["total_body_dose_gy"] == 0
    for name, drug in DRUGS.items():
        spread = {"cyclophosphamide": 0.6, "methotrexate": 1.0}.get(name, 0.25)
        dose = given[name] * sheet.skewed(drug.median_dose * intensity, spread)
        sheet.number(dose_column(name), drug.label, "mg/m²", dose)
