"""A study's definition, less what names a patient: in its exclusions, its columns and its notices."""

from collections.abc import Iterable
from dataclasses import replace

from riskcore.analysis.prepare.flow import Step
from riskcore.analysis.study import StudyData
from riskcore.base.notices import Notice
from riskcore.base.notices.study import RARE_RULE, STEPS
from riskcore.base.notices.wording import say
from riskcore.base.privacy import fewest_people
from riskcore.data.cohort import Column
from riskcore.data.cohort.derived.rules import Rule, describe, names_patients


def without_names(own: StudyData, study: StudyData) -> StudyData:
    """`study` is `own` with a safe model. Its columns' notices stay, without the cells that they quote.

    An exclusion that names patients stays in the counts. Its rule, which fits no other cohort, goes.
    """
    by_id = [rule for rule in own.spec.exclusions if names_patients(rule, own.columns, own.spec.id)]
    others = (rule for rule in own.spec.exclusions if rule not in by_id)
    rare = [rule for rule in others if rule not in study.spec.exclusions or _picks_out(own, rule)]
    left = (_without_ids(own, rule) for rule in study.spec.exclusions if rule not in rare)
    starts = tuple(each.in_name_only() for each in study.spec.start_from)
    spec = study.spec.model_copy(update={"exclusions": tuple(filter(None, left)), "start_from": starts})
    if study.has_cohort:
        at_ids, steps = exclusions_by_id(own), enumerate(study.summary.flow)
        study = study.with_summary(flow=tuple(_unworded(step, at in at_ids, rare) for at, step in steps))
    used = {spec.outcome, spec.centre, *spec.excluded_on, *study.model.columns}
    used |= {source for column in study.columns for source in column.sources}
    # The column of a drug that few patients had is named after it, and has gone.
    unnamed = {column.name for column in own.columns} - {column.name for column in study.columns}

    def reworded(notices: Iterable[Notice]) -> tuple[Notice, ...]:
        return tuple(_without_rules(n.without_cells(), *rare) for n in notices if n.column not in unnamed)

    validations = (each.model_copy(update={"notices": reworded(each.notices)}) for each in study.validations)
    return replace(
        study,
        validations=tuple(validations),
        spec=spec,
        columns=tuple(column if column.name in used else _without_cells(column) for column in study.columns),
        notices=reworded(study.notices),
    )


def exclusions_by_id(study: StudyData) -> set[int]:
    """The flow's steps that name patients. Each exclusion has one, in order, after any that merged rows."""
    opening, flow = say(STEPS["excluded"], rule=""), study.summary.flow if study.has_cohort else ()
    steps = (at for at, step in enumerate(flow) if step.reason.startswith(opening))
    rules = zip(steps, study.spec.exclusions, strict=False)
    return {at for at, rule in rules if names_patients(rule, study.columns, study.spec.id)}


def _without_ids(study: StudyData, rule: Rule) -> Rule | None:
    """What is left of a rule without its ids. Of conditions that must all hold, that is nothing."""
    kept = [
        c for c in rule.conditions if not names_patients(Rule(conditions=(c,)), study.columns, study.spec.id)
    ]
    if kept and (rule.join == "any" or len(kept) == len(rule.conditions)):
        return Rule(conditions=tuple(kept), join=rule.join)
    return None


def _picks_out(study: StudyData, rule: Rule) -> bool:
    """Whether it asks for a text, or for one number or date that only a few patients have."""
    if not study.has_cohort:
        return False
    kinds = {column.name: column.kind for column in study.columns}
    asked = {kinds.get(each.column) for each in rule.conditions if each.operator in ("=", "!=")}
    few = (0 < (step.removed or 0) < fewest_people() for step in study.summary.flow if _is_of(step, rule))
    return "text" in asked or bool(asked - {"categorical"} and any(few))


def _is_of(step: Step, rule: Rule) -> bool:
    return f"{step.reason}. ".startswith(f"{say(STEPS['excluded'], rule=describe(rule))}. ")


def _unworded(step: Step, is_by_id: bool, rare: list[Rule]) -> Step:
    if is_by_id or any(_is_of(step, rule) for rule in rare):
        return step.model_copy(
            update={"reason": say(STEPS["excluded"], rule=None if is_by_id else RARE_RULE)}
        )
    return step


def _without_rules(notice: Notice, *rules: Rule) -> Notice:
    for words in map(describe, rules):
        if notice.facts.get("rule", words) == words and words in notice.message:
            facts = notice.facts | ({"rule": RARE_RULE} if "rule" in notice.facts else {})
            return notice.model_copy(
                update={"message": notice.message.replace(words, RARE_RULE), "facts": facts}
            )
    return notice


def _without_cells(column: Column) -> Column:
    cells = ("levels", "codes", "renamed", "off_scale", "steps", "missing_codes")
    return column.model_copy(update=dict.fromkeys(cells, ()))
