"""The words that depend on where a study came from, chosen once for all the sentences that need them."""

from dataclasses import dataclass

from riskcore.analysis.origin import Fitted, Origin, Published, Updated

_SAME_PREDICTORS = "They are those of the model that was updated, and were not chosen again."


@dataclass(frozen=True)
class OriginWords:
    """The defaults are those of a model that was fitted to the study's own patients."""

    #: In a list of studies, before the name of its cohort.
    listed: str = ""
    #: Which study it is a newer version of, and what changed.
    update: str = ""
    #: Follows "Patients get a model, ". Empty where the study chose its model, and so says why.
    model_is: str = ""
    #: These stand in place of how the model, and how its predictors, were chosen.
    model_choice: str = ""
    predictor_choice: str = ""
    #: Each of these is followed by the study's patients.
    built_on: str = "Built on"
    analysed: str = "The study analysed"
    #: What those patients did to the final model.
    made: str = "made"
    #: A cohort on which the model is validated.
    further_cohort: str = "other cohort"
    without_rows: str = "This copy of the study has no patients' rows."
    #: Why a page that compares methods does not apply to it.
    no_comparison: str = ""


def origin_words(origin: Origin) -> OriginWords:
    match origin:
        case Fitted():
            return OriginWords()
        case Updated():
            return _updated(origin)
        case Published():
            return OriginWords(
                model_is="which was not fitted here",
                further_cohort="cohort",
                without_rows="This study has no patients' rows.",
                no_comparison=(
                    " It takes models that were fitted here: for those, upload a cohort under Studies."
                ),
            )


def _updated(origin: Updated) -> OriginWords:
    update = origin.lineage.notice.message if origin.lineage else ""
    if origin.recalibrated_from is None:
        return OriginWords(update=update, predictor_choice=_SAME_PREDICTORS)
    return OriginWords(
        listed=f"copy{' of a synthetic study' if origin.built_on_synthetic else ''} recalibrated to",
        update=update,
        model_is="recalibrated to this cohort",
        model_choice=(
            "A recalibrated copy keeps the original study’s model. That study says why it was chosen."
        ),
        predictor_choice=_SAME_PREDICTORS,
        built_on=f"{origin.recalibrated_from} Recalibrated to",
        analysed="The model was recalibrated to",
        made="recalibrated",
    )
