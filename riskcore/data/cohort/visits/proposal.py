"""A first recipe for a file of visits, from its values. The user sees it, and can change all of it."""

from contextlib import suppress

import pandas as pd

from riskcore.base.errors import RiskcoreError
from riskcore.data.cohort.schema import Cohort
from riskcore.data.cohort.visits.recipe import Visits
from riskcore.data.cohort.visits.timeline import place


def propose_visits(cohort: Cohort, id_name: str) -> Visits:
    """The visit is told by the first column that is filled in and differs between a patient's rows, dates
    first. The start is the date, one a patient, that lies nearest to the first visits.
    """
    timeline = place(cohort, Visits(id=id_name))
    recipe = Visits(id=id_name, fill_down=timeline.recipe.fill_down)
    table, patient = timeline.cohort.table, timeline.patient
    usable = [each for each in cohort.columns if each.name != id_name and not each.question]

    def tells_visits(values: pd.Series) -> bool:
        distinct = values.groupby(patient).nunique().sum()
        if values.dtype.kind == "M":
            return bool(distinct > 1.1 * values.groupby(patient).first().count())
        if values.dtype.kind == "f":  # a measurement differs at each visit too, but begins anywhere
            alike = values.groupby(patient).min().value_counts().max()
            return bool(distinct >= 0.95 * len(values) and alike >= 0.5 * len(timeline.ids))
        return bool(distinct >= 0.95 * len(values) and values.nunique() < 0.7 * len(values))

    for column in sorted(usable, key=lambda each: each.kind != "date"):
        if column.kind != "identifier" and table[column.name].count() and tells_visits(table[column.name]):
            with suppress(RiskcoreError):
                place(cohort, recipe.model_copy(update={"when": column.name}))
                recipe = recipe.model_copy(update={"when": column.name})
                break
    if recipe.when is None or cohort.column(recipe.when).kind != "date":
        return recipe
    first, distances = table[recipe.when].groupby(patient).min(), {}
    for column in (each for each in usable if each.kind == "date"):
        dates = table[column.name].groupby(patient)
        if (dates.nunique() == 1).mean() >= 0.9:
            distances[column.name] = (dates.min() - first).abs().median() / pd.Timedelta(days=365)
    near = {name: years for name, years in distances.items() if years <= 1}
    return recipe.model_copy(update={"start": min(near, key=near.__getitem__, default=None)})
