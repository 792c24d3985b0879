"""Commands for what patients read: the languages, and a study's words in each."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from riskcore import store
from riskcore.actions.opened import open_study
from riskcore.actions.wordings import give_wordings
from riskcore.base.errors import RiskcoreError
from riskcore.base.json_input import json_object
from riskcore.cli import output
from riskcore.output.wording.languages import about_language
from riskcore.store import languages


def language(
    given: Annotated[
        str, Argument(metavar="[CODE|FILE.po]", help="A code such as es, or a file to keep.")
    ] = "",
    out: Annotated[Path | None, Option(metavar="FILE.po", help="Write the code's file, to edit.")] = None,
) -> None:
    """List the handout's and calculator's languages, write one as a .po file, or add or correct one."""
    if out:
        output.save(out, languages.language_file(given), None)
        return
    if given.lower().endswith(".po"):
        given = languages.add_language(languages.file_bytes(Path(given)), Path(given).name).code
    for each in map(store.language, [given] if given else languages.language_codes()):
        output.say(f"{each.code}: {each.name}. {about_language(each)}".strip())


def wording(
    study: Annotated[str, Argument(metavar="STUDY", help="A study's id.")],
    file: Annotated[
        Path | None, Argument(metavar="[FILE.json]", help="Words by language, as this command prints them.")
    ] = None,
) -> None:
    """Print a study's words for patients as JSON, after keeping those of a file."""
    if file:
        try:
            content = file.read_bytes()
        except OSError as error:
            raise RiskcoreError(f'"{file.name}" cannot be read: {error.strerror}.') from None
        give_wordings(open_study(study), json_object(content, f'"{file.name}"'))
    opened = open_study(study)
    kept = store.wordings_of(opened.study, opened.record)
    output.print_json({code: each.model_dump() for code, each in kept.items()})
