"""What the user must know before a run, each warning with its remedy at hand, and the Run button."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import streamlit as st
from joblib import cpu_count

from riskcore.actions import jobs
from riskcore.actions.jobs.drafts import Draft
from riskcore.analysis.prepare.prepared import Prepared
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import count
from riskcore.base.notices import Notice
from riskcore.base.notices.visits import OF_THE_COHORT
from riskcore.base.tasks import slowness
from riskcore.data.cohort import Proposal
from riskcore.data.cohort.visits.repeats import SIGNS
from riskcore.output.wording import words
from riskcore.stats.metrics import riley_sample_size
from riskcore.ui import link, show
from riskcore.ui.cohort import fields, files, predictors
from riskcore.ui.cohort.stages import Stages, Unanswered
from riskcore.ui.cohort.table import named_rows, of_notice
from riskcore.ui.cohort.visits import outcome as visit_outcome
from riskcore.ui.text import md

#: The warnings that hold up a run, each with what the user says to overrule it.
_GUARDS = {
    "leak": "Keep it: it is known when the decision is made",
    "looks_like_id": "Keep it: it is a real measurement",
}
#: The reader's questions, by the field of `Override` that answers each.
ANSWERS = {
    "decimal": {".": "The decimal mark is a point", ",": "The decimal mark is a comma"},
    "date_order": {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"},
}
#: Reading the request and saving the study, which no task counts.
_START_SECONDS = 3


def unacknowledged(stages: Stages) -> list[Notice]:
    notices = stages.prepared.notices if stages.prepared else ()
    seen = stages.draft.acknowledged
    return [each for each in notices if each.code in _GUARDS and (each.code, each.column) not in seen]


def before_run(stages: Stages) -> None:
    if isinstance(stages.preparation, RiskcoreError) and not isinstance(stages.preparation, Unanswered):
        st.error(md(stages.preparation), icon=":material/error:")
    if stages.gone:
        fields.button("Clear those settings", lambda draft: draft.without(stages.gone))
    notices = (stages.prepared or stages.whole).notices
    for notice in fields.paged([each for each in notices if each.code in _GUARDS], 5, "guards"):
        _guard(stages, notice)
    from_file = set(stages.whole.notices)
    for notice in notices:
        if notice.severity == "warning" and notice.code not in _GUARDS and notice not in from_file:
            st.warning(md(notice.message), icon=":material/warning:")
            _of_visits(stages, notice)
    reader_warnings(stages, [each for each in notices if each in from_file])
    if stages.prepared:
        st.markdown(_sample_size(stages.prepared))
    show.notices(each for each in notices if each.severity == "info")


def _guard(stages: Stages, notice: Notice) -> None:
    name = str(notice.column)
    mark = (notice.code, name)

    def acknowledge(draft: Draft, agreed: bool) -> Draft:
        others = tuple(each for each in draft.acknowledged if each != mark)
        return draft.with_(acknowledged=(*others, mark) if agreed else others)

    with st.container(gap="xsmall"):
        st.warning(md(notice.message), icon=":material/warning:")
        with st.container(horizontal=True, vertical_alignment="center"):
            fields.button("Leave it out", partial(predictors.ticked, stages, [name], wanted=False), str(mark))
            fields.field(
                st.checkbox, _GUARDS[notice.code], mark in stages.draft.acknowledged, acknowledge, name
            )


def reader_warnings(stages: Stages, notices: Sequence[Notice], most: int = 3, doubts: bool = False) -> None:
    """The warnings among these notices of the reader's. A column's suspects and its proposals pair off.

    With `doubts`, the suspects that are only notes are shown too.
    """
    proposals = defaultdict(list)
    for each in stages.whole.proposals:
        proposals[each.column].append(each)
    paired = [
        (each, waiting.pop(0) if each.code.startswith("suspect") and waiting else None)
        for each in notices
        for waiting in [proposals[each.column or ""]]
    ]
    warnings = [
        (each, proposal) for each, proposal in paired if each.severity == "warning" or (doubts and proposal)
    ]
    if len(warnings) > most:
        st.markdown(f"**{len(warnings):,} things to check in the file**")
    for notice, proposal in fields.paged(warnings, most, "warnings"):
        with st.container(gap="xsmall"):
            if notice.severity == "warning":
                st.warning(md(notice.message), icon=":material/warning:")
            else:
                st.info(md(notice.message))
            rows = named_rows(stages.reading.cohort, notice)
            with st.container(horizontal=True, vertical_alignment="center"):
                _remedies(stages, notice, proposal)
                label = f"Show the {count(len(rows), 'row')}"
                shown = len(rows) and st.toggle(label, key=link.key(f"rows/{hash(notice)}"))
            if shown:
                of_notice(stages.reading.cohort, notice, rows)


def _remedies(stages: Stages, notice: Notice, proposal: Proposal | None) -> None:
    if notice.code == "override_unused":
        fields.button("Forget those readings", partial(_forget_unused, stages), notice.message)
    if notice.code in ("one_column", "header_doubtful", "describing_rows"):
        label = "Choose the header row or separator"
        st.button(label, link.key(notice.message), on_click=link.put, args=("step", "file"))
    if (
        notice.code in ("encoding_assumed", "garbled")
        and "table" not in notice.facts
        and not stages.draft.tables[0].typed
    ):
        if notice.code == "encoding_assumed":
            fields.button("It reads correctly", lambda draft: draft.with_options(0, encoding="cp1252"))
        if not stages.reading.cohort.sheets:
            files.choose_encoding(stages, "warning")
    if _of_visits(stages, notice):
        return
    if notice.column not in stages.reading.origins:
        if notice.column and notice.column not in stages.titles:
            show.note("The earlier study did not keep this column. To use it, upload the file again.")
        return
    position, name = stages.reading.origins[notice.column]
    if proposal:
        own = proposal.model_copy(update={"column": name})

        def accept(draft: Draft) -> Draft:
            return draft.with_options(position, columns=draft.tables[position].options.accept(own).columns)

        fields.button(proposal.action, accept, notice.column)
    if notice.code.startswith("ambiguous") and (question := stages.whole.column(notice.column).question):
        for answer, label in ANSWERS[question].items():
            chosen: dict[str, Any] = {"position": position, "name": name, question: answer}
            fields.button(label, partial(Draft.with_override, **chosen), notice.column)
    if st.query_params.get("step") != "columns":
        st.button(
            "See the column", link.key(f"see/{notice}"), on_click=_see, args=(notice.column,), type="tertiary"
        )


def _of_visits(stages: Stages, notice: Notice) -> bool:
    """Whether the remedy is on the Visits tab, to which a button then leads."""
    repeated = notice.code in SIGNS or notice.entry == "repeated_patients"
    if not (repeated or notice.entry in OF_THE_COHORT):
        return False
    visit_outcome.remedy(stages, notice)
    label = "One row for each patient…" if repeated else "See the visits"
    st.button(label, link.key(notice.message), on_click=link.put, args=("step", "visits"))
    return True


def _see(name: str) -> None:
    link.put("step", "columns")
    link.put("column", name)


def _forget_unused(stages: Stages, draft: Draft) -> Draft:
    present = set(stages.reading.origins.values())
    for position, table in enumerate(draft.tables):
        kept = {name: each for name, each in table.options.columns.items() if (position, name) in present}
        draft = draft.with_options(position, columns=kept)
    return draft


def _sample_size(prepared: Prepared) -> str:
    """Riley's criteria for a yes/no outcome. Over time they are applied to the risk at the last horizon."""
    parameters, horizon = prepared.parameters, prepared.spec.horizons[-1]
    label, weight = prepared.outcomes.at(horizon)
    needed = riley_sample_size(parameters, float(np.clip(np.average(label, weights=weight), 1e-4, 1 - 1e-4)))
    patients, events = int(np.count_nonzero(weight)), int(label.sum())
    patients, events = (round(each * prepared.people / len(label)) for each in (patients, events))
    known = (
        ""
        if horizon is None
        else f", counting those whose outcome {words.by_when(prepared, horizon)} is known"
    )
    sizes = (
        f"For {count(parameters, 'parameter')}, Riley's criteria ask for a cohort of {needed.patients:,}"
        f" patients with {needed.events:,} events, and this one has {patients:,} with {events:,}{known}."
    )
    if patients >= needed.patients:
        return f"**There is enough data.** {sizes}"
    return (
        f"**The cohort is small.** {sizes} It can be run, but with less certain results. Fewer predictors"
        " help."
    )


