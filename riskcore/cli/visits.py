"""The command that makes a row for each patient from a row for each visit."""

from typing import Annotated

from typer import Option

from riskcore.cli import options, output
from riskcore.data.cohort import as_text, to_csv
from riskcore.data.cohort.joining import read_visits
from riskcore.data.cohort.visits.collapse import collapse
from riskcore.data.cohort.visits.recipe import Visits


def visits(
    file: options.File,
    visits: Annotated[str, Option(metavar="JSON", help="The recipe, in JSON or a JSON file.")],
    out: options.Out,
    sheet: options.Sheet = None,
    header_row: options.HeaderRow = None,
    encoding: options.Encoding = None,
    reading: options.Reading = None,
) -> None:
    """Write a file of visits as CSV with one row a patient."""
    recipe = Visits(**options.json_object(visits, "--visits"))
    cohort, recipe = collapse(
        read_visits(file, options.read_options(sheet, header_row, reading, encoding), recipe), recipe
    )
    output.print_notices(cohort.notices)
    output.tell(recipe.describe())
    output.save(out, to_csv(cohort.table.apply(as_text)), file)
