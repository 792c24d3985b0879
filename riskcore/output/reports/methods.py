"""A study's methods and limits in prose, written from its spec and from what the run recorded."""

import numpy as np

from riskcore.analysis.evidence.finding import independent
from riskcore.analysis.release.cells import in_safe_steps
from riskcore.analysis.study import StudyData, Table
from riskcore.base.formats import count, listed, quoted
from riskcore.data.cohort import describe, describe_recipe
from riskcore.output.wording import words
from riskcore.output.wording.fitting import how_fitted, how_selected, tried_before
from riskcore.output.wording.rows import in_file, visit_rows


def data(study: StudyData) -> str:
    spec, summary = study.spec, study.summary
    centres = f" at {count(summary.centres, 'centre')}" if summary.centres else ""
    visits = visit_rows(study)
    given = in_file(summary, "record")
    if visits:
        given = f"{in_file(summary, 'patient')} with {count(visits, 'row')} of visits"
    cohort = f"the {'synthetic ' if summary.synthetic else ''}cohort “{summary.cohort}”"
    parts = [f"Of {given} in {cohort}, {summary.patients:,} were analysed{centres}."]
    if summary.people < summary.patients:
        parts.append(
            f"They were of {count(summary.people, 'patient')}, whose rows stayed together in every split and"
            " resample. Counts are of rows."
        )
    if visits and spec.visits:
        parts.append(spec.visits.describe())
    if spec.exclusions:
        parts.append(f"Patients were excluded where {'; or where '.join(map(describe, spec.exclusions))}.")
    if summary.flow[0].remaining == summary.patients and not visits:
        parts[0] = f"All {given} in {cohort} were analysed{centres}."
    else:
        parts.append(f"{'Patients' if visits else 'Rows'} without a recorded outcome were left out.")
    return " ".join(parts)


def follow_up(study: StudyData) -> str:
    """How time was counted. Empty for a yes/no outcome."""
    if not (clock := study.spec.follow_up):
        return ""
    competing, scale = words.competing(study), "attained age" if clock.is_age else "time of follow-up"
    start = f", counted from entry (“{clock.entry}”)" if clock.entry else ""
    if study.spec.late_entry:
        start = (
            f", with delayed entry (left truncation) at “{clock.entry}”: no patient was at risk before entry,"
            " and each patient’s risk ran from then"
        )
    return (
        f"The time scale was {scale}, in {clock.unit}{start}. Risks were estimated at"
        f" {listed((f'{each:g}' for each in clock.horizons), 60)} {clock.unit}."
        + (f" Follow-up that ended in {quoted(clock.censored)} was censored." if clock.censored else "")
        + (f" Competing events were {quoted(competing)}." if competing else "")
    )


def predictors(study: StudyData) -> str:
    titles = [column.title for column in study.model.predictors]
    derived = "; ".join(map(describe_recipe, study.spec.derived))
    return (
        f"The model takes {count(len(titles), 'predictor')}: {listed(titles, 60)}. {how_selected(study)}"
        + (f" Derived columns: {derived}." if derived else "")
    )


def columns_left_out(study: StudyData) -> str:
    gone = [step for step in study.summary.flow if step.what == "columns" and step.removed]
    reasons = "; ".join(f"{step.reason[0].lower()}{step.reason[1:]} ({step.removed:,})" for step in gone)
    return f"Columns were left out for these reasons: {reasons}." if gone else ""


def risk_model(study: StudyData) -> str:
    text = how_fitted(study)
    if original := study.origin.recalibrated_from:
        return f"{text} {original} {recalibration(study)}"
    return f"{text} The final model was fitted to all patients by the same procedure."


def recalibration(study: StudyData) -> str:
    lines = [
        ("" if study.spec.follow_up is None else f"at {words.horizon(study, row.horizon)}, ")
        + f"intercept {row.intercept:.3f} and slope"
        f" {f'{row.slope:.3f}' if row.slope_fitted else 'fixed at 1'}"
        for row in study.tables[Table.RECALIBRATION].itertuples()
    ]
    said = f"It was then frozen, and its log-odds were recalibrated to this cohort: {'; '.join(lines)}."
    own, in_all = study.tables[Table.RECALIBRATION][["intercept", "slope"]], study.model.recalibration
    if in_all is None or np.allclose(own, in_all):
        return said
    return f"{said} Those apply to its risks as they had already been recalibrated to another cohort."


