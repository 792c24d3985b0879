"""A study keeps a validation. One that it has already is added to, and loses nothing unasked."""

from dataclasses import dataclass, field
from itertools import count
from pathlib import PurePath

from riskcore import store
from riskcore.analysis.evidence.figures import Tables
from riskcore.analysis.study import KeptValidation, StudyData, Table
from riskcore.analysis.validation.comparison import rival_names, with_rivals
from riskcore.analysis.validation.external import Validation
from riskcore.analysis.validation.recalibration import why_not
from riskcore.analysis.validation.updating import advise
from riskcore.store.validations import validations


@dataclass
class Keeping:
    """The keeping of one file's validation. It can be saved again as work on it goes on, or withdrawn."""

    study_id: str
    name: str
    #: The validation as it was last saved, and the one of the same patients that it was added to.
    saved: KeptValidation | None = None
    earlier: KeptValidation | None = None
    #: The name and the tables that were last saved.
    _given: tuple[str, Tables] = field(default_factory=lambda: ("", {}))

    def propose(self, study: StudyData, found: Validation) -> None:
        """Take the name under which these patients are kept already, or else a free one after their file."""
        self.earlier = of_same_patients(study, found)
        stem, taken = PurePath(found.cohort.name).stem[:70], {v.name.casefold() for v in study.validations}
        free = (
            name for n in count(1) if (name := f"{stem} ({n})" if n > 1 else stem).casefold() not in taken
        )
        self.name = self.earlier.name if self.earlier else next(free)

    def save(self, study: StudyData, found: Validation) -> None:
        """The closed test's advice goes with it, since that takes the patients and cannot be had later."""
        if Table.CLOSED_TEST not in found.tables and not why_not(found):
            found.tables.update(advise(study, found).tables)
        if self.saved and self._given[0] == self.name and _same(self._given[1], found.tables):
            return
        made = found.kept_as(self.name)
        with store.locked(self.study_id):
            if kept := self._target(made):
                self.earlier = self.earlier if self.saved else kept
                tables = self._merged(kept, made) if kept.fingerprint == made.fingerprint else made.tables
                made = made.model_copy(update={"id": kept.id, "date": kept.date, "tables": tables})
            self.saved = store.keep_validation(self.study_id, made)
        self._given = self.name, dict(found.tables)

    def _target(self, made: KeptValidation) -> KeptValidation | None:
        """As it is stored now: the one that this work is on, or else that of the same name and patients."""
        stored, own = validations(self.study_id), self.saved or self.earlier
        name = " ".join(made.name.split()).casefold()
        mine = (each for each in stored if own and each.id == own.id)
        same = (
            each for each in stored if (each.name.casefold(), each.fingerprint) == (name, made.fingerprint)
        )
        return next(mine, None) or next(same, None)

    def _merged(self, kept: KeptValidation, made: KeptValidation) -> Tables:
        """The new tables on top of the old, and rival by rival. What the last save added gives way."""
        last = self._given[1]
        others = {name: table for name, table in kept.tables.items() if name not in last}
        rivals = with_rivals(kept.tables, made.tables, without=rival_names(last))
        return {**(self.earlier.tables if self.earlier else {}), **others, **made.tables, **rivals}

    def is_outdated(self, study: StudyData, found: Validation) -> bool:
        """Whether another mapping has given other risks, which must not take the saved ones' place.

        That is so if they are no evidence yet, or if either set of risks is another validation's.
        """
        if self.saved is None or self.saved.fingerprint == found.fingerprint:
            return False
        unmatched = any(each.is_unmatched for each in found.notices)
        return bool(unmatched or self.earlier or of_same_patients(study, found))

    def withdraw(self) -> None:
        """Leave the study as it was before the first save."""
        if self.saved and self.earlier:
            store.keep_validation(self.study_id, self.earlier)
        elif self.saved:
            store.remove_validation(self.study_id, self.saved.id)
        self.saved, self.earlier, self._given = None, None, ("", {})


def of_same_patients(study: StudyData, found: Validation) -> KeptValidation | None:
    return next((each for each in study.validations if each.fingerprint == found.fingerprint), None)


def _same(first: Tables, second: Tables) -> bool:
    return first.keys() == second.keys() and all(first[name].equals(second[name]) for name in first)
