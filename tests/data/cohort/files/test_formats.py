"""What a file's format says beyond its values: dates, precision, hidden cells and the encoding."""

import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from riskcore import RiskcoreError
from riskcore.data.cohort import Column, ReadOptions, Upload, read_cohort
from riskcore.data.cohort.files.statistical import _as_typed
from tests.data.cohort.helpers import codes, column_of, notice, ods, read, read_like, upload, values, zipped

DAY = 20148  # 1 March 2015, in days from 1960
SECOND = (pd.Timestamp("2015-03-01").date() - pd.Timestamp("1582-10-14").date()).days * 86400


def written(tmp_path, kind, table, **options):
    path = tmp_path / f"cohort.{kind}"
    getattr(pyreadstat, "write_xport" if kind == "xpt" else f"write_{kind}")(table, path, **options)
    return path


@pytest.mark.parametrize(
    ("kind", "shown", "number", "date"),
    [
        ("dta", "%tdMonth_dd,_CCYY", DAY, "2015-03-01"),
        ("dta", "%-td", DAY, "2015-03-01"),
        ("dta", "%tCDDmonCCYY_HH:MM", DAY * 864e5 + 36e5, "2015-03-01 01:00"),
        ("dta", "%tm", 55 * 12 + 2, "2015-03-01"),
        ("dta", "%tq", 55 * 4 + 1, "2015-04-01"),
        ("dta", "%tw", 55 * 52 + 1, "2015-01-08"),
        *(("xpt", shown, DAY, "2015-03-01") for shown in ("DDMMYYP10.", "MONYY7.", "WORDDATX.", "EURDFDE9.")),
        ("xpt", "E8601DT19.", DAY * 86400, "2015-03-01"),
        ("xpt", "DTDATE9.", DAY * 86400, "2015-03-01"),
        *(("sav", shown, SECOND, "2015-03-01") for shown in ("EDATE10", "MOYR8", "QYR8", "DATETIME20")),
    ],
)
def test_dates_follow_the_files_own_format(tmp_path, kind, shown, number, date):
    table = pd.DataFrame({"x": [number, np.nan], "n": [1.0, 2.0]})
    cohort = read_cohort(written(tmp_path, kind, table, variable_format={"x": shown}))
    assert values(cohort) == [pd.Timestamp(date), None]


def test_a_study_that_took_such_dates_as_numbers_still_gets_them(tmp_path):
    path = written(tmp_path, "dta", pd.DataFrame({"x": [float(DAY)]}), variable_format={"x": "%tdDD/NN/CCYY"})
    assert values(read_like(path, [Column(name="x", kind="numeric", label="x")])) == [DAY]


def test_a_labelled_code_for_not_assessed_is_off_the_scale(tmp_path):
    labels = {"x": {0: "clear", 1: "faint", 2: "brisk", 9: "niet gezien"}}
    path = written(tmp_path, "sav", pd.DataFrame({"x": [0, 1, 2, 9] * 3}), variable_value_labels=labels)
    cohort = read_cohort(path)
    assert cohort.column("x").off_scale == ("niet gezien",)
    assert values(read_cohort(path, ReadOptions().accept(cohort.proposals[0]))).count(None) == 3


def test_single_precision_keeps_its_decimals(tmp_path):
    typed = [0.7, 1.3, 101.25, 2.3]
    wide = np.float32(typed).astype(float)
    assert values(read_cohort(written(tmp_path, "sav", pd.DataFrame({"x": wide})))) == typed
    assert values(column_of([f"{number:.15g}" for number in wide])) == typed
    assert values(column_of([0.123456789012, 1234567.25])) == [0.123456789012, 1234567.25]
    cut = (np.array(typed).view(np.uint64) >> 32 << 32).view(float)  # as SAS keeps them in four bytes
    assert [_as_typed(float(number), 4) for number in cut] == typed


