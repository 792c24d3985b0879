"""Can it be trusted? Calibration, net benefit, subgroups, external validation."""

from riskcore.ui import access, link, show
from riskcore.ui.evidence.external import another_cohort
from riskcore.ui.evidence.own import own_patients
from riskcore.ui.evidence.uploaded_risks import any_risks

SOURCES = {"own": "This study", "external": "On another cohort", "evaluate": "Anybody’s risks"}

if access.entry() is None:
    show.note("No study is open. Open one under Studies to see its evidence.")
    any_risks()
else:
    view = access.open_study()
    source = link.tabs("evidence", SOURCES) if view.is_owner else "own"
    if source == "own":
        own_patients(view)
    elif source == "external":
        another_cohort(view)
    else:
        any_risks()
