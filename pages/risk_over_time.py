"""How does risk grow with age or time, and how well is it predicted at each?"""

from riskcore.analysis.study import Table
from riskcore.ui import link, show, time
from riskcore.ui.access import open_study

VIEWS = {
    "observed": ("Observed risk", time.observed),
    "accuracy": ("Accuracy", time.accuracy),
    "groups": ("Predicted against observed", time.groups),
    "lines": ("Threshold lines", time.threshold_lines),
    "search": ("Settings tried", time.search),
}

view = open_study()
study = view.study
show.answer(time.opening_sentence(study))
titles = {
    name: title for name, (title, _) in VIEWS.items() if name != "search" or Table.SEARCH in study.tables
}
chosen = link.tabs("over_time", titles)
VIEWS[chosen][1](view)
