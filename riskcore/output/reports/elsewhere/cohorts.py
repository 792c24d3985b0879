"""The model's own patients and each kept validation, side by side and pooled."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from riskcore.analysis.evidence import pooling
from riskcore.analysis.evidence.figures import estimates
from riskcore.analysis.evidence.finding import Finding, kept_finding
from riskcore.analysis.study import KeptValidation, StudyData, Table, at_horizon
from riskcore.analysis.validation.updating import kept_advice
from riskcore.base.formats import capitalised, shown, with_interval
from riskcore.output.reports import subgroups
from riskcore.output.reports.elsewhere import drift
from riskcore.output.reports.evidence import Evidence
from riskcore.output.reports.exhibit import Exhibit
from riskcore.output.reports.exhibits import in_section
from riskcore.output.reports.model import Block, Heading, Pair, Paragraph, TextTable
from riskcore.output.reports.populations import difference_sentence, named_differences
from riskcore.output.wording import words
from riskcore.output.wording.updating import SHOULD_UPDATE, advice_sentence, steps_note
from riskcore.output.wording.verdict import QUESTIONS, checked_on, what_showed
from riskcore.stats.metrics.figures import FIGURES
from riskcore.store import Record

OWN = "Development"
_FIGURES = ("auc", "oe", "slope")
_APART = {
    pooling.OVERLAP: "has patients that the model was built on",
    pooling.REPEAT: "repeats another’s patients",
    pooling.SYNTHETIC: "is synthetic",
    pooling.IN_DOUBT: "may have been misread",
}


def side_by_side(study: StudyData, horizon: float | None) -> pd.DataFrame:
    """A row for each cohort. One that was not followed to the horizon is given at its nearest."""

    def row(name: str, date: str, finding: Finding) -> dict[str, str]:
        at, counts, found = finding.horizon, finding.counts, estimates(finding.tables, finding.horizon)
        return {
            "Cohort": name if at is None or at == horizon else f"{name}, at {words.horizon(study, at)}",
            "What showed": capitalised(what_showed(finding)),
            "Checked": date,
            "Events / patients": f"{counts['events']:,.0f}/{counts['patients']:,.0f}",
            **{FIGURES[key].heading: with_interval(found[key]) for key in _FIGURES},
        }

    rows = [row(_name(k), shown(k.date), kept_finding(k, horizon)) for k in study.validations]
    if study.has_cohort:
        rows.insert(0, row(f"{OWN}, held out", shown(study.origin.finished), Finding(study.tables, horizon)))
    return pd.DataFrame(rows)


def _name(kept: KeptValidation) -> str:
    marks = ["synthetic"] * kept.synthetic + ["its own patients"] * (kept.overlap == "most")
    return f"{kept.name} ({', '.join(marks)})" if marks else kept.name


def _pooled(rows: pd.DataFrame) -> pd.DataFrame:
    return pooling.pooled(rows[rows["apart"] == ""])


def pooled_sentence(study: StudyData, horizon: float | None) -> str:
    rows = pooling.cohort_rows(study, horizon)
    if rows.empty:
        return "No kept validation was followed to this horizon."
    said = [
        subgroups.pooled_sentence(_pooled(rows), "cohort")
        or "Pooling takes two independent validations at this horizon, and a range for a new hospital three."
    ]
    said += [
        f"“{row.group}” {_APART[row.apart]}, so it is not pooled."
        for row in rows.itertuples()
        if row.apart in _APART
    ]
    return " ".join(said)


def cohort_forests(study: StudyData, horizon: float | None) -> list[Exhibit]:
    rows = pooling.cohort_rows(study, horizon)
    if len(rows) < 2:
        return []
    rows = rows.assign(group=rows["group"].replace("", OWN))
    return [subgroups.pooled_forest(rows, _pooled(rows))]


def elsewhere_section(study: StudyData, record: Record, with_charts: bool = True) -> list[Block]:
    """TRIPOD+AI items 16 and 23, for the kept validations. Empty without any."""
    if not study.validations:
        return []
    horizon = record.main_horizon(study.horizons)
    at = "" if horizon is None else f", at {words.horizon(study, horizon)}"
    blocks: list[Block] = [
        TextTable(
            "cohorts", f"Each cohort side by side{at}, with 95% intervals", side_by_side(study, horizon), 2
        ),
        Paragraph(pooled_sentence(study, horizon)),
        *cohort_forests(study, horizon),
    ]
    for kept in study.validations:
        blocks += _validation_blocks(study, record, kept, kept_finding(kept, horizon).horizon)
    return [block for block in blocks if with_charts or not isinstance(block, Exhibit | Pair)]


def _validation_blocks(
    study: StudyData, record: Record, kept: KeptValidation, horizon: float | None
) -> Iterator[Block]:
    saved, tables = record.cutoff(horizon), kept.tables
    evidence = Evidence(tables, study, horizon, saved.risk if saved else None, check=kept)

    def own(*exhibits: Exhibit) -> tuple[Exhibit, ...]:
        """A name is unique in the report."""
        return tuple(replace(each, name=f"{each.name}_{kept.id}") for each in exhibits)

    differences = tables.get(Table.DIFFERENCES)
    differ = "" if differences is None else difference_sentence(named_differences(study, differences))
    yield Heading(f"Validation on “{_name(kept)}”")
    yield Paragraph(
        f"The risk of {words.outcome(study, horizon)}, with nothing refitted, was checked on"
        f" {checked_on(tables, horizon)}, from “{kept.cohort}”, on {shown(kept.date)}. {differ}"
    )
    yield from (Paragraph(each.message, quiet=each.severity == "info") for each in kept.notices)
    lines = [(QUESTIONS[key], line.answer, line.reason) for key, line in evidence.verdict().items()]
    verdict = pd.DataFrame(lines, columns=["Question", "Answer", "Why"])
    yield TextTable(f"verdict_{kept.id}", f"The verdict in “{kept.name}”", verdict, 3)
    yield Paragraph(evidence.advice())
    if not kept.in_doubt and (advice := kept_advice(tables)):
        yield Paragraph(f"{SHOULD_UPDATE} {advice_sentence(evidence.finding)}")
        yield Paragraph(steps_note(study, advice), quiet=True)
    yield TextTable(f"figures_{kept.id}", f"Performance in “{kept.name}”", evidence.figures())
    charts = [each for name in ("discrimination", "calibration") for each in in_section(evidence, name)[:1]]
    yield Pair(own(*charts))
    yield from own(*in_section(evidence, "benefit"))
    if Table.CENTRES in tables:
        centres = at_horizon(tables[Table.CENTRES], horizon)
        yield Paragraph(f"By centre: {subgroups.centres_sentence(centres)}")
        yield from own(subgroups.centres_forest(centres, "centre"))
    if Table.PERIODS in tables:
        yield Heading(f"Does it still hold in “{kept.name}”?")
        yield Paragraph(f"{drift.drift_sentence(tables, horizon)} {drift.moved_sentence(study, tables)}")
        yield from own(*drift.cusum_exhibits(tables, horizon))
        yield Pair(own(*drift.period_exhibits(tables, horizon)))
        title = f"By period of “{tables[Table.PERIODS]['date'].iloc[0]}”"
        yield TextTable(f"periods_{kept.id}", title, drift.period_cells(tables, horizon))
        yield Paragraph(drift.periods_sentence(tables, horizon), quiet=True)
