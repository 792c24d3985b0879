"""Small studies of the synthetic cohort that has plans."""

from functools import cache

import riskcore
from riskcore.actions.dose import Doses

LEAN = {"quick": True, "folds": 2, "validation": "cv", "jobs": 1, "learners": ["nb"], "resamplers": ["none"]}


def doses_of(example):
    """Its curves, as `read_doses` would give them."""
    return Doses(example.cohort.curves.table(), example.cohort.curves, [])


@cache
def lkb_study():
    made = riskcore.example("rectum", patients=150)
    return riskcore.run_study(made.cohort, made.spec, **LEAN)


@cache
def planned_study():
    """The equation on the spread of metrics, with the LKB model beside it."""
    made = riskcore.example("rectum", patients=150)
    return riskcore.run_study(made.cohort, made.spec, model="equation", **LEAN)
