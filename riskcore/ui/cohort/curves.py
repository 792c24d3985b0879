"""All the patients' curves for a structure, so that a wrong one stands out."""

from collections.abc import Callable, Sequence

import streamlit as st

from riskcore.analysis.explanation.dose_curves import CohortCurves
from riskcore.analysis.study import StudyData
from riskcore.base.formats import count, quoted
from riskcore.models.risk.plan_inputs import dose_columns
from riskcore.output.charts.dose import MOST_CURVES, cohort_chart
from riskcore.ui import link, show
from riskcore.ui.plan_upload import curves_chart
from riskcore.ui.text import md


def draw(structures: Sequence[str], curves_of: Callable[[str], CohortCurves | None]) -> None:
    structure = st.selectbox(
        "Curves of", structures, key=link.key(f"curves/{hash(tuple(structures))}"), width=320
    )
    if (curves := curves_of(structure)) is None:
        show.note("No patient has a curve of this structure.")
        return
    curves_chart(cohort_chart(curves), "cohort")
    patients = len(curves.shares)
    thinned = f" About {MOST_CURVES:,} are drawn, and all that stand out." if patients > MOST_CURVES else ""
    show.note(
        f"{count(patients, 'curve')}: the share of the structure that gets at least each dose.{thinned} Point"
        " at one for its patient. Curves are patient data, and are in no report, link or download."
    )
    if curves.outlying:
        with show.private():
            st.markdown(md(f"Check the plans of {quoted(curves.outlying, 10)}, whose curves stand out."))


def of_study(study: StudyData) -> None:
    """Nothing is drawn for a study that has no plans, or for a copy without its patients."""
    if study.patients and study.patients.curves:
        st.header("Their dose-volume curves", anchor=False)
        planned = [column for column in study.columns if column.from_plan]
        draw(
            list(dose_columns(planned, study.patients.table)), lambda name: CohortCurves.of_study(study, name)
        )
