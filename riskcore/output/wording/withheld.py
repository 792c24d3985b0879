"""What a released study says of the counts that it withholds."""

import pandas as pd

from riskcore.analysis.release import changes
from riskcore.analysis.study import StudyData
from riskcore.base.formats import WITHHELD


def withheld_counts(fewest: int) -> str:
    return (
        f"Counts of fewer than {fewest} people are withheld, with any that would give them back. So curves"
        " have fewer points, and a rate or a benefit that rests on such a count is approximate."
    )


def what_it_holds(study: StudyData) -> str:
    """For the head of a file."""
    if not (study.has_cohort or study.validations):
        return ""
    if study.fewest_shown == 1:
        return "Its counts are exact, however small, so it may tell of single patients."
    return f"It holds no patient’s row. {withheld_counts(study.fewest_shown)}"


def three_lines(own: StudyData, study: StudyData) -> list[tuple[str, str]]:
    """What any file of the released `study` holds, what it does not, and what can still be told from it."""
    if not (study.has_cohort or study.validations):
        return [("It holds", "the published equation and the team’s decisions, and nothing of any patient.")]
    asks = " ".join(each.message for each in changes(own, study))
    holds = (
        "It holds",
        f"the whole model, figures of the cohort, the warnings and the team’s notes. {asks}".strip(),
    )
    if study.fewest_shown == 1:
        return [
            holds,
            ("It does not hold", "any patient’s row, id or score."),
            (
                "Its counts are exact,",
                "however small, so it may tell of single patients. Keep it as the cohort.",
            ),
        ]
    return [
        holds,
        (
            "It does not hold",
            f"any patient’s row or id, or a count or a category of fewer than {study.fewest_shown} people.",
        ),
        (
            "It can still show",
            "what is true of a whole group. Two files of nearly the same cohort can show who differs.",
        ),
    ]


def joined_points(study: StudyData | None) -> str:
    """To end the caption of a curve."""
    fewest = study.fewest_shown if study else 1
    return f" Lines join points that are {fewest} or more patients apart." if fewest > 1 else ""


def withheld_note(study: StudyData, cells: pd.DataFrame) -> str:
    """To end the note below a table of which something is withheld."""
    if not (cells == WITHHELD).any(axis=None):
        return ""
    fewest = max(study.fewest_shown, *(each.fewest_shown for each in study.validations), 1)
    return f" To protect privacy, counts under {fewest}, and any that would reveal them, are withheld."
