"""The command that prints a study's equation."""

from pathlib import Path
from typing import Annotated

from typer import Option

from riskcore import store
from riskcore.cli import options, output
from riskcore.explanation.document import equation_document, equation_file
from riskcore.wording.equation import whole_text


def equation(
    study: options.StudyReference,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write it as an equation file (JSON).")] = None,
    json: options.Json = False,
) -> None:
    """Print the risk model's equation, with a worked patient."""
    found, record = store.locate(study)
    document = equation_document(found, record.name)
    if out:
        output.save(out, equation_file(document), None if store.exists(study) else Path(study))
    if json:
        output.print_json(document)
    elif not out:
        output.say(whole_text(found))
