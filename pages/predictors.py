"""What does the model lean on?"""

from riskcore.ui import link, predictors, show
from riskcore.ui.access import open_study

VIEWS = {
    "importance": ("Importance", predictors.importance),
    "simplified": ("Fewer predictors", predictors.simplified),
    "gain": ("Information gain", predictors.gain),
    "projection": ("Resampling in 3-D", predictors.projection),
}

study = open_study().study
show.answer(predictors.verdict(study))
chosen = link.tabs("predictors", {name: title for name, (title, _) in VIEWS.items()})
VIEWS[chosen][1](study)
