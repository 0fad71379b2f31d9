"""The switch between the thread that owns a sampler and the threads that do its work."""

import threading


class Cancelled(Exception):
    """Unwinds a worker whose sampler has been closed or reset."""


class Control:
    """Workers call `gate` between slices of work. It blocks while paused, and raises once closed."""

    def __init__(self) -> None:
        self._open = threading.Event()
        self._closed = threading.Event()
        self.stepping = False  # pause again after the next point

    @property
    def running(self) -> bool:
        return self._open.is_set() and not self.closed

    @property
    def closed(self) -> bool:
        return self._closed.is_set()

    def resume(self, stepping: bool = False) -> None:
        self.stepping = stepping
        self._open.set()

    def pause(self) -> None:
        self._open.clear()
        if self.closed:
            self._open.set()

    def close(self) -> None:
        self._closed.set()
        self._open.set()

    def gate(self) -> None:
        self._open.wait()
        if self.closed:
            raise Cancelled

    def rest(self, seconds: float) -> None:
        """Sleep, but no longer than until closed."""
        self._closed.wait(seconds)
