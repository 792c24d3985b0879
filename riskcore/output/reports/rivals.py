"""The report's comparisons with rivals, on the study's own patients and in each kept validation."""

from collections.abc import Iterator
from dataclasses import replace

from riskcore.analysis.study import StudyData, plain
from riskcore.analysis.validation.comparison import only, rivals_at
from riskcore.base.formats import shown
from riskcore.output.reports.evidence import Evidence
from riskcore.output.reports.exhibits.rivals import rival_exhibits
from riskcore.output.reports.model import Block, Heading, Pair, Paragraph, TextTable
from riskcore.output.wording import words
from riskcore.output.wording.origin import origin_words
from riskcore.output.wording.rivals import lead_cells, rival_notes, rival_warnings, rivals_sentence
from riskcore.store import Record, superseded_on


def rivals_section(study: StudyData, record: Record) -> Iterator[Block]:
    """Each rival at the report's horizon, or else at the last at which it was compared."""
    cohorts = [("the study’s own held-out patients", study.tables)]
    cohorts += [(f"“{kept.name}”", kept.tables) for kept in study.validations]
    main = record.main_horizon(study.horizons)
    for i, (cohort, tables) in enumerate(cohorts):
        every = rivals_at(tables, None)
        preferred = every.sort_values("horizon", key=lambda horizon: horizon == main, kind="stable")
        for j, rival in enumerate(preferred.drop_duplicates("rival", keep="last").sort_index().itertuples()):
            horizon, own = plain(rival.horizon), only(tables, rival.rival)
            saved = record.cutoff(horizon)
            evidence = Evidence(own, study, horizon, saved.risk if saved else None)
            at = "" if horizon is None else f", at {words.horizon(study, horizon)}"
            yield Heading(f"Against “{rival.rival}”, in {cohort}{at}")
            yield from map(Paragraph, (rivals_sentence(own, horizon), *rival_warnings(own, rival, horizon)))
            yield TextTable("", "The model’s lead", lead_cells(own, rival, horizon, evidence.cutoff))
            yield Paragraph(" ".join(rival_notes(own, rival, horizon)), quiet=True)
            exhibits = rival_exhibits(evidence, rival.rival)
            panels = tuple(replace(each, name=f"{each.name}_{i}_{j}") for each in exhibits)
            yield Pair(panels, f"The model against “{rival.rival}”, in {cohort}{at}")


def versions_sentence(study: StudyData, record: Record) -> str:
    """Where the model came from, and that it has been updated since. Empty if neither."""
    said = [origin_words(study.origin).update]
    if day := superseded_on(record):
        said.append(f"A newer version of this model was made on {shown(day)}.")
    return " ".join(said).strip()
