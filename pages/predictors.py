"""What does the model lean on?"""

from riskcore.output.reports.evidence import Evidence
from riskcore.output.reports.exhibits import in_view
from riskcore.ui import arriving, link, predictors, show
from riskcore.ui.access import open_study

VIEWS = {
    "importance": ("Importance", predictors.importance),
    "simplified": ("Fewer predictors", predictors.simplified),
    "gain": ("Information gain", predictors.gain),
    "projection": ("Resampling in 3-D", predictors.projection),
}

opened = open_study()
arriving.hold_page(opened)
study = opened.study
show.answer(predictors.opening_sentence(study))
chosen = link.tabs("predictors", {name: title for name, (title, _) in VIEWS.items()})
VIEWS[chosen][1](study)
show.exhibits(*in_view(Evidence(study.tables, study), chosen))
