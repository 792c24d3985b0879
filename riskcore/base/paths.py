"""Where the dashboard's own files are: in the package once installed, and beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
APP = _PACKAGE.parent if _PACKAGE.parent.joinpath("pages", "studies.py").exists() else _PACKAGE / "_app"
ASSETS = APP / "assets"
