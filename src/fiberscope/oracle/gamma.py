"""The exact γ of a listed fiber: the one at which its mean cost is the observed network's."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

from fiberscope.errors import InputError, Remedy

_ROUNDING = 1e-12


def exact_gamma(log_weights: np.ndarray, excess: np.ndarray, scale: float) -> float:
    """Return the γ at which tables weighted by exp(log_weights − γ·excess) have no mean excess.

    `excess` is each table's cost less the observed one, and `scale` the size of the terms that it
    was summed from, which says what is mere rounding.
    """
    excess = np.where(abs(excess) > _ROUNDING * scale, excess, 0)
    if not excess.any():
        return 0.0  # every γ gives the same law
    if excess.min() >= 0 or excess.max() <= 0:
        raise InputError(
            f"No table of the fiber costs {'less' if excess.min() >= 0 else 'more'} than the "
            "observed network, so no finite γ gives its mean cost. Choose one with ",
            Remedy(gamma=...),
            ".",
        )
    unit = float(np.ptp(excess))

    def mean_excess(slope: float) -> float:
        return float(softmax(log_weights - slope * excess / unit) @ excess / unit)

    reach = 1.0
    while not mean_excess(-reach) > 0 > mean_excess(reach):
        reach *= 2
    return brentq(mean_excess, -reach, reach, xtol=1e-14, maxiter=500) / unit
