"""What a list says of a study, read from its manifest and a few small tables."""

from dataclasses import dataclass

from riskcore.analysis.evidence.finding import TABLES, Finding, Question
from riskcore.analysis.origin import Published
from riskcore.base.formats import count, with_interval
from riskcore.output.wording import verdict, words
from riskcore.output.wording.origin import origin_words
from riskcore.store import folders
from riskcore.store.format import Manifest
from riskcore.store.records import Record


@dataclass(frozen=True)
class Overview:
    outcome: str
    size: str
    origin: str
    #: The risk model's, on held-out patients, at the report's horizon. Empty where there is no cohort.
    auc: str
    verdict: dict[Question, verdict.Line]
    warnings: int
    #: On how many further cohorts it has been checked. Empty if on none, but for its own.
    checked: str


def overview(study_id: str, record: Record, manifest: Manifest) -> Overview:
    summary, horizon = manifest.origin.summary, record.main_horizon(manifest.spec.horizons)
    kept = sum(name.endswith("/validation.json") for name in manifest.files)
    checked = f"Checked on {count(kept, origin_words(manifest.origin).further_cohort)}" if kept else ""
    if summary is None:
        checked = checked or "Not yet checked on a cohort"
        return Overview(
            words.outcome(manifest, horizon), "no cohort", origin(record, manifest), "", {}, 0, checked
        )
    finding = Finding(folders.tables(study_id, TABLES), horizon)
    noun = "record" if summary.people < summary.patients else "patient"
    noun = f"synthetic {noun}" if summary.synthetic else noun
    return Overview(
        outcome=words.outcome(manifest, horizon),
        size=f"{count(summary.patients, noun)}, {words.events_in_all(manifest, summary.events)}",
        origin=origin(record, manifest),
        auc=with_interval(finding.discrimination.auc),
        verdict=verdict.verdict(finding),
        warnings=sum(notice.severity == "warning" for notice in manifest.notices),
        checked=checked,
    )


def origin(record: Record, manifest: Manifest) -> str:
    """Where a study came from, in words. Only an import can be without its patients."""
    source = manifest.origin
    if isinstance(source, Published):
        return f"Published equation{' from synthetic patients' if source.synthetic else ''}"
    has_patients = any(name.startswith("patients/") for name in manifest.files)
    given = "synthetic example" if source.synthetic else "from the file"
    made = origin_words(source).listed or ("another study’s cohort," if record.origin == "copy" else given)
    if record.origin == "import" or not has_patients:
        made = f"imported{'' if has_patients else ' without patients'}, {made}"
    return f"{made.capitalize()} “{source.name}”"
