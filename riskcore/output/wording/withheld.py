"""What a released study says of the counts that it withholds."""

from riskcore.analysis.study import StudyData


def withheld_note(study: StudyData) -> str:
    """For the head of a report or a shared page. Empty where every count is exact."""
    if study.fewest_shown == 1 or not (study.has_cohort or study.validations):
        return ""
    return (
        f"Counts of fewer than {study.fewest_shown} people are withheld, with any that would give them back."
        " So curves and cut-offs have fewer points, and a rate that rests on such a count is approximate."
    )


def joined_points(study: StudyData | None) -> str:
    """To end the caption of a curve."""
    fewest = study.fewest_shown if study else 1
    return f" Lines join points that are {fewest} or more patients apart." if fewest > 1 else ""
