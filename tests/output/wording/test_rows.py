from dataclasses import replace

from riskcore import run_study
from riskcore.analysis.prepare.prepared import prepare
from riskcore.output.wording.rows import visit_rows
from tests.analysis.validation.test_visits import SMALL, others
from tests.cohorts import yes_no_table
from tests.visits import RECIPE, spread


def test_the_rows_of_visits_are_known_without_notices_and_add_up_over_cohorts():
    first, later = spread(yes_no_table(200)), spread(others())
    study = run_study(first, visits=RECIPE, **SMALL)
    assert visit_rows(replace(study, notices=())) == len(first)
    assert prepare(*study.definition()).whole.column("patient_id").collapsed == (len(first), 200)
    assert visit_rows(study.update(later, method="together", jobs=1).study) == len(first) + len(later)
    assert visit_rows(study.update(others(), method="together", jobs=1).study) is None
