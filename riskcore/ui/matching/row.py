"""One row of the matching table: the file's column, its codes or unit, and what to do about a doubt."""

from functools import partial
from typing import Any

import streamlit as st

from riskcore.analysis.harmonise.mapping import FileMapping
from riskcore.analysis.harmonise.review import ColumnMatch
from riskcore.analysis.harmonise.units import other_units
from riskcore.analysis.patient.entry import read_number
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import count, number_text
from riskcore.data.cohort.columns.levels import level_key
from riskcore.output.wording import matching as wording
from riskcore.ui.matching.editor import MappingEditor
from riskcore.ui.matching.spreads import spreads
from riskcore.ui.text import md

WIDTHS = (2, 2.6, 3, 5)
#: No level can be empty.
_UNKNOWN = ""


def row(editor: MappingEditor, line: ColumnMatch) -> None:
    column, name = line.column, line.column.name
    title, theirs, reading, both = st.columns(WIDTHS, vertical_alignment="center", wrap=False)
    title.markdown(f"**{md(column.title)}**")
    with theirs:
        editor.field(
            st.selectbox,
            md(column.title),
            f"column/{name}",
            line.theirs,
            partial(_choose, editor, name),
            options=editor.header,
            index=None,
            placeholder="Not in this file",
            label_visibility="collapsed",
        )
    said = wording.reading(line, editor.mapping)
    with reading, st.container(horizontal=True, vertical_alignment="center", gap="xxsmall", wrap=False):
        st.caption(md(said))
        if said and not line.asks_meanings and (column.kind != "text" or len(line.counts) <= 12):
            _change_box(editor, line)
    if line.theirs and column.kind not in ("identifier", "date"):
        both.html(spreads(line))
    _doubts(editor, line)
    if line.asks_meanings:
        with st.container(horizontal=True):
            _values(editor, line)


def _change_box(editor: MappingEditor, line: ColumnMatch) -> None:
    """The box in which codes and unit are set. Its label stays the same, or it would close at each change."""
    box = st.popover(
        "Change", type="tertiary", key=f"{editor.key}/reading/{line.column.name}", on_change="rerun"
    )
    if box.open:  # a field that is told its value while out of sight does not show it
        with box:
            if line.column.kind == "numeric":
                _unit(editor, line)
            _values(editor, line)


def _choose(editor: MappingEditor, name: str, theirs: str | None) -> None:
    """Take another of the file's columns, and forget the codes and the unit of the last."""
    said = FileMapping(absent=(name,)) if theirs is None else FileMapping(columns={name: theirs})
    editor.change(editor.whole.without([name]).plus(said))


def _doubts(editor: MappingEditor, line: ColumnMatch) -> None:
    name = line.column.name
    remedies = {wording.proposal(each.remedy): each.remedy for each in line.open if each.remedy}
    confirmable = any(each.confirmable for each in line.open)
    confirmed = name in editor.whole.confirmed
    if not (line.open or confirmed):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if line.open:
            st.warning(md(" ".join(doubt.notice.message for doubt in line.open)), icon=":material/warning:")
        for label, remedy in remedies.items():
            editor.button(label, f"accept/{name}/{label}", partial(editor.add, remedy))
        if line.theirs is None and remedies:
            editor.button("The file does not have it", f"absent/{name}", partial(_choose, editor, name, None))
        if (confirmable or confirmed) and not line.asks_meanings:
            editor.field(
                st.checkbox,
                "It is right as it is",
                f"confirmed/{name}",
                confirmed,
                lambda sure: editor.change(
                    editor.whole.without([name], "confirmed").plus(
                        FileMapping(confirmed=(name,) if sure else ())
                    )
                ),
            )


def _unit(editor: MappingEditor, line: ColumnMatch) -> None:
    column, name = line.column, line.column.name

    def convert(**said: Any) -> None:
        editor.change(editor.whole.without([name], "units", "factors").plus(FileMapping(**said)))

    def multiply(text: str) -> None:
        factor = read_number(text, "The factor") if text.strip() else 1
        if factor <= 0:
            raise RiskcoreError("The factor must be above 0. Type another.")
        convert(factors={} if factor == 1 else {name: factor})

    unit, factor = editor.mapping.units.get(name), editor.mapping.factors.get(name)
    if column.unit:
        editor.field(
            st.selectbox,
            "The file’s unit",
            f"unit/{name}",
            unit,
            lambda chosen: convert(units={name: chosen} if chosen else {}),
            options=list(dict.fromkeys(filter(None, (unit, *other_units(column))))),
            index=None,
            placeholder=f"{column.unit}, as in the study",
        )
    label = "Or multiply its numbers by" if column.unit else "Multiply its numbers by"
    editor.field(st.text_input, label, f"factor/{name}", number_text(factor) if factor else "", multiply)


def _values(editor: MappingEditor, line: ColumnMatch) -> None:
    column, name = line.column, line.column.name
    if not line.counts:
        return
    is_converted = name in (*editor.mapping.units, *editor.mapping.factors)
    said = {level_key(text): to for text, to in editor.mapping.values.get(name, {}).items()}

    def mean(text: str, meant: str | None) -> None:
        if column.kind == "numeric" and meant:
            meant = number_text(read_number(meant, f"What “{text}” stands for"))
        # All the values are then pinned as they stand, so that none changes its meaning unseen.
        now = {each: None if to is None else wording.meaning(to) for each, to in line.read.items()}
        if line.asks_meanings:  # but for those that have yet to be explained
            now = {each: to for each, to in now.items() if to is not None}
        editor.add(FileMapping(values={name: ({} if is_converted else now) | {text: meant or None}}))

    for text, rows in line.counts.items():
        label, key = f"“{md(text)}” ({count(rows, 'row')}) stands for", f"value/{name}/{text}"
        read = _UNKNOWN if line.read[text] is None else wording.meaning(line.read[text])
        is_asked = line.asks_meanings and not read and level_key(text) not in said
        if column.kind == "numeric" and not line.asks_meanings:
            read = said.get(level_key(text), text) or "" if is_converted and read else read
            editor.field(st.text_input, label, key, read, partial(mean, text), placeholder="Unknown")
        else:
            editor.field(
                st.selectbox,
                label,
                f"{key}/among/{line.asks_meanings}",
                None if is_asked else read,
                partial(mean, text),
                options=list(dict.fromkeys((*line.choices(text), read, _UNKNOWN))),
                format_func=lambda level: level or "Unknown",
                index=None if line.asks_meanings else 0,
                placeholder="Say what it means",
                width=240 if line.asks_meanings else "stretch",
            )
    if name in editor.whole.values:
        undone = editor.whole.without([name], "values")
        editor.button("Undo these", f"undo/{name}", partial(editor.change, undone), type="tertiary")
