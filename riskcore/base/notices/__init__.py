"""Cleaning decisions and warnings as data, shown alike by pages, commands and reports.

Computation gives a code and parameters to `Notice.of`. The sentences are in this package's catalogue, one
file a topic, and nothing edits or parses them afterwards.
"""

from riskcore.base.notices.frozen import Choices, Frozen
from riskcore.base.notices.notice import CATALOGUE, Notice

__all__ = ["CATALOGUE", "Choices", "Frozen", "Notice"]
