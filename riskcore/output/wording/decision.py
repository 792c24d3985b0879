"""A team's decision in words, alike on every page and in every file."""

from datetime import date

from riskcore.analysis.evidence.decision import Decision, Standing
from riskcore.base.formats import cutoff_text, shown
from riskcore.output.wording import words

STANDINGS: dict[Standing, str] = {"use": "Use the model", "do_not_use": "Do not use it", "not_yet": "Not yet"}


def agreed_action(decision: Decision | None) -> str:
    """What is done for a flagged patient, in the team's words. Empty unless the model is in use."""
    return decision.action if decision and decision.standing == "use" else ""


def decision_sentence(study: words.Described, decision: Decision | None) -> str:
    """What the team decided: the cut-off and the action, or that the model is not to be used."""
    if decision is None:
        return "The team has not yet decided whether to use this model."
    opening = f"On {shown(decision.saved.astimezone())} the team decided"
    reason = labelled("Its reason", decision.reason)
    if decision.standing == "do_not_use":
        return f"{opening} against using this model.{reason}"
    when = "" if decision.horizon is None else f" {words.by_when(study, decision.horizon)}"
    if decision.standing == "not_yet":
        return f"{opening} not to use this model yet{when and f' for the risk{when}'}.{reason}"
    action = labelled("For a flagged patient", decision.action)
    return f"{opening} to flag patients whose risk{when} is {cutoff_text(decision.risk)} or more.{action}"


def review_sentence(decision: Decision | None, today: date | None = None) -> str:
    """When the decision is, or was, to be reviewed. Empty if no date was set."""
    if decision is None or decision.review is None:
        return ""
    if decision.review < (today or date.today()):
        return f"Its review was due on {shown(decision.review)}."
    return f"It is to be reviewed by {shown(decision.review)}."


def labelled(label: str, text: str) -> str:
    """The team's own words as a sentence that follows another."""
    return f" {label}: {text}{'' if text[-1] in '.!?' else '.'}" if text else ""
