"""A study's words for patients. They are in its record, so that giving them needs no new fit."""

from riskcore.analysis.study import StudyData
from riskcore.data import examples
from riskcore.data.wordings import Wordings
from riskcore.store.folders import update
from riskcore.store.records import Record


def wordings_of(study: StudyData, record: Record) -> Wordings:
    """Those that were given and, in other languages, those that a synthetic example comes with."""
    return {**(examples.wordings(study.spec) if study.origin.synthetic else {}), **record.wordings}


def save_wordings(study_id: str, wordings: Wordings) -> None:
    """In place of the study's words in these languages. Those in others stay."""
    update(study_id, lambda record: {"wordings": {**record.wordings, **wordings}})
