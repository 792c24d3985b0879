"""Join sheets or files that share a patient id."""

from dataclasses import replace

import pandas as pd

from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import quoted
from riskcore.base.notices import Notice
from riskcore.data.cohort import limits
from riskcore.data.cohort.columns.cells import RawTable
from riskcore.data.cohort.columns.labels import distinct_labels, distinct_names
from riskcore.data.cohort.files.source import Source, load
from riskcore.data.cohort.options import ReadOptions
from riskcore.data.cohort.output import as_text
from riskcore.data.cohort.reading import read_cohort
from riskcore.data.cohort.schema import Cohort
from riskcore.data.cohort.visits.recipe import Visits


def read_visits(source: Source, options: ReadOptions | None, recipe: Visits | None) -> Cohort:
    """Read a cohort with its recipe's sheets joined. Corrections apply to whichever has the column."""
    if not (recipe and recipe.sheets) or isinstance(source, Cohort | pd.DataFrame | RawTable):
        return source if isinstance(source, Cohort) and options is None else read_cohort(source, options)
    file, options = load(source), options or ReadOptions()
    cohort, *others = (
        read_cohort(file, options.model_copy(update={"sheet": name})) for name in recipe.sheets
    )
    ours, *theirs = recipe.sheets.values()
    for other, name in zip(others, theirs, strict=True):
        cohort = join(cohort, other, ours, name, visits=True)
    if set(options.columns) <= {*cohort.table.columns, *theirs}:
        cohort = replace(cohort, notices=tuple(n for n in cohort.notices if n.code != "override_unused"))
    return cohort


def join(left: Cohort, right: Cohort, left_id: str, right_id: str, visits: bool = False) -> Cohort:
    """Left join: every row of `left`, with the columns of the `right` row that has its id, or else gaps.

    Ids must agree exactly: 001017 is not 1017. A name that both use gets the right one's sheet or file added.
    With `visits`, a row of `left` is repeated for each of its rows in `right`, under their numbers.
    """
    ours = as_text(left.table[left.column(left_id).name])
    theirs = as_text(right.table[right.column(right_id).name])
    theirs = (theirs.ffill() if visits and theirs.dropna().is_unique else theirs).dropna()
    here, there = left.sheet or left.name, right.sheet or right.name
    if here == there:
        here, there = left.name, right.name
    several = theirs.duplicated().any()
    if several and visits and ours.dropna().duplicated().any():
        raise RiskcoreError(
            f'Both "{here}" and "{there}" have several rows for a patient, so their rows cannot be paired.'
            " Put all the visits in one table."
        )
    if several and not visits:
        raise RiskcoreError(
            f'"{there}" has more than one row for {quoted(theirs[theirs.duplicated()].unique())} in '
            f'"{right_id}". Keep one row for each patient there, or merge its rows, then join again.'
        )
    matched = ours.isin(theirs)
    if not matched.any():
        raise RiskcoreError(
            f'No value of "{left_id}" in "{here}" is found in "{right_id}" of "{there}". Choose the columns '
            "that hold the same ids, written alike, leading zeros included."
        )
    added = [column for column in right.columns if column.name != right_id]
    limits.check_shape(len(left.table), len(left.columns) + len(added))
    wanted = [f"{column.name} ({there})" if column.name in left.table else column.name for column in added]
    distinct = distinct_names([*left.table.columns, *wanted])[len(left.columns) :]
    names = {column.name: name for column, name in zip(added, distinct, strict=True)}
    columns = [
        column.model_copy(
            update={
                "name": names[column.name],
                "label": column.label if names[column.name] == column.name else f"{column.label} ({there})",
                "sources": tuple(names.get(source, left_id) for source in column.sources),
            }
        )
        for column in added
    ]
    extra = right.table.loc[theirs.index, list(names)].rename(columns=names)
    if several:
        table = _with_visits(left.table, ours, extra, theirs)
    else:
        extra = extra.set_axis(pd.Index(theirs)).reindex(pd.Index(ours))
        table = pd.concat([left.table, extra.set_axis(left.table.index)], axis=1)
    unmatched, unused = int((~matched).sum()), len(right.table) - int(theirs.isin(ours).sum())
    joined = Notice.of(
        "joined",
        left_id,
        severity="warning" if unmatched or unused else "info",
        here=here,
        there=there,
        matched=matched.sum(),
        unmatched=unmatched,
        unused=unused,
    )
    carried = [
        notice.from_table(there, names.get(notice.column or ""))
        for notice in right.notices
        if notice.column != right_id
    ]
    if several:
        carried = [notice for notice in carried if notice.code != "repeated_ids"]
        ids = as_text(table[left_id]).dropna()
        again = ids[ids.duplicated()].unique()
        carried.append(Notice.of("repeated_ids", left_id, rows=len(ids), patients=ids.nunique(), ids=again))
    proposals = [
        proposal.model_copy(update={"column": names[proposal.column]})
        for proposal in right.proposals
        if proposal.column in names
    ]
    return replace(
        left,
        table=table,
        unread={} if several else left.unread,
        columns=distinct_labels(columns, settled=left.columns),
        notices=(*left.notices, *carried, joined),
        synthetic=left.synthetic or right.synthetic,
        proposals=(*left.proposals, *proposals),
    )


def _with_visits(
    left: pd.DataFrame, ours: pd.Series, visits: pd.DataFrame, theirs: pd.Series
) -> pd.DataFrame:
    """A patient with no visit keeps one row, which is numbered on from the last visit."""
    own = pd.Series(ours.dropna().index, pd.Index(ours.dropna()))
    known, without = theirs[theirs.isin(ours)], left[~ours.isin(theirs)]
    without = without.set_axis(pd.RangeIndex(len(without)) + visits.index.max() + 1)
    table = pd.concat([left.loc[own[known.array].array].set_axis(known.index), without])
    return pd.concat([table, visits.reindex(table.index)], axis=1)
