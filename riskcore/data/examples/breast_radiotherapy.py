"""The radiotherapy plans of the synthetic desquamation cohort. Each centre has habits of its own.

A dose, an energy or a size that does not apply is 0.
"""

import numpy as np

from riskcore.data.examples.sheet import Sheet

CENTRES = 26
#: Fractions, Gy a fraction, and share of the patients. The first four, 47.9% in all, are hypofractionated.
SCHEDULES = np.array(
    [
        (5, 5.7, 0.009),
        (15, 2.67, 0.34),
        (16, 2.66, 0.10),
        (20, 2.25, 0.03),
        (25, 2.0, 0.411),
        (28, 1.8, 0.09),
        (31, 1.8, 0.01),
        (28, 2.0, 0.01),
    ]
)


def add_centre(sheet: Sheet) -> np.ndarray:
    """Adds the centre, and returns its position for each patient."""
    centre = sheet.split(list(np.geomspace(6, 1, CENTRES)))
    sheet.category("centre", "Centre", [f"Centre {letter}" for letter in map(chr, range(65, 91))], centre)
    return centre


def _habit(sheet: Sheet, centre: np.ndarray, strength: float) -> np.ndarray:
    """How far each patient's centre leans one way, in log-odds."""
    return sheet.rng.normal(0, strength, CENTRES)[centre]


def add_whole_breast(sheet: Sheet, centre: np.ndarray) -> None:
    size = np.log(sheet["breast_volume_cm3"] / 720)
    schedule = sheet.split(list(SCHEDULES[:, 2]), _habit(sheet, centre, 1.5) - 0.03 * sheet["age_years"])
    fractions = sheet.number("breast_fractions", "Whole-breast fractions", "", SCHEDULES[schedule, 0])
    each = SCHEDULES[schedule, 1]
    sheet.number("breast_dose_per_fraction_gy", "Whole-breast dose per fraction", "Gy", each, 2)
    weekly = np.where(fractions == 5, 1, sheet.pick([3, 4, 5], [0.02, 0.05, 0.93]))
    sheet.number("breast_fractions_per_week", "Whole-breast fractions a week", "", weekly)
    techniques = {"3D conformal": 0.505, "field-in-field IMRT": 0.397, "complex IMRT": 0.098}
    technique = sheet.graded("technique", "Technique", techniques, _habit(sheet, centre, 2.5))
    imrt = sheet.yes_no("imrt", "Intensity-modulated radiotherapy", technique != "3D conformal")
    positions = {"supine": 0.92, "prone": 0.08}
    prone = sheet.graded("position", "Position", positions, _habit(sheet, centre, 2) + size) == "prone"
    sheet.yes_no("bolus", "Bolus", sheet.share(0.07, _habit(sheet, centre, 0.8)))
    energy = np.array([4, 6, 10])[sheet.split([0.05, 0.84, 0.11], 2 * size)]
    sheet.number("photon_energy_mv", "Photon energy", "MV", energy)

    second = sheet.yes_no("second_beam", "Second photon beam", sheet.share(0.24, 2.5 * size))
    sheet.number("second_beam_energy_mv", "Second beam, energy", "MV", second * sheet.pick([15, 18]))
    sheet.number("second_beam_fractions", "Second beam, fractions", "", second * fractions)
    sheet.number("second_beam_fractions_per_week", "Second beam, fractions a week", "", second * weekly)
    part = second * each * sheet.pick([0.15, 0.25, 0.4])
    sheet.number("second_beam_dose_per_fraction_gy", "Second beam, dose per fraction", "Gy", part, 2)

    involved = 4.0 * (sheet["n_stage"] != "N0") + 3.0 * np.isin(sheet["n_stage"], ["N2", "N3"])
    involved = np.where(sheet["histology"] == "in situ", -99, involved)
    axilla = sheet.share(0.119, involved)
    levels = ("not treated", "levels I-II", "levels I-III")
    sheet.category("axillary_levels", "Axilla treated", levels, axilla * (1 + sheet.chance(0.6)))
    sheet.yes_no("other_nodes", "Other nodes treated with the axilla", axilla & sheet.chance(0.2))
    fossa = sheet.share(0.128, involved + 2.0 * axilla)
    sheet.yes_no("supraclavicular_fossa", "Supraclavicular fossa treated", fossa)

    dose = fractions * each
    heart = dose * sheet.skewed(np.where(sheet["treated_breast"] == "left", 0.05, 0.014), 0.45)
    sheet.number("heart_mean_dose_gy", "Mean heart dose", "Gy", heart, 1)
    lung = dose * sheet.skewed(np.where(prone, 0.03, 0.13) + 0.07 * fossa, 0.25)
    sheet.number("lung_mean_dose_gy", "Mean dose to the lung on that side", "Gy", lung, 1)
    sheet.yes_no("hot_spots", "Hot spots over 107%", sheet.share(0.3, 1.5 * size - 1.2 * imrt))


