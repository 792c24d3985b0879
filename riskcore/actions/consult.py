"""A consultation is made, opened, changed and released."""

from collections.abc import Callable, Sequence
from pathlib import Path

from riskcore import store
from riskcore.actions import release
from riskcore.actions.opened import OpenStudy, open_study
from riskcore.analysis.patient.plan_rule import PlanRule
from riskcore.analysis.release import changes
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import listed
from riskcore.base.languages import ENGLISH, Language, in_language
from riskcore.base.notices import Notice
from riskcore.output.wording.consultation import rule_record
from riskcore.store.archive import read_consultation_file
from riskcore.store.consultation import MOST_STUDIES, Consultation, Member
from riskcore.store.members import OpenConsultation, OpenMember, open_members


def _checked(members: Sequence[Member]) -> tuple[Member, ...]:
    if not 0 < len(members) <= MOST_STUDIES:
        raise RiskcoreError(f"A consultation has from 1 to {MOST_STUDIES} studies, and not {len(members)}.")
    ids = [each.study for each in members]
    for twice in (each for each in members if each.study and ids.count(each.study) > 1):
        raise RiskcoreError(f"“{twice.name}” is in this consultation already. Give each study once.")
    return tuple(members)


def member(study_id: str, owner: str | None) -> Member:
    """One of the owner's studies, at its main horizon. It need not have finished."""
    record = store.record(study_id)
    if record.owner != owner:
        raise store.UnknownStudy
    if record.consultation:
        raise RiskcoreError(f"“{record.name}” is a consultation itself. Give its studies.")
    horizons = store.manifest(study_id).spec.horizons if store.is_finished(study_id) else (None,)
    return Member(study=study_id, name=record.name, horizon=record.main_horizon(horizons))


def _record(members: Sequence[Member], name: str | None, owner: str | None = None) -> store.Record:
    return store.Record(
        consultation=Consultation(members=_checked(members)),
        name=store.study_name(name, listed([each.name for each in members])),
        owner=owner,
    )


def create(study_ids: Sequence[str], name: str | None = None, owner: str | None = None) -> str:
    """Keep a consultation of these studies, and return its id."""
    return store.create(_record([member(each, owner) for each in study_ids], name, owner))


def create_for_owner(study_ids: Sequence[str], name: str | None = None) -> str:
    """As a command does: it goes to whoever has the studies."""
    owners = {store.record(each).owner for each in study_ids}
    if len(owners) > 1:
        raise RiskcoreError("These studies have different owners. Give them one with `riskcore owner`.")
    return create(study_ids, name, next(iter(owners), None))


def open_consultation(references: Sequence[str | Path]) -> OpenConsultation:
    """One consultation, or else some studies, each by its id here or by the path of its file."""
    if len(references) == 1:
        (first,) = map(str, references)
        if store.exists(first) and (record := store.record(first)).consultation:
            return open_members(first, record, lambda study_id, _: store.load(study_id))
        if not store.exists(first) and (found := read_consultation_file(Path(first))):
            return found
    studies = [open_study(each) for each in references]
    if len(studies) == 1:
        return OpenConsultation.of_one(studies[0].study, studies[0].record, studies[0].id)
    record = _record([Member(study=each.id or "", name=each.record.name) for each in studies], None)
    return OpenConsultation(
        None, record, dict(enumerate(OpenMember(s.id, s.record, s.study) for s in studies))
    )


def released(opened: OpenConsultation, exact_counts: bool = False) -> OpenConsultation:
    opened.require_whole()
    return opened.with_studies(
        lambda each: release.released(OpenStudy(each.id, each.record, each.study), exact_counts)
    )


def calculator_file(
    opened: OpenConsultation, language: Language = ENGLISH
) -> tuple[bytes, tuple[Notice, ...]]:
    """The calculator, and how it does less than the studies, if so."""
    from riskcore.output.reports.calculator.file import calculator

    leaving = released(opened)
    notices = (changes(each.study, leaving.members[at].study) for at, each in opened.members.items())
    with in_language(language):
        made = calculator(leaving).encode()
    return made, tuple(dict.fromkeys(each for own in notices for each in own))


def _change(seen: OpenConsultation, change: Callable[[Consultation], dict[str, object]]) -> None:
    """Members go by their positions, so a change that was meant for other members is refused."""

    def changed(record: store.Record) -> dict[str, object]:
        if not record.consultation or record.consultation != seen.record.consultation:
            raise RiskcoreError("This consultation has been changed meanwhile. Look at it again.")
        return {
            "consultation": Consultation.model_validate(
                dict(record.consultation) | change(record.consultation)
            )
        }

    assert seen.id
    store.update(seen.id, changed)


def _with_rule(seen: OpenConsultation, rule: PlanRule | None) -> dict[str, object]:
    assert seen.record.consultation
    lapsed = [rule_record(seen)] if seen.rule else []
    return {"rule": rule, "earlier_rules": (*seen.record.consultation.earlier_rules, *lapsed)}


def set_members(seen: OpenConsultation, members: Sequence[Member]) -> None:
    """The rule lapses with any change of a study or a horizon, since it was agreed for those."""
    before, after = ([(each.study, each.horizon) for each in own] for own in (seen.listed, members))
    _change(
        seen, lambda _: {"members": _checked(members)} | ({} if before == after else _with_rule(seen, None))
    )


def agree(seen: OpenConsultation, rule: PlanRule | None) -> None:
    """Keep the team's rule, or withdraw it. It fixes each outcome's horizon, which a cut-off could move."""
    members = [
        each.model_copy(update={"horizon": seen.horizon(at)}) if at in seen.members else each
        for at, each in enumerate(seen.listed)
    ]
    _change(seen, lambda _: {"members": members} | _with_rule(seen, rule))


def restore(before: OpenConsultation, after: store.Record) -> None:
    """Undo a change, unless there has been another since."""
    _change(OpenConsultation(before.id, after, {}), lambda _: dict(before.record.consultation or ()))


def keep_apart(seen: OpenConsultation, key: str) -> None:
    """Say that a question is none of the earlier ones, so that it is not proposed as one again."""
    at, members = min(uses := seen.form.questions[key].uses), list(seen.listed)
    members[at] = members[at].model_copy(update={"same_as": members[at].same_as | {uses[at].column.name: ""}})
    set_members(seen, members)


def ask_as(seen: OpenConsultation, key: str, other: str | None = None) -> None:
    """Ask a question and an `other` as one or, for None, ask a question of each of its studies apart."""
    questions, members = seen.form.questions, list(seen.listed)
    if other is not None and not seen.form.can_join(key, other):
        raise RiskcoreError(
            "One answer cannot fill both: they are inputs of one study, or their kinds, units or categories"
            " do not agree."
        )
    (_, first), *later = sorted({**questions[key].uses, **(questions[other].uses if other else {})}.items())
    for at, use in later:
        said = members[at].same_as | {use.column.name: first.column.name if other else ""}
        members[at] = members[at].model_copy(update={"same_as": said})
    set_members(seen, members)
