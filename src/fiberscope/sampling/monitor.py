"""Turning a run's rounds into the figures that live views show."""

import time
from collections import deque
from dataclasses import replace
from typing import Any

import numpy as np

from fiberscope.diagnostics.attractors import AttractorCatalog
from fiberscope.diagnostics.convergence import Convergence
from fiberscope.kernels.counters import Counters
from fiberscope.sampling.occupancy import OccupancyGrid
from fiberscope.sampling.snapshot import BridgeRates, ReplicaPaths, Traces
from fiberscope.sampling.state import RunState
from fiberscope.sampling.tasks import Segment
from fiberscope.sampling.trace import ENDLESS_WINDOW, StageTrace
from fiberscope.tuning.stage import Stage

HISTORY = 300
POINTS_PER_ROUND, POINTS_PER_WARMUP_ROUND = 4, 8
REASSESS_SECONDS = 3.0  # this check is for display and steers nothing, so it may follow the clock


class Monitor:
    """Lives on the sampler's own thread, and keeps a bounded history."""

    def __init__(self, state: RunState) -> None:
        self._state, self._names = state, state.job.problem.observables
        self._points: deque[tuple[int, np.ndarray]] = deque(maxlen=HISTORY)
        self._bridges: deque[list[int]] = deque(maxlen=HISTORY)
        self._rungs: deque[tuple[int, np.ndarray]] = deque(maxlen=HISTORY)
        self._grid = OccupancyGrid(state.job.model)
        self._catalog = AttractorCatalog()
        self._record: StageTrace | None = None
        self._counted = np.zeros(5, np.int64)
        self._substeps, self._seconds = 0, 0.0
        self._stage_cost = np.zeros(2)  # CPU seconds, and the points that they bought
        self._check = Convergence(None, "Warming up: there are no draws to judge yet.")
        self._ess_per_second: float | None = None
        self._assessed_at = -np.inf

    def absorb(self, segments: list[Segment]) -> dict[str, Any]:
        """Have the state absorb a round, and return the fields of the next snapshot."""
        state = self._state
        stage, record, first = state.stage, state.record, state.position
        if record is not self._record:
            self._record = record
            self._grid.restart()
        if first == 0:
            self._counted[:] = self._stage_cost[:] = 0
        state.absorb(segments)
        counters = state.counters
        self._note(stage, segments, counters)
        labels = record.labels(self._catalog)
        self._judge(stage, record, labels, ended=first + segments[0].steps.size == stage.points)
        return {
            "substeps": self._substeps,
            "cpu_seconds": self._seconds,
            "ess_per_second": self._ess_per_second,
            "counters": counters,
            "bridge_rates": self._bridge_rates(),
            "replica_paths": self._replica_paths(),
            "latest": segments[0].latest,
            "traces": self._traces(),
            "occupancy": self._grid.read(),
            "verdicts": record.verdicts(labels, self._check.converged),
            "convergence": self._check,
        }

    def _note(self, stage: Stage, segments: list[Segment], counters: Counters) -> None:
        steps = segments[0].steps
        wanted = POINTS_PER_WARMUP_ROUND if stage.is_warmup else POINTS_PER_ROUND
        for k in np.unique(np.linspace(steps.size, 0, wanted, endpoint=False).clip(1).astype(int)):
            values = np.array([segment.values[k - 1, : len(self._names)] for segment in segments])
            self._points.append((int(steps[k - 1]), values))
        for segment in segments:
            self._grid.add(segment.latest)
        replicas = segments[0].chain.rungs["replica"]
        if self._rungs and self._rungs[-1][1].size != replicas.size:
            self._rungs.clear()
        self._rungs.append((int(steps[-1]), np.argsort(replicas)))
        c = counters
        counted = np.array([c.substeps, c.attempts, c.departures, c.returns, c.returns_changed])
        substeps, *bridges = (counted - self._counted).tolist()
        self._counted = counted
        self._bridges.append([int(steps[-1]), *bridges])
        self._substeps += substeps
        seconds = sum(segment.cpu_seconds for segment in segments)
        self._seconds += seconds
        self._stage_cost += (seconds, steps.size)

    def _judge(
        self, stage: Stage, record: StageTrace, labels: tuple[int | None, ...], ended: bool
    ) -> None:
        state = self._state
        if ended and state.check is not None:
            check = state.check
            if not state.is_over and state.stage.purpose != "endless":
                check = replace(check, converged=None, sentence=_going_on(stage, check))
        elif stage.purpose == "endless" and time.monotonic() > self._assessed_at + REASSESS_SECONDS:
            if record.filled < ENDLESS_WINDOW // 2:
                return
            check = state.assess(labels)
        else:
            return
        self._check, self._assessed_at = check, time.monotonic()
        seconds = float(self._stage_cost[0] / self._stage_cost[1]) * check.points
        self._ess_per_second = check.min_ess / seconds if check.min_ess and seconds else None

    def _traces(self) -> Traces:
        steps, values = (np.array(part) for part in zip(*self._points, strict=True))
        series = {name: values[:, :, k].T for k, name in enumerate(self._names)}
        state = self._state
        return Traces(steps, series, None if state.stage.is_warmup else state.warmup_steps)

    def _replica_paths(self) -> ReplicaPaths | None:
        steps, rungs = (np.array(part) for part in zip(*self._rungs, strict=True))
        return ReplicaPaths(steps, rungs.T) if rungs.shape[1] > 1 else None

    def _bridge_rates(self) -> BridgeRates:
        steps, attempts, departures, returns, changed = np.array(self._bridges).T
        with np.errstate(invalid="ignore"):
            return BridgeRates(
                steps, departures / attempts, returns / departures, changed / departures
            )


def _going_on(stage: Stage, check: Convergence) -> str:
    if stage.is_warmup:
        return "Not judged yet. These figures come from warm-up, whose points are not kept."
    return f"{check.sentence} The run is being lengthened."
