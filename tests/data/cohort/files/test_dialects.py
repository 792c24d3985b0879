"""A random table, written in a random dialect, reads back equal."""

import contextlib
import csv
import datetime as dt
import io
import random

import pandas as pd
import pytest

from riskcore.base.errors import RiskcoreError
from riskcore.data.cohort import Upload, read_cohort
from tests.data.cohort.helpers import ods, read_like, values, xlsx

DATE_FORMATS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%Y/%m/%d", "%B %d, %Y"]
LEVELS = ["côté gauche", "Größe", "a, b", "x; y", 'the "other"', "None", "l'autre"]


def random_table(rng):
    """The first row leaves no doubt about the decimal mark or the date order. Later rows have gaps."""
    rows = rng.randint(3, 30)
    levels = rng.sample(LEVELS, 2)
    makers = {
        "age": (57, lambda: rng.randint(20, 90)),
        "dose (µg)": (1.25, lambda: round(rng.uniform(-5, 70), 3)),
        "count": (12345.5, lambda: rng.randint(100, 900_000)),
        "seen": (dt.date(2021, 6, 25), lambda: dt.date(2015, 1, 1) + dt.timedelta(rng.randint(0, 3000))),
        "group": (levels[0], lambda: rng.choice(levels)),
        "died": ("no", lambda: rng.choice(["no", "yes"])),
    }
    table = {"patient_id": [f"{number:05}" for number in rng.sample(range(9999), rows)]}
    for name in rng.sample(sorted(makers), rng.randint(1, len(makers))):
        first, make = makers[name]
        table[name] = [first] + [None if rng.random() < 0.1 else make() for _ in range(rows - 1)]
    return table


def write(table, rng):
    rows = [list(table), *map(list, zip(*table.values(), strict=True))]
    if rng.random() < 0.4:
        rows.insert(rng.randint(2, len(rows)), [None] * len(table))
    if rng.random() < 0.4:
        rows = [["Étude of late effects"], [], *rows]
    format = rng.choice(["csv"] * 6 + ["xlsx", "ods"])
    if format != "csv":
        return xlsx(Data=rows) if format == "xlsx" else ods(rows)
    decimal, dates, gap = rng.choice(".,"), rng.choice(DATE_FORMATS), rng.choice(["", "NA", "n/a"])
    thousands, padding = rng.choice(["", "", "\u00a0", "," if decimal == "." else "."]), rng.choice(["", " "])

    def spell(value):
        if isinstance(value, int | float):
            return f"{value:,}".translate({ord(","): thousands, ord("."): decimal})
        return value.strftime(dates) if isinstance(value, dt.date) else (value or gap) + padding

    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=rng.choice(",;\t|"),
        lineterminator=rng.choice(["\n", "\r\n", "\r"]),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    )
    writer.writerows([spell(value) for value in row] if any(row) else row for row in rows)
    return Upload(
        "cohort.csv", text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    )


def assert_equal(read, table):
    assert list(read.table) == list(table)
    for name, cells in table.items():
        assert values(read, name) == [
            pd.Timestamp(cell) if isinstance(cell, dt.date) else cell for cell in cells
        ]


@pytest.mark.parametrize("seed", range(100))
def test_any_dialect_reads_back_equal(seed):
    rng = random.Random(seed)
    table = random_table(rng)
    cohort = read_cohort(write(table, rng))
    assert_equal(cohort, table)
    shuffled = {name: table[name] for name in rng.sample(list(table), len(table))}
    assert_equal(read_like(write(shuffled, rng), cohort.columns), table)


@pytest.mark.parametrize("seed", range(10))
def test_any_jumble_of_cells_is_read_or_refused(seed):
    rng = random.Random(seed)
    cells = [
        "",
        "",
        "1",
        "0",
        "2,5",
        "1.234",
        "<5",
        "NA",
        "yes",
        "id",
        "kg",
        '"',
        "3/4/20",
        "Total",
        "-",
        "é",
        "9" * 25,
    ]
    read = 0
    for _ in range(20):
        width, separator = rng.randint(1, 4), rng.choice(",;\t")
        text = "\n".join(separator.join(rng.choices(cells, k=width)) for _ in range(rng.randint(1, 8)))
        with contextlib.suppress(RiskcoreError):
            cohort = read_cohort(file := Upload("a.csv", text.encode()))
            assert list(cohort.table) == [column.name for column in cohort.columns]
            assert len(read_like(file, cohort.columns).table.columns) == len(cohort.columns)
            read += 1
    assert read
