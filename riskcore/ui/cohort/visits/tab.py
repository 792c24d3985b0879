"""A file with a row for each visit: whose it is and when, and what each patient's row takes from them."""

from functools import partial
from typing import Any, get_args

import pandas as pd
import streamlit as st

from riskcore.actions.jobs.drafts import Draft
from riskcore.analysis.prepare.predictors import likely_id
from riskcore.base.formats import capitalised, count
from riskcore.base.notices.visits import OF_THE_COHORT
from riskcore.data.cohort import as_text
from riskcore.data.cohort.visits.collapse import collapse, is_collapsed
from riskcore.data.cohort.visits.proposal import propose_visits
from riskcore.data.cohort.visits.recipe import Measure, Unit, Visits
from riskcore.data.cohort.visits.repeats import SIGNS
from riskcore.data.cohort.visits.timeline import is_named, place
from riskcore.ui import link, show
from riskcore.ui.cohort import fields, rules
from riskcore.ui.cohort.stages import Stages
from riskcore.ui.cohort.visits import outcome as visit_outcome
from riskcore.ui.text import md

_TAKES = {
    "first": "The first value",
    "last": "The last value",
    "worst": "The worst (highest) value",
    "least": "The least (lowest) value",
    "mean": "The mean",
    "count": "The number of values",
    "ever": "Whether a rule ever held",
}
_FILL = {True: "Belongs to the patient above", False: "Is left out"}
#: Patients in the preview, and its columns and rows for each.
_SHOWN, _WIDE, _LONG = 3, 7, 12


def view(stages: Stages) -> None:
    recipe = stages.draft.spec.visits
    if is_collapsed(stages.reading.cohort):
        st.markdown(md(recipe.describe() if recipe else "This cohort was made from a file of visits."))
        show.note(
            "The earlier study kept the patients, and not their visits. To change this, upload the file."
        )
        return
    with st.container(border=True):
        st.subheader("Whose visit is it, and when?", anchor=False)
        if recipe is None:
            _begin(stages)
            return
        _timing(stages, recipe)
        with st.container():
            if stages.visits_fault:
                st.error(md(stages.visits_fault), icon=":material/error:")
            _notices(stages)
    with st.container(border=True):
        st.subheader("An outcome from the visits", anchor=False)
        visit_outcome.choose(stages, recipe)
    with st.container(border=True):
        st.subheader("Other columns", anchor=False)
        _measures(stages, recipe)
    if not stages.visits_fault:
        with st.container(border=True):
            st.subheader("What each patient’s visits became", anchor=False)
            _preview(stages, recipe)


def _with_id(stages: Stages, draft: Draft, name: str | None) -> Draft:
    if name is None:
        return draft.with_visits(None)
    if draft.spec.visits:
        return draft.changing_visits(id=name)
    return draft.with_visits(propose_visits(stages.reading.cohort, name))


def _id(stages: Stages, name: str | None) -> None:
    rows = stages.of_rows
    fields.select(
        "Patient id of each visit",
        rows.of_kind("identifier") | rows.titles,
        name,
        partial(_with_id, stages),
        placeholder="None: each row is one patient",
    )


def _begin(stages: Stages) -> None:
    cohort = stages.reading.cohort
    show.note(
        "If a patient has several rows, such as one for each visit or REDCap event, they must become one."
        " Visits on another sheet are joined first, under “File and sheets”."
    )
    signs = [each for each in cohort.notices if each.code in SIGNS]
    if not stages.draft.spec.rows_are_patients:
        show.notices(signs)
    if (name := likely_id(cohort)) and any(each.column for each in signs):
        fields.button(f"Make one row for each “{name}”", partial(_with_id, stages, name=name), type="primary")
    with st.container(width=360):
        _id(stages, None)
    if signs or stages.draft.spec.rows_are_patients:
        fields.field(
            st.checkbox,
            "Every row is a different patient, however alike",
            stages.draft.spec.rows_are_patients,
            fields.in_spec("rows_are_patients"),
        )


