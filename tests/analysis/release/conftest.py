import pytest

from riskcore import open_study, save_study
from tests.planted import planted_study, planted_table


def with_validation(study, table):
    """It keeps a validation with dates, centres and a rival."""
    saved = open_study(save_study(study))
    saved.validate(table.assign(nomogram=table["dose_gy"]), date="year", against="nomogram", keep="Elsewhere")
    return open_study(saved._id)


@pytest.fixture(scope="package")
def planted(tmp_path_factory):
    """A yes/no study, and one over time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RISKCORE_HOME", str(tmp_path_factory.mktemp("home")))
        return {
            "yes/no": with_validation(
                planted_study(1, learners=["nb", "lr"], resamplers=["none", "rus"]), planted_table(2)
            ),
            "time": with_validation(planted_study(3, timed=True), planted_table(4, timed=True)),
        }
