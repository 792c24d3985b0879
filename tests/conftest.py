from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real cohorts and reference values, which are not ours to ship."""
    if not SHARED.is_dir():
        pytest.skip("the reference data in ../shared is absent")
    return SHARED


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("RISKCORE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
