"""An order for tests, its limits, and the engine that runs them one after another."""

import time
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any

from fiberscope.errors import LimitError
from fiberscope.inference.comparison import NullComparison, plan_nulls
from fiberscope.limits import require_at_most
from fiberscope.model import Model
from fiberscope.sampling import Snapshot
from fiberscope.sampling.memory import edges_per_draw
from fiberscope.ui.app.intake import Pairs
from fiberscope.ui.app.sources import Source
from fiberscope.ui.app.tasks import in_background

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

    @property
    def most_draws(self) -> int:
        """The most draws per chain that the page would make for this network."""
        edges = (self.source.data.n_edges or 1) * self.options["chains"]
        return min(MAX_DRAWS_PER_CHAIN, MAX_DRAWN_EDGES // edges)

    @property
    def code(self) -> str:
        """The Python that gives the same result."""
        first, *others = self.nulls.values()
        options = ({"nulls": self.nulls} if others else first) | self.options
        arguments = ["network", repr(self.statistics), *(f"{k}={v!r}" for k, v in options.items())]
        arguments += [f"fixed={self.pairs.code}"] if self.pairs else []
        start = "from fiberscope.inference import compare_nulls\n\n" if others else ""
        call = "compare_nulls" if others else "fs.null_test"
        network = self.source.assignment("network")
        listed = "".join(f"    {argument},\n" for argument in arguments)
        return f"{start}{network}\nresult = {call}(\n{listed})\nprint(result)"


class Batch:
    """The tests of an order, as an Engine. Making one may compile, so do it in a thread.

    When one test has ended, the status is "idle" until `start` begins the next.
    """

    def __init__(self, order: Order) -> None:
        self.order = order
        network: Any = order.source.data
        n_draws = order.options["draws"] * order.options["chains"]
        require_at_most(network.n_edges, MAX_EDGES, "edges", ELSEWHERE)
        fewer = f"Ask for fewer draws. {ELSEWHERE}"
        require_at_most(network.n_edges * n_draws, MAX_DRAWN_EDGES, "edges × draws", fewer)
        nulls = {
            name: own | {"keep_draws": _edges(network, own) * n_draws <= MAX_KEPT_EDGES}
            for name, own in order.nulls.items()
        }
        fixed = order.pairs and order.pairs.triples
        self._tests = plan_nulls(network, order.statistics, nulls, fixed=fixed, **order.options)
        self._summary: Future | None = None
        self._seconds, self._polled = 0.0, time.monotonic()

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
        elapsed, self._polled = time.monotonic() - self._polled, time.monotonic()
        self._seconds += elapsed * (snapshot.status == "running")
        if snapshot.status in ("finished", "failed"):
            self._summary = self._summary or in_background(self._summarise)
            status = "finished" if self._summary.done() else "running"
            return replace(snapshot, status=status, phase="summing up", progress=None)
        if self._seconds > MAX_RUN_SECONDS:
            self.pause()
            error = LimitError(
                f"The test was stopped at this page's limit of {MAX_RUN_SECONDS // 60} minutes. "
                f"Ask for fewer draws or null models. {ELSEWHERE}"
            )
            return replace(snapshot, status="failed", error=error)
        return snapshot

    def start(self) -> None:
        self._tests[self.current].sampler.start()

    def step(self) -> None:
        self._tests[self.current].sampler.step()

    def pause(self) -> None:
        self._tests[self.current].sampler.pause()

    def reset(self) -> None:
        self._summary, self._seconds = None, 0.0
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
        return outcome


def _edges(network: Any, null: dict[str, Any]) -> int:
    """Return the edges of a draw, or a bound on them."""
    if "edges" in null.get("keep", ("edges",)):
        return network.n_edges
    if null["family"] == "ME":
        return edges_per_draw(Model.from_network(network, keep=null["keep"]))
    return min(network.total, network.shape[0] * network.shape[1])
