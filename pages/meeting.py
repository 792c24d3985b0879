"""What did we look at, and what did we decide?"""

from riskcore.output.reports.meeting.decision import opening
from riskcore.ui import show, slide
from riskcore.ui.access import open_study
from riskcore.ui.last_slide import last_slide
from riskcore.ui.meeting import agenda

view = open_study()
show.answer(opening(view.study, view.record))
agenda.buttons(view)
if slide.showing():
    last_slide(view)
else:
    agenda.decisions(view)
    agenda.views(view)
