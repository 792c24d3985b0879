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


def test_ids_match_whatever_their_case_and_the_rest_can_be_shown():
    left = read("id,age\nP181,61\nP182,47\nAb1,50\naB1,55\n1-23,58\nP190,44\n")
    right = read("mrn,crp\np181,1\nP-182,2\nab1,3\n12-3,4\nP190,5\np190,6\n")
    joined = join(left, right, "id", "mrn")
    assert values(joined, "crp") == [1, 2, None, None, None, 5]
    (found,) = joined.unmatched
    assert found.kept["id"].to_dict() == {4: "Ab1", 5: "aB1", 6: "1-23"}
    assert found.left_out["mrn"].to_dict() == {4: "ab1", 5: "12-3", 7: "p190"}
    assert '"p181" and "P-182"' in notice(joined, "joined").message
    assert "181" not in notice(joined, "joined").without_cells().message

    visits = read("mrn,crp\np181,1\nP181,2\nP182,3\nP182,4\n")
    assert values(join(left, visits, "id", "mrn", visits=True), "id")[:3] == ["P181", "P181", "P182"]
    assert values(join(visits, left, "mrn", "id"), "age") == [61, 61, 47, 47]
