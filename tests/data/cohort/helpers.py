"""Small files made in memory."""

import datetime as dt
import io
import zipfile
from xml.sax.saxutils import escape

import openpyxl
import pandas as pd

from riskcore.analysis.harmonise.mapping import FileMapping
from riskcore.analysis.harmonise.rows import read_rows
from riskcore.data.cohort import Override, ReadOptions, Upload, read_cohort
from riskcore.data.cohort.columns.labels import name_key
from riskcore.data.cohort.files.opening import open_table


def upload(text, encoding="utf-8"):
    return Upload("cohort.csv", text.encode(encoding))


def read(text, **overrides):
    columns = {name: Override(**fields) for name, fields in overrides.items()}
    return read_cohort(upload(text), ReadOptions(columns=columns))


def column_of(cells, name="x", **override):
    """A cohort whose one column of interest holds these cells, in a file with tabs."""
    lines = "".join(f"{number}\t{cell}\n" for number, cell in enumerate(cells, 1))
    return read(f"id\t{name}\n{lines}", **({name: override} if override else {}))


def values(cohort, name="x"):
    return [None if pd.isna(value) else value for value in cohort.table[name]]


def kinds(cohort):
    return {column.name: column.kind for column in cohort.columns}


def notice(cohort, code):
    (found,) = (notice for notice in cohort.notices if notice.code == code)
    return found


def codes(cohort):
    return {notice.code for notice in cohort.notices}


def xlsx(merge=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cells in merge:
        sheet.merge_cells(cells)
    data = io.BytesIO()
    book.save(data)
    return Upload("cohort.xlsx", data.getvalue())


def ods(rows):
    def cell(value):
        if value is None:
            return "<table:table-cell/>"
        if isinstance(value, str):
            text = f"<text:p>{escape(value)}</text:p>"
            return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
        if isinstance(value, dt.date):
            return f'<table:table-cell office:value-type="date" office:date-value="{value}"/>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row>{''.join(map(cell, row or [None]))}</table:table-row>" for row in rows)
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Data">{body}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>",
    }
    return Upload("cohort.ods", zipped(members))


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def read_like(source, columns, options=None, rename=None):
    """As a later file is read, where no study is at hand."""
    options, mapping = options or ReadOptions(), FileMapping(columns=rename or {})
    raw = open_table(source, options, {name_key(mapping.columns.get(c.name, c.name)) for c in columns})
    rows = read_rows(raw, columns, mapping, options, {})
    rows.refuse()
    return rows
