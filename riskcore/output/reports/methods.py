"""A study's methods and limits in prose, written from its spec and from what the run recorded."""

import numpy as np

from riskcore.analysis.evidence.finding import independent
from riskcore.analysis.release.cells import in_safe_steps
from riskcore.analysis.study import StudyData, Table
from riskcore.base.formats import count, listed, quoted
from riskcore.data.cohort import describe, describe_recipe
from riskcore.output.wording import words
from riskcore.output.wording.fitting import how_fitted, how_judged, how_selected, how_tested
from riskcore.output.wording.missing import how_imputed
from riskcore.output.wording.rows import in_file, noun, visit_rows


def data(study: StudyData) -> str:
    spec, summary = study.spec, study.summary
    centres = f" at {count(summary.centres, 'centre')}" if summary.centres else ""
    visits = visit_rows(study)
    given = in_file(summary, "row")
    if visits:
        given = f"{in_file(summary, 'patient')} with {count(visits, 'row')} of visits"
    parts = [
        f"Of {given} in the {'synthetic ' if summary.synthetic else ''}cohort"
        f" “{summary.cohort}”, {summary.patients:,} were analysed{centres}."
    ]
    if summary.people < summary.patients:
        parts.append(
            f"They were of {count(summary.people, 'patient')}, whose rows stayed together in every split and"
            " resample. Counts are of rows."
        )
    if visits and spec.visits:
        parts.append(spec.visits.describe())
    if spec.exclusions:
        parts.append(f"Patients were excluded where {'; or where '.join(map(describe, spec.exclusions))}.")
    return " ".join([*parts, f"{'Patients' if visits else 'Rows'} without a recorded outcome were left out."])


def outcome(study: StudyData) -> str:
    spec, summary, follow_up = study.spec, study.summary, study.spec.follow_up
    text = (
        f'The event was {words.outcome(study)} (the value "{spec.event}" of "{spec.outcome}"), which'
        f" {count(summary.events, noun(summary))} had{words.ever(study)}."
    )
    if not follow_up:
        return text
    competing = words.competing(study)
    strata = (
        " In fitting, that chance was estimated within strata of the predictors on which censoring depends."
        if summary.dependent_censoring
        else ""
    )
    start = f', counted from entry ("{follow_up.entry}")' if follow_up.entry else ""
    if spec.late_entry:
        start = f', with delayed entry at "{spec.late_entry}", from which each patient’s risk ran'
    return (
        f'{text} Time was "{follow_up.time}", in {follow_up.unit}{start}, and risks were estimated at'
        f" {listed((f'{each:g}' for each in follow_up.horizons), 60)} {follow_up.unit}."
        + (f" Follow-up ending in {quoted(follow_up.censored)} was censored." if follow_up.censored else "")
        + (f" {quoted(competing)} competed with the event." if competing else "")
        + " At each horizon, patients were weighted by the inverse of their Kaplan-Meier chance of"
        " remaining uncensored (IPCW)"
        + (f', times the sampling weight "{follow_up.weight}".' if follow_up.weight else ".")
        + strata
    )


def predictors(study: StudyData) -> str:
    gone = [step for step in study.summary.flow if step.what == "columns" and step.removed]
    reasons = "; ".join(f"{step.reason[0].lower()}{step.reason[1:]} ({step.removed:,})" for step in gone)
    derived = "; ".join(map(describe_recipe, study.spec.derived))
    return (
        f"The model takes {count(len(study.model.predictors), 'predictor')}, listed in Table 1."
        f" {how_selected(study)}"
        + (f" Columns were left out for these reasons: {reasons}." if gone else "")
        + (f" Derived columns: {derived}." if derived else "")
    )


def missing_data(study: StudyData) -> str:
    text = how_imputed(study)
    if study.candidates.empty:
        return text
    where = "on each half separately" if study.spec.protocol == "published" else "inside each training fold"
    return f"{text} For the candidates, gaps were filled by DMI (decision trees and EM), fitted {where}."


def risk_model(study: StudyData) -> str:
    text = how_fitted(study)
    if original := study.origin.recalibrated_from:
        return f"{text} {original} {recalibration(study)}"
    return f"{text} The model that is kept is the same procedure, refitted on all patients."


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


def candidates(study: StudyData) -> str:
    if study.candidates.empty:
        return ""
    spec, summary = study.spec, study.summary
    treatments = listed(map(words.treatment, spec.grid_resamplers))
    sweep = (
        f" {listed(map(words.learner, summary.swept), 12)} were also trained with penalties"
        f" for a missed case of {listed((f'{each:g}' for each in summary.penalties), 30)}."
        if summary.swept
        else ""
    )
    return (
        f"Following Aldraimli et al., {count(study.candidates['name'].nunique(), 'candidate')} were compared:"
        f" {count(len(spec.grid_learners), 'classifier')}, each with"
        f" {treatments}."
        + sweep
        + " Resampling was done inside each training fold. A finalist needed both sensitivity and"
        " specificity of at least 0.63, and one of them at least 0.70; the hero is the most sensitive"
        f" finalist. That choice was made in {words.half(study, spec.chooses_on)}, and corrected for by"
        " bootstrap bias correction (Tsamardinos et al. 2018). Candidates' scores only rank and flag: they"
        " are not risks."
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


def external_validation(study: StudyData) -> str:
    """How the model was validated on other patients. Empty if it was not."""
    if not independent(study):
        return ""
    return (
        f"The model was validated externally on {_elsewhere(study)}, with nothing refitted. Each cohort’s"
        " predictors were compared with the development cohort’s by standardised differences."
    )


def methods(study: StudyData) -> list[str]:
    """The paragraphs of the report's Methods."""
    paragraphs = (
        f"{data(study)} {outcome(study)} {predictors(study)} {missing_data(study)}",
        f"{risk_model(study)} {how_judged(study)} {events_by_horizon(study)}".strip(),
        how_tested(study),
        external_validation(study),
        candidates(study),
        (
            f"The analysis used Riskcore {study.summary.versions['riskcore']}, with the {study.spec.protocol}"
            f" protocol and the seed {study.spec.seed}."
        ),
    )
    return list(filter(None, paragraphs))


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
