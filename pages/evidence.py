"""Can it be trusted: here, elsewhere, still, and more than its rivals?"""

from riskcore.ui import access, show
from riskcore.ui.evidence.kept import follow_link
from riskcore.ui.evidence.sources import evidence_page
from riskcore.ui.evidence.uploaded_risks import any_risks

if access.entry() is None:
    show.note("No study is open. Open one under Studies to see its evidence.")
    any_risks()
else:
    view = access.open_study()
    follow_link(view)
    evidence_page(view)
