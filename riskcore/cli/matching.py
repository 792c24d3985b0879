"""The command that sets a later file's columns against a study's, and proposes a mapping."""

from pathlib import Path
from typing import Annotated

from typer import Option

from riskcore.actions import match as action
from riskcore.actions.opened import open_study
from riskcore.cli import options, output
from riskcore.output.wording import matching as wording
from riskcore.store.mappings import mapping_file

_TITLES = ["The study's", "The file's", "Codes or unit", "In the study", "In the file"]


def match(
    study: options.StudyReference,
    file: options.File,
    mapping: options.Mapping = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the mapping with every proposal, for you to check.")
    ] = None,
    keep: Annotated[
        str | None, Option(metavar="NAME", help="Keep --mapping with the study, under this name.")
    ] = None,
    sheet: options.Sheet = None,
    header_row: options.HeaderRow = None,
    encoding: options.Encoding = None,
    reading: options.Reading = None,
    json: options.Json = False,
) -> None:
    """Show how a later file's columns, codes and units fit a study's, and propose a mapping."""
    opened = open_study(study)
    matching = opened.mapping(mapping)
    read_options = options.read_options(sheet, header_row, reading, encoding)
    found, proposed = action.match(opened, file, matching, read_options, keep)
    if keep is not None:
        output.tell(f'The study keeps this mapping as "{keep.strip()}".')
    table = wording.cells(found)
    if out is not None:
        output.save(out, mapping_file(proposed), file)
    if json:
        document = {
            "columns": table.to_dict("records"),
            "absent": [line.column.name for line in found.absent],
            "unused": found.file.unused,
            "notices": output.notices_json(doubt.notice for doubt in found.doubts),
            "proposed": proposed.document(),
        }
        output.print_json(document)
        return
    said = [f"{wording.headline(found)}.", wording.absent_sentence(found), wording.unused_sentence(found)]
    said.append(table.drop(columns="doubts").set_axis(_TITLES, axis=1).to_string(index=False))
    said += [f"Warning: {doubt.notice.message}" for doubt in found.doubts]
    if proposed != matching:
        said.append(
            f"Proposed, to check and then give as --mapping:\n{mapping_file(proposed).decode().strip()}"
        )
    output.say("\n".join(filter(None, said)).translate(output.PLAIN).replace("→", "->"))