def candidates(study: StudyData, lines: tuple[float, float], method: str, correction: str) -> str:
    """`method` and `correction` are the citations of the comparison, and of any bias correction."""
    spec, summary = study.spec, study.summary
    treatments = listed(map(words.treatment, spec.grid_resamplers))
    sweep = (
        f" {listed(map(words.learner, summary.swept), 12)} were also trained with penalties"
        f" for a missed case of {listed((f'{each:g}' for each in summary.penalties), 30)}."
        if summary.swept
        else ""
    )
    where = "on each half separately" if spec.protocol == "published" else "inside each training fold"
    corrected = f" Its figures were corrected for that by the bootstrap {correction}."
    return (
        f"Following Aldraimli et al. {method}, {count(study.candidates['name'].nunique(), 'candidate')} were"
        f" compared: {count(len(spec.grid_learners), 'classifier')}, each with {treatments}.{sweep}"
        " Resampling was done inside each training fold. Missing values were imputed by decision trees and"
        f" expectation-maximisation (DMI), fitted {where}. Of the candidates with both sensitivity and"
        f" specificity of at least {lines[0]:.2f}, and one of them at least {lines[1]:.2f}, the most"
        f" sensitive was selected, in {words.half(study, spec.chooses_on)}."
        f"{corrected * bool(correction)}"
        " The candidates’ scores rank patients, and are not risks."
    )


def events_by_horizon(study: StudyData) -> str:
    if study.spec.follow_up is None:
        return ""
    table = study.tables[Table.COUNTS]
    apart = in_safe_steps(table["events"].to_numpy(), study.fewest_shown, range(len(table))[::-1])
    rows = table[apart].to_dict("records")
    counts = listed((f"{row['events']:,} {words.by_when(study, row['horizon'])}" for row in rows), len(rows))
    return f"The figures at a horizon count only the held-out patients’ events by then: {counts}."


def short_form(study: StudyData) -> str:
    """What the short form is. Empty where the predictors are so few that the form asks for them all."""
    asked = len(study.model.metadata.short_form)
    if asked == len(study.model.predictors):
        return ""
    return f"The short form is the same model, given only its {asked} leading predictors."


def _elsewhere(study: StudyData) -> str:
    return listed((f"“{each.name}” ({count(each.patients, 'patient')})" for each in independent(study)), 12)


def limits(study: StudyData) -> list[str]:
    """The study's limits: those of the design, and then every warning that it raised."""
    validated = {
        "centres": "It was validated by leaving centres out, but within one cohort and its way of recording.",
        "years": "It was validated on later years of the same cohort.",
    }.get(study.spec.design, "The patients who test it come from the same cohort as those who shaped it.")
    found = [
        "The patients, and the effects in them, are synthetic. Nothing here is evidence about real patients."
        if study.summary.synthetic
        else "",
        f"It was validated on {_elsewhere(study)}. It may do worse in patients unlike those."
        if independent(study)
        else f"{validated} It may do worse elsewhere: validate it on another cohort before use.",
        tried_before(study),
        words.ASSOCIATIONS,
        "The intervals show the chance in who was tested, and not how much a refitted model would differ.",
        "Censoring is assumed to say nothing about the outcome, beyond what the predictors say."
        if study.spec.follow_up
        else "",
        "The equation takes each predictor’s hazard ratio to be the same at all times (proportional hazards)."
        if study.model.equation and study.model.equation.is_cox
        else "",
        "The candidate classifiers had not all been fitted when this was written, so they are left out."
        if study.summary.awaits_candidates
        else "",
        "This is a quick first look, with fewer candidates or settings than the full search."
        if study.spec.quick
        else "",
        *(notice.message for notice in study.notices if notice.severity == "warning"),
    ]
    return list(filter(None, found))
