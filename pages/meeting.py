"""What did we look at, and what did we decide?"""

from riskcore.output.reports.meeting.decision import opening
from riskcore.ui import show
from riskcore.ui.access import open_study
from riskcore.ui.meeting import agenda

view = open_study()
show.answer(opening(view.study, view.record))
agenda.buttons(view)
agenda.decisions(view)
agenda.views(view)
