"""A later file's columns, codes and units are set against a study's."""

from riskcore.actions.opened import OpenStudy
from riskcore.analysis.harmonise.mapping import FileMapping
from riskcore.analysis.harmonise.review import Review, review_file
from riskcore.base.errors import RiskcoreError
from riskcore.data.cohort import ReadOptions, Source
from riskcore.store.mappings import KeptMapping, keep_mapping


def match(
    opened: OpenStudy,
    source: Source,
    mapping: FileMapping,
    options: ReadOptions | None,
    keep: str | None = None,
) -> tuple[Review, FileMapping]:
    """The review, and the mapping with every proposal. Under the name `keep`, the study keeps `mapping`."""
    if keep is not None and mapping == FileMapping():
        raise RiskcoreError("Only a mapping that you have checked is kept, and no proposal. Give one.")
    review, proposed = review_file(opened.study, source, mapping, options)
    if keep is not None:
        kept = KeptMapping(matching=mapping, header=review.file.header)
        keep_mapping(opened.needs_id("mapping"), keep, kept)
    return review, proposed
