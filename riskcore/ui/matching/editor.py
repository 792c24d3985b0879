"""The mapping that the user is making for one upload. Every change is kept with the study at once."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import streamlit as st

from riskcore.analysis.harmonise.codebook import codebook
from riskcore.analysis.harmonise.file import HarmonisedFile
from riskcore.analysis.harmonise.mapping import FileMapping
from riskcore.base.errors import RiskcoreError
from riskcore.data.cohort.columns.labels import name_key
from riskcore.store.mappings import LONGEST_NAME, KeptMapping, keep_mapping, mappings
from riskcore.ui import undo
from riskcore.ui.state import hold
from riskcore.ui.text import md

#: A file is like an earlier one if they share this much of their columns.
ALIKE = 0.8


@dataclass
class MappingEditor:
    key: str
    file_name: str
    header: tuple[str, ...]
    #: The study that keeps it. None for a guest, whose mapping ends with the session.
    study_id: str | None
    #: All of it, which may name columns that this file lacks.
    whole: FileMapping = field(default_factory=FileMapping)
    #: The name under which it is kept, and whether that mapping was there before this upload.
    name: str | None = None
    inherited: bool = False
    #: The columns in the order in which they are shown, which stays while they are put right.
    order: list[str] = field(default_factory=list)
    #: The file as it is now read, and what came from a kept mapping or a mapping file, and so not from it.
    file: HarmonisedFile | None = None
    known: FileMapping = field(default_factory=FileMapping)

    @property
    def keepable(self) -> FileMapping:
        """What the study keeps of it, which is no value of a few patients."""
        return codebook(self.whole, self.file, self.known) if self.file else self.whole

    @property
    def mapping(self) -> FileMapping:
        """The mapping, less whatever it says of columns that this file lacks."""
        keys = set(map(name_key, self.header))
        return self.whole.without([n for n, own in self.whole.columns.items() if name_key(own) not in keys])

    def kept(self) -> dict[str, KeptMapping]:
        return readable_mappings(self.study_id)

    def alike(self) -> list[str]:
        return [name for name, each in self.kept().items() if each.likeness(self.header) >= ALIKE]

    def recognise(self) -> None:
        """Use the one kept mapping whose own column names the file has. The study's could be anyone's."""
        kept, keys = self.kept(), set(map(name_key, self.header))
        alike = self.alike()
        alike = [name for name in alike if keys & set(map(name_key, kept[name].matching.columns.values()))]
        if len(alike) == 1:
            self.use(alike[0])

    def use(self, name: str | None) -> None:
        found = self.kept().get(name or "")
        self.whole, self.name = (found.matching, name) if found else (FileMapping(), None)
        self.inherited, self.known = found is not None, self.whole

    def change(self, whole: FileMapping) -> None:
        self.whole = whole
        if not self.study_id:
            return
        kept = self.kept()
        earlier = kept[self.name].header if self.name in kept else ()
        name = self.name or _free_name(self.file_name, list(kept))
        header = tuple(dict.fromkeys((*earlier, *self.header)))
        is_empty = (whole := self.keepable) == FileMapping() and not self.inherited
        keep_mapping(self.study_id, name, None if is_empty else KeptMapping(matching=whole, header=header))
        self.name = None if is_empty else name

    def add(self, more: FileMapping) -> None:
        self.change(self.whole.plus(more))

    def rename(self, typed: str) -> None:
        """A mapping that was there before stays too, so that one hospital's can start from another's."""
        name, before = " ".join(typed.split()), self.name
        if not (self.study_id and before) or name == before:
            return
        if name in self.kept():
            raise RiskcoreError(f"The name “{name}” is taken. Choose another.")
        self.name = keep_mapping(self.study_id, name, KeptMapping(matching=self.keepable, header=self.header))
        if not self.inherited:
            keep_mapping(self.study_id, before, None)
        self.inherited = False

    def forget(self) -> None:
        study_id, name = self.study_id, self.name
        if study_id and name and (kept := self.kept().get(name)):
            keep_mapping(study_id, name, None)
            undo.offer(f"the mapping “{name}”", lambda: self.use(keep_mapping(study_id, name, kept)))
        self.use(None)

    def field(
        self,
        widget: Callable[..., Any],
        label: str,
        name: str,
        value: Any,
        change: Callable[[Any], None],
        **more: Any,
    ) -> None:
        """A widget that shows `value`, and gives `change` what the user puts in its place."""
        key = f"{self.key}/{name}"
        hold(key, value)
        widget(label, key=key, on_change=lambda: _telling(change, st.session_state[key]), **more)

    def button(self, label: str, name: str, action: Callable[[], None], **more: Any) -> None:
        st.button(md(label), f"{self.key}/{name}", on_click=_telling, args=(action,), **more)


def readable_mappings(study_id: str | None) -> dict[str, KeptMapping]:
    """A damaged store of mappings keeps nobody from a risk. It is reported when one is to be kept."""
    with suppress(RiskcoreError):
        return mappings(study_id) if study_id else {}
    return {}


def _telling(action: Callable[..., None], *arguments: Any) -> None:
    try:
        action(*arguments)
    except RiskcoreError as error:
        st.toast(md(error), icon=":material/error:", duration="long")


def _free_name(file_name: str, taken: Sequence[str]) -> str:
    stem = " ".join(file_name.split())[: LONGEST_NAME - 10].strip() or "Mapping"
    return next(name for n in count(1) if (name := f"{stem} ({n})" if n > 1 else stem) not in taken)