def add_boost(sheet: Sheet, centre: np.ndarray) -> None:
    need = -0.05 * sheet["age_years"] + 0.8 * (sheet["invasive_grade"] == "high")
    boost = sheet.yes_no("boost", "Tumour-bed boost", sheet.share(0.678, need + _habit(sheet, centre, 1.3)))
    suitable = np.where(boost & (sheet["breast_fractions"] >= 15), 2.0 * (sheet["imrt"] == "yes"), -99)
    together = boost & sheet.share(0.125, suitable + _habit(sheet, centre, 1.5))
    electrons = boost & ~together & sheet.share(0.4, _habit(sheet, centre, 2))
    photons = boost & ~electrons
    sheet.category("boost_type", "Boost beam", ("no boost", "photons", "electrons"), photons + 2 * electrons)
    orders = ("no boost", "sequential", "simultaneous")
    sheet.category("boost_sequence", "Boost timing", orders, boost.astype(int) + together)

    # A simultaneous boost adds a little to each whole-breast fraction; a sequential one adds fractions.
    short = sheet["breast_dose_per_fraction_gy"] > 2.5
    after = np.where(short, sheet.pick([4, 5]), sheet.pick([5, 7, 8], [0.5, 0.1, 0.4]))
    count = boost * np.where(together, sheet["breast_fractions"], after)
    each = boost * np.where(together, sheet.pick([0.4, 0.5]), np.where(short, sheet.pick([2.5, 2.67]), 2))
    sheet.number("boost_fractions", "Boost fractions", "", count)
    sheet.number("boost_dose_per_fraction_gy", "Boost dose per fraction", "Gy", each, 2)
    width = sheet.skewed(4.2 + 0.08 * sheet["tumour_size_mm"], 0.15)
    sheet.number("boost_diameter_cm", "Boost diameter", "cm", boost * width, 1)

    dose, weekly = count * each, np.where(together, sheet["breast_fractions_per_week"], 5)
    delivered = sheet.normal(1, 0.012) * dose
    for name, label, unit, values, decimals in (
        ("dose_gy", "prescribed dose", "Gy", dose, 2),
        ("delivered_dose_gy", "delivered dose", "Gy", delivered, 2),
        ("fractions", "fractions", "", count, 0),
        ("fractions_per_week", "fractions a week", "", weekly, 0),
        ("dose_per_fraction_gy", "dose per fraction", "Gy", each, 2),
        ("energy_mv", "energy", "MV", sheet.pick([6, 10, 15], [0.7, 0.2, 0.1]), 0),
        ("volume_cm3", "volume", "cm³", np.minimum(0.5 * width**3, 0.4 * sheet["breast_volume_cm3"]), 0),
    ):
        sheet.number(f"photon_boost_{name}", f"Photon boost, {label}", unit, photons * values, decimals)
    for name, label, unit, values, decimals in (
        ("dose_gy", "dose", "Gy", dose, 2),
        ("energy_mev", "energy", "MeV", sheet.pick([6, 9, 12, 15], [0.15, 0.4, 0.33, 0.12]), 0),
        ("field_x_cm", "field width", "cm", width + sheet.pick([1, 2]), 0),
        ("field_y_cm", "field length", "cm", width + sheet.pick([1, 2, 3]), 0),
    ):
        sheet.number(f"electron_boost_{name}", f"Electron boost, {label}", unit, electrons * values, decimals)

    whole = sheet["breast_fractions"] * sheet["breast_dose_per_fraction_gy"]
    reaching = np.where(sheet["bolus"] == "yes", 1.05, 0.96) * whole + np.where(electrons, 0.9, 0.6) * dose
    sheet.number("skin_max_dose_gy", "Highest skin dose", "Gy", sheet.skewed(reaching, 0.035), 1)