def run_button(stages: Stages) -> None:
    prepared, waiting = stages.prepared, unacknowledged(stages)
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button(
            "Run the study",
            type="primary",
            icon=":material/play_arrow:",
            disabled=not prepared or bool(waiting),
        )
        fields.field(
            st.toggle,
            "Quick first look",
            stages.draft.spec.quick,
            fields.in_spec("quick"),
            help="Few candidates, and the whole risk model.",
        )
        hint = st.empty()
    if waiting:
        hint.caption("First leave out, or keep, each column that is warned of above.")
    elif prepared is None:
        hint.caption(
            md(stages.preparation)
            if isinstance(stages.preparation, Unanswered)
            else "First mend the fault above."
        )
    elif pressed:
        with show.refusals():
            jobs.start(stages.id, stages.reading.cohort, stages.spec)
            st.rerun()
    else:
        hint.caption(_time_needed(prepared))


def _time_needed(prepared: Prepared) -> str:
    # This loads scikit-learn and numba, so it comes last, when the rest of the page is already drawn.
    from riskcore.actions.fit import stage_seconds

    first, rest = (each * slowness() / cpu_count() for each in stage_seconds(prepared))
    candidates = f", and the candidates {words.duration(rest)} more" if rest else ""
    return f"The risk model should take {words.duration(_START_SECONDS + first)}{candidates}."
