"""Slow work, kept off the server's event loop."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any


def in_background(task: Callable[[], Any]) -> Future:
    # An executor's threads would hold up Ctrl-C until a large network has loaded.
    future: Future = Future()

    def work() -> None:
        try:
            future.set_result(task())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return future


class LatestTask:
    """Runs one task at a time, however fast they are asked for. Only the latest counts."""

    def __init__(self) -> None:
        self._waiting: Callable[[], Any] | None = None
        self._running: Future | None = None
        self.is_busy = False

    def ask(self, task: Callable[[], Any]) -> None:
        self._waiting, self.is_busy = task, True

    def forget(self) -> None:
        self._waiting, self.is_busy = None, False

    def poll(self) -> Future | None:
        """Start what is waiting. Return the latest task's outcome, once, when it has one."""
        if self._running and not self._running.done():
            return None
        finished, self._running = self._running, None
        if self._waiting:
            self._running, self._waiting = in_background(self._waiting), None
            return None
        was_wanted, self.is_busy = self.is_busy, False
        return finished if was_wanted else None
