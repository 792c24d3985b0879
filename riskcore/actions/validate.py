"""A study's risk model, unchanged, is judged on another cohort."""

from collections.abc import Mapping
from dataclasses import replace

from riskcore.actions.keep import Keeping
from riskcore.analysis.harmonise.file import HarmonisedFile
from riskcore.analysis.validation import external
from riskcore.analysis.validation.comparison import compare, comparisons
from riskcore.analysis.validation.dates import over_time
from riskcore.analysis.validation.external import Validation
from riskcore.analysis.validation.recalibration import why_not
from riskcore.analysis.validation.rivals import Rival, validated_patients
from riskcore.analysis.validation.updating import advise


def validate(
    file: HarmonisedFile,
    rivals: Mapping[str, Rival] | None = None,
    date: str | None = None,
    keeping: Keeping | None = None,
    independent: bool | None = None,
) -> Validation:
    """Judge the model, with the closed test, any `rivals`, and drift by a `date` column.

    It is kept once all is done. `independent` says whether the model was built on other patients.
    """
    found = external.validate(file, independent)
    if not why_not(found):
        found.tables.update(advise(file.study, found).tables)
    if rivals:
        tables = compare(validated_patients(found), rivals.values())
        found = replace(found, tables=found.tables | tables, comparisons=comparisons(tables, rivals))
    if date is not None:
        found.tables.update(over_time(found, date))
    if keeping:
        keeping.save(file.study, found)
    return found
