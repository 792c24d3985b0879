"""The table of steps from which a reader works out a risk with competing events."""

from dataclasses import replace

import numpy as np

from riskcore.analysis.explanation.parts import Parts

#: Steps are merged only while no made-up patient's risk moves by more than this.
TOLERANCE = 0.0005
PATIENTS = 500
_FEWEST = 20


def step_ends(parts: Parts) -> tuple[np.ndarray, bool]:
    """The times at which steps end, and whether some of the equation's own were merged.

    The plain regression has a step at every event, which is too many to print.
    """
    equation, horizons = parts.equation, parts.equation.horizons[parts.horizon_positions]
    times = equation.times[equation.times <= horizons.max()]
    times = times[parts.baselines(times).any(axis=0)]
    if parts.model.without_range:
        return np.union1d(times, horizons), False
    made_up = replace(parts.model.encoder, estimates=np.array(True))
    x = made_up.draw(np.full(len(parts.predictors), np.nan), PATIENTS)
    exact, wanted = equation.risks(x)[:, parts.horizon_positions], _FEWEST
    while 2 * wanted <= len(times):
        ends = np.union1d(times[:: len(times) // wanted], horizons)
        baselines = zip(equation.causes, parts.baselines(ends), strict=True)
        causes = tuple(replace(cause, baseline=baseline) for cause, baseline in baselines)
        merged = replace(equation, times=ends, horizons=horizons, causes=causes)
        if np.abs(merged.risks(x) - exact).max() <= TOLERANCE:
            return ends, True
        wanted += wanted // 2
    return np.union1d(times, horizons), False
