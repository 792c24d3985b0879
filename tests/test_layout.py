"""The shape of the repository."""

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
