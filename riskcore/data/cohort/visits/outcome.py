"""An outcome from graded visits: "ever, within the window", or the time to the first such visit."""

import numpy as np
import pandas as pd

from riskcore.base.errors import RiskcoreError
from riskcore.base.notices import Notice
from riskcore.data.cohort.columns.labels import readable
from riskcore.data.cohort.columns.levels import is_yes_no, yes_or_no
from riskcore.data.cohort.derived.rules import Condition, Rule, holds, undecided
from riskcore.data.cohort.schema import Column
from riskcore.data.cohort.visits.recipe import CENSORED, DEATH, EVENT, VisitOutcome
from riskcore.data.cohort.visits.timeline import Timeline

#: Leaving out this share of the patients raises the observed risk by about as much, which is worth a warning.
MANY_DROPPED = 0.05

#: A new column, and its value for each patient.
Made = tuple[Column, pd.Series]


def truth_of(rule: Rule, timeline: Timeline) -> pd.Series:
    """1, 0 or NaN at each visit."""
    return holds(rule, timeline.cohort).astype(float)


def is_yes(name: str, timeline: Timeline) -> pd.Series:
    column = timeline.cohort.column(name)
    levels = [level for level in column.levels if level not in column.off_scale]
    if not is_yes_no(levels):
        raise RiskcoreError(f'"{name}" is not a yes/no column. Say which of its values count.')
    return timeline.cohort.table[name].map({level: yes_or_no(level) for level in levels}).astype(float)


def answers(truth: pd.Series) -> pd.Series:
    return truth.map({0.0: "no", 1.0: "yes"}).astype("str")


def made_column(name: str, late: bool, **fields: object) -> Column:
    label = name[:1].upper() + name[1:].replace("_", " ") if " " in name else readable(name, False)[0]
    return Column.model_validate({"name": name, "label": label, "taken": "made", "late": late} | fields)


def make_outcome(outcome: VisitOutcome, timeline: Timeline, notices: list[Notice]) -> list[Made]:
    """A visit that met the rule on an unknown day leaves the outcome open, unless a dated one settles it."""
    truth, day, each = truth_of(outcome.rule, timeline), timeline.day, timeline.each
    begun = timeline.in_outcome if timeline.recipe.when or outcome.since is not None else day.notna()
    first = each(day, "min", (truth == 1) & begun & timeline.within(outcome))
    last = each(day, "max", truth.notna())
    doubt = each((truth == 1) & day.isna(), "any") & first.isna()
    graded = truth.notna() & begun
    if outcome.graded_within:
        # Visits on either side of the window say nothing of what happened inside it.
        graded &= timeline.within(outcome)
        before_it = each(day, "max", truth.notna() & ~begun).fillna(0)
        last = last.where(each(graded, "any") | last.isna(), before_it)
    death = _death(outcome, timeline)
    for condition in outcome.rule.conditions:
        if values := undecided(condition, timeline.cohort.column(condition.column)):
            notices.append(
                Notice.of("visits_off_scale", outcome.name, source=condition.column, values=values)
            )
    if undated := int((truth.notna() & day.isna()).sum()):
        notices.append(Notice.of("visits_undated", outcome.name, number=undated, unknown=doubt.sum()))
    if before := int(each((truth == 1) & day.notna() & ~begun, "any").sum()):
        notices.append(Notice.of("visits_already", outcome.name, number=before))
    if outcome.timed:
        return _timed(outcome, timeline, first, last.mask(doubt), death.mask(doubt))
    if outcome.followed_to is None:
        followed, needed = each(graded, "any"), outcome.until
    else:
        followed, needed = last >= outcome.followed_to, outcome.followed_to
        followed &= each(graded, "any") | (not outcome.graded_within)
    died = death <= (np.inf if needed is None else needed)
    value = pd.Series(np.select([first.notna(), (followed | died) & ~doubt], [1.0, 0.0], np.nan))
    notices += _follow_up_notices(outcome, timeline, value, doubt, last.mask(died))
    return [(made_column(outcome.name, True, kind="categorical", levels=("no", "yes")), answers(value))]


def _follow_up_notices(
    outcome: VisitOutcome, timeline: Timeline, value: pd.Series, doubt: pd.Series, last: pd.Series
) -> list[Notice]:
    """Short follow-up biases a yes/no outcome either way: up if those patients go, and down if they stay."""
    found, events, dropped = [], int(value.sum()), int((value.isna() & ~doubt).sum())
    if dropped and events:
        found.append(
            Notice.of(
                "short_follow_up",
                outcome.name,
                "warning" if dropped >= MANY_DROPPED * len(value) else "info",
                number=dropped,
                patients=len(value),
                risk=events / value.count(),
                lowest=events / (value.count() + dropped),
            )
        )
    if outcome.followed_to is None and outcome.until is not None:
        halfway = ((outcome.since or timeline.baseline) + outcome.until) / 2
        if (early := int(((value == 0) & (last < halfway)).sum())) >= MANY_DROPPED * len(value):
            found.append(Notice.of("short_follow_up.kept", outcome.name, number=early))
    return found


def _death(outcome: VisitOutcome, timeline: Timeline) -> pd.Series:
    """The day of death. Where a column only says who died, it is that of the patient's last row."""
    if outcome.death is None:
        return pd.Series(np.nan, range(len(timeline.ids)))
    column = timeline.cohort.column(outcome.death)
    if outcome.dead is None and not column.levels:
        return timeline.each(timeline.day_of(outcome.death), "min")
    if outcome.dead is None:
        dead = is_yes(outcome.death, timeline)
    else:
        condition = Condition(column=outcome.death, operator="=", value=outcome.dead)
        dead = truth_of(Rule(conditions=(condition,)), timeline)
    return timeline.each(timeline.day, "max").where(timeline.each(dead == 1, "any"))


def _timed(
    outcome: VisitOutcome, timeline: Timeline, first: pd.Series, last: pd.Series, death: pd.Series
) -> list[Made]:
    unit = timeline.recipe.counted_in
    if unit == "visits":
        raise RiskcoreError(
            "A time to the first such visit needs each visit’s date or day. Choose that column, or give the"
            " day of each named visit."
        )
    end = np.inf if outcome.until is None else outcome.until
    death = death.where(death <= end)
    status = pd.Series(CENSORED, first.index, "str").where(last.notna())
    status = status.mask(death.notna(), DEATH).mask(first.notna(), EVENT)
    levels = (CENSORED, EVENT, DEATH) if outcome.death else (CENSORED, EVENT)
    return [
        (made_column(outcome.name, True, kind="categorical", levels=levels), status),
        (
            made_column(outcome.time, True, kind="numeric", unit=unit),
            first.fillna(death).fillna(last).clip(0, end),
        ),
    ]
