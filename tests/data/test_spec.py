import pytest

from riskcore import FollowUp, RiskcoreError, Spec
from riskcore.data.spec import number_list


def follow_up(horizons):
    return {"time": "years", "censored": "no", "horizons": horizons}


@pytest.mark.parametrize(
    ("setting", "value", "message"),
    [
        ("follow_up", follow_up(range(1, 62)), "horizons.*it has 61 values, and the limit is 60"),
        ("follow_up", follow_up([]), "horizons.*Give at least one"),
        ("penalties", range(1, 32), "it has 31 values, and the limit is 30"),
        ("penalties", [], "Give at least one"),
        ("learners", [], "Give at least one"),
        ("sweep", ["tree"], 'no classifier "tree". Choose from nb, lr, ann'),
        ("resamplers", [], "Give at least one"),
        ("folds", 1, "it is 1, and must be from 2 to 20"),
        ("folds", 21, "it is 21, and must be from 2 to 20"),
        ("validation_share", 0.95, "it is 0.95, and must be from 0.1 to 0.9"),
        ("seed", -1, "it is -1, and must be 0 or more"),
    ],
)
def test_a_setting_beyond_its_limit_is_told_the_limit(setting, value, message):
    with pytest.raises(RiskcoreError, match=message):
        Spec(outcome="y", **{setting: value})


def test_the_limits_themselves_are_allowed():
    assert len(FollowUp(**follow_up(range(1, 61))).horizons) == 60
    assert Spec(outcome="y", folds=20, validation_share=0.1, penalties=range(1, 31)).n_folds == 20


@pytest.mark.parametrize("text", ["1..5000", "39..21"])
def test_a_range_that_cannot_be_used_is_told_why(text):
    with pytest.raises(RiskcoreError, match="upward, over at most 1,000"):
        number_list(text)
