"""The cohort whose evidence the page shows. Every view of the page takes one of these."""

from dataclasses import dataclass

from riskcore.analysis.evidence.finding import Check
from riskcore.analysis.validation.external import Validation
from riskcore.output.reports.evidence import Evidence
from riskcore.ui import state
from riskcore.ui.access import View

NO_ROWS = "the patients’ rows, which a shared view or a study exported without them does not have."


@dataclass(frozen=True)
class CohortOnScreen:
    view: View
    evidence: Evidence
    #: Whether these are the study's own held-out patients.
    own: bool = False
    #: Another cohort's patients, for as long as their file is in the uploader. A kept validation has none.
    #: Whatever aggregate table a view puts into its `tables` is kept with it.
    uploaded: Validation | None = None


def at_saved_cutoff(view: View, horizon: float | None, check: Check | None = None) -> Evidence:
    """The evidence of a validation, or of the study's own patients, for its own model alone."""
    cohorts = [check.cohort if isinstance(check, Validation) else check] if check else []
    state.session().synthetic |= any(getattr(each, "synthetic", False) for each in cohorts)
    saved, tables = view.record.cutoff(horizon), (check or view.study).tables
    return Evidence(tables, view.study, horizon, saved.risk if saved else None, check=check, alone=True)
