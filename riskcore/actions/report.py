"""A study's manuscript is written, as an HTML report, a Word file or its figures for print."""

from collections.abc import Mapping
from typing import Any

from riskcore.actions.opened import OpenStudy
from riskcore.analysis.evidence.population import describable, described_elsewhere, usually_described
from riskcore.analysis.explanation.response import categories, numbers, response
from riskcore.analysis.release import release_response, with_described
from riskcore.analysis.study import ReleasedStudy, StudyData
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import quoted
from riskcore.store import PaperChoices


def report_file(
    opened: OpenStudy, study: ReleasedStudy, name: str, changes: Mapping[str, Any] | None = None
) -> bytes:
    """The Word file for a `name` that ends in .docx, the figures for .zip, and else the HTML report.

    `study` is the `opened` one, released. `changes` overrule the choices that are kept with it.
    """
    from riskcore.output.reports.figure_files import figure_files
    from riskcore.output.reports.response import chosen_inputs
    from riskcore.output.reports.study import study_report
    from riskcore.output.reports.word import word_report

    own, curve = opened.study, None
    _check(own, PaperChoices.of(changes or {}))
    choices = PaperChoices.of(dict(opened.record.paper) | dict(changes or {}))
    if own.has_cohort:
        choices = choices.model_copy(update={"describe": choices.describe or usually_described(own)})
        study = with_described(own, study, choices.describe)
    against, by = chosen_inputs(study.model, choices)
    if against:
        curve = response(own, against, by)
        curve = release_response(curve, own, study) if study.fewest_shown > own.fewest_shown else curve
    record = opened.record.model_copy(update={"paper": choices})
    if name.lower().endswith((".docx", ".zip")):
        return (word_report if name.lower().endswith(".docx") else figure_files)(study, record, curve)
    return study_report(study, record, curve).encode()


def _check(study: StudyData, given: PaperChoices) -> None:
    """Refuse what the study does not have."""
    columns = [*(each.name for each in describable(study)), *described_elsewhere(study)]
    allowed = (
        (given.describe, list(dict.fromkeys(columns)), "Table 1 cannot describe"),
        ([given.against], [each.name for each in numbers(study.model)], "Risk cannot be drawn against"),
        ([given.by], [each.name for each in categories(study.model)], "There is no curve for each level of"),
        (
            [given.horizon and f"{given.horizon:g}"],
            [f"{each:g}" for each in study.horizons if each],
            "The study has no horizon",
        ),
    )
    for names, known, refusal in allowed:
        if unknown := [each for each in names if each and each not in known]:
            remedy = f"Choose from {quoted(known, 20)}." if known else "Leave that setting out."
            raise RiskcoreError(f"{refusal} {quoted(map(str, unknown))}. {remedy}")
    if given.about == "validation" and not study.validations:
        raise RiskcoreError("This study has no kept validation to write about. Validate it, and keep that.")
