"""What is it? The equation, its effects, a nomogram, and risk against one input."""

from riskcore.output.wording.model import model_answer
from riskcore.ui import access, link, show
from riskcore.ui.model import views
from riskcore.ui.model.response import risk_against_input

PRINTED = {"equation": views.equation, "effects": views.effects, "nomogram": views.nomogram}
TITLES = {
    "equation": "Equation",
    "effects": "Effects",
    "nomogram": "Nomogram",
    "why": "Why this one",
    "input": "Risk by input",
}

view = access.open_study()
show.answer(model_answer(view.study))
printed = (
    PRINTED if view.study.model.equation else {"equation": views.equation} if view.study.model.lkb else {}
)
shown = printed | {"why": views.why, "input": risk_against_input}
titles = TITLES | ({"why": "Source"} if view.study.model.metadata.published else {})
shown[link.tabs("part", {name: titles[name] for name in shown})](view)
