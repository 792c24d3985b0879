"""One name for a cohort's spellings of a structure."""

import pytest

from riskcore.data.dose import propose_names


@pytest.mark.parametrize(
    ("proposal", "names"),
    [
        ("SpinalCord", ["CORD", "SpinalCanal", "SPINAL CORD", "spinal-cord"]),
        ("Lung_L", ["Lt Lung", "LLung", "LLUNG", "lung-l", "Lung (left)", "Pulmón izq"]),
        ("Femur_Head_R", ["Femoral Head RT", "FemoralHeadRT"]),
        ("PTV 1", ["PTV 1", "ptv_1", "PTV1"]),
    ],
)
def test_spellings_get_one_name(proposal, names):
    assert set(propose_names([name] for name in names).values()) == {proposal}


def test_different_structures_never_do():
    names = [
        "Lung_L",
        "Lung_R",
        "Lung",
        "Lungs",
        "Lungs-GTV",
        "Lungs+GTV",
        "Lung ipsi",
        "Lung_L-PTV",
        "Lung_R-PTV",
    ]
    names += [
        "Cord",
        "Cord+5mm",
        "Cord PRV",
        "PTV5.4",
        "PTV54",
        "PTV_5_4",
        "L5",
        "5 L",
        "Lens",
        "Gland L",
        "Gland R",
    ]
    assert len(set(propose_names([name] for name in names).values())) == len(names)


def test_two_structures_of_one_plan_stay_apart():
    proposals = propose_names([["SpinalCanal", "cord"], ["SpinalCanal"], ["heart", "Heart"]])
    assert proposals == {
        "SpinalCanal": "SpinalCanal",
        "cord": "SpinalCord",
        "heart": "heart",
        "Heart": "Heart",
    }
