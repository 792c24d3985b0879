"""The commands. With `--json`, standard output is one JSON document. A refusal exits 2 with one message."""

import io
import sys

import typer

from riskcore.base.errors import RiskcoreError
from riskcore.base.tasks import one_thread
from riskcore.cli import (
    consultation,
    dose,
    effects,
    equation,
    evidence,
    files,
    languages,
    matching,
    output,
    rivals,
    serve,
    studies,
    update,
    visits,
)

app = typer.Typer(
    help="From a clinical cohort to an honestly validated risk of a rare outcome.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("serve")(serve.serve)
app.command("example")(files.write_example)
app.command("inspect")(files.inspect_file)
app.command("visits")(visits.visits)
app.command("dose")(dose.dose)
app.command("study")(studies.study)
app.command("resume")(studies.resume)
app.command("list")(studies.list_studies)
app.command("owner")(serve.owner)
app.command("match")(matching.match)
app.command("predict")(files.predict_file)
app.command("equation")(equation.equation)
app.command("effects")(effects.effects)
app.command("import")(equation.import_file)
app.command("validate")(evidence.validate)
app.command("compare")(rivals.compare)
app.command("update")(update.update)
app.command("evaluate")(evidence.evaluate)
app.command("report")(evidence.report)
app.command("calculator")(consultation.calculator)
app.command("consultation")(consultation.consultation)
app.command("wording")(languages.wording)
app.command("language")(languages.language)
app.command("export")(files.export_study)


@one_thread()
def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        try:
            app()
        except OSError:
            output.say("", end="")  # a refusal, if it was Typer's help that could not be written
            raise
    except RiskcoreError as error:
        output.tell(str(error))
        sys.exit(2)
