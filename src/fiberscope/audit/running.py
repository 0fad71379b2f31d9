"""A sampler whose draws are judged against the exact law as they are made."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from fiberscope.kernels import UnitKernel, as_kernel
from fiberscope.model import Model
from fiberscope.oracle import (
    Analysis,
    Comparison,
    Estimate,
    Fiber,
    History,
    Verdict,
    analyse,
    enumerate_fiber,
)
from fiberscope.oracle.transitions import why_no_matrices
from fiberscope.sampling import Sampler, Snapshot
from fiberscope.sampling.handle import RunThread
from fiberscope.sampling.sample import run_to_end
from fiberscope.storage.blocks import Block

MAX_THIN = 1_000
BLIND_THIN = {"unit": 100, "line": 50}  # where no exact relaxation time says better
# Without an exact relaxation time, it takes some 40,000 draws to call a stuck chain wrong.
DRAWS, BLIND_DRAWS = 10_000, 60_000
ROUND_CELLS = 1 << 21  # draws are looked up as dense tables
LINE_NOTE = (
    "The exact matrices describe the unit kernel at its default settings. The line kernel is "
    "judged by its draws alone."
)


def default_kernel(model: Model) -> str:
    """Return the kernel of which the oracle can say the most."""
    return "line" if why_no_matrices(model) else "unit"


class Reading(NamedTuple):
    """How the draws so far compare with the law."""

    rounds: int
    positions: np.ndarray  # each chain's present state
    estimate: Estimate
    history: History
    verdict: Verdict
    chain_verdicts: list[Verdict]
    noise_floor: float
    chain_noise_floor: float  # for one chain's draws


class BridgeShare(NamedTuple):
    """The share of bridge attempts with one fate. It is None where it is not known."""

    fate: str
    predicted: float | None
    measured: float | None


class Audit(Sampler):
    """Starts every chain at one table of a tiny fiber, and compares the draws with the exact law.

    Parameters
    ----------
    model : Model or Fiber
    kernel : "unit", "line", UnitKernel or LineKernel, optional
        By default the unit kernel where it applies, and otherwise the line kernel.
    start : state, matrix or Network, optional
        By default the most probable table.
    thin : int, optional
        Steps between draws; by default the exact relaxation time, up to 1,000.
    draws : int or None, optional
        Per chain; by default enough for a verdict on any chain that is not very slow.
    chains, seed
        As in `Sampler`.

    Attributes
    ----------
    analysis : Analysis
        Of the unit kernel; with the line kernel, of the unit kernel at its defaults.
    growth : float or None
        If set, a round adds at most this share to the draws, so that a run gathers speed.

    Examples
    --------
    >>> islands = Model([2, 2], [2, 2], n_edges=2)
    >>> Audit(islands, UnitKernel(rho=0), draws=1000, seed=1).finish().verdict.outcome
    'disagrees'
    """

    def __init__(
        self,
        model: Model | Fiber,
        kernel: Any = None,
        *,
        start: Any = None,
        thin: int | None = None,
        draws: int | Literal["enough"] | None = "enough",
        chains: int = 4,
        seed: int | None = None,
    ) -> None:
        self.fiber = fiber = model if isinstance(model, Fiber) else enumerate_fiber(model)
        fiber.require_tables()
        self.start_state = fiber.state_of(fiber.probabilities.argmax() if start is None else start)
        kernel = as_kernel(default_kernel(fiber.model) if kernel is None else kernel)
        unit = kernel if isinstance(kernel, UnitKernel) else UnitKernel()
        self.analysis: Analysis = analyse(fiber, unit.rho, unit.lam, unit.cap)
        self._exact = exact = self.analysis.transitions if unit is kernel else None
        if thin is None and exact:
            thin = math.ceil(min(exact.relaxation_time(self.start_state), MAX_THIN))
        self.thin = BLIND_THIN[kernel.name] if thin is None else thin
        self._tally = _Tally(
            partial(self.analysis.comparison, chains, self.start_state, self.thin)
            if exact
            else partial(Comparison, fiber, chains)
        )
        super().__init__(
            fiber.model,
            draws=(DRAWS if exact else BLIND_DRAWS) if draws == "enough" else draws,
            chains=chains,
            seed=seed,
            kernel=kernel,
            start=fiber.tables[self.start_state],
            warmup=0,
            thin=self.thin,
            keep=False,
            watch=True,
            sinks=[self._tally],
        )
        self.growth: float | None = None
        self._most = min(self.batch, ROUND_CELLS // fiber.tables[0].size)
        self._latest: tuple[RunThread | None, Reading | None] = None, None

    @property
    def reading(self) -> Reading | None:
        """The comparison after the last round, if there has been one. It never blocks."""
        thread, reading = self._latest
        return reading if thread is self._thread else None

    def finish(self) -> Reading:
        """Make all the draws, and return the last reading."""
        run_to_end(self, progress=None)
        assert self.reading is not None
        return self.reading

    def snapshot(self) -> Snapshot:
        # A round counts once it has been read, so that a paused view is not left one behind.
        snapshot, reading = super().snapshot(), self.reading
        return replace(snapshot, rounds=reading.rounds if reading else 0)

    def bridge_shares(self) -> list[BridgeShare]:
        """Return what became of the bridge attempts, beside the exact chances."""
        predicted: Any = [None] * 4
        measured: Any = [None] * 4
        if exact := self._exact:
            # A chain settles to the law within its own class, which need not be the whole fiber.
            own = exact.classes == exact.classes[self.start_state]
            logs = self.fiber.log_probabilities[own]
            law = np.exp(logs - logs.max())
            predicted = [float(np.average(odds[own], weights=law)) for odds in exact.bridge_odds]
        if (c := self.snapshot().counters) and c.attempts:
            counts = c.departures, c.returns, c.returns_changed, c.timeouts
            measured = [count / c.attempts for count in counts]
        fates = "departs", "returns", "returns to another table", "times out"
        return list(map(BridgeShare, fates, predicted, measured, strict=True))

    def _rounds(self, thread: RunThread, is_over: Callable[[], bool]) -> Iterator[bool]:
        for done, stepping in enumerate(super()._rounds(thread, is_over), 1):
            so_far = int(self._tally.comparison.draws[0])
            wanted = self._most if self.growth is None else 1 + int(self.growth * so_far)
            self.batch = min(wanted, self._most)
            yield stepping
            self._latest = thread, self._tally.read(done)


class _Tally:
    """The Sink. Only the sampler's thread touches it, as Comparison requires."""

    def __init__(self, new_comparison: Callable[[], Comparison]) -> None:
        self._new_comparison = new_comparison
        self.restart()

    def restart(self) -> None:
        self.comparison = self._new_comparison()
        self._waiting = [np.zeros(0, np.int64)] * self.comparison.chains
        self._positions = np.full(self.comparison.chains, -1)

    def add(self, chain: int, block: Block) -> None:
        fiber = self.comparison.fiber
        states = fiber.index_of(block.tables(fiber.model))
        self._waiting[chain] = np.append(self._waiting[chain], states)
        if states.size:
            self._positions[chain] = states[-1]

    def read(self, rounds: int) -> Reading:
        # The chains go in together, so that each moment of the history pools them equally.
        comparison = self.comparison
        comparison.add(self._waiting)
        self._waiting = [states[:0] for states in self._waiting]
        verdict = comparison.verdict()
        return Reading(
            rounds,
            self._positions.copy(),
            comparison.estimate(),
            comparison.history(),
            verdict,
            comparison.chain_verdicts(),
            comparison.noise_floor(max(verdict.draws, 1)),
            comparison.noise_floor(max(verdict.draws // comparison.chains, 1)),
        )
