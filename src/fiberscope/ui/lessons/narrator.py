"""Plays the unit kernel's recorded substeps, in beats slow enough to watch."""

import math
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from fiberscope.kernels.narration import Substep, narrate
from fiberscope.kernels.settings import UnitKernel
from fiberscope.model import Model, Network
from fiberscope.sampling.handle import Handle, RunThread
from fiberscope.sampling.snapshot import Status
from fiberscope.sampling.tasks import precompile
from fiberscope.sampling.workers import Workers

HISTORY = 32
Events = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Scene:
    """One beat: a substep is proposed, then decided, and then perhaps undone.

    `events` gives the cell of each event, always in the same order, so that they can be seen to
    move. `history` holds the last substeps that have been decided, and `tally` counts all of them.
    """

    table: np.ndarray
    events: Events
    beat: Literal["ready", "proposed", "decided", "undone"] = "ready"
    substep: Substep | None = None
    history: tuple[Substep, ...] = ()
    tally: Mapping[str, int] = field(default_factory=Counter)
    status: Status = "idle"
    phase: str = "compiling"
    error: BaseException | None = None
    rounds: int = 0
    progress: None = None

    def showing(self, table: np.ndarray) -> Scene:
        """Return the scene with another table, for which as few events as possible have moved."""
        room, events, leaving = table.copy(), list(self.events), []
        for k, cell in enumerate(events):
            if room[cell]:
                room[cell] -= 1
            else:
                leaving.append(k)
        for k in leaving:
            row = events[k][0]
            events[k] = row, int(room[row].argmax())
            room[events[k]] -= 1
        return replace(self, table=table, events=tuple(events))


def opening(table: np.ndarray) -> Scene:
    cells = (cell for cell, count in np.ndenumerate(table) for _ in range(count))
    return Scene(table, tuple((row, column) for row, column in cells))


def reached(substep: Substep) -> np.ndarray:
    """Return the table that the decision leads to, before anything is undone."""
    return substep.proposed if substep.outcome == "accepted" else substep.before


def play(scene: Scene, substeps: Iterator[Substep]) -> Iterator[Scene]:
    """Yield the beats of each substep."""
    for substep in substeps:
        scene = replace(scene, beat="proposed", substep=substep)
        yield scene
        tally = Counter(scene.tally) + Counter(["substeps", substep.bridge or substep.outcome])
        history = (*scene.history, substep)[-HISTORY:]
        scene = replace(scene, beat="decided", history=history, tally=tally)
        yield (scene := scene.showing(reached(substep)))
        if not np.array_equal(scene.table, substep.after):
            yield (scene := replace(scene.showing(substep.after), beat="undone"))


class Narrator(Handle[Scene, None]):
    """An engine whose every round is one beat, shown for `seconds`."""

    _noun = "lesson"

    def __init__(self, start: Network, kernel: UnitKernel, seed: int, seconds: float) -> None:
        self.seconds = seconds
        self.model, self.kernel, self._seed = Model.from_network(start), kernel, seed
        super().__init__(opening(start.to_numpy()), 1, 1, None, 0)

    def _work(self, thread: RunThread[Scene, None], workers: Workers) -> None:
        precompile()
        substeps = narrate(self.model, self._idle.table, self.kernel, self._seed)
        scenes = play(self._idle, substeps)
        control, shown = thread, -math.inf
        for rounds, _ in enumerate(self._rounds(control, lambda: False), 1):
            # Unlike `interval`, this wait gives way at once to Step or to a faster pace.
            while not control.stepping and time.monotonic() < shown + self.seconds:
                control.rest(0.03)
                control.gate()
            shown = time.monotonic()
            thread.latest = replace(next(scenes), phase="playing", rounds=rounds)
