"""Files, folders, ZIPs and uploads, in any order and under any names."""

import io
import pickle
import zipfile

import pytest
from pydicom import Dataset, uid

from riskcore import RiskcoreError
from riskcore.data.cohort import Upload
from riskcore.data.dose import DoseOptions, limits, read_curves, reading
from riskcore.data.dose.files import list_files
from tests.data.dose.plans import files, plan, read, said, text


def zipped(uploads, name="plans.zip"):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for upload in uploads:
            archive.writestr(upload.name, upload.data)
    return Upload(name, data.getvalue())


@pytest.fixture(scope="module")
def plans():
    return plan().files() + plan("p2", gy=40).files()


def test_neither_names_nor_order_nor_packing_nor_images_nor_copies_matter(plans, tmp_path):
    image = Dataset()
    image.update({"SOPClassUID": uid.CTImageStorage, "SOPInstanceUID": "1.2", "Modality": "CT"})
    mixed = [Upload(f"{at}.txt", each.data) for at, each in enumerate(plans[::-1] + files(image) + plans[:2])]
    for upload in mixed[:4]:
        (tmp_path / upload.name).write_bytes(upload.data)
    (tmp_path / "rest").write_bytes(zipped(mixed[4:]).data)
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    expected = read(plans)
    assert (len(expected[0]), expected[1]) == (2, [])
    assert read(mixed) == read([zipped(mixed)]) == read([tmp_path]) == expected


def test_workers_give_the_same_curves_and_report_progress(plans, monkeypatch):
    monkeypatch.setattr(reading, "_WORTH_WORKERS", 0)
    steps = []
    assert read_curves([zipped(plans)], DoseOptions(), 2, steps.append) == read(plans)
    assert (steps[-1].stage, steps[-1].fraction) == ("Reading the doses", 1)


def test_a_worker_is_sent_only_its_own_part_of_an_uploaded_zip(plans):
    archive = zipped(plans)
    for file in list_files([archive]):
        assert len(sent := pickle.dumps(file)) < len(archive.data) / 2
        assert pickle.loads(sent).read() == file.read()


def test_reading_can_be_cancelled_part_of_the_way():
    tables, steps = (
        [each for at in range(20) for each in text("Dose [Gy],Heart\n0,100\n9,0", f"{at}.csv")],
        [],
    )

    def cancel(progress):
        steps.append(progress)
        if len(steps) > 2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        read_curves(tables, DoseOptions(), 1, cancel)
    assert 0 < steps[-1].fraction < 0.5


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_FILES", 1), ("MAX_FILE_BYTES", 1000), ("ANY_ZIP_BYTES", 1000)]
)
def test_a_zip_past_a_limit_is_refused_before_it_is_unpacked(limit, value, monkeypatch):
    archive = zipped([Upload("a", bytes(1_000_000)), Upload("b", b"")])
    monkeypatch.setattr(limits, limit, value)
    monkeypatch.delattr(zipfile, "ZipExtFile")
    with pytest.raises(RiskcoreError, match="which is the limit"):
        read([archive])


def test_other_files_are_named_and_passed_over(plans):
    others = [Upload("cut.zip", zipped(plans).data[:900]), Upload("scan.pdf", b"%PDF-1"), Upload("none", b"")]
    outer = zipped([zipped(plans, "inner.zip"), *text("id,age\n1,50\n2,60", "ages.csv")])
    curves, notices = read([*plans, *others, outer, plan("p3").files()[1]])
    assert len(curves) == 2
    for name in ("cut.zip", "scan.pdf", "none", "inner.zip", "ages.csv"):
        assert sum(f'{name}": left out' in notice.message for notice in notices) == 1
    assert '"p3"' in said(notices, "dose_left_out.no_dose")
