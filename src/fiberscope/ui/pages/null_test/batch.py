"""An order for tests, its limits, and the engine that runs them one after another."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

from fiberscope.display import time_left
from fiberscope.errors import LimitError
from fiberscope.inference.comparison import NullComparison, plan_nulls
from fiberscope.limits import require_at_most
from fiberscope.model import Model
from fiberscope.sampling import Snapshot
from fiberscope.sampling.memory import edges_per_draw
from fiberscope.ui.app.intake import Pairs
from fiberscope.ui.app.sources import CostTable, Source
from fiberscope.ui.app.tasks import in_background
from fiberscope.ui.pages.null_test.many import Many

# One visitor's share of the server. Draws are counted over all chains.
MAX_DRAWS_PER_CHAIN = 25_000
MAX_EDGES = 1_000_000
MAX_DRAWN_EDGES = 10**9
MAX_KEPT_EDGES = 10**7
MAX_RUN_SECONDS = 900
ELSEWHERE = "The Python button gives code that has no such limit."


@dataclass(frozen=True)
class Order:
    """All that decides a result."""

    source: Source
    statistics: list[str]
    nulls: dict[str, dict[str, Any]]
    options: dict[str, Any]
    pairs: Pairs | None = None
    costs: CostTable | None = None
    many: Many | None = None  # if so, `source` is only the first of them, or their sum

    @property
    def title(self) -> str:
        return self.many.title if self.many else self.source.title

    @property
    def code(self) -> str:
        """The Python that gives the same result."""
        first, *others = self.nulls.values()
        options = ({"nulls": self.nulls} if others or self.many else first) | self.options
        arguments = [repr(self.statistics), *(f"{k}={v!r}" for k, v in options.items())]
        files = [f"fixed={self.pairs.code}"] if self.pairs else []
        files += [self.costs.code] if self.costs else []
        for_each = [f"options_for=lambda network: dict({', '.join(files)})"]
        arguments += for_each if files and self.many else files
        start, call = self.source.assignment("network"), "fs.null_test"
        if self.many:
            start, call = self.many.code, "fs.null_test_many"
        elif others:
            start, call = (
                f"from fiberscope.inference import compare_nulls\n\n{start}",
                "compare_nulls",
            )
        arguments.insert(0, "networks" if self.many else "network")
        listed = "".join(f"    {argument},\n" for argument in arguments)
        return f"{start}\nresult = {call}(\n{listed})\nprint(result)"

    def require_room(self, n_edges: int) -> None:
        """Refuse more than one visitor's share of the server."""
        n_draws = self.options["draws"] * self.options["chains"]
        require_at_most(n_edges, MAX_EDGES, "edges", ELSEWHERE)
        fewer = f"Ask for fewer draws. {ELSEWHERE}"
        require_at_most(n_edges * n_draws, MAX_DRAWN_EDGES, "edges × draws", fewer)


class Stopwatch:
    """Counts the time for which an engine runs, and stops it at the page's limit."""

    def __init__(self, pause: Callable[[], None]) -> None:
        self.seconds, self._polled, self._pause = 0.0, time.monotonic(), pause

    def checked(self, snapshot: Any) -> Any:
        elapsed, self._polled = time.monotonic() - self._polled, time.monotonic()
        self.seconds += elapsed * (snapshot.status == "running")
        if self.seconds <= MAX_RUN_SECONDS or snapshot.status in ("finished", "failed"):
            return snapshot
        self._pause()
        error = LimitError(
            f"The test was stopped at this page's limit of {MAX_RUN_SECONDS // 60} minutes. "
            f"Ask for fewer draws or null models. {ELSEWHERE}"
        )
        return replace(snapshot, status="failed", error=error)


class Batch:
    """The tests of an order, as an Engine. Making one may compile, so do it in a thread.

    When one test has ended, the status is "idle" until `start` begins the next.
    """

    def __init__(self, order: Order) -> None:
        self.order = order
        network: Any = order.source.data
        n_draws = order.options["draws"] * order.options["chains"]
        order.require_room(network.n_edges)
        nulls = {
            name: own | {"keep_draws": _edges(network, own) * n_draws <= MAX_KEPT_EDGES}
            for name, own in order.nulls.items()
        }
        files: dict[str, Any] = {"fixed": order.pairs and order.pairs.triples}
        files |= order.costs.options if order.costs else {}
        self._tests = plan_nulls(network, order.statistics, nulls, **files, **order.options)
        self._summary: Future | None = None
        self._stopwatch = Stopwatch(self.pause)

    @property
    def current(self) -> str:
        """The null model whose turn it is; at the end, the last one."""
        for name, test in self._tests.items():  # noqa: B007
            if test.sampler.snapshot().status not in ("finished", "failed"):
                break
        return name

    @property
    def outcome(self) -> NullComparison | None:
        """The results, once the batch has finished. They say why a test failed, if one did."""
        return self._summary.result() if self._summary and self._summary.done() else None

    def snapshot(self) -> Snapshot:
        """Return the current test's. The batch runs on until its results have been worked out."""
        snapshot: Any = replace(self._tests[self.current].sampler.snapshot(), error=None)
        if snapshot.status in ("finished", "failed"):
            self._summary = self._summary or in_background(self._summarise)
            status = "finished" if self._summary.done() else "running"
            return replace(snapshot, status=status, phase="summing up", progress=None)
        return self._stopwatch.checked(snapshot)

    def describe(self, snapshot: Snapshot) -> str:
        """Return the figures for the status line."""
        null, nulls = self.current, list(self._tests)
        turn = f" ({nulls.index(null) + 1} of {len(nulls)})" * (len(nulls) > 1)
        draws = f"{snapshot.draws:,} of {self.order.options['draws']:,} draws"
        left = f", {time_left(snapshot.seconds_left)}" if snapshot.seconds_left else ""
        return f"{null}{turn}: {snapshot.steps:,} steps and {draws} per chain{left}"

    def start(self) -> None:
        self._tests[self.current].sampler.start()

    def step(self) -> None:
        self._tests[self.current].sampler.step()

    def pause(self) -> None:
        self._tests[self.current].sampler.pause()

    def reset(self) -> None:
        self._summary, self._stopwatch.seconds = None, 0.0
        for test in self._tests.values():
            test.sampler.reset()

    def close(self) -> None:
        for test in self._tests.values():
            test.sampler.close()

    def _summarise(self) -> NullComparison:
        outcome = NullComparison(self._tests, progress=False)
        for result in outcome.results.values():
            if result.cells:
                result.cells.shown()  # works out every p-value here, and not on the event loop
        import_module("fiberscope.figures.still")  # likewise
        return outcome


def _edges(network: Any, null: dict[str, Any]) -> int:
    """Return the edges of a draw, or a bound on them."""
    if {"edges", "degrees"} & set(null.get("keep", ("edges",))):
        return network.n_edges
    if null["family"] == "ME":
        return edges_per_draw(Model.from_network(network, keep=null["keep"]))
    return min(network.total, network.shape[0] * network.shape[1])
