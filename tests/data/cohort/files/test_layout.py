"""Finding the table in a file, in each format, and refusing what is no table."""

import datetime as dt
import gzip
import io
import zipfile

import pandas as pd
import pyreadstat
import pytest

from riskcore.base.errors import RiskcoreError
from riskcore.data.cohort import ReadOptions, Upload, limits, match_level, read_cohort
from tests.data.cohort.helpers import codes, kinds, notice, ods, read, read_like, upload, values, xlsx, zipped

HEAD, BODY = "id,age,sex\n", "1,61,female\n2,47,male\n3,55,male\n"


def assert_clean(cohort):
    assert cohort.table.to_dict("list") == {
        "id": ["1", "2", "3"],
        "age": [61, 47, 55],
        "sex": ["female", "male", "male"],
    }


@pytest.mark.parametrize(
    "text",
    [
        f"Audit of 2021\n\n{HEAD}{BODY}",
        f"Audit, breast unit\n{HEAD}{BODY}",
        f"Audit, breast unit, second round\n\n{HEAD}{BODY}",
        f"Exported:,2021-06-05\nRows:,3\n{HEAD}{BODY}",
        f"sep=,\n{HEAD}{BODY}",
        f"```csv\n{HEAD}{BODY}```\n",
        f",Patient,\n{HEAD}{BODY}",
        f"{HEAD},years,\n{BODY}",
        f"{HEAD},-,\n{BODY}",
        HEAD + BODY.replace("female", "female\0"),
        f"{HEAD}Patient number,Age at entry,Sex at birth\n{BODY}",
        f"{HEAD}{BODY}Total,163,\n",
        f"{HEAD}{BODY}\nCollected by hand, in May\n",
        f"{HEAD}1,61,female\n,,\n{HEAD}2,47,male\n3,55,male\n,,\n",
        (HEAD + BODY).replace("\n", ",\r"),
        (HEAD + BODY).replace(",", " , "),
    ],
)
def test_what_surrounds_the_table_is_left_out(text):
    cohort = read(text)
    assert_clean(cohort)
    again = ReadOptions(header_row=cohort.header_row, header_rows=cohort.header_rows)
    assert_clean(read_cohort(upload(text), again))


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (f"{HEAD}{BODY}\n4,,\n", 4),
        (f"{HEAD}\n{BODY}", 3),
        ("id,age,sex\nA1,pending,male\nA2,50,male\nA3,60,female\n", 3),
        ("arm,sex\nactive,male\n\nplacebo,female\nactive,male\n", 3),
        ("id,age,sex\nA1,,male\n\nA2,,female\nA3,60,female\nA4,50,male\n", 4),
        (",arm,age\nr1,active,NA\nr2,placebo,50\nr3,active,60\n", 3),
        ("resection,age\npartial,50\nsubtotal,60\ntotal,70\n", 3),
        ("arm,sex,age\nactive,male,50\nplacebo,female,60\n\nbest supportive care,male,\n", 3),
        ("age\n50\n60\n", 2),
    ],
)
def test_no_patient_is_taken_for_a_header_or_a_note(text, rows):
    cohort = read(text)
    assert (cohort.header_row, len(cohort.table)) == (1, rows)


def test_a_file_from_a_european_excel():
    text = "Contrôle, unité A;;\n;;\nid;Hémoglobine (g/dL);Côté\n1;12,5;droit\n;;\n2;9,75;gauche\n"
    cohort = read_cohort(upload(text, "cp1252"))
    assert values(cohort, "Hémoglobine (g/dL)") == [12.5, 9.75]
    assert (cohort.columns[1].label, cohort.columns[1].unit) == ("Hémoglobine", "g/dL")
    assert (cohort.header_row, list(cohort.table.index)) == (3, [4, 6])


def test_a_file_with_no_header():
    assert notice(read(BODY), "header_doubtful").severity == "warning"
    assert values(read_cohort(upload(BODY), ReadOptions(header_row=0)), "Column 2") == [61, 47, 55]


def test_a_short_row_is_named():
    assert "row 5" in notice(read(f"{HEAD}{BODY}4,70\n"), "uneven_rows").message


def test_sheets_two_header_rows_and_merged_cells():
    visits = [
        ["Trial"],
        [None, None, "Day 1", None, "Day 2", None],
        ["id", "ward", "HR", "dose", "HR", "dose"],
        [1, "east", 70, 1.234, 72, "2,5"],
        [2, None, 80, 2.345, 82, 3],
    ]
    file = xlsx(merge=["B4:B5"], Notes=[["a long note", "more"]] * 30, Visits=visits)
    cohort = read_cohort(file)
    assert (cohort.sheet, cohort.sheets, cohort.header_row, cohort.header_rows) == (
        "Visits",
        ("Notes", "Visits"),
        2,
        2,
    )
    assert cohort.table.loc[5].to_dict() == {
        "id": "2", "ward": "east", "Day 1 HR": 80, "Day 1 dose": 2.345, "Day 2 HR": 82, "Day 2 dose": 3
    }  # fmt: skip
    assert list(read_cohort(file, ReadOptions(header_row=3)).table)[2:] == [
        "HR",
        "dose",
        "HR (2)",
        "dose (2)",
    ]
    with pytest.raises(RiskcoreError, match=r'no sheet "Labs".*"Visits"'):
        read_cohort(file, ReadOptions(sheet="Labs"))


