"""The manual's links."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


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
