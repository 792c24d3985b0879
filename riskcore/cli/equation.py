"""The commands that print a study's equation, and that make a study of one."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from riskcore import store
from riskcore.actions.opened import open_study
from riskcore.actions.release import released
from riskcore.actions.transfer import import_study
from riskcore.analysis.equation_file.document import stated
from riskcore.cli import options, output
from riskcore.output.wording.equation import whole_text


def equation(
    study: options.StudyReference,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write it as an equation file (JSON).")] = None,
    json: options.Json = False,
) -> None:
    """Print the risk model's equation, with a worked patient."""
    opened = open_study(study)
    found = released(opened)
    if not (out or json):
        output.say(whole_text(found))
        return
    file = stated(found, opened.record.name)
    if out:
        output.save(out, file.as_bytes(), None if opened.id else Path(study))
    if json:
        output.print_json(file.document())


def import_file(
    file: Annotated[Path, Argument(metavar="FILE", help="An equation file (JSON), or an exported study.")],
    name: Annotated[str, Option(metavar="TEXT", help="By default, the name in the file.")] = "",
    json: options.Json = False,
) -> None:
    """Make a study of an equation file or of an exported study."""
    study_id = import_study(file, name)
    notices = store.manifest(study_id).notices if store.is_finished(study_id) else ()
    output.print_notices([each for each in notices if each.code == "centring"])
    if json:
        output.print_json({"id": study_id})
    else:
        output.say(f"“{store.record(study_id).name}” is study {study_id}.")
