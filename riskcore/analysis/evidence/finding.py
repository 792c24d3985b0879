"""What a check of a model found. Every summary of that check is worded from this, and decides nothing."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import pandas as pd

from riskcore.analysis.evidence import answers
from riskcore.analysis.evidence.answers import Grade
from riskcore.analysis.evidence.drift import Alarm, alarms
from riskcore.analysis.evidence.figures import Tables, estimates, of_model
from riskcore.analysis.evidence.pooling import OVERLAP, REPEAT, why_apart
from riskcore.analysis.study import KeptValidation, StudyData, Table, at_horizon
from riskcore.base.notices import Notice
from riskcore.stats.metrics import Estimate

Question = Literal["data", "discrimination", "calibration", "benefit"]
#: What holds a check in doubt whatever its grades.
Doubt = Literal["leak", "outcomes_disagree", "unmatched", "drifting", "shared_patients"]
Conclusion = (
    Doubt
    | Literal["no_discrimination", "risks_wrong", "failed_elsewhere", "too_early", "only_a_score"]
    | Literal["no_benefit", "risks_unproven", "benefit_unproven", "few_patients"]
    | Literal["holds_elsewhere", "unproven_elsewhere", "works_at_home", "holds_here"]
)
#: All the tables that the four questions are answered from.
TABLES = ("intervals", "calibration", "decision", "counts", "sample_size", "recalibration")
#: Where a smaller share of the patients has rows that disagree on the outcome, the answers still stand.
FEW_DISAGREE = 0.02


@dataclass(frozen=True, eq=False)
class Finding:
    """How risks did at one horizon: a model's on its held-out patients or another cohort, or anybody's."""

    tables: Tables
    horizon: float | None
    #: The risk at which the team flags, if it has decided.
    cutoff: float | None = None
    #: The study's and the check's. A warning that is still open holds the conclusion back.
    notices: Sequence[Notice] = ()
    #: For a model's own patients: how it did in its kept validations, if it has any.
    elsewhere: Grade | None = None

    @cached_property
    def counts(self) -> pd.Series:
        return at_horizon(self.tables[Table.COUNTS], self.horizon).iloc[0]

    @cached_property
    def _figures(self) -> dict[str, Estimate]:
        return estimates(self.tables, self.horizon)

    @property
    def is_own(self) -> bool:
        """Whether the patients who checked the model come from the cohort that it was built on."""
        return Table.SAMPLE_SIZE in self.tables

    @property
    def gives_risks(self) -> bool:
        """Whether there is a `calibration` and a `benefit`, which a bare score lacks."""
        return Table.CALIBRATION in self.tables

    @property
    def outcomes_disagree(self) -> bool:
        """Whether so many patients have rows with different outcomes that no question has an answer."""
        people = self.counts.get("people", self.counts["patients"])
        return bool(self.counts.get("disagreeing", 0) >= FEW_DISAGREE * people)

    @cached_property
    def data(self) -> answers.SampleSize:
        size = at_horizon(self.tables[Table.SAMPLE_SIZE], self.horizon).iloc[0] if self.is_own else None
        return answers.enough_data(self.counts, size)

    @cached_property
    def discrimination(self) -> answers.Discrimination:
        return answers.tells_apart(self._figures["auc"])

    @cached_property
    def calibration(self) -> answers.Calibration:
        curve = of_model(self.tables[Table.CALIBRATION], self.horizon)
        found = answers.risks_right(self._figures["oe"], self._figures["slope"], curve)
        is_expected = found.grade == "yes" and Table.RECALIBRATION in self.tables
        return found._replace(grade="partly", degree="recalibrated") if is_expected else found

    @cached_property
    def benefit(self) -> answers.Benefit:
        decision = of_model(self.tables[Table.DECISION], self.horizon)
        return answers.would_help(decision, self._figures["observed_risk"].value, self.cutoff)

    @cached_property
    def alarms(self) -> list[Alarm]:
        """Each time that the risks drifted, where the cohort has dates."""
        chart = self.tables.get(Table.CUSUM)
        return [] if chart is None else alarms(at_horizon(chart, self.horizon))

    @property
    def grades(self) -> dict[Question, Grade]:
        found: dict[Question, Grade] = {"data": self.data.grade, "discrimination": self.discrimination.grade}
        if self.gives_risks:
            found |= {"calibration": self.calibration.grade, "benefit": self.benefit.grade}
        if self.outcomes_disagree:
            return {question: "no" if question == "data" else "unsure" for question in found}
        return found

    @property
    def accuracy(self) -> Grade:
        """The worse of discrimination and calibration, which is what one patient's risk rests on."""
        gravest_first: tuple[Grade, ...] = ("no", "unsure", "partly", "yes")
        return min(self.discrimination.grade, self.calibration.grade, key=gravest_first.index)

    @property
    def failed(self) -> bool:
        """Whether it hardly told these patients apart, or its risks were clearly wrong, or they drifted."""
        return self.accuracy == "no" or bool(self.alarms)

    @property
    def conclusion(self) -> Conclusion:
        doubts: dict[Doubt, bool] = {
            "leak": any(each.code == "leak" for each in self.notices),
            "outcomes_disagree": self.outcomes_disagree,
            "unmatched": any(each.is_unmatched for each in self.notices),
            "drifting": any(each.ongoing for each in self.alarms),
            "shared_patients": any(each.code == "shared_patients" for each in self.notices),
        }
        return conclude(self.grades, [each for each in doubts if doubts[each]], self.is_own, self.elsewhere)


