"""A tab's slow tasks, kept off the server's event loop."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from fiberscope.ui.pages.live import in_background

Then = Callable[[Any], None]


class Errands:
    """Runs one task of each name at a time, however fast they are asked for. The latest counts."""

    def __init__(self, failed: Callable[[str, BaseException], None]) -> None:
        self._failed = failed
        self._next: dict[str, Callable[[], Any]] = {}
        self._running: dict[str, Future] = {}
        self._then: dict[str, Then] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._then

    def ask(self, name: str, task: Callable[[], Any], then: Then) -> None:
        """Run `task` in a thread, and hand its result to `then` in a later `poll`."""
        self._next[name], self._then[name] = task, then

    def forget(self, *names: str) -> None:
        """Give up on some errands, or on all."""
        for name in names or list(self._then):
            self._next.pop(name, None)
            self._then.pop(name, None)

    def poll(self) -> None:
        for name, future in list(self._running.items()):
            if future.done():
                del self._running[name]
                if name not in self._next and (then := self._then.pop(name, None)):
                    error = future.exception()
                    self._failed(name, error) if error else then(future.result())
        for name in self._next.keys() - self._running.keys():
            self._running[name] = in_background(self._next.pop(name))
