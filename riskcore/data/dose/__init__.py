"""Treatment plans and their exports become dose-volume curves, which join a cohort as columns."""

from riskcore.data.dose.files import DoseSource
from riskcore.data.dose.names import propose_names
from riskcore.data.dose.options import DoseOptions
from riskcore.data.dose.plans import Plans
from riskcore.data.dose.reading import read_curves

__all__ = ["DoseOptions", "DoseSource", "Plans", "propose_names", "read_curves"]