@pytest.mark.parametrize("extension", ["sav", "dta"])
def test_labels_and_declared_missing_values(tmp_path, extension):
    frame = pd.DataFrame({"died": [1.0, 2, 2, 9], "grade": [3.0, 1, 2, 1], "w": [1.234, 2.345, 999, 3.456]})
    labels = {"died": {1: "yes", 2: "no", 9: "Unknown"}, "grade": {1: "well", 2: "fair", 3: "poor"}}
    declared = {"missing_ranges": {"w": [{"lo": 900, "hi": 999}]}} if extension == "sav" else {}
    path = tmp_path / f"trial.{extension}"
    write = getattr(pyreadstat, f"write_{extension}")
    write(frame, path, column_labels={"w": "Birth weight (kg)"}, variable_value_labels=labels, **declared)
    cohort = read_cohort(path)
    died = cohort.column("died")
    assert (died.levels, values(cohort, "died")) == (("no", "yes"), ["yes", "no", "no", None])
    assert [match_level(code, died.levels, died) for code in ("1", "2.0", "0")] == ["yes", "no", None]
    assert cohort.column("grade").levels == ("well", "fair", "poor")
    assert (cohort.column("w").label, cohort.column("w").unit) == ("Birth weight", "kg")
    assert values(cohort, "w")[2] == (None if declared else 999)
    later = read_like(upload("died,grade,w\n2,3,950\n9,Well,3\n"), cohort.columns)
    assert (values(later, "died"), values(later, "grade")) == (["no", None], ["poor", "well"])
    assert values(later, "w") == [None if declared else 950, 3]


def test_frames_and_parquet():
    frame = pd.DataFrame(
        {
            "mrn": [12345678901234567, 12345678901234568],
            "size": pd.Categorical(["tiny", "big"], ["tiny", "big"], ordered=True),
            "dose": pd.array([1.1, None], "Float32"),
            "seen": [dt.date(2021, 6, 5), None],
            "smoker": [True, False],
        }
    ).set_index("mrn")
    for source in (frame, Upload("cohort.parquet", frame.to_parquet())):
        cohort = read_cohort(source)
        assert list(kinds(cohort).values()) == ["identifier", "categorical", "numeric", "date", "categorical"]
        assert values(cohort, "mrn") == ["12345678901234567", "12345678901234568"]
        assert (cohort.column("size").levels, values(cohort, "dose")) == (("tiny", "big"), [1.1, None])


def test_compressed_and_misnamed_files():
    data = (HEAD + BODY).encode()
    assert_clean(read_cohort(Upload("a.csv.gz", gzip.compress(data))))
    assert_clean(read_cohort(Upload("a.zip", zipped({"export/a.csv": data, "__MACOSX/._a.csv": b"x"}))))
    assert_clean(read_cohort(Upload("a.xls", data)))


