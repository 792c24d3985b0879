"""What both the tests and the package's doctests need."""

import doctest

import pandas as pd
import pytest

import riskcore


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("RISKCORE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def example_study():
    """The names that `run_study`'s example leaves behind, on which the other examples build."""
    names = {"riskcore": riskcore}
    for example in doctest.DocTestParser().get_examples(riskcore.run_study.__doc__):
        exec(example.source, names)
    return {name: names[name] for name in ("table", "study")}


@pytest.fixture(autouse=True)
def doctest_names(request, doctest_namespace):
    doctest_namespace.update(riskcore=riskcore, pd=pd)
    if request.node.name.startswith("riskcore.api."):
        doctest_namespace.update(request.getfixturevalue("example_study"))
