"""All the declared exhibits. Importing one of these modules declares those in it."""

from riskcore.output.reports.evidence import Evidence
from riskcore.output.reports.exhibit import DECLARED, Exhibit
from riskcore.output.reports.exhibits import candidates, over_time, risk_model  # noqa: F401


def in_view(evidence: Evidence, view: str) -> list[Exhibit]:
    return [made for each in DECLARED if each.view == view for made in each.built(evidence)]


def by_name(evidence: Evidence, name: str) -> list[Exhibit]:
    return [made for each in DECLARED if each.name == name for made in each.built(evidence)]


def for_supplement(evidence: Evidence) -> list[Exhibit]:
    return [made for each in DECLARED if each.supplement for made in each.built(evidence)]
