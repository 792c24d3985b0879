from riskcore import store
from riskcore.actions.opened import OpenStudy
from riskcore.actions.update import update


def recalibrated(study, validation, method="intercept"):
    """The newer version, in memory, of a study that is not kept."""
    return update(
        OpenStudy(None, store.Record(name="Original"), study), validation, method, runner=None
    ).study
