"""Exact transition matrices of the unit kernel."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, diags_array, triu

from fiberscope.errors import InputError, LimitError
from fiberscope.limits import MAX_BRIDGE_CAP, MAX_STEPS, real_number, require_at_most, whole_number
from fiberscope.model import Model
from fiberscope.oracle.connectivity import find_links
from fiberscope.oracle.enumeration import enumerate_fiber
from fiberscope.oracle.fiber import Fiber
from fiberscope.oracle.moves import SHRINK, unit_moves

MAX_STATES = 1_500
MAX_AUXILIARY_STATES = 50_000
MAX_STATE_PAIRS = 20_000_000  # states × auxiliary states, held densely while following bridges
MAX_BRIDGE_WORK = 3_000_000_000  # multiply-adds in sparse products
_DENSE_DISCOUNT = 20  # how much cheaper a multiply-add is in a dense product
_NEGLIGIBLE = 1e-30


class BridgeOdds(NamedTuple):
    """Chances per bridge attempt: arrays by state, or floats under π."""

    departs: np.ndarray
    returns: np.ndarray
    returns_elsewhere: np.ndarray
    times_out: np.ndarray


class Transitions:
    """The unit kernel's one-step law on a fiber. All matrices are sparse, with rows summing to 1.

    Parameters
    ----------
    fiber : Fiber or Model
    rho : float
        The share of steps that attempt a bridge.
    lam : float
        λ, the pull towards the model's E while off the fiber.
    cap : int
        The most substeps in a bridge, the departing one included.

    Attributes
    ----------
    local, bridge, mixture : csr_array
        Indexed like `fiber.tables`. With E free nothing can depart, and the mixture is `local`.
    auxiliary : csr_array
        Indexed like `auxiliary_tables`: the fiber's tables first, then those at other E.
    auxiliary_probabilities : ndarray
        μ, the auxiliary chain's target.
    local_classes, classes : ndarray of int
        Each state's communicating class under `local` and under `mixture`.
    smallest_cap : int or None
        The least cap at which bridges, with local moves unless ρ = 1, connect the fiber. It is 1
        if no bridge is needed, and None if no cap is enough.
    bridge_odds : BridgeOdds
        By state.

    Examples
    --------
    >>> exact = Transitions(Model([2, 2], [2, 2], n_edges=2))
    >>> exact.local_classes.tolist(), exact.classes.tolist(), exact.smallest_cap
    ([0, 1], [0, 0], 2)
    """

    def __init__(
        self, fiber: Fiber | Model, rho: float = 0.05, lam: float = 1.0, cap: int = 16
    ) -> None:
        self.rho, self.lam, self.cap = checked_settings(rho, lam, cap)
        self.fiber = fiber if isinstance(fiber, Fiber) else enumerate_fiber(fiber, MAX_STATES)
        if reason := why_no_matrices(self.fiber.model):
            raise InputError(f"{reason} Use `Trades` for the classes, and `Comparison` for draws.")
        self.fiber.require_tables()
        n, held = len(self.fiber), self.fiber.model.constraints
        require_at_most(n, MAX_STATES, "tables for a transition matrix", SHRINK)
        space = _all_edge_counts(self.fiber)
        self.auxiliary_tables = space.tables
        distance = held.distance(np.count_nonzero(space.tables, axis=(1, 2)))
        log_mu = space.log_probabilities - self.lam * distance
        mu = np.exp(log_mu - log_mu.max())
        self.auxiliary_probabilities = mu / mu.sum()

        source, target, proposal, log_ratio = unit_moves(space)
        log_ratio -= self.lam * (distance[target] - distance[source])
        accepted = proposal * np.exp(np.minimum(log_ratio, 0))
        moves = csr_array((accepted, (source, target)), shape=(len(space), len(space)))
        self.auxiliary, self.local = _with_holds(moves), _with_holds(moves[:n, :n])

        departures = moves[:n, n:]
        off_fiber = self.auxiliary[n:]
        returns, times_out = _excursions(departures, off_fiber[:, n:], off_fiber[:, :n], self.cap)
        departs = departures.sum(axis=1)
        # The diagonal is not filled up to 1, so that the row sums test the excursions.
        self.bridge = csr_array(returns + np.diag(np.maximum(1 - departs, 0) + times_out))
        elsewhere = (returns - np.diag(returns.diagonal())).sum(axis=1)
        self.bridge_odds = BridgeOdds(departs, returns.sum(axis=1), elsewhere, times_out)
        share = self.rho if held.holds_edges else 0.0
        self.mixture = (1 - share) * self.local + share * self.bridge
        self.mixture.eliminate_zeros()

        self._share, self._links = share, find_links(source, target, n, len(space))
        shortest = 2 if share == 1 else 1
        self.local_classes = self._links.between(1, 1).classes()
        self.classes = self._links.between(shortest, self.cap if share else 1).classes()
        self.smallest_cap = self._links.between(shortest, np.inf).bottleneck()

    @property
    def mean_bridge_odds(self) -> BridgeOdds:
        """The bridge's chances per attempt when the chain is at π."""
        return BridgeOdds(*(self.fiber.probabilities @ odds for odds in self.bridge_odds))

    @property
    def local_edges(self) -> np.ndarray:
        """The (k, 2) pairs of states, lower first, between which the mixture moves locally."""
        return _pairs(self._links.between(1, 0 if self._share == 1 else 1).graph())

    @property
    def bridge_edges(self) -> np.ndarray:
        """The (k, 2) pairs of states, lower first, between which the mixture can bridge."""
        # The links keep a bridge whose probability is too small for a float.
        certain = self._links.between(2, self.cap).graph()
        return _pairs((self.bridge + certain) * bool(self._share))

    @property
    def spectral_gap(self) -> float:
        """1 − λ₂ of the mixture. It is 0 if it is disconnected, and 1 for a single table."""
        return 0.0 if self.classes.any() else self._rates[0][0]

    def relaxation_time(self, start: object = None, thin: int = 1) -> float:
        """Return the draws, `thin` steps apart, in which a chain forgets its start by a factor e.

        It is the time within the class of `start`, or else within the slowest class.
        """
        thin = whole_number("thin", thin, 1, MAX_STEPS)
        rates = self._rates
        if start is not None:
            rates = [rates[self.classes[self.fiber.state_of(start)]]]
        # An eigenvalue near −1 is a slow mode too, but only if every second step is dropped.
        rate = min(slow if thin % 2 else min(slow, 2 - fast) for slow, fast in rates)
        if rate >= 1:
            return 1.0
        return float(-1 / np.expm1(thin * np.log1p(-rate))) if rate > 0 else np.inf

    def distance_after(self, steps: ArrayLike, start: object = 0) -> np.ndarray:
        """Return the total-variation distance from π after each given number of steps.

        `start` is a state, a matrix or a Network.
        """
        left = np.array([whole_number("steps", n, 0, MAX_STEPS) for n in np.ravel(steps).tolist()])
        laws = np.zeros((left.size, len(self.fiber)))
        state = self.fiber.state_of(start)
        laws[:, state] = 1
        power = self.mixture.toarray()
        while left.any():
            odd, left = left % 2 == 1, left // 2
            laws[odd] = laws[odd] @ power
            if left.any():
                before, power = power[state], power @ power
                power /= power.sum(axis=1, keepdims=True)  # squaring doubles any rounding
                if np.allclose(power[state], before, rtol=1e-13, atol=0):
                    left = np.minimum(left, 1)  # higher powers are all the same
        return (abs(laws - self.fiber.probabilities).sum(axis=1) / 2).reshape(np.shape(steps))

    @cached_property
    def _rates(self) -> list[tuple[float, float]]:
        """The least and the greatest non-trivial eigenvalue of I − P in each class."""
        moves = self.mixture.toarray()
        np.fill_diagonal(moves, 0)
        # By reversibility √(P·Pᵀ) is similar to P, and needs no division by a tiny π. Working with
        # I − P keeps the digits of a small gap.
        laplacian = np.diag(moves.sum(axis=1)) - np.sqrt(moves) * np.sqrt(moves.T)
        rates = []
        for label in range(self.classes.max() + 1):
            members = np.flatnonzero(self.classes == label)
            values = np.linalg.eigvalsh(laplacian[np.ix_(members, members)])[1:].clip(0, 2)
            rates.append((float(values[0]), float(values[-1])) if values.size else (1.0, 1.0))
        return rates

    def __repr__(self) -> str:
        return (
            f"<Transitions on {len(self.fiber):,} tables: "
            f"rho={self.rho:g}, lam={self.lam:g}, cap={self.cap}>"
        )


