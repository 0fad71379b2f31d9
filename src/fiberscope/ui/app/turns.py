"""Who may run a sampler now. One queue serves all the views of a process."""

import time
from collections.abc import Callable

MAX_RUNNING = 4
TURN_SECONDS = 60.0


class Turns:
    """First come, first served. When others wait, a turn ends after `seconds`."""

    def __init__(
        self,
        capacity: int = MAX_RUNNING,
        seconds: float = TURN_SECONDS,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.capacity, self._seconds, self._clock = capacity, seconds, clock
        self._running: dict[object, tuple[int, float]] = {}
        self._waiting: list[object] = []

    def ask(self, who: object, samplers: int = 1) -> int:
        """Return 0 if `who` may run, and else its place in the queue. Ask again and again."""
        if who in self._running:
            if not self._waiting or self._clock() < self._running[who][1] + self._seconds:
                return 0
            del self._running[who]
        if who not in self._waiting:
            self._waiting.append(who)
        taken = sum(count for count, _ in self._running.values())
        if self._waiting[0] is who and taken + samplers <= self.capacity:
            self._running[self._waiting.pop(0)] = samplers, self._clock()
            return 0
        return self._waiting.index(who) + 1

    def leave(self, who: object) -> None:
        self._running.pop(who, None)
        if who in self._waiting:
            self._waiting.remove(who)


TURNS = Turns()
