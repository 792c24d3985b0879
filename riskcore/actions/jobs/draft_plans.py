"""The plans of a study that has not started. Only their curves are kept, and never their files."""

import secrets
from collections.abc import Callable
from dataclasses import replace

from pydantic import Field

from riskcore.base.notices import Frozen, Notice
from riskcore.data.cohort import Cohort
from riskcore.data.curves import CurveSet
from riskcore.data.dose import DoseOptions, Plans
from riskcore.data.dose.plans import subject


class DraftPlans(Frozen):
    #: Of the curves.
    file: str = Field(default_factory=lambda: secrets.token_hex(8))
    notices: tuple[Notice, ...] = ()
    #: The cohort's column with their ids. By default, the one that looks like it.
    id: str | None = None
    options: DoseOptions = DoseOptions()


def added(
    earlier: DraftPlans | None, contents: Callable[[str], bytes], read: Plans
) -> tuple[DraftPlans, dict[str, bytes]]:
    """The draft's plans with these too, and their file. A patient's new plans replace her earlier ones."""
    patients, curves = {key.patient for key in read.curves}, dict(read.curves)
    plans = DraftPlans(notices=tuple(read.notices))
    if earlier:
        before = CurveSet.from_parquet(contents(earlier.file))
        curves = {key: curve for key, curve in before.items() if key.patient not in patients} | curves
        notices = [each for each in earlier.notices if subject(each) not in patients]
        plans = DraftPlans(
            notices=tuple(dict.fromkeys([*notices, *read.notices])), id=earlier.id, options=earlier.options
        )
    return plans, {plans.file: CurveSet(curves).to_parquet()}


def taken_out(cohort: Cohort) -> tuple[Cohort, DraftPlans | None, dict[str, bytes]]:
    """A joined cohort without the columns from its plans, and the plans that give those again."""
    sources = [column.from_plan for column in cohort.columns if column.from_plan]
    if not (cohort.curves and sources and sources[0].id in cohort.table):
        return cohort, None, {}
    options = DoseOptions(
        names={each.structure: each.structure for each in sources},
        structures=tuple(dict.fromkeys(each.structure for each in sources)),
        metrics=tuple(dict.fromkeys(each.metric for each in sources)),
        alpha_beta=sources[0].alpha_beta,
        fractions_column=sources[0].fractions if sources[0].fractions in cohort.table else None,
    )
    doubts = tuple(each for each in cohort.notices if each.code == "plan_doubts")
    plans = DraftPlans(notices=doubts, id=sources[0].id, options=options)
    columns = tuple(column for column in cohort.columns if not column.from_plan)
    notices = tuple(each for each in cohort.notices if not each.code.startswith("plan_"))
    bare = replace(
        cohort, table=cohort.table[[c.name for c in columns]], columns=columns, notices=notices, curves=None
    )
    return bare, plans, {plans.file: cohort.curves.to_parquet()}
