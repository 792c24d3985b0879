"""The words that depend on where a study came from, chosen once for all the sentences that need them."""

from dataclasses import dataclass

from riskcore.analysis.origin import Origin, Published


@dataclass(frozen=True)
class OriginWords:
    """The defaults are those of a model that was fitted to the study's own patients."""

    #: Follows "Patients get a model, ". Empty where the study chose its model, and so says why.
    model_is: str = ""
    #: Stands in place of the reasons for that choice.
    not_chosen_here: str = ""
    #: Each of these is followed by the study's patients.
    built_on: str = "Built on"
    analysed: str = "The study analysed"
    #: What those patients did to the final model.
    made: str = "made"
    #: A cohort on which the model is validated.
    further_cohort: str = "other cohort"
    without_rows: str = "This copy of the study has no patients' rows."


_RECALIBRATED = OriginWords(
    model_is="recalibrated to this cohort",
    not_chosen_here=(
        "A recalibrated copy keeps the original study’s model. That study says why it was chosen."
    ),
    built_on="Recalibrated to",
    analysed="The model was recalibrated to",
    made="recalibrated",
)
_PUBLISHED = OriginWords(
    model_is="which was not fitted here",
    further_cohort="cohort",
    without_rows="This study has no patients' rows.",
)


def origin_words(origin: Origin) -> OriginWords:
    if isinstance(origin, Published):
        return _PUBLISHED
    return OriginWords() if origin.learnt_here else _RECALIBRATED
