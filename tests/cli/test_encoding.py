import json
from pathlib import Path

from tests.cli.test_commands import command  # noqa: F401


def test_an_encoding_is_asked_for_and_chosen(command):  # noqa: F811
    Path("other.csv").write_bytes("Пол;Возраст\nм;50\nж;51\n".encode("cp1251"))
    assert "encoding_assumed" in command("inspect other.csv --json")[1]
    assert json.loads(command("inspect other.csv --json --encoding cp1251")[1])["columns"][0]["name"] == "Пол"
    assert "is no encoding" in command("inspect other.csv --encoding russian")[2]
