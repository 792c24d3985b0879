"""What does a higher penalty for a missed case buy, and where should we cut?"""

from riskcore.ui import cut_off, link
from riskcore.ui.access import open_study

view = open_study()
views = {"cut": "Where to cut", "penalty": "What a training penalty buys"}
summary = view.study.origin.summary
if summary and summary.swept and link.tabs("costs", views) == "penalty":
    cut_off.penalties(view.study)
else:
    cut_off.where_to_cut(view)
