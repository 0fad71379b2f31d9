"""Several samplers driven as one engine."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from fiberscope.sampling import Sampler, Snapshot

# A race has the first of these statuses that any lane has, and the last of the phases.
_STATUSES = ("failed", "running", "paused", "idle", "closed", "finished")
_PHASES = ("compiling", "starting", "warm-up", "sampling")


class Standings(NamedTuple):
    """The snapshot of each lane, and what a LiveView needs to know of them all."""

    lanes: dict[str, Snapshot]
    status: str
    phase: str
    error: BaseException | None
    rounds: int
    progress: None = None


class Race:
    """Starts, pauses, steps, resets and closes named samplers together."""

    def __init__(self, lanes: Mapping[str, Sampler]) -> None:
        self.lanes = dict(lanes)

    def start(self) -> None:
        self._tell(Sampler.start)

    def pause(self) -> None:
        self._tell(Sampler.pause)

    def step(self) -> None:
        self._tell(Sampler.step)

    def reset(self) -> None:
        self._tell(Sampler.reset)

    def close(self) -> None:
        self._tell(Sampler.close)

    def snapshot(self) -> Standings:
        lanes = {name: sampler.snapshot() for name, sampler in self.lanes.items()}
        seen = lanes.values()
        return Standings(
            lanes,
            min((lane.status for lane in seen), key=_STATUSES.index),
            max((lane.phase for lane in seen), key=_PHASES.index),
            next((lane.error for lane in seen if lane.error), None),
            sum(lane.rounds for lane in seen),
        )

    def _tell(self, order: Callable[[Sampler], None]) -> None:
        for sampler in self.lanes.values():
            order(sampler)
