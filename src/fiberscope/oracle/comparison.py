"""Whether chains agree with the exact law, judged as their draws stream in."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln, stdtrit, xlog1py, xlogy

from fiberscope.errors import InputError
from fiberscope.limits import MAX_CHAINS, require_at_most, whole_number
from fiberscope.oracle.batches import MAX_BATCHES, Batches, Groups
from fiberscope.oracle.fiber import Fiber

Outcome = Literal["agrees", "disagrees", "too early to tell"]

MAX_COUNTERS = 32_000_000  # chains × tables
ASSUMED_RELAXATION = 500.0
RESOLUTION = 0.05
# The chance of a false alarm is shared among the groups, the chains and repeated looks. The counts
# change little until the run has grown by a good part, so a hundred looks stand for any number.
_FALSE_ALARM, _LOOKS = 1e-3, 100
_DOUBT = 5  # standard errors, and relaxation times, past which agreement is withheld
_RELAXATIONS_TO_AGREE = 100
_CHECKPOINT_GROWTH = 1.15


class Verdict(NamedTuple):
    """A judgement of one chain or of the pool."""

    outcome: Outcome
    reason: str
    draws: int
    distance: float  # total variation between the sampled and the exact law


class Estimate(NamedTuple):
    """Sampled probability by state, with a 95% band that allows for autocorrelation."""

    sampled: np.ndarray
    low: np.ndarray
    high: np.ndarray


class History(NamedTuple):
    """Total-variation distance at geometrically spaced moments."""

    draws: np.ndarray  # of all chains together
    distance: np.ndarray
    noise_floor: np.ndarray  # the mean distance of as many independent draws
    chain_draws: np.ndarray  # (moments, chains)
    chain_distance: np.ndarray  # (moments, chains)


class Comparison:
    """A running comparison of chains with a fiber's law. Its memory does not grow with the draws.

    It is not thread-safe: feed it and read it from one thread, or hold a lock.

    Parameters
    ----------
    fiber : Fiber
    chains : int
    relaxation : float, optional
        The kernel's relaxation time, in draws, within the class that the chains start in. Draws
        alone cannot tell a stuck chain from a slow one; this can. `Analysis.comparison` supplies
        it. Without it, a chain is given the benefit of a relaxation time of 500 draws, or of the
        one that it shows if that is longer.
    out_of_reach : float
        The probability of the tables that the chains are known never to reach. Above 0 the verdict
        is never "agrees", though the draws may take long to show the fault.

    Examples
    --------
    >>> from fiberscope import Model, enumerate_fiber
    >>> comparison = Comparison(enumerate_fiber(Model([2, 2], [2, 2], 2)), chains=2, relaxation=1)
    >>> comparison.add([[0] * 500, [1] * 500])
    >>> comparison.verdict().outcome
    'disagrees'
    """

    def __init__(
        self,
        fiber: Fiber,
        chains: int = 1,
        relaxation: float | None = None,
        out_of_reach: float = 0.0,
    ) -> None:
        fiber.require_tables()
        self.fiber, self.chains = fiber, whole_number("chains", chains, 1, MAX_CHAINS)
        require_at_most(
            self.chains * len(fiber), MAX_COUNTERS, "chains × tables", "Use fewer chains."
        )
        if relaxation is not None and not (isinstance(relaxation, Real) and relaxation > 0):
            raise InputError(f"relaxation must be a positive number of draws, not {relaxation!r}.")
        self.relaxation, self.out_of_reach = relaxation, out_of_reach
        self._groups = Groups(fiber.probabilities)
        self._batches = [Batches(self._groups) for _ in range(self.chains)]
        self._visits = np.zeros((self.chains, len(fiber)), dtype=np.int64)
        self._strays = np.zeros(self.chains, dtype=np.int64)
        self._start_surprise = np.zeros(self.chains)
        self._moments: list[tuple[Any, ...]] = []
        self._checkpoint = self.chains
        # States of nearly equal probability share one term of the noise floor.
        level = np.minimum(-100 * fiber.log_probabilities, 6_000).astype(np.int64)
        sizes = np.bincount(level)
        self._level_sizes = sizes[sizes > 0]
        self._levels = np.bincount(level, fiber.probabilities)[sizes > 0] / self._level_sizes

    @property
    def draws(self) -> np.ndarray:
        """The number of draws from each chain, without any that were not in the fiber."""
        return np.array([batches.draws for batches in self._batches])

    def add(self, states: Sequence[ArrayLike] | np.ndarray) -> None:
        """Append each chain's next draws: one sequence of states per chain, of any lengths.

        −1, which `Fiber.index_of` gives a table outside the fiber, makes its chain disagree.
        """
        waiting = [self._checked(sequence) for sequence in states]
        if len(waiting) != self.chains:
            raise InputError(f"Expected draws from {self.chains} chains, not {len(waiting):,}.")
        self._strays += [np.count_nonzero(sequence < 0) for sequence in waiting]
        waiting = [sequence[sequence >= 0] for sequence in waiting]
        while n_waiting := sum(sequence.size for sequence in waiting):
            wanted = self._checkpoint - int(self.draws.sum())
            for chain, sequence in enumerate(waiting):
                share = -(-sequence.size * wanted // n_waiting)
                self._append(chain, sequence[:share])
                waiting[chain] = sequence[share:]
            if (total := int(self.draws.sum())) >= self._checkpoint:
                by_chain = [self.distance(chain) for chain in range(self.chains)]
                moment = total, self.distance(), self.noise_floor(total), self.draws, by_chain
                self._moments.append(moment)
                self._checkpoint = int(total * _CHECKPOINT_GROWTH) + 1

    def distance(self, chain: int | None = None) -> float:
        """Return the total-variation distance of one chain, or of the pool, from the law."""
        visits = self._visits[self._which(chain)].sum(axis=0)
        if not (draws := visits.sum()):
            return 1.0
        return float(abs(visits / draws - self.fiber.probabilities).sum() / 2)

    def noise_floor(self, draws: int) -> float:
        """Return the mean distance from the law of this many independent draws."""
        n = whole_number("draws", draws, 1, 2**62)
        # De Moivre's formula for the mean absolute deviation of a binomial count.
        p = self._levels
        k = np.minimum(np.floor(n * p), n - 1)
        log_ways = gammaln(n) - gammaln(k + 1) - gammaln(n - k)
        return float(self._level_sizes @ np.exp(log_ways + xlogy(k + 1, p) + xlog1py(n - k, -p)))

    def history(self) -> History:
        """Return the distance against the number of draws, beside the noise floor."""
        if not self._moments:
            none, by_chain = np.zeros(0), np.zeros((0, self.chains))
            return History(none, none, none, by_chain, by_chain)
        return History(*(np.array(column) for column in zip(*self._moments, strict=True)))

    def estimate(self, chain: int | None = None) -> Estimate:
        """Return each state's sampled probability and band, for one chain or for the pool."""
        which = self._which(chain)
        draws, _, variances = self._totals(which)
        if not draws:
            nothing = np.zeros(len(self.fiber))
            return Estimate(nothing, nothing, nothing + 1)
        inflation, singles = self._inflation(draws, variances), self._groups.singles
        # States with too few visits to measure take the slowness of the groups that have enough.
        by_state = np.full(len(self.fiber), self._slowness(draws, variances))
        visits = self._visits[which].sum(axis=0)
        measured = visits[singles] >= 30 * np.maximum(inflation[: singles.size], 1)
        by_state[singles[measured]] = inflation[: singles.size][measured]
        # Wilson's interval, at the effective number of draws.
        sampled, spread = visits / draws, 4 * by_state / draws
        centre = (sampled + spread / 2) / (1 + spread)
        half = np.sqrt(spread * sampled * (1 - sampled) + spread**2 / 4) / (1 + spread)
        return Estimate(
            sampled, np.clip(centre - half, 0, sampled), np.clip(centre + half, sampled, 1)
        )

    def chain_verdicts(self) -> list[Verdict]:
        """Judge each chain alone."""
        return [self._judge(chain) for chain in range(self.chains)]

    def verdict(self) -> Verdict:
        """Judge the pool. It agrees only if every chain does, and disagrees if any one does."""
        pool = self._judge(None)
        if pool.outcome == "disagrees" or self.chains == 1:
            return pool
        outcomes = [verdict.outcome for verdict in self.chain_verdicts()]
        if wrong := outcomes.count("disagrees"):
            reason = (
                f"The pooled frequencies hide it, but taken alone {wrong} of the {self.chains} "
                "chains cannot be drawing from the exact law."
            )
            return pool._replace(outcome="disagrees", reason=reason)
        if pool.outcome == "agrees" and "too early to tell" in outcomes:
            reason = "The pool matches the exact law, but not every chain has shown that alone."
            return pool._replace(outcome="too early to tell", reason=reason)
        return pool

    def __repr__(self) -> str:
        outcome, reason, draws, _ = self.verdict()
        return f"<Comparison of {draws:,} draws: {outcome}. {reason}>"

    def _judge(self, chain: int | None) -> Verdict:
        which = self._which(chain)
        outcome, reason = self._weigh(which)
        return Verdict(outcome, reason, int(self.draws[which].sum()), self.distance(chain))

    def _weigh(self, which: slice) -> tuple[Outcome, str]:
        if strays := self._strays[which].sum():
            return "disagrees", f"Draws that are not in the fiber at all: {strays:,}."
        draws, counts, variances = self._totals(which)
        if not draws:
            return "too early to tell", "There are no draws yet."
        if len(self.fiber) == 1:
            return "agrees", "The fiber has one table, and every draw is that table."
        exact, shown = self._groups.probabilities, self._slowness(draws, variances)
        errors = abs(counts - draws * exact)

        # A Bernstein-type allowance: a Gaussian term from the batch means, and a term for what
        # batches cannot see, namely the start and long stays in sets that are rarely entered.
        risk = _FALSE_ALARM / (_LOOKS * (self.chains + 1) * self._groups.size)
        relaxation = max(shown, self.relaxation or ASSUMED_RELAXATION)
        allowance = -stdtrit(MAX_BATCHES // 2 - 1, risk) * np.sqrt(variances)
        surprise = self._start_surprise[which].sum()
        allowance += relaxation * (surprise - 2 * np.log(risk))
        strain = errors / allowance
        if strain.max() > 1:
            # Name a single state if one will do: it is easier to find on a plot.
            singles = self._groups.singles
            worst = int(
                strain[: singles.size if strain[: singles.size].max() > 1 else None].argmax()
            )
            what = (
                f"One table (state {singles[worst]})"
                if worst < singles.size
                else "A group of states"
            )
            return "disagrees", (
                f"{what} has {100 * counts[worst] / draws:.4g}% of the draws but an exact "
                f"probability of {100 * exact[worst]:.4g}%, which chance does not explain."
            )

        # Agreement gets no benefit of the doubt.
        if self.out_of_reach:
            return "too early to tell", (
                "The draws do not show it yet, but the chains can never reach tables that hold "
                f"{100 * self.out_of_reach:.2g}% of the probability."
            )
        relaxation = max(shown, self.relaxation or 1)
        needed = _RELAXATIONS_TO_AGREE * relaxation
        if not np.isfinite(needed):
            return "too early to tell", "At these settings the chain is too slow to be judged."
        if draws < needed:
            return "too early to tell", f"A chain this slow needs {needed:,.0f} draws or more."
        margin = float((errors + 3 * np.sqrt(variances)).max() / draws)
        doubtful = errors > _DOUBT * (np.sqrt(variances) + relaxation) + relaxation * surprise
        if margin > RESOLUTION or doubtful.any():
            return "too early to tell", (
                f"Frequencies are up to {100 * errors.max() / draws:.3g} percentage points off. "
                "More draws will show whether that is chance."
            )
        return "agrees", (
            "Every state and group of states tested is within "
            f"{100 * margin:.2g} percentage points of its exact probability."
        )

    def _totals(self, which: slice) -> tuple[int, np.ndarray, np.ndarray]:
        """Return the draws, and each group's count and its variance, over independent chains."""
        chosen = self._batches[which]
        counts = np.sum([batches.counts for batches in chosen], axis=0)
        variances = np.sum([batches.variances for batches in chosen], axis=0)
        return sum(batches.draws for batches in chosen), counts, variances

    def _inflation(self, draws: int, variances: np.ndarray) -> np.ndarray:
        """Return each group's integrated autocorrelation time, or 1 where it cannot be measured."""
        exact = self._groups.probabilities
        independent = draws * exact * (1 - exact)
        return np.where(independent >= 1, variances / np.maximum(independent, 1), 1)

    def _slowness(self, draws: int, variances: np.ndarray) -> float:
        """Return the longest autocorrelation time among groups that are common enough to trust."""
        exact = self._groups.probabilities
        common = np.minimum(exact, 1 - exact) >= 0.01
        return float(self._inflation(draws, variances)[common].max(initial=1))

    def _which(self, chain: int | None) -> slice:
        if chain is None:
            return slice(None)
        return slice(whole_number("chain", chain, 0, self.chains - 1), chain + 1)

    def _append(self, chain: int, states: np.ndarray) -> None:
        if states.size and not self._batches[chain].draws:
            self._start_surprise[chain] = -self.fiber.log_probabilities[states[0]]
        self._batches[chain].add(states)
        np.add.at(self._visits[chain], states, 1)

    def _checked(self, sequence: ArrayLike) -> np.ndarray:
        states = np.asarray(sequence)
        if states.ndim != 1 or (states.size and states.dtype.kind not in "iu"):
            raise InputError(
                "Give one sequence of whole-numbered states per chain, such as "
                "[fiber.index_of(tables)] for a single chain."
            )
        for state in states[(states < -1) | (states >= len(self.fiber))][:1]:
            raise InputError(
                f"There is no state {state}: this fiber has {len(self.fiber):,} tables."
            )
        return states.astype(np.int64, copy=False)
