"""The bounded record of a search that a page plots."""

from collections import deque
from collections.abc import Iterable

import numpy as np

from fiberscope.model.counts import read_only
from fiberscope.optimize.report import Event, Trace

MAX_POINTS, MAX_EVENTS = 1024, 512


class History:
    """The latest points of each walk, and the latest events."""

    def __init__(self, walks: int) -> None:
        self.events: deque[Event] = deque(maxlen=MAX_EVENTS)
        self._points = [np.empty((0, len(Trace._fields)))] * walks

    def add(self, walk: int, points: Iterable[tuple[float, float, float, int]]) -> None:
        """Append rows of time, energy, power and attractor, leaving out those without an energy."""
        rows = np.vstack([self._points[walk], *points])
        self._points[walk] = read_only(rows[np.isfinite(rows[:, 1])][-MAX_POINTS:])

    def traces(self) -> tuple[Trace, ...]:
        return tuple(
            Trace(time, energy, power, read_only(labels.astype(int)))
            for time, energy, power, labels in (rows.T for rows in self._points)
        )
