"""A study's risk model as it may leave: describing no group of fewer than `fewest_people`.

A model is safe as it is fitted. One that was stored without that care, or for fewer people, is mended here.
"""

from dataclasses import replace
from typing import TypeVar

from riskcore.analysis.safe_model.mending import mended
from riskcore.analysis.safe_model.names import without_rare_names
from riskcore.analysis.safe_model.trees import without_node_counts
from riskcore.analysis.safe_model.withholding import without_covariances
from riskcore.analysis.study import StudyData
from riskcore.base.privacy import fewest_people

Study = TypeVar("Study", bound=StudyData)


def with_safe_model(study: Study) -> Study:
    """The study with a `model`, `columns` and `spec` that give no patient away. Its tables are untouched.

    Call it while the study still has its patients, if it has any. A model that cannot be made safe with its
    risks within 0.001 is refused, with the remedy.
    """
    if not study.has_cohort:
        return study
    model = study.model if study.model.metadata.fewest_people >= fewest_people() else mended(study)
    encoder, people = model.encoder, model.metadata.people
    # With as many columns as people, covariances span the patients, and show whether a given row was one.
    if encoder.loadings.size or (people and encoder.owner.size >= people):
        model = without_covariances(model)
    columns, spec = without_rare_names(study, model)
    return replace(study, model=without_node_counts(model), columns=columns, spec=spec)
