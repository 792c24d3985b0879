"""All the declared exhibits. Importing one of these modules declares those in it."""

from riskcore.output.reports.evidence import Evidence
from riskcore.output.reports.exhibit import DECLARED, Exhibit
from riskcore.output.reports.exhibits import candidates, over_time, risk_model  # noqa: F401


def in_view(evidence: Evidence, view: str) -> list[Exhibit]:
    return [made for each in DECLARED if each.view == view for made in each.built(evidence)]


def in_section(evidence: Evidence, section: str) -> list[Exhibit]:
    return [made for each in DECLARED if each.section == section for made in each.built(evidence)]
