"""A file becomes a typed cohort, with a notice for everything that was decided."""

from riskcore.cohort.columns.levels import match_level, yes_or_no
from riskcore.cohort.derived.compute import compute, derive, describe_recipe, propose_drugs
from riskcore.cohort.derived.rules import describe, holds
from riskcore.cohort.files.source import EXTENSIONS, Source, Upload
from riskcore.cohort.joining import join
from riskcore.cohort.matching.mapping import Matching
from riskcore.cohort.new_patients import Batch, read_like
from riskcore.cohort.options import Override, Proposal, ReadOptions
from riskcore.cohort.output import as_text, inspect, to_csv
from riskcore.cohort.reading import read_cohort
from riskcore.cohort.schema import Cohort, Column, Kind