def _sets(field: str, **reset: Any) -> fields.Change:
    return lambda draft, value: draft.changing_visits(**{field: value}, **reset)


def _timing(stages: Stages, recipe: Visits) -> None:
    rows, settled = stages.of_rows, stages.visits or recipe
    retimed = partial(visit_outcome.retimed, stages)
    kind = rows.whole.column(recipe.when).kind if recipe.when in rows.titles else None
    named, step = kind is not None and is_named(rows.whole, recipe.when), settled.counted_in[:-1]
    left, middle, right = st.columns(3)
    with left:
        _id(stages, recipe.id)
    with middle:
        fields.select(
            "Date, day or name of the visit",
            rows.of_kind("date") | {name: title for name, title in rows.titles.items() if name != recipe.id},
            recipe.when,
            lambda draft, when: retimed(draft, when=when, start=None, days={}, unit=None, baseline=None),
            placeholder="None: go by the order of the rows",
        )
    if kind and not named:
        with right:
            fields.select(
                "Start (day 0)",
                {name: title for name, title in rows.of_kind(kind).items() if name != recipe.when},
                recipe.start,
                _sets("start", baseline=None),
                placeholder="Each patient’s first visit" if kind == "date" else "0",
            )
    left, middle, right = st.columns(3)
    with left:
        fields.field(
            visit_outcome.day_input,
            f"The baseline ends on {step}",
            settled.baseline,
            _sets("baseline"),
            help="A column that changes between visits takes its last value up to then.",
        )
    if kind:
        with middle:
            units = {unit: unit for unit in get_args(Unit) if kind != "date" or unit != "visits"}
            fields.select(
                "Counted in",
                units,
                settled.counted_in,
                lambda draft, unit: retimed(draft, unit=unit, days=settled.days),
            )
    if recipe.id in rows.titles and (ids := rows.whole.table[recipe.id]).isna().any():
        with right:
            filled = ids.dropna().is_unique if recipe.fill_down is None else recipe.fill_down
            fields.select("A row with no id", _FILL, filled, _sets("fill_down"))
    if named:
        _named_visits(stages, settled)


def _named_visits(stages: Stages, recipe: Visits) -> None:
    def place_it(name: str, draft: Draft, day: float | None) -> Draft:
        days = {each: own for each, own in (recipe.days | {name: day}).items() if own is not None}
        return draft.changing_visits(days=days, unit=recipe.unit)

    names = stages.of_rows.whole.table[str(recipe.when)].dropna().unique()
    show.note("Check the order of the visits. To count in days, choose that unit and give each one’s day.")
    page = fields.paged(list(dict.fromkeys([*recipe.days, *names])), 24, "visit names")
    with st.container(horizontal=True):
        for name in page:
            day = recipe.days.get(name)
            fields.field(visit_outcome.day_input, name, day, partial(place_it, name), "visit", width=210)


def _notices(stages: Stages) -> None:
    """Show the notices about the visits, but for the outcome's, which stand beside it."""
    outcome = stages.visits and stages.visits.outcome
    show.notices(
        each
        for each in stages.whole.notices
        if each.entry in OF_THE_COHORT and not (outcome and each.column == outcome.name)
    )


def _measures(stages: Stages, recipe: Visits) -> None:
    unit = (stages.visits or recipe).counted_in
    show.note("Every column takes its value at the baseline. Add a column to take more from the visits.")
    late = {each.name for each in stages.whole.columns if each.late}
    with st.container():
        for each in recipe.columns:
            name = each.output(unit)
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.markdown(f"**{md(name)}**: {md(each.describe(unit))}", width="stretch")
                remove = partial(_without, each)
                fields.removal(f"the column “{name}”", remove, repr(each))
            if name in late and name != stages.draft.spec.outcome:
                show.note(
                    "It reaches into the outcome’s window, so as a predictor it may give the outcome away."
                )
    with show.refusals():
        if (measure := _new_measure(stages, recipe, unit)) and not stages.visits_fault:
            more = recipe.model_copy(update={"columns": (*recipe.columns, measure)})
            made = stages.keep(
                "measure", measure, lambda: collapse(stages.reading.cohort, more)[0].table.count()
            )
            known = made[measure.output(unit)]
            show.note(f"{capitalised(measure.describe(unit))}. Known for {count(int(known), 'patient')}.")
            fields.button("Add the column", partial(_added, measure), type="primary")


