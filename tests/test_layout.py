"""The shape of the repository."""

import re
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
MOST_FILES = 20


@pytest.mark.parametrize("top", ["riskcore", "tests", "pages", "benchmarks", "docs"])
def test_no_folder_is_crowded(top):
    files = [path for path in (ROOT / top).rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    sizes = Counter(str(path.parent.relative_to(ROOT)) for path in files)
    assert sizes
    assert {folder: size for folder, size in sizes.items() if size > MOST_FILES} == {}


def test_every_link_in_the_manual_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    links = [
        (page, page.parent / path if path else page, anchor)
        for page in (ROOT / "README.md", *(ROOT / "docs").rglob("*.md"))
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8"))
    ]
    assert links
    assert [
        (page.name, target.name, anchor)
        for page, target, anchor in links
        if not target.exists() or (anchor and anchor not in anchors(target))
    ] == []
