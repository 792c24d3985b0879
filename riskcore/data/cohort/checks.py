"""The data checks of a whole typed cohort: what is off each column's scale, and what is suspect."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from riskcore.base.formats import number_text, quoted
from riskcore.base.notices import Notice
from riskcore.data.cohort.columns.bands import bands_from_dates
from riskcore.data.cohort.columns.cells import GAP_WORDS
from riskcore.data.cohort.columns.levels import grade_of, yes_or_no
from riskcore.data.cohort.columns.numbers import to_number
from riskcore.data.cohort.columns.scales import MOST_LEVELS, Strays, find_strays
from riskcore.data.cohort.columns.suspects import Suspect, find_suspects, missing_codes
from riskcore.data.cohort.options import Override, Proposal
from riskcore.data.cohort.schema import Cohort, Column

#: Whole numbers within so many steps may be codes, as a performance status is.
MOST_STEPS = 6


def checked(cohort: Cohort, overrides: Mapping[str, Override] | None = None) -> Cohort:
    """The checks are made afresh, and their notices take the place of those that the cohort came with.

    A column that the `overrides` call numeric is not suspected of being categories.
    """
    table = cohort.table
    counts = {
        column.name: table[column.name].value_counts().to_dict()
        for column in cohort.columns
        if 0 < len(column.levels) <= MOST_LEVELS
    }
    numeric = [column.name for column in cohort.columns if column.kind == "numeric"]
    words = {text for name in numeric if name in cohort.unread for text in cohort.unread[name].unique()[:20]}
    strays = find_strays(cohort.columns, counts, words)
    columns, found = [], {}
    for column in cohort.columns:
        name, values = column.name, table[column.name]
        steps: tuple[tuple[int, float], ...] = ()
        if column.kind == "categorical":
            own = dict.fromkeys(set(column.off_scale) & set(column.levels), False) | strays.get(name, {})
            off_scale = tuple(level for level in column.levels if level in own)
            suspects = _of_levels(column, {level: own[level] for level in off_scale}, cohort)
        elif column.kind == "numeric":
            codes = [] if column.far_values == "real" else missing_codes(values.to_numpy())
            off_scale, steps = tuple(map(number_text, codes)), _steps(values.to_numpy(), codes)
            suspects = find_suspects(column, values.to_numpy())
            if (overrides or {}).get(name, Override()).kind:
                suspects = [each for each in suspects if each.notice.code != "suspect_codes"]
        else:
            off_scale, suspects = (
                (),
                find_suspects(column, values.to_numpy()) if column.kind == "date" else [],
            )
        columns.append(column.model_copy(update={"off_scale": off_scale, "steps": steps}))
        found[name] = [(notice.at(table.index[rows]), proposal) for notice, proposal, rows in suspects]
    proposals = tuple(proposal for pairs in found.values() for _, proposal in pairs)
    explained = {column.name for column in columns if _explains_mixture(column, found[column.name])}
    notices = []
    for notice in cohort.notices:
        if notice.code.startswith("suspect") or (
            notice.code == "mixed_column" and notice.column in explained
        ):
            notices += [fresh for fresh, _ in found.pop(notice.column or "", ())]
        else:
            notices.append(notice)
    notices += [fresh for pairs in found.values() for fresh, _ in pairs]
    notices = _weighed_items(_weighed_zeros(notices, cohort), cohort)
    return replace(cohort, columns=tuple(columns), notices=tuple(notices), proposals=proposals)


def _steps(values: np.ndarray, codes: list[float]) -> tuple[tuple[int, float], ...]:
    values = values[~np.isnan(values) & ~np.isin(values, codes)]
    if len(values) < 20 or not 1 <= np.ptp(values) <= MOST_STEPS or (values % 1).any():
        return ()
    steps, rows = np.unique(values, return_counts=True)
    return tuple(zip(steps.astype(int).tolist(), (rows / len(values)).round(2).tolist(), strict=True))


def _weighed_items(notices: list[Notice], cohort: Cohort) -> list[Notice]:
    """Five columns or more with the same few numbers are the items of a questionnaire, and no categories."""
    ends = {
        each: tuple(cohort.table[str(each.column)].agg(["min", "max"]))
        for each in notices
        if each.entry == "suspect_codes.few"
    }
    shared = Counter(ends.values())
    return [
        each.model_copy(update={"severity": "info"}) if each in ends and shared[ends[each]] >= 5 else each
        for each in notices
    ]


def _weighed_zeros(notices: list[Notice], cohort: Cohort) -> list[Notice]:
    """Zeros in just the rows where another column says no are a thing not given, as with a boost's size.

    Where one column has the habit of writing 0 for a gap, the few zeros of another are suspect too.
    """
    zeros = [each for each in notices if each.code == "suspect_zeros"]
    if not zeros:
        return notices
    noes = [
        (cohort.table[column.name] == level).to_numpy()
        for column in cohort.columns
        for level in column.levels[:1]
        if grade_of(level) == 0 or yes_or_no(level) is False
    ]
    unexplained = []
    for each in zeros:
        rows = cohort.table.index.isin(each.rows)
        if not any((rows != no).sum() <= 0.05 * rows.sum() for no in noes):
            unexplained.append(each)
    habit = any(each.severity == "warning" for each in unexplained)
    return [
        each.model_copy(update={"severity": "warning" if habit and each in unexplained else "info"})
        if each in zeros
        else each
        for each in notices
    ]


def _explains_mixture(column: Column, found: list[tuple[Notice, Proposal]]) -> bool:
    """Whether a warning with a proposal already names all the words among the column's numbers."""
    named = {
        level
        for notice, proposal in found
        if notice.severity == "warning"
        for level in (*proposal.override.missing_codes, *proposal.override.rename)
    }
    return bool(named) and all(level in named or to_number(level) is not None for level in column.levels)


def _of_levels(column: Column, strays: Strays, cohort: Cohort) -> list[Suspect]:
    def holding(levels: list[str]) -> np.ndarray:
        return cohort.table[column.name].isin(levels).to_numpy()

    name = column.name
    if bands := bands_from_dates(column.levels):
        notice = Notice.of("suspect_bands", name, bands=list(bands.items()))
        action = f"Read them as {quoted(bands.values())}"
        proposal = Proposal(column=name, action=action, cells=0, override=Override(rename=bands))
        return [Suspect(notice, proposal, holding(list(bands)))]
    # A word for "not known" is a level only where the user has allowed it.
    levels = [level for level in strays if level.lower() not in GAP_WORDS]
    if not levels:
        return []
    rows, meant = holding(levels), all(strays[level] for level in levels)
    cells = int(rows.sum())
    notice = Notice.of("suspect_words", name, "info" if meant else "warning", values=levels, number=cells)
    override = Override(missing_codes=tuple(levels))
    action = f"Treat {quoted(levels)} as missing"
    return [Suspect(notice, Proposal(column=name, action=action, cells=cells, override=override), rows)]
