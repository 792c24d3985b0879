"""A study's columns and spec without the names of rare levels."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from riskcore.analysis.prepare.rare import Naming, common_levels, is_short, rows_each, with_levels
from riskcore.analysis.study import StudyData, Table
from riskcore.base.privacy import fewest_people
from riskcore.data.cohort import Column
from riskcore.data.cohort.visits.recipe import Visits
from riskcore.data.spec import Spec
from riskcore.models.risk.model import RiskModel


def people_in_file(study: StudyData) -> np.ndarray:
    """A number for each row of the file, which a person's rows share, whether or not they were analysed."""
    patients, name = study.needs_patients(), study.spec.id
    people = patients.rows["patient"].reindex(patients.cohort.index)
    if name in patients.cohort and not study.spec.rows_are_patients:
        ids = patients.cohort[name]
        people = people.fillna(people.groupby(ids).transform("first"))
        people = people.fillna(ids.rank(method="dense") + len(people))
    return people.where(people.notna(), np.arange(len(people)) + 2 * len(people) + 1).to_numpy(int)


def without_rare_names(study: StudyData, model: RiskModel) -> tuple[tuple[Column, ...], Spec]:
    """The study's columns and spec, to go with its safe `model`."""
    spec, each = study.spec, 1
    if study.patients:
        people = people_in_file(study)
        common, each = (
            common_levels(study.columns, study.patients.cohort, people),
            rows_each(study.columns, people),
        )
        # An update's file may lack a column, whose levels are then the earlier cohort's.
        lacking = (name for name in common if not study.patients.cohort[name].count())
        common |= {name: set(filter(is_short, study.column(name).levels)) for name in list(lacking)}
    else:
        common = {column.name: _without_notes(study, column) for column in study.columns if column.levels}
    for name, column in model.columns.items():
        common[name] = common.get(name, set()) | set(column.levels)
    common[spec.outcome] = common.get(spec.outcome, set()) | {str(spec.event)}
    ranked = {column.name for column in study.columns} - {spec.centre, *model.metadata.predictors}
    naming = Naming.of(study.columns, common, spec.derived, ranked, each)
    columns = [_as_in(model, column) for column in naming.after.values()]
    recipes = tuple(recipe for recipe in map(naming.recipe, spec.derived) if recipe.outputs)
    gone = naming.before.keys() - naming.after.keys()
    changes: dict[str, object] = {
        role: tuple(name for name in getattr(spec, role) if name not in gone) for role in ("drop", "keep")
    }
    changes |= {"derived": recipes, "exclusions": tuple(map(naming.rule, spec.exclusions))}
    changes["visits"] = spec.visits and _visits(spec.visits, naming)
    return tuple(columns), spec.model_copy(update=changes)


def _without_notes(study: StudyData, column: Column) -> set[str]:
    """The levels that may leave beside the model's own, where there are no patients to count."""
    name, spec = column.name, study.spec
    levels = set(column.levels)
    if study.model.metadata.fewest_people < fewest_people():
        counts = _counts(study, name)
        levels = {x for x in levels if ((counts[x] or 0) >= fewest_people() if x in counts else is_short(x))}
    if own := study.model.columns.get(name):  # it lacks the levels that an exclusion leaves out
        return levels - set(own.levels) if name in spec.excluded_on else set()
    return levels


def _counts(study: StudyData, name: str) -> Mapping[str, float | None]:
    """The rows of those levels of a column that the study's aggregates count."""
    spec, summary = study.spec, study.summary
    if name == spec.outcome:
        return summary.outcome_values
    if name == spec.centre:
        centres = study.tables.get(Table.CENTRES, pd.DataFrame(columns=["group", "patients"]))
        counted = centres.groupby("group")["patients"].max().items()
        return dict.fromkeys(study.column(name).levels, 0) | {str(group): rows for group, rows in counted}
    # Any of the exclusions may be the one that took fewest.
    steps = (step.removed or 0 for step in summary.flow if step.reason.startswith("Excluded"))
    named = (each for rule in spec.exclusions for each in rule.conditions if each.column == name)
    return dict.fromkeys((each.value for each in named), min(steps, default=0))


def _as_in(model: RiskModel, column: Column) -> Column:
    """An input is read as the model reads it. Any other number keeps only the steps that many have."""
    if own := model.columns.get(column.name):
        return own.model_copy(update={"levels": tuple(dict.fromkeys((*column.levels, *own.levels)))})
    return column.model_copy(update={"steps": tuple(step for step in column.steps if step[1] >= 0.05)})


def _visits(visits: Visits, naming: Naming) -> Visits:
    """How the table of visits was read. Its cells are not kept, so only a kept column's are counted."""

    def read_as(column: Column) -> Column:
        before, after = (each.get(column.name) for each in (naming.before, naming.after))
        counted, kept = set(before.levels if before else ()), set(after.levels if after else ())
        return with_levels(column, kept | set(filter(is_short, set(column.levels) - counted)))

    own = Naming({c.name: c for c in visits.read_as}, {c.name: read_as(c) for c in visits.read_as})
    outcome = visits.outcome and visits.outcome.model_copy(update={"rule": own.rule(visits.outcome.rule)})
    return visits.model_copy(update={"read_as": tuple(own.after.values()), "outcome": outcome})
