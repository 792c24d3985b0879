"""A manuscript's figures as pictures: for the Word file, and as files for print."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from riskcore.analysis.explanation.response import Response
from riskcore.analysis.study import ReleasedStudy, require_released
from riskcore.data.cohort import to_csv
from riskcore.output.reports.paper.draft import Plate
from riskcore.output.reports.paper.manuscript import manuscript
from riskcore.store import Record


def _drawn(plate: Plate, dots: dict[str, int], title: str) -> dict[str, bytes]:
    from riskcore.output.charts.printing import pictures  # Matplotlib is slow to import

    return pictures([(each.title, each.figure) for each in plate.panels], dots, title, plate.synthetic)


def picture(plate: Plate) -> bytes:
    """A PNG to stand above its caption, which has its title."""
    return _drawn(plate, {"png": 300}, "")["png"]


def figure_files(study: ReleasedStudy, record: Record, curve: Response | None = None) -> bytes:
    """A ZIP with each figure under its title, as a PDF and a PNG, the table behind it, and the captions."""
    require_released(study)
    plates = manuscript(study, record, curve).figures
    with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for plate in plates:
            stem = plate.label.lower().replace(" ", "-")
            for kind, content in _drawn(plate, {"pdf": 600, "png": 600}, plate.heading).items():
                archive.writestr(f"{stem}.{kind}", content)
            for panel in plate.panels:
                archive.writestr(f"{stem}{panel.title[:1].lower()}.csv", to_csv(panel.data))
        archive.writestr("captions.txt", "\n".join(f"{each.heading}\n{each.caption}\n" for each in plates))
    return file.getvalue()