def test_rows_of_one_patient_are_counted_and_can_be_merged():
    file = upload("record_id,age,crp\n1,61,\n1,,5\n1,,9\n2,47,3\n")
    assert "4 rows hold 2 patients" in notice(read_cohort(file), "repeated_ids").message
    merged = read_cohort(file, ReadOptions(merge_rows_by="record_id"))
    assert merged.table.to_dict("list") == {"record_id": ["1", "2"], "age": [61, 47], "crp": [5, 3]}
    assert '"crp"' in notice(merged, "rows_merged").message
    assert "repeated_ids" not in codes(merged)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", b"", "is empty"),
        ("a.csv", b"\n,,\n \n", "is empty"),
        ("a.csv", b"id,age\n", "no patients"),
        ("a.csv", b"id,x,y\n1,2,3\n2,2,5,3\n3,4,5\n", "Row 3 has 4 cells"),
        ("a.csv", b'id,x,y\n1,"tall,3\n2,b,5\n3,c,5\n4,d,6\n', "in row 2 is never closed"),
        ("a.csv", b'id,x,y\n1,a,3\n2,"b,5\n3,c,5', "in row 3 is never closed"),
        ("a.csv", b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(range(256)), "cannot be read"),
        ("a.xls", b"<html><table></table></html>", "web page"),
        ("a.xlsx", b"PK\x03\x04 cut short", "cannot be read"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(600), "cannot be read"),
        ("a.sav", b"$FL2 cut short", "cannot be read"),
        ("a.dta", b"not Stata", "cannot be read"),
        ("a.parquet", b"PAR1\x15 cut short", "cannot be read"),
        ("a.gz", gzip.compress(b"a,b\n1,2\n")[:-9], "cannot be read"),
        ("a.zip", zipped({"a.csv": "a\n1", "b.csv": "b\n2"}), "holds 2 tables"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(name, data, message):
    with pytest.raises(RiskcoreError, match=message):
        read_cohort(Upload(name, data))


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(RiskcoreError, match="cannot be opened"):
        read_cohort(tmp_path / "absent.csv")


def test_limits(monkeypatch):
    with pytest.raises(RiskcoreError, match="more than 1,000,000 rows"):
        read("x\n" + "1\n" * 1_100_000)
    with pytest.raises(RiskcoreError, match="5,001 columns"):
        read(",".join(f"c{n}" for n in range(5001)) + "\n" + "1," * 5000 + "1\n")
    with pytest.raises(RiskcoreError, match="more than 5,000 columns"):
        read("1," * 1_000_000)
    monkeypatch.setattr(limits, "MAX_BYTES", 1_000_000)
    large = b"x\n" + b"1" * 2_000_000
    for data, verb in (
        (large, "is"),
        (gzip.compress(large), "unpacks to"),
        (zipped({"a.csv": large}), "unpacks to"),
    ):
        with pytest.raises(RiskcoreError, match=f"{verb} more than 1 MB"):
            read_cohort(Upload("a.csv", data))


def test_a_stray_cell_far_away_is_refused_before_the_sheet_is_loaded():
    with zipfile.ZipFile(io.BytesIO(xlsx(Data=[["a", "b"], [1, 2], [3]]).data)) as book:
        members = {name: book.read(name) for name in book.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    members[sheet] = members[sheet].replace(b'r="A3"', b'r="ZZ90000"').replace(b'r="3"', b'r="90000"')
    with pytest.raises(RiskcoreError, match="90,000 rows by 702 columns"):
        read_cohort(Upload("a.xlsx", zipped(members)))


@pytest.mark.parametrize("filled", [True, False])
def test_repeated_rows_of_an_ods_sheet_count_only_where_they_hold_values(filled):
    with zipfile.ZipFile(io.BytesIO(ods([["a", "b"], [1, 2]]).data)) as book:
        members = {name: book.read(name).decode() for name in book.namelist()}
    value = 'office:value-type="float" office:value="1"' if filled else ""
    cell = f'<table:table-cell {value} table:number-columns-repeated="1000"/>'
    row = f'<table:table-row table:number-rows-repeated="90000">{cell}</table:table-row>'
    members["content.xml"] = members["content.xml"].replace("</table:table>", f"{row}</table:table>")
    file = Upload("a.ods", zipped(members))
    if filled:
        with pytest.raises(RiskcoreError, match="90,002 rows by 1,000 columns"):
            read_cohort(file)
    else:
        assert read_cohort(file).table.shape == (1, 2)


def test_commas_in_names_above_decimal_commas():
    cohort = read("Weight, kg;Height, m;died\n71,5;1,82;no\n63,5;1,65;yes\n")
    assert list(cohort.table) == ["Weight, kg", "Height, m", "died"]
    assert cohort.table["Height, m"].tolist() == [1.82, 1.65]


def test_a_file_that_fits_two_separators_asks_which():
    text = "Weight, kg;Height, m\n71,5;1,82\n63,5;1,65\n"
    assert any("choose that separator" in each.message for each in read(text).notices)
    cohort = read_cohort(Upload("a.csv", text.encode()), ReadOptions(separator=";"))
    assert cohort.table.to_dict("list") == {"Weight, kg": [71.5, 63.5], "Height, m": [1.82, 1.65]}


def test_accented_capitals_in_utf8():
    header = "PATIENT_ID,AGE,SEX,CREATININE,DOSE_GY,PLATELETS,TREATED,STAGE,SMOKER,CÔTÉ,CRP,OUTCOME"
    assert (
        "CÔTÉ"
        in read(f"{header}\n003,38,female,73.0,30.2,236,2021-04-28,stage III,false,gauche,,yes\n").table
    )


def test_headings_written_above_every_name():
    cohort = read("Day 1,Day 1,Day 2,Day 2\nHR,BP,HR,BP\n70,120,72,125\n80,130,82,135\n")
    assert values(cohort, "Day 2 HR") == [72, 82]


def test_a_sas_transport_file_whole_and_cut_short(tmp_path):
    pyreadstat.write_xport(pd.DataFrame({"DOSE": [0, 2.5] * 20}), tmp_path / "a.xpt", column_labels=["Dose"])
    assert values(read_cohort(tmp_path / "a.xpt"), "DOSE") == [0, 2.5] * 20
    with pytest.raises(RiskcoreError, match="damaged"):
        read_cohort(Upload("a.xpt", (tmp_path / "a.xpt").read_bytes()[:-100]))


def test_a_million_empty_rows_below_the_table_are_not_counted():
    assert_clean(read(HEAD + BODY + ",,\r\n" * 1_048_572))
