"""Studies that fit little but the risk model."""

from riskcore import run_study

LEAN = {"learners": ["nb"], "resamplers": ["none"], "sweep": [], "folds": 3, "jobs": 1}


def yes_no(table, outcome="toxicity", **settings):
    return run_study(table, outcome=outcome, **LEAN | settings)


def over_time(table, event="relapse", outcome="status", time="years", horizons=(2, 5), more=(), **settings):
    follow_up = {"time": time, "censored": "censored", "horizons": horizons} | dict(more)
    return run_study(table, outcome=outcome, event=event, follow_up=follow_up, quick=True, **LEAN | settings)