def why_no_matrices(model: Model) -> str:
    """Say what about a model the unit kernel does not cover; nothing if it applies."""
    features = {
        "undirected networks": model.topology.is_symmetric,
        "held degrees": model.constraints.holds_degrees,
        "costs": model.costs is not None,
    }
    found = " or ".join(name for name, is_there in features.items() if is_there)
    return found and f"The exact matrices are the unit kernel's, which does not apply to {found}."


def checked_settings(rho: float, lam: float, cap: int) -> tuple[float, float, int]:
    """Return the kernel's settings, or refuse one by name."""
    shares = real_number("rho", rho, 0, 1), real_number("lam", lam, 0, 10**6)
    return *shares, whole_number("cap", cap, 1, MAX_BRIDGE_CAP)


def _all_edge_counts(fiber: Fiber) -> Fiber:
    """Return the tables with the fiber's strengths, its own first and in its order."""
    if not fiber.model.constraints.holds_edges:
        return fiber
    model = fiber.model.replace(n_edges=None)
    most = min(MAX_AUXILIARY_STATES, MAX_STATE_PAIRS // len(fiber))
    try:
        tables = enumerate_fiber(model, most).tables
    except LimitError:
        raise LimitError(
            "Bridges pass through the tables at other values of E, and there are too many of "
            f"those for a transition matrix: the limit is {most:,}. {SHRINK}"
        ) from None
    return Fiber(model, np.concatenate([fiber.tables, tables[fiber.index_of(tables) < 0]]))


def _with_holds(moves: csr_array) -> csr_array:
    return csr_array(moves + diags_array(np.maximum(1 - moves.sum(axis=1), 0)))


def _excursions(
    depart: csr_array, wander: csr_array, land: csr_array, cap: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return Σ depart·wanderˢ·land over s < cap − 1, and the mass that is still away then."""
    (n, n_away), steps = depart.shape, cap - 1
    step_work = (wander.nnz + land.nnz + 4 * n_away) * n + 30_000
    doubling_work = steps.bit_length() * n_away**2 * (n_away + 2 * n) / _DENSE_DISCOUNT
    if doubling_work < min(steps * step_work, MAX_BRIDGE_WORK):
        return _excursions_by_doubling(depart.toarray(), wander.toarray(), land.toarray(), steps)
    # Long caps are tried all the same, since the excursions may die out well before the limit.
    affordable = MAX_BRIDGE_WORK // step_work
    refusal = LimitError(
        f"Following bridges of {cap:,} substeps from {n:,} tables through {n_away:,} others is "
        f"past the limit on work. Use a cap of at most {affordable + 1:,}, or a smaller model."
    )
    if affordable < min(steps, 15):
        raise refusal
    away, forward = depart.T.toarray(order="C"), csr_array(wander.T)
    visits = np.zeros_like(away)
    for step in range(steps):
        if step == affordable:
            raise refusal
        visits += away
        away = forward @ away
        if step % 16 == 15 and away.sum() <= _NEGLIGIBLE * visits.sum():
            break
    return (land.T @ visits).T, away.sum(axis=0)


def _excursions_by_doubling(
    away: np.ndarray, wander: np.ndarray, land: np.ndarray, steps: int
) -> tuple[np.ndarray, np.ndarray]:
    returns = np.zeros((len(away), len(away)))
    while steps:
        # `wander` and `land` now describe 2ᵏ substeps.
        if steps % 2:
            returns, away = returns + away @ land, away @ wander
        land, wander, steps = land + wander @ land, wander @ wander, steps // 2
    return returns, away.sum(axis=1)


def _pairs(matrix: csr_array) -> np.ndarray:
    return np.column_stack(triu(matrix + matrix.T, k=1, format="csr").nonzero())
