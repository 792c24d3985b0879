"""A patient's papers, printed as the Patient page prints them."""

from riskcore.analysis.release import release
from riskcore.output.reports import handout as papers
from riskcore.output.reports.calculator import file
from riskcore.store.members import OpenConsultation


def calculator(study, record):
    return file.calculator(OpenConsultation.of_one(study, record))


def handout(patient, *more, **named):
    return papers.handout(patient.on_paper(release(patient.study)), *more, **named)


def clinicians_copy(patient, *more, **named):
    return papers.clinicians_copy(patient.on_paper(release(patient.study)), *more, **named)
