"""Suggestions about the predictors, each taken up with one click and none assumed."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from riskcore.actions.jobs.drafts import Draft
from riskcore.analysis.prepare import pointers
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import count, listed
from riskcore.models.risk.encoder import coded
from riskcore.ui.cohort import fields
from riskcore.ui.cohort.predictors import in_use, ticked
from riskcore.ui.cohort.stages import Stages
from riskcore.ui.text import md


def suggestions(stages: Stages) -> None:
    """Suggest dropping twins and pooling rare levels, even before a study can run: it may need just that."""
    if not stages.has_outcome:
        return
    predictors, spec = in_use(stages), stages.draft.spec

    def find() -> tuple[list[pointers.Duplicates], list[pointers.RareLevels]]:
        values = coded(stages.analysed.table, predictors)
        return pointers.near_duplicates(predictors, values), pointers.rare_levels(predictors, values)

    groups, rare = stages.keep(
        "pointers", (spec.outcome, spec.exclusions, [c.name for c in predictors]), find
    )
    free = [name for name in pointers.doses(predictors) if name not in (*spec.rises, *spec.falls)]
    free = [name for name in free if name not in sum(spec.products, ())]
    if not spec.centre and (centre := pointers.likely_centre(predictors)):
        _suggest(
            f"**Is “{_labels(stages, [centre])}” where patients were treated?** As a predictor, it ties the"
            " model to these places. As the centre, it shows how the model does in each.",
            "Make it the centre",
            lambda draft: draft.with_spec(centre=centre),
        )
    if groups:
        _thinning(stages, groups)
    if rare:
        _pooling(stages, rare)
    if free:
        _suggest(
            f"**Can a higher dose only raise the risk?** If you know so of {_labels(stages, free)}, the"
            " models can be made to obey. Otherwise the data alone decide, and risk may dip as a dose rises.",
            f"Risk only rises with {'this dose' if len(free) == 1 else f'these {len(free)} doses'}",
            lambda draft: draft.with_spec(rises=(*draft.spec.rises, *free)),
        )


def _labels(stages: Stages, names: Sequence[str], most: int = 3) -> str:
    return md(listed((stages.whole.column(name).label for name in names), most))


def _suggest(text: str, action: str, change: fields.Edit) -> None:
    words, button = st.columns([5, 2], vertical_alignment="center")
    words.markdown(text)
    with button:
        fields.button(action, change, width="stretch")


def _thinning(stages: Stages, groups: Sequence[pointers.Duplicates]) -> None:
    members, kept = (sum(each, ()) for each in zip(*groups, strict=True))
    where = "" if len(groups) == 1 else f", in {len(groups):,} groups"
    _suggest(
        f"**{len(members):,} predictors are near-duplicates**{where}: {_labels(stages, members)}. They say"
        f" much the same, and a shorter equation is easier to read. {_labels(stages, kept, 6)} can stand in,"
        " though accuracy may fall a little.",
        f"Thin them to {len(kept):,}",
        partial(ticked, stages, sorted(set(members) - set(kept)), wanted=False),
    )


def pooled(stages: Stages, names: Sequence[str], draft: Draft) -> Draft:
    """The draft with these predictors' rare levels pooled. One with nothing left to tell apart goes."""
    return _with_pools(stages, rare_in(stages, names), draft)


def rare_in(stages: Stages, names: Sequence[str]) -> list[pointers.RareLevels]:
    columns = [stages.whole.column(name) for name in names]
    people = stages.prepared.patient if stages.prepared else None
    return pointers.rare_levels(columns, coded(stages.analysed.table, columns), people)


def _with_pools(stages: Stages, rare: Sequence[pointers.RareLevels], draft: Draft) -> Draft:
    recipes = [each.pool for each in rare if each.pool]
    for recipe in (each for each in recipes if each.name in stages.titles):
        raise RiskcoreError(
            f'There is already a column "{recipe.name}". Remove it under “Derive and exclude”.'
        )
    draft = ticked(stages, [each.column for each in rare], draft, wanted=False)
    return draft.with_spec(derived=tuple(dict.fromkeys((*draft.spec.derived, *recipes))))


def _pooling(stages: Stages, rare: Sequence[pointers.RareLevels]) -> None:
    lone = [each.column for each in rare if not each.pool]
    pools = [f"{each.pool.changes} in {stages.whole.column(each.column).label}" for each in rare if each.pool]
    more = ", and more" if len(pools) > 3 else ""
    plan = [f"Pooling takes {md('; '.join(pools[:3]))}{more}."] if pools else []
    plan += [f"Nothing is left to tell apart in {_labels(stages, lone)}, which can go."] if lone else []
    levels = count(sum(len(each.levels) for each in rare), "level")
    _suggest(
        f"**{levels} with {pointers.handful()} patients or fewer** can have no steady effect. "
        + " ".join(plan),
        "Pool the rare levels" if pools else "Leave that out" if len(lone) == 1 else "Leave those out",
        partial(_with_pools, stages, rare),
    )
