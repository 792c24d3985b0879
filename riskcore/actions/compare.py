"""A study's risk model is compared with its rivals, on its own held-out patients."""

from collections.abc import Collection

from riskcore import store
from riskcore.actions.opened import OpenStudy
from riskcore.analysis.evidence.figures import Tables
from riskcore.analysis.validation import comparison
from riskcore.analysis.validation.rivals import Rival, own_patients


def compare(opened: OpenStudy, rivals: Collection[Rival], keep: bool = False) -> Tables:
    """To `keep` them is to add them to the rivals that the study has, in place of any of the same name."""
    keeper = opened.needs_id("comparison") if keep else None
    tables = comparison.compare(own_patients(opened.study), rivals)
    if keeper:
        store.keep_comparison(keeper, tables)
    return tables
