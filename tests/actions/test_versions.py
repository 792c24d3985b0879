"""A newer version reaches people: the earlier decision, the calculator's date, and files of the old model."""

from datetime import date

import pytest

from riskcore import import_study, open_study, save_study, store
from riskcore.actions.decide import carry_over, decide, to_review
from riskcore.actions.opened import open_study as opened
from riskcore.actions.release import released
from riskcore.analysis.evidence.decision import Decision, review_date
from riskcore.analysis.validation.updating import changing_sides
from riskcore.output.wording.equation import whole_text
from tests.cohorts import yes_no_table

AGREED = Decision(ratio=4, action="Weekly review", reason="Skin first", review=date(2001, 1, 1))


@pytest.fixture
def versions(yes_no_study):
    """The second was shifted down, in a cohort that lost half of its events."""
    decide(first := save_study(yes_no_study), AGREED)
    table = yes_no_table(seed=3)
    table.loc[::2, "toxicity"] = "no"
    return first, save_study(open_study(first).update(table, method="intercept").study)


def test_the_earlier_decision_flags_nobody_until_it_is_carried_over(versions):
    old, new = map(open_study, versions)
    assert store.record(versions[1]).cutoff(None) is None
    (earlier,) = to_review(store.record(versions[1]), new.horizons)
    before, now = (each.model.risks(new.patients.table)[:, 0] >= 0.2 for each in (old, new))
    lost = (before & ~now).sum()
    assert lost > 20
    assert changing_sides(old, new, AGREED)["patients"].tolist() == [now.sum(), lost, 0, (~before).sum()]
    carry_over(opened(versions[1]), earlier, "The board")
    taken = store.record(versions[1]).cutoff(None)
    assert (taken.risk, taken.action, taken.who, taken.review) == (0.2, "Weekly review", "The board", None)
    assert to_review(store.record(versions[1]), new.horizons) == []


def test_every_file_of_a_superseded_model_says_so(versions, tmp_path):
    for study_id, day in zip(versions, (date.today(), None), strict=True):
        study = open_study(study_id)
        study.export(bare := tmp_path / "bare.riskcore")
        study.export(whole := tmp_path / "whole.riskcore", with_patients=True)
        for source in (bare, whole, study.equation()):
            assert store.superseded_on(store.record(import_study(source))) == day
        study.calculator(page := tmp_path / "calculator.html")
        assert ('stop">A newer version of this model was made' in page.read_text("utf-8")) == bool(day)
        assert ("superseded" in whole_text(released(opened(study_id)))) == bool(day)


def test_a_calculator_is_due_at_the_first_review_or_a_year_on():
    assert review_date([], [None], date(2028, 2, 29)) == date(2029, 2, 28)
    history = [
        Decision(ratio=4, horizon=h, review=date(y, 1, 1)) for h, y in ((2, 2029), (2, 2032), (5, 2031))
    ]
    assert review_date(history, [2, 5], date(2028, 1, 1)) == date(2031, 1, 1)
