"""The Gelman–Rubin diagnostic, and its inversion for cooperative search.

Sampling wants all chains to mix. Search splits that wish: the occupants of the best attractor must
mix, and the explorers must not. Nothing here speaks of attractors that no chain has visited.

R̂ is due to Gelman & Rubin (1992). Splitting, and the cut at 1.01, follow Vehtari, Gelman, Simpson,
Carpenter & Bürkner (2021), Bayesian Analysis 16: 667–718.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fiberscope.errors import InputError

CERTIFY_CHAINS = 2
CERTIFY_SPLIT_HALVES = 2
CERTIFY_DRAWS_PER_HALF = 4
CERTIFY_MIN_SAMPLES = CERTIFY_CHAINS * CERTIFY_SPLIT_HALVES * CERTIFY_DRAWS_PER_HALF
MIXED_RHAT = 1.01

# A few hundred units in the last place: above the rounding of a sum, and still only 1e-5 when
# energies reach 1e8.
CONSTANT_TOLERANCE = 1e-13

Series = Iterable[ArrayLike]


@dataclass(frozen=True)
class AttractorStrength:
    """How deep an attractor is, how many independent chains sit on it, and how well they mix."""

    energy: float
    occupancy: int
    occupant_rhat: float

    def mixed(self) -> bool:
        """Whether the occupants have mixed onto this attractor."""
        return mixed(self.occupant_rhat)


@dataclass(frozen=True)
class MixingEvidence:
    """What the inverted diagnostic tells a search.

    Attributes
    ----------
    explore_collapsed : bool
        The explorers' energies have mixed.
    certified_attractor : bool
        The deepest attractor is dominant among those seen.
    pruned : bool
        Successive halving discarded the walk.
    """

    explore_collapsed: bool = False
    certified_attractor: bool = False
    pruned: bool = False


def is_constant(values: ArrayLike) -> bool:
    """Whether the values are finite and differ by no more than rounding, given their size.

    Parameters
    ----------
    values : array of float

    Examples
    --------
    >>> import fiberscope as fs
    >>> fs.mixing.is_constant([0.3, 0.1 + 0.2])
    True
    """
    array = np.asarray(values, dtype=float)
    if not array.size:
        return True
    low, high = float(array.min()), float(array.max())
    return math.isfinite(high - low) and high - low <= CONSTANT_TOLERANCE * max(high, -low)


def mixed(rhat: float) -> bool:
    """Whether R̂ is finite and below `MIXED_RHAT`.

    Parameters
    ----------
    rhat : float

    Examples
    --------
    >>> import fiberscope as fs
    >>> fs.mixing.mixed(1.003), fs.mixing.mixed(1.2)
    (True, False)
    """
    return bool(math.isfinite(rhat) and rhat < MIXED_RHAT)


def rhat_series(chains: Series) -> float:
    """Return R̂ over the last n draws of each chain, n being the shortest length.

    Chains shorter than 2 are dropped. Chains constant at one value give 0. Chains constant at
    different values, fewer than two chains and values that are not finite give ∞.

    Parameters
    ----------
    chains : sequence of sequences of float
        One series for each chain.

    Examples
    --------
    >>> rhat_series([[1, 1], [1, 1]]), rhat_series([[1, 1], [2, 2]])
    (0.0, inf)
    """
    usable = _at_least(2, chains)
    if len(usable) < CERTIFY_CHAINS:
        return math.inf
    n = min(map(len, usable))
    draws = np.array([chain[-n:] for chain in usable])
    if is_constant(draws):
        return 0.0
    if not np.isfinite(draws).all() or all(map(is_constant, draws)):
        return math.inf
    # R̂ ignores shift and scale. Removing both keeps the digits of large, nearly equal energies.
    draws -= draws[0, 0]
    draws /= np.abs(draws).max()
    within = float(draws.var(axis=1, ddof=1).mean())
    between_over_n = float(draws.mean(axis=1).var(ddof=1))
    return math.sqrt((n - 1) / n + between_over_n / within) if within else math.inf


def rhat_split(chains: Series) -> float:
    """Return R̂ over the halves of the chains, which also exposes drift.

    Chains shorter than 8 are dropped, and two whole chains must remain.

    Parameters
    ----------
    chains : sequence of sequences of float
        One series for each chain.

    Examples
    --------
    >>> import fiberscope as fs
    >>> drifting = [list(range(8)), list(range(8))]
    >>> round(fs.mixing.rhat_split(drifting), 2)
    1.99
    """
    usable = _at_least(CERTIFY_SPLIT_HALVES * CERTIFY_DRAWS_PER_HALF, chains)
    if len(usable) < CERTIFY_CHAINS:
        return math.inf
    return rhat_series(half for chain in usable for half in np.split(chain, [len(chain) // 2]))


def occupant_rhat(series: Series) -> float:
    """Return split R̂ over the series that have at least `CERTIFY_MIN_SAMPLES` draws.

    Parameters
    ----------
    series : sequence of sequences of float
        One series for each chain.

    Examples
    --------
    >>> import fiberscope as fs
    >>> round(fs.mixing.occupant_rhat([[1, 2] * 8, [2, 1] * 8]), 2)
    0.94
    """
    return rhat_split(_at_least(CERTIFY_MIN_SAMPLES, series))


def explore_collapsed(explore_series: Series) -> bool:
    """Whether the explorers' energies have mixed.

    Parameters
    ----------
    explore_series : sequence of sequences of float
        The energies of each explorer.

    Examples
    --------
    >>> import fiberscope as fs
    >>> fs.mixing.explore_collapsed([[1, 2] * 4, [2, 1] * 4])
    True
    """
    return mixed(rhat_split(explore_series))


def explore_must_leave(
    energy_explore: Series, n_on_incumbent_packing: int, n_assigned: int
) -> bool:
    """Whether the explorers have collapsed, or two assigned walks sit on the incumbent.

    Parameters
    ----------
    energy_explore : sequence of sequences of float
        The energies of each explorer.
    n_on_incumbent_packing : int
        The walks that sit on the deepest attractor.
    n_assigned : int
        The walks that have an attractor.

    Examples
    --------
    >>> import fiberscope as fs
    >>> fs.mixing.explore_must_leave([[1, 2] * 4, [8, 9] * 4], 2, 2)
    True
    """
    crowded = min(n_assigned, n_on_incumbent_packing) >= CERTIFY_CHAINS
    return bool(crowded) or explore_collapsed(energy_explore)


def stronger(left: AttractorStrength, right: AttractorStrength) -> bool:
    """Whether `left` has more occupants or, with as many and both R̂ finite, the smaller R̂.

    Parameters
    ----------
    left, right : AttractorStrength

    Examples
    --------
    >>> import fiberscope as fs
    >>> deep = fs.mixing.AttractorStrength(energy=1.0, occupancy=3, occupant_rhat=1.0)
    >>> rival = fs.mixing.AttractorStrength(energy=2.0, occupancy=2, occupant_rhat=1.0)
    >>> fs.mixing.stronger(deep, rival)
    True
    """
    if left.occupancy != right.occupancy:
        return bool(left.occupancy > right.occupancy)
    return bool(-math.inf < left.occupant_rhat < right.occupant_rhat < math.inf)


def sampled_minimum_is_dominant(
    putative: AttractorStrength, competitors: Sequence[AttractorStrength], uniquely_deepest: bool
) -> bool:
    """Whether a minimum is dominant among the attractors seen. This is no proof of an optimum.

    It must be uniquely deepest and mixed. If it has competitors, one of them must be mixed, and it
    must have strictly more occupants than each.

    Parameters
    ----------
    putative : AttractorStrength
        The attractor that holds the minimum.
    competitors : sequence of AttractorStrength
    uniquely_deepest : bool
        Whether it lies below all of them.

    Examples
    --------
    >>> import fiberscope as fs
    >>> deep = fs.mixing.AttractorStrength(energy=1.0, occupancy=3, occupant_rhat=1.0)
    >>> rival = fs.mixing.AttractorStrength(energy=2.0, occupancy=2, occupant_rhat=1.0)
    >>> fs.mixing.sampled_minimum_is_dominant(deep, [rival], True)
    True
    """
    return (
        bool(uniquely_deepest)
        and putative.mixed()
        and (not competitors or any(rival.mixed() for rival in competitors))
        and all(putative.occupancy > rival.occupancy for rival in competitors)
    )


def invert_mixing(
    attractors: Sequence[AttractorStrength], explore_series: Series
) -> MixingEvidence:
    """Combine the attractors' strengths and the explorers' series.

    Parameters
    ----------
    attractors : sequence of AttractorStrength
    explore_series : sequence of sequences of float
        The energies of each explorer.

    Examples
    --------
    >>> import fiberscope as fs
    >>> deep = fs.mixing.AttractorStrength(energy=1.0, occupancy=3, occupant_rhat=1.0)
    >>> rival = fs.mixing.AttractorStrength(energy=2.0, occupancy=2, occupant_rhat=1.0)
    >>> fs.mixing.invert_mixing([deep, rival], []).certified_attractor
    True
    """
    ranked = by_depth(attractors)
    dominant = bool(ranked) and sampled_minimum_is_dominant(
        ranked[0], ranked[1:], has_unique_floor(ranked)
    )
    return MixingEvidence(explore_collapsed(explore_series), dominant)


def by_depth[Strength: AttractorStrength](attractors: Iterable[Strength]) -> list[Strength]:
    """Return the attractors of finite energy, deepest first."""
    finite = (attractor for attractor in attractors if math.isfinite(attractor.energy))
    return sorted(finite, key=lambda attractor: (attractor.energy, -attractor.occupancy))


def has_unique_floor(attractors: Iterable[AttractorStrength]) -> bool:
    """Whether one attractor lies below all the others by more than rounding."""
    depths = [attractor.energy for attractor in by_depth(attractors)[:2]]
    return len(depths) == 1 or not is_constant(depths)


def _at_least(length: int, chains: Series) -> list[np.ndarray]:
    remedy = "Give one flat series of numbers per chain, such as [[1.0, 2.0], [1.5, 2.5]]."
    try:
        arrays = [np.asarray(chain, dtype=float) for chain in chains]
    except (TypeError, ValueError) as error:
        raise InputError(f"These are not series of numbers ({error}). {remedy}") from None
    for array in arrays:
        if array.ndim != 1:
            raise InputError(f"A chain has {array.ndim} dimensions instead of one. {remedy}")
    return [array for array in arrays if array.size >= length]