def _added(measure: Measure, draft: Draft) -> Draft:
    assert draft.spec.visits
    return draft.changing_visits(columns=tuple(dict.fromkeys((*draft.spec.visits.columns, measure))))


def _without(measure: Measure, draft: Draft) -> Draft:
    assert draft.spec.visits
    kept = tuple(each for each in draft.spec.visits.columns if each != measure)
    return draft.changing_visits(columns=kept)


def _new_measure(stages: Stages, recipe: Visits, unit: Unit) -> Measure | None:
    rows, key = stages.of_rows, link.key(f"measure/{hash(recipe.columns)}")
    with st.container(horizontal=True):
        take: Any = st.selectbox(
            "Add a column with",
            _TAKES,
            None,
            _TAKES.__getitem__,
            f"{key}/take",
            placeholder="Choose",
            width=260,
        )
        if take is None:
            return None
        column = None
        if take != "ever":
            titles = {name: title for name, title in rows.titles.items() if name != recipe.id}
            column = st.selectbox("Of", titles, None, titles.__getitem__, f"{key}/of", placeholder="A column")
        since = visit_outcome.day_input(f"From {unit[:-1]}", key=f"{key}/since", width=150)
        until = visit_outcome.day_input(f"To {unit[:-1]}", key=f"{key}/until", width=150)
    rule = rules.rule(rows, f"{key}/rule") if take == "ever" else None
    if not (rule or column):
        return None
    measure = Measure(take=take, column=column or "", rule=rule, since=since, until=until)
    # Its name is fixed now, lest a change of unit should rename it under the settings that use it.
    return measure.model_copy(update={"name": measure.output(unit)})


def _preview(stages: Stages, recipe: Visits) -> None:
    timeline = stages.keep("timeline", None, lambda: place(stages.reading.cohort, recipe))
    patients, columns = stages.whole.table, stages.whole.columns
    changing = [each.name for each in columns if each.taken == "baseline"]
    sources = sum(timeline.recipe.made.values(), ())
    before = list(dict.fromkeys([*recipe.timing[:1], *sources[::-1], *changing]))[:_WIDE]
    made = [each.name for each in columns if each.taken == "made"]
    after = list(dict.fromkeys([*made[::-1], *changing, *(each.name for each in columns)]))
    after.remove(recipe.id)
    sought = st.text_input(
        "Find a patient", key=link.key("visits/find"), placeholder="An id", width=260
    ).strip()
    found = [i for i, name in enumerate(timeline.ids) if sought.casefold() in name.casefold()]
    if not found:
        show.note("No patient has such an id.")
    for position in fields.paged(found, _SHOWN, "patients"):
        own = timeline.patient == position
        visits = timeline.cohort.table.loc[own, before].apply(as_text)
        step = capitalised(timeline.recipe.counted_in[:-1])
        visits.insert(0, step, as_text(timeline.day[own].round(1)), allow_duplicates=True)
        row = patients.iloc[[position]][after[:_WIDE]].apply(as_text).iloc[0]
        row = row.rename({name: f"{name} (baseline)" for name in changing})
        st.markdown(f"**{md(timeline.ids[position])}**, {count(len(visits), 'visit')}")
        left, right = st.columns([3, 2], gap="medium")
        with left:
            show.table(visits.head(_LONG).fillna(""), words=0)
            if len(visits) > _LONG:
                show.note(f"The first {_LONG}.")
        with right:
            show.table(pd.DataFrame({"Became": row.index, "Value": row.fillna("unknown").array}))
