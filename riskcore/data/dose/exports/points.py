"""The doses and volumes that an export lists become a curve, if they are a whole one."""

import numpy as np

from riskcore.data.curves.curve import Curve
from riskcore.data.dose.findings import UnusableDose

#: The share of the whole volume by which rounding may make a curve rise.
_ROUNDING = 0.001
#: A last row with a smaller share than this is the curve's end, whatever came before it.
_ENDED = 0.005


def listed_curve(dose: np.ndarray, volume: np.ndarray, unit: str, differential: bool) -> Curve | None:
    """From doses in Gy, in any order, and volumes in the `unit` "cc", "%" or "". None if there is no volume.

    The doses of a `differential` curve are the centres of its bins.
    """
    if not ((dose >= 0) & (volume >= -1e-9) & np.isfinite(dose + volume)).all():
        raise UnusableDose("not_a_number")
    if not (volume > 0).any():
        return None
    order = np.lexsort((-volume, dose))
    dose, volume = dose[order], np.maximum(volume[order], 0)
    if dose[0] == dose[-1]:
        raise UnusableDose("cut_off")
    if differential:
        return Curve.differential(bin_edges(dose), volume, float(volume.sum()) if unit == "cc" else None)
    if (volume - np.minimum.accumulate(volume) > _ROUNDING * volume[0]).any():
        raise UnusableDose("rising")
    if unit == "%" and dose[0] > 0 and 1 < volume[0] < 100:
        dose, volume = np.append(0, dose), np.append(100, volume)
    if unit == "%":
        whole = np.isclose(volume[0], [1, 100], rtol=0.01).any()
    else:
        whole = dose[0] == 0 or volume[0] in (1, 100) or volume[1] >= (1 - _ROUNDING) * volume[0]
        whole = whole or dose[0] <= min(dose[1] - dose[0], 1.0)
    if not whole:
        raise UnusableDose("partial")
    # Exports leave out the row of no volume, so a curve may end a few falls like its last ones above zero.
    if volume[-1] > max(_ENDED * volume[0], 3 * -np.diff(volume[-4:]).min()):
        raise UnusableDose("cut_off", share=float(volume[-1] / volume[0]))
    volume_cc = float(volume[0]) if unit == "cc" else None
    return Curve.cumulative(np.append(dose, 2 * dose[-1] - dose[-2]), np.append(volume, 0), volume_cc)


def bin_edges(centres: np.ndarray) -> np.ndarray:
    middles = (centres[1:] + centres[:-1]) / 2
    return np.array([max(2 * centres[0] - middles[0], 0), *middles, 2 * centres[-1] - middles[-1]])
