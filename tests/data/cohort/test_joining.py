"""Tables joined by a patient id."""

import pytest

from riskcore.base.errors import RiskcoreError
from riskcore.data.cohort import join
from tests.data.cohort.helpers import notice, read, values


def test_join_counts_what_does_not_match():
    left = read("id,age\n001,61\n002,47\n,50\n003,55\n")
    right = read("mrn,age,crp\n003,56,9\n001,62,4\n1,70,2\n,71,3\n")
    joined = join(left, right, "id", "mrn")
    assert (
        list(joined.table)
        == [column.name for column in joined.columns]
        == ["id", "age", "age (cohort)", "crp"]
    )
    assert (values(joined, "crp"), list(joined.table.index)) == ([4, None, None, 9], [2, 3, 4, 5])
    assert notice(joined, "joined").message.count("2 rows") == 3
    with pytest.raises(RiskcoreError, match='more than one row for "001"'):
        join(left, read("mrn,crp\n001,4\n001,5\n"), "id", "mrn")
    with pytest.raises(RiskcoreError, match="leading zeros"):
        join(left, read("mrn,crp\n1,4\n2,5\n"), "id", "mrn")
