"""A file becomes a typed cohort, with a notice for everything that was decided."""

from riskcore.data.cohort.columns.levels import match_level, yes_or_no
from riskcore.data.cohort.derived.compute import compute, derive, describe_recipe, propose_drugs
from riskcore.data.cohort.derived.rules import describe, holds
from riskcore.data.cohort.files.source import EXTENSIONS, Source, Upload
from riskcore.data.cohort.joining import join
from riskcore.data.cohort.options import Override, Proposal, ReadOptions
from riskcore.data.cohort.output import as_text, inspect, to_csv
from riskcore.data.cohort.reading import read_cohort
from riskcore.data.cohort.schema import Cohort, Column, Kind
