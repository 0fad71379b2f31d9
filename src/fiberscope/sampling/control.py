"""The switch between the thread that owns a sampler and the threads that do its work."""

import threading


class Cancelled(Exception):
    """Unwinds a worker whose sampler has been closed or reset."""


class Control:
    """Workers call `gate` between slices of work. It blocks if paused, and raises once closed."""

    def __init__(self) -> None:
        self._open = threading.Event()
        self._closed = threading.Event()
        self._switching = threading.RLock()
        self.stepping = False  # pause again after the next point

    @property
    def running(self) -> bool:
        return self._open.is_set() and not self.closed

    @property
    def closed(self) -> bool:
        return self._closed.is_set()

    def resume(self, stepping: bool = False) -> None:
        with self._switching:
            self.stepping = stepping
            self._open.set()

    def pause(self) -> None:
        with self._switching:
            if not self.closed:
                self._open.clear()

    def pause_if_stepping(self) -> bool:
        """End a single step, unless a start has overtaken it. Return whether it paused."""
        with self._switching:
            if self.stepping:
                self.pause()
            return self.stepping

    def close(self) -> None:
        with self._switching:
            self._closed.set()
            self._open.set()

    def gate(self) -> None:
        self._open.wait()
        self.stop_if_closed()

    def stop_if_closed(self) -> None:
        if self.closed:
            raise Cancelled

    def rest(self, seconds: float) -> None:
        """Sleep, but no longer than until closed."""
        self._closed.wait(seconds)
