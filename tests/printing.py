"""A patient's papers, printed as the Patient page prints them."""

from riskcore.analysis.patient.outcomes import Outcome
from riskcore.output.reports import handout as papers
from riskcore.output.reports.calculator import file
from riskcore.store.members import OpenConsultation


def calculator(study, record):
    return file.calculator(OpenConsultation.of_one(study, record))


calculator.writer = file.calculator


def outcome(patient, scenarios=(), decision=None):
    return Outcome(patient, {each.name: each for each in scenarios}, decision)


def handout(patient, scenarios, next_steps, decision=None):
    return papers.handout([outcome(patient, scenarios, decision)], next_steps)


def clinicians_copy(patient, scenarios, next_steps="", decision=None):
    return papers.clinicians_copy([outcome(patient, scenarios, decision)], next_steps)
