from datetime import datetime
from pathlib import Path

from riskcore import store
from riskcore.output.wording.decision import agreed_action, decision_sentence
from riskcore.store import Decision, Record

NOON = datetime(2026, 3, 2, 12).astimezone()


def test_a_cut_off_of_format_1_reads_as_a_decision_to_use_the_model():
    study, record = store.locate(Path(__file__).parents[2] / "store/format1/over-time.riskcore")
    decision = record.decision(study.horizons[-1])
    assert (decision.standing, decision.risk, decision.action, decision.review) == ("use", 0.2, "", None)
    assert decision_sentence(study, decision).endswith(" is 20% or more.")

    def said(**fields):
        return decision_sentence(study, Decision(ratio=9, saved=NOON, action="Refer", reason="Few", **fields))

    assert said() == (
        "On 02 Mar 2026 the team decided to flag patients whose risk is 10% or more."
        " For a flagged patient: Refer."
    )
    assert said(standing="do_not_use").endswith("decided against using this model. Its reason: Few.")
    assert said(standing="not_yet").endswith("decided not to use this model yet. Its reason: Few.")


def test_a_decision_against_the_model_withdraws_every_cut_off_and_action():
    two, five = (Decision(ratio=4, horizon=horizon, action="Refer") for horizon in (2, 5))
    wait, against = (
        Decision(ratio=4, horizon=5, standing=s, action="Refer") for s in ("not_yet", "do_not_use")
    )

    def actions(*history):
        record = Record(name="Relapse", cutoffs=history)
        found = [agreed_action(record.decision(horizon)) for horizon in (2, 5)]
        assert [record.cutoff(horizon) is not None for horizon in (2, 5)] == list(map(bool, found))
        return found

    assert actions(two, five) == ["Refer", "Refer"]
    assert actions(two, five, wait) == ["Refer", ""]
    assert actions(two, five, against) == ["", ""]
    assert actions(two, against, five) == ["", "Refer"]