def test_hidden_cells_and_formulas_with_no_result_are_named():
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Patients")
    for row in [["id", "kg", "twice"], *([n, 60 + n, f"=2*B{n + 1}"] for n in range(1, 6))]:
        sheet.append(row)
    sheet.row_dimensions[3].hidden = sheet.column_dimensions["B"].hidden = True
    book.save(data := io.BytesIO())
    cohort = read_cohort(Upload("cohort.xlsx", data.getvalue()))
    assert len(cohort.table) == 5
    assert notice(cohort, "hidden_rows").rows.tolist() == [3]
    assert '"kg"' in notice(cohort, "hidden_columns").message
    assert '5 formulas with no saved result, read as gaps in "twice"' in notice(cohort, "formulas").message


def test_ods_with_merged_cells_a_hidden_row_and_a_formula():
    rows = [["id", "ward", "kg"], [1, "North", 61], [2, None, 62], [3, "South", None], [4, "South", 64]]
    with zipfile.ZipFile(io.BytesIO(ods(rows).data)) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    xml = members["content.xml"].replace("><text:p>North", ' table:number-rows-spanned="2"><text:p>North')
    xml = xml.replace("<table:table-cell/>", "<table:covered-table-cell/>", 1)
    xml = xml.replace("<table:table-cell/>", '<table:table-cell table:formula="of:=1+1"/>')
    before, _, last = xml.rpartition("<table:table-row>")
    members["content.xml"] = f'{before}<table:table-row table:visibility="filter">{last}'
    cohort = read_cohort(Upload("cohort.ods", zipped(members)))
    assert values(cohort, "ward") == ["North", "North", "South", "South"]
    assert (list(notice(cohort, "formulas").rows), list(notice(cohort, "hidden_rows").rows)) == ([4], [5])


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *{"cp1250": "Płeć", "cp1253": "Φύλο", "koi8-r": "Возраст", "cp1256": "الجنس"}.items(),
        *{
            "gb18030": "性别",
            "cp949": "성별",
            "cp932": "年齢、歳",
            "macintosh": "Größe",
            "utf-16le": "Sex",
        }.items(),
    ],
)
def test_another_script_is_asked_about_and_then_read(encoding, name):
    file = upload(f"{name},n\n1,50\n2,51\n", encoding)
    try:
        said = notice(read_cohort(file), "encoding_assumed").message
    except RiskcoreError as error:
        said = str(error)
    assert "hoose its encoding" in said
    assert "damaged" not in said
    cohort = read_cohort(file, ReadOptions(encoding=encoding))
    assert (cohort.columns[0].name, cohort.notices) == (name, ())


def test_an_old_stata_file_in_another_script(tmp_path):
    path = written(tmp_path, "dta", pd.DataFrame({"x": ["abc", "abc"], "n": [1, 2]}), version=12)
    file = Upload("old.dta", path.read_bytes().replace(b"abc", "муж".encode("cp1251")))
    assert "encoding_assumed" in codes(read_cohort(file))
    assert values(read_cohort(file, ReadOptions(encoding="cp1251"))) == ["муж", "муж"]


def test_a_wrong_encoding_is_refused_and_garbled_text_is_named():
    with pytest.raises(RiskcoreError, match="in the encoding utf-8"):
        read_cohort(upload("Größe,n\n1,2\n", "cp1252"), ReadOptions(encoding="utf-8"))
    with pytest.raises(RiskcoreError, match="no encoding"):
        ReadOptions(encoding="zip")
    assert "CrÃ©atinine" in notice(read("CrÃ©atinine,n\n1,2\n"), "garbled").message


BODY = "".join(f"P{n},{'FM'[n % 2]},{50 + n},{70 + n}\n" for n in range(12))


@pytest.mark.parametrize(
    "top",
    [
        "#Patient,Sex,Age,Weight\n#text,text,number,number\nid,sex,age,kg\n",
        "// exported,by,the,registry\nid,sex,age,kg\n",
        "id,sex,age,kg\nPatient,Sex at birth,Age in years,Weight\nCDE:20,CDE:21,CDE:22,CDE:23\n",
    ],
)
def test_rows_that_describe_the_columns_are_no_patients(top):
    table = read(top + BODY).table
    assert (list(table), len(table)) == (["id", "sex", "age", "kg"], 12)


def test_a_header_may_begin_with_a_hash():
    assert list(read("#,sex,age,kg\n" + BODY).table) == ["#", "sex", "age", "kg"]
