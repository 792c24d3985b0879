"""Commands that take several studies."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from riskcore import store
from riskcore.actions import consult
from riskcore.cli import options, output
from riskcore.output.wording.languages import about_language


def calculator(
    studies: Annotated[
        list[str], Argument(metavar="STUDY...", help="Studies, or one consultation, by id or by file.")
    ],
    out: options.Out,
    language: Annotated[
        str, Option(metavar="CODE", help="en, es, fr, de, nl, it, one that was added, or a .po file.")
    ] = "en",
) -> None:
    """Write risk models as one calculator: an HTML file that works offline, and holds no patient."""
    chosen = store.language(language)
    made, notices = consult.calculator_file(consult.open_consultation(studies), chosen)
    read = (Path(each) for each in studies if not store.exists(each))
    output.save(out, made, next((each for each in read if each.resolve() == out.resolve()), None))
    output.print_notices(notices)
    if about := about_language(chosen):
        output.tell(about)


def consultation(
    studies: Annotated[
        list[str], Argument(metavar="STUDY...", help="The ids of studies that are kept here.")
    ],
    name: Annotated[str, Option(metavar="TEXT", help="By default, the studies' names.")] = "",
    json: options.Json = False,
) -> None:
    """Keep studies as a consultation, whose risks the Patient page gives from one form."""
    made = consult.create_for_owner(studies, name)
    if json:
        output.print_json({"id": made})
    else:
        output.say(f"“{store.record(made).name}” is consultation {made}.")
