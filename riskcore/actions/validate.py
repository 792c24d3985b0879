"""A study's risk model, unchanged, is judged on another cohort."""

from collections.abc import Mapping
from dataclasses import replace

from riskcore.actions.keep import Keeping
from riskcore.analysis.harmonise.mapping import FileMapping
from riskcore.analysis.study import StudyData
from riskcore.analysis.validation import external
from riskcore.analysis.validation.comparison import compare, comparisons
from riskcore.analysis.validation.dates import file_dates, over_time
from riskcore.analysis.validation.external import Validation
from riskcore.analysis.validation.rivals import Rival, validated_patients
from riskcore.data.cohort import ReadOptions, Source


def validate(
    study: StudyData,
    source: Source,
    mapping: FileMapping,
    options: ReadOptions | None,
    rivals: Mapping[str, Rival] | None = None,
    date: str | None = None,
    keeping: Keeping | None = None,
) -> Validation:
    """With a comparison against any `rivals`, and drift by a `date` column. It is kept once all is done."""
    found = external.validate(study, source, mapping, options)
    if rivals:
        tables = compare(validated_patients(study, found, source, mapping, options), rivals.values())
        found = replace(found, tables=found.tables | tables, comparisons=comparisons(tables, rivals))
    if date is not None:
        found.tables.update(over_time(study, found, file_dates(study, found, source, mapping, options), date))
    if keeping:
        keeping.save(study, found)
    return found
