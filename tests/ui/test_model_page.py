import pytest

from riskcore import save_study
from tests.ui.users import words_on

SHOWN = {"equation": "LP = ", "effects": "95% interval", "nomogram": "Nomogram for", "why": "Brier score"}


@pytest.mark.parametrize("study", ["yes_no_study", "time_study"])
def test_every_view_opens_without_patients(visit, request, study):
    saved = save_study(request.getfixturevalue(study).without_patients())
    for view, expected in SHOWN.items():
        said = words_on(visit("model", study=saved, part=view))
        assert "Patients get a shrunken" in said
        assert expected in said


def test_a_long_line_of_the_equation_wraps_and_is_not_cut_off(visit, yes_no_study):
    assert visit("model", study=save_study(yes_no_study)).code[0].wrap_lines
