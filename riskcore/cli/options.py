"""The options that several commands share, and their parsing."""

import os
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument, Option

from riskcore.base import json_input
from riskcore.base.errors import RiskcoreError
from riskcore.data.cohort import Column, ReadOptions
from riskcore.data.cohort.columns.labels import name_words
from riskcore.data.cohort.derived.recipes import TimeUnit
from riskcore.data.spec import number_list

File = Annotated[Path, Argument(metavar="FILE", help="A table with a row for each patient.")]
StudyReference = Annotated[
    str, Argument(metavar="STUDY", help="A study's id, or the path of an exported study.")
]
Out = Annotated[Path, Option("--out", metavar="FILE", help="The file to write.")]
ExactCounts = Annotated[
    bool,
    Option("--exact-counts", help="Keep every count, however small. It may then tell of single patients."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Outcome = Annotated[str, Option("--outcome", metavar="COLUMN", help="The column to predict.")]
Event = Annotated[
    str | None,
    Option(
        "--event",
        metavar="VALUE",
        help="The outcome's value for the event. Not needed for 0/1, no/yes or false/true.",
    ),
]
Time = Annotated[
    str | None, Option("--time", metavar="COLUMN", help="When follow-up ended, for a time-to-event outcome.")
]
Censored = Annotated[
    list[str] | None,
    Option(
        "--censored",
        metavar="VALUE",
        help="The outcome's value for censored. Any value that is neither this nor the event competes.",
    ),
]
Horizons = Annotated[
    str | None, Option("--horizons", metavar="LIST", help="On the time column's scale: 2,5,10 or 21..39.")
]
Entry = Annotated[
    str | None,
    Option(
        "--entry",
        metavar="COLUMN",
        help="Age at entry. --time is then age at exit, and horizons count from entry.",
    ),
]
Weight = Annotated[str | None, Option("--weight", metavar="COLUMN", help="A sampling weight.")]
Sheet = Annotated[str | None, Option("--sheet", metavar="NAME", help="The workbook's sheet.")]
HeaderRow = Annotated[
    int | None, Option("--header-row", metavar="N", help="The header's row, or 0 for none.")
]
Encoding = Annotated[
    str | None, Option("--encoding", metavar="NAME", help="How its letters are encoded, such as cp1251.")
]
Reading = Annotated[
    str | None,
    Option(
        "--reading",
        metavar="JSON",
        help='Overrule the reading, in JSON or a JSON file: {"columns": {"seen": {"date_order": "dmy"}}}',
    ),
]
Jobs = Annotated[
    int | None, Option("--jobs", min=1, metavar="N", help="Worker processes. By default, one a core.")
]
Scheduler = Annotated[str | None, Option("--scheduler", metavar="ADDRESS", help="Fit on this Dask cluster.")]


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def json_object(text: str | None, flag: str) -> dict[str, Any]:
    """An option's JSON object, from its own text, or from the file that it names."""
    if text is None:
        return {}
    try:
        data = os.fsencode(text) if text.lstrip().startswith("{") else Path(text).read_bytes()
    except OSError as error:
        raise RiskcoreError(f"{flag} takes a JSON object, or a file that holds one: {error}.") from None
    return json_input.json_object(data, flag)


Mapping = Annotated[
    str | None,
    Option(
        "--mapping",
        metavar="MAPPING",
        help="The file's own names, codes and units: in JSON, a JSON file, or the name of a mapping that the"
        ' study keeps. See match. {"columns": {"age": "AGE_Y"}}',
    ),
]
Dose = Annotated[
    list[Path] | None,
    Option("--dose", metavar="PATH", help="The patients' plans: a file, a folder or a ZIP. Repeat for more."),
]
DoseSettings = Annotated[
    str | None,
    Option(
        "--dose-options",
        metavar="JSON",
        help='How plans are read, in JSON or a JSON file: {"structures": ["Heart"], "alpha_beta": 3}',
    ),
]
OwnEvent = Annotated[
    str | None, Option(metavar="VALUE", help="The file's value for the event, if it is not the study's.")
]
WithoutShared = Annotated[
    bool, Option("--without-shared", help="Leave out the patients who are in both cohorts.")
]
Against = Annotated[
    list[str] | None,
    Option(
        metavar="COLUMN_OR_STUDY",
        help="A rival: a column of risks or scores, a study, or an equation file. Repeat for more."
        " COLUMN@5 is the risk by the horizon 5, and COLUMN@score is no risk.",
    ),
]
AgainstMapping = Annotated[
    str | None,
    Option(metavar="MAPPING", help="As --mapping, for the inputs of a rival study or equation."),
]


def read_options(
    sheet: str | None, header_row: int | None, reading: str | None, encoding: str | None = None
) -> ReadOptions:
    return ReadOptions(
        **json_object(reading, "--reading") | given(sheet=sheet, header_row=header_row, encoding=encoding)
    )


def names(text: str | None) -> tuple[str, ...] | None:
    return None if text is None else tuple(filter(None, (name.strip() for name in text.split(","))))


def follow_up_options(
    time: str | None, censored: list[str] | None, horizons: str | None, entry: str | None, weight: str | None
) -> dict[str, Any]:
    """Fields of FollowUp, or none for a yes/no outcome."""
    options = given(
        time=time,
        censored=censored or None,
        horizons=horizons and number_list(horizons),
        entry=entry,
        weight=weight,
    )
    if options and (
        absent := [f"--{name}" for name in ("time", "censored", "horizons") if name not in options]
    ):
        raise RiskcoreError(
            f"A time-to-event outcome needs --time, --censored and --horizons. Add {' and '.join(absent)}."
        )
    return options


def time_scale(column: Column, from_entry: bool) -> dict[str, Any]:
    """What a time column's name says of its unit, and of whether it is an age. It only words the results."""
    said = [column.unit.casefold(), *name_words(column.name)]
    unit = next((unit for unit in get_args(TimeUnit) if unit in said or unit[:-1] in said), "years")
    return {"unit": unit, "is_age": "age" in said and "since" not in said and not from_entry}
