"""What a view may know of a sampler: immutable, and of bounded size."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from fiberscope.diagnostics.convergence import Convergence
from fiberscope.diagnostics.verdicts import Verdicts
from fiberscope.kernels.counters import Counters
from fiberscope.sampling.occupancy import Occupancy
from fiberscope.storage.blocks import Block

Status = Literal["idle", "running", "paused", "finished", "failed", "closed"]
Phase = Literal["compiling", "starting", "warm-up", "sampling"]


class Traces(NamedTuple):
    """A thinned record of the recent run."""

    steps: np.ndarray  # per chain, at each point
    values: dict[str, np.ndarray]  # each built-in observable, by (chain, point)
    warmup_steps: int | None  # where warm-up ended; None while it lasts


class BridgeRates(NamedTuple):
    """Shares of the bridges in each recent stretch of the run; NaN where there were none."""

    steps: np.ndarray
    departed: np.ndarray  # of attempts
    returned: np.ndarray  # of departures
    changed: np.ndarray  # of departures: returned to a different table


class ReplicaPaths(NamedTuple):
    """Where the replicas of the first chain were at the end of each recent round."""

    steps: np.ndarray
    rungs: np.ndarray  # by (replica, round); rung 0 is the model's own law


@dataclass(frozen=True)
class Snapshot:
    """One moment of a sampler. The fields from `substeps` on need `watch=True`, and a round.

    Attributes
    ----------
    rounds : int
        Rounds finished. While it stays the same, so does everything but the status.
    progress : float or None
        The finished share of the present stage, if it has an end.
    seconds_left : float or None
        Until the draws are made, once warm-up is over. A run that fails its check takes longer.
    steps, draws : int
        Per chain. `draws` falls to 0 when a failed attempt becomes warm-up.
    gamma : float or None
        With costs: the given γ, or the present stage's if it is being fitted.
    substeps : int
        Over all chains and stages.
    cpu_seconds : float
        Spent by the chains on their points, over all stages.
    ess_per_second : float or None
        The smallest ESS of `convergence` over the CPU seconds that those points took.
    counters, occupancy
        Of the present stage.
    replica_paths : ReplicaPaths or None
        If the chains are tempered. `counters` then has the powers, swap rates and round trips.
    latest : Block or None
        The last few tables of the first chain, in warm-up too.
    """

    status: Status
    phase: Phase
    error: BaseException | None = None
    rounds: int = 0
    progress: float | None = None
    seconds_left: float | None = None
    steps: int = 0
    draws: int = 0
    thin: int | None = None
    gamma: float | None = None
    substeps: int = 0
    cpu_seconds: float = 0.0
    ess_per_second: float | None = None
    counters: Counters | None = None
    bridge_rates: BridgeRates | None = None
    replica_paths: ReplicaPaths | None = None
    latest: Block | None = None
    traces: Traces | None = None
    occupancy: Occupancy | None = None
    verdicts: Verdicts | None = None
    convergence: Convergence = field(default=Convergence(None, "There are no draws to judge yet."))
