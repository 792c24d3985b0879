"""Stored JSON documents. Each states its format, and carries its own checksum."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any, Self

from pydantic import BaseModel, model_validator

from riskcore.base.errors import RiskcoreError
from riskcore.base.notices import Frozen
from riskcore.store import migrate
from riskcore.store.migrate import FORMAT

_CHECKSUM = "checksum"


class NewerFormat(RiskcoreError):
    pass


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _checksum(document: Mapping[str, Any]) -> str:
    """Over the document and not a model of it, so that a field added later leaves old checksums right."""
    content = {key: value for key, value in document.items() if key != _CHECKSUM}
    return digest(json.dumps(content, sort_keys=True, separators=(",", ":")).encode())


def _parsed(data: bytes) -> dict[str, Any]:
    document = json.loads(data)
    if document["format"] > FORMAT:
        raise NewerFormat
    if document["format"] < 1:
        raise ValueError
    return dict(document)


def versioned(data: bytes, name: str = "draft.json") -> dict[str, Any]:
    """A document that needs no checksum, such as a draft, as one of this version's format."""
    return migrate.document(_parsed(data), name) | {"format": FORMAT}


def verified(data: bytes, name: str) -> dict[str, Any]:
    """A document as it is stored, once its checksum is found right. `name` is its file's."""
    document = _parsed(data)
    expects_checksum = migrate.has_checksums(document["format"]) or _CHECKSUM in document
    if expects_checksum and document.get(_CHECKSUM) != _checksum(document):
        raise changed(name)
    document.pop(_CHECKSUM, None)
    return document


def migrated(data: bytes, name: str) -> dict[str, Any]:
    """A `verified` document with the fields of this version's format."""
    document = verified(data, name)
    try:
        return migrate.document(document, PurePosixPath(name).name)
    except KeyError:  # it lacks a field of the format that it states
        raise changed(name) from None


def changed(name: str) -> RiskcoreError:
    return RiskcoreError(f"Its file {name} has changed.")


def encoded(document: Mapping[str, Any]) -> bytes:
    """The bytes that `verified` reads, in the format that the document states."""
    checksum = {_CHECKSUM: _checksum(document)} if migrate.has_checksums(document["format"]) else {}
    return json.dumps({**document, **checksum}, indent=1, ensure_ascii=False).encode()


def sealed(model: BaseModel) -> bytes:
    """A model as a document of this version's format, with its checksum."""
    return encoded(json.loads(model.model_dump_json()) | {"format": FORMAT})


class Document(Frozen):
    """The base of what is written with `sealed`."""

    #: The format in which it was found.
    format: int = FORMAT

    @classmethod
    def read(cls, data: bytes, name: str) -> Self:
        return cls.model_validate(migrated(data, name))

    @model_validator(mode="before")
    @classmethod
    def _without_checksum(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """The checksum belongs to the file, and would be stale in a changed copy."""
        return {name: value for name, value in fields.items() if name != _CHECKSUM}
