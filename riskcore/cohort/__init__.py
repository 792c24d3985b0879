"""A file becomes a typed cohort, with a notice for everything that was decided."""

from riskcore.cohort.derived import CED_FACTORS, compute, derive, describe_recipe, outputs, propose_drugs
from riskcore.cohort.joining import join
from riskcore.cohort.later import Batch, read_like
from riskcore.cohort.levels import match_level, yes_or_no
from riskcore.cohort.options import Override, Proposal, ReadOptions
from riskcore.cohort.output import as_text, inspect, to_csv
from riskcore.cohort.reading import read_cohort
from riskcore.cohort.rules import describe, holds
from riskcore.cohort.schema import Cohort, Column, Kind
from riskcore.cohort.source import EXTENSIONS, Source, Upload

__all__ = [
    "CED_FACTORS",
    "EXTENSIONS",
    "Batch",
    "Cohort",
    "Column",
    "Kind",
    "Override",
    "Proposal",
    "ReadOptions",
    "Source",
    "Upload",
    "as_text",
    "compute",
    "derive",
    "describe",
    "describe_recipe",
    "holds",
    "inspect",
    "join",
    "match_level",
    "outputs",
    "propose_drugs",
    "read_cohort",
    "read_like",
    "to_csv",
    "yes_or_no",
]
