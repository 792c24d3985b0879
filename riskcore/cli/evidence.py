"""Commands that judge risks, and the report."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from riskcore import store
from riskcore.analysis.evidence.disclosure import standing_out
from riskcore.analysis.evidence.drift import drift_document
from riskcore.analysis.evidence.finding import Finding
from riskcore.analysis.study import plain
from riskcore.analysis.validation import external
from riskcore.analysis.validation.comparison import against_rivals
from riskcore.analysis.validation.dates import file_dates, over_time
from riskcore.analysis.validation.evaluation import Evaluation, evaluate_risks, read_with_risks
from riskcore.analysis.validation.updating import to_keep
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import count
from riskcore.cli import options, output
from riskcore.cli.rivals import print_rivals
from riskcore.data.spec import Spec
from riskcore.output.wording.verdict import QUESTIONS, advice, verdict


def validate(
    study: options.StudyReference,
    file: options.File,
    mapping: options.Mapping = None,
    match: options.Match = None,
    event: options.OwnEvent = None,
    censored: options.Censored = None,
    without_shared: options.WithoutShared = False,
    against: options.Against = None,
    against_mapping: options.AgainstMapping = None,
    date: Annotated[
        str | None,
        Option(metavar="COLUMN", help="The date or year when each patient was seen, to look for drift."),
    ] = None,
    keep: Annotated[
        str | None, Option(metavar="NAME", help="Keep this validation with the study, under this name.")
    ] = None,
    recalibrate: Annotated[
        str | None,
        Option(metavar="NAME", help="Also keep a copy recalibrated to this cohort, under this name."),
    ] = None,
    sheet: options.Sheet = None,
    header_row: options.HeaderRow = None,
    encoding: options.Encoding = None,
    reading: options.Reading = None,
    json: options.Json = False,
) -> None:
    """Judge a study's risk model on another cohort."""
    matching = options.matching(study, mapping, match, event, censored, without_shared)
    frozen, record = store.locate(study)
    if keep is not None and not store.exists(study):
        raise RiskcoreError("A study file cannot keep a validation. Import it, and give the study's id.")
    read_options = options.read_options(sheet, header_row, reading, encoding)
    found = external.validate(frozen, file, matching, read_options)
    found = against_rivals(
        frozen, found, file, matching, read_options, store.find_rivals(against or (), against_mapping)
    )
    more: dict[str, Any] = {"shared_patients": found.shared, "comparisons": found.comparisons}
    if date is not None:
        dates = file_dates(frozen, found, file, matching, read_options)
        found.tables.update(over_time(frozen, found, dates, date))
        more["drift"] = drift_document(found.tables, found.horizons)
    if keep is not None:
        kept = store.keep_validation(study, to_keep(frozen, found, keep))
        more["kept"] = kept.id
        output.tell(f'The study keeps this validation as "{kept.name}".')
    if recalibrate is not None:
        from riskcore.actions.fit import recalibrated

        copy = store.Record(name=recalibrate.strip() or found.cohort.name, owner=record.owner)
        parent = study if store.exists(study) else None
        more["recalibrated"] = store.create_version(parent, copy, recalibrated(frozen, found))
        output.tell(f"The recalibrated copy is study {more['recalibrated']}.")
    _print(found, json, more)
    if date is not None and not json:
        from riskcore.output.reports.elsewhere.drift import drift_sentence, moved_sentence

        said = f"{drift_sentence(found.tables, found.horizons[-1])} {moved_sentence(frozen, found.tables)}"
        output.say(f"Does it still hold? {said}".translate(output.PLAIN))


def evaluate(
    file: options.File,
    outcome: options.Outcome,
    risk: Annotated[
        list[str],
        Option(
            metavar="COLUMN", help="Risks from 0 to 1, or a score. Repeat for each horizon, earliest first."
        ),
    ],
    event: options.Event = None,
    id: Annotated[str | None, Option(metavar="COLUMN", help="The patient id.")] = None,
    time: options.Time = None,
    censored: options.Censored = None,
    horizons: options.Horizons = None,
    entry: options.Entry = None,
    weight: options.Weight = None,
    sheet: options.Sheet = None,
    header_row: options.HeaderRow = None,
    encoding: options.Encoding = None,
    reading: options.Reading = None,
    json: options.Json = False,
) -> None:
    """Judge risks from anybody's model."""
    follow_up: Any = options.follow_up_options(time, censored, horizons, entry, weight) or None
    spec = Spec(outcome=outcome, event=event, id=id, follow_up=follow_up)
    cohort = read_with_risks(file, risk, options.read_options(sheet, header_row, reading, encoding))
    _print(evaluate_risks(cohort, spec, risk), json, {})


def _print(found: Evaluation, json: bool, more: dict[str, Any]) -> None:
    if json:
        intervals = [
            {name: value if isinstance(value, str) else plain(value) for name, value in row.items()}
            for row in found.intervals.to_dict("records")
        ]
        document = {
            "patients": found.patients,
            "rows": found.rows,
            "events": found.events,
            "notices": output.notices_json(found.notices),
            "performance": found.performance,
            "intervals": intervals,
        }
        output.print_json(document | more)
        return
    output.print_notices(found.notices)
    last = found.horizons[-1]
    ever = "" if last is None else " over the whole follow-up"
    rows = f" in {found.rows:,} rows" if found.rows > found.patients else ""
    output.say(f"{count(found.patients, 'patient')}{rows}, {count(found.events, 'event')}{ever}")
    output.print_performance(found.performance)
    output.say("" if last is None else f"\nAt the horizon {last:g}:")
    finding = Finding(found.tables, last, notices=found.notices)
    for name, line in verdict(finding).items():
        output.say(f"{QUESTIONS[name]} {line.answer}. {line.reason}".translate(output.PLAIN))
    output.say(advice(finding))
    print_rivals(found.tables)


def calculator(study: options.StudyReference, out: options.Out) -> None:
    """Write the risk model as a calculator: one HTML file that works offline, and holds no patient."""
    from riskcore.output.reports.calculator import file

    found, record = store.locate(study)
    output.save(out, file.calculator(found, record).encode(), None if store.exists(study) else Path(study))
    output.print_notices(standing_out(found))


def report(study: options.StudyReference, out: options.Out) -> None:
    """Write a study's report as one HTML file, or its text and tables as .docx. It holds no patient."""
    from riskcore.output.reports.study import study_report
    from riskcore.output.reports.word import word_report

    found = store.locate(study)
    made = word_report(*found) if out.suffix.lower() == ".docx" else study_report(*found).encode()
    output.save(out, made, None if store.exists(study) else Path(study))
