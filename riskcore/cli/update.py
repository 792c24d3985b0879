"""The command that updates a model for another cohort."""

from typing import Annotated

from typer import Option

from riskcore import store
from riskcore.analysis.study import plain
from riskcore.analysis.validation import external
from riskcore.analysis.validation.updating import advise, chosen
from riskcore.base.tasks import Runner
from riskcore.cli import options, output
from riskcore.output.wording.updating import advice_sentence, new_name, step_cells, steps_note


def update(
    study: options.StudyReference,
    file: options.File,
    method: Annotated[
        str,
        Option(
            metavar="NAME",
            help="auto follows the closed test. Or intercept, slope, refit, or together: a refit on the"
            " study's patients and these.",
        ),
    ] = "auto",
    name: Annotated[str | None, Option(metavar="TEXT", help="The new study's name.")] = None,
    mapping: options.Mapping = None,
    match: options.Match = None,
    event: options.OwnEvent = None,
    censored: options.Censored = None,
    without_shared: options.WithoutShared = False,
    sheet: options.Sheet = None,
    header_row: options.HeaderRow = None,
    encoding: options.Encoding = None,
    reading: options.Reading = None,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Test whether a model needs updating for another cohort, and if so keep a newer version."""
    matching = options.matching(study, mapping, match, event, censored, without_shared)
    frozen, record = store.locate(study)
    found = external.validate(
        frozen, file, matching, options.read_options(sheet, header_row, reading, encoding)
    )
    advice = advise(frozen, found)
    change, made = chosen(method, advice), None
    if change != "none":
        from riskcore.actions.fit import updated

        runner = Runner(jobs, on_progress=output.ProgressLines())
        newer = updated(frozen, found, change, advice, record.name, runner)
        title = (name or "").strip() or new_name(record.name, change, found.cohort.name)
        parent = study if store.exists(study) else None
        made = store.create_version(parent, store.Record(name=title, owner=record.owner), newer)
    if json:
        tests = [row | {"horizon": plain(row["horizon"])} for row in advice.tests.to_dict("records")]
        document = {"method": change, "id": made, "advised": advice.method, "tests": tests}
        counts = {"patients": found.patients, "events": found.events}
        output.print_json(document | counts | {"notices": output.notices_json(found.notices)})
        return
    output.print_notices(found.notices)
    steps = step_cells(advice).to_string(index=False)
    output.say(f"{advice_sentence(advice)}\n{steps}\n{steps_note(frozen, advice)}".translate(output.PLAIN))
    output.say(f"The newer version is study {made}." if made else "No new study was made.")