def conclude(
    grades: Mapping[Question, Grade], doubts: Collection[Doubt], is_own: bool, elsewhere: Grade | None = None
) -> Conclusion:
    """The gravest thing that holds."""
    holds: dict[Conclusion, bool] = {
        "leak": "leak" in doubts,
        "outcomes_disagree": "outcomes_disagree" in doubts,
        "unmatched": "unmatched" in doubts,
        "no_discrimination": grades["discrimination"] == "no",
        "risks_wrong": grades.get("calibration") == "no",
        "drifting": "drifting" in doubts,
        "shared_patients": "shared_patients" in doubts,
        "failed_elsewhere": elsewhere == "no",
        "too_early": grades["discrimination"] == "unsure",
        "only_a_score": "calibration" not in grades,
        "no_benefit": grades.get("benefit") == "no",
        "risks_unproven": grades.get("calibration") == "unsure",
        "benefit_unproven": grades.get("benefit") == "unsure",
        "few_patients": grades["data"] != "yes",
        "holds_elsewhere": elsewhere == "yes",
        "unproven_elsewhere": elsewhere is not None,
        "works_at_home": is_own,
    }
    return next((each for each in holds if holds[each]), "holds_here")


def kept_finding(kept: KeptValidation, horizon: float | None) -> Finding:
    """What a kept validation found, at the nearest horizon that its cohort was followed to."""
    nearest = min(kept.horizons, key=lambda each: abs((each or 0) - (horizon or 0)))
    return Finding(kept.tables, nearest, notices=kept.notices)


def counted(study: StudyData) -> list[KeptValidation]:
    """The validations that count. Synthetic patients say nothing of a real model, and none count twice."""
    real = not study.origin.built_on_synthetic
    return [
        each
        for each in study.validations
        if why_apart(each, study.validations) != REPEAT and not (real and each.synthetic)
    ]


def independent(study: StudyData) -> list[KeptValidation]:
    """The validations on other patients than the model's own."""
    return [each for each in counted(study) if why_apart(each, study.validations) != OVERLAP]


def failures(study: StudyData, horizon: float | None) -> list[KeptValidation]:
    return [each for each in counted(study) if kept_finding(each, horizon).failed]


def held_elsewhere(study: StudyData, horizon: float | None) -> Grade | None:
    """How it did in other cohorts: "no" if any check failed, "yes" if one passed, and None without any."""
    if failures(study, horizon):
        return "no"
    if not (kept := independent(study)):
        return None
    found = (kept_finding(each, horizon) for each in kept if horizon in each.horizons)
    return "yes" if any(each.accuracy in ("yes", "partly") for each in found) else "unsure"
