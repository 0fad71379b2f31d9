"""`search` in one call, and the live handle beneath it."""

from dataclasses import replace
from inspect import signature
from typing import Any

from fiberscope.errors import InputError, LimitError
from fiberscope.kernels.problem import Problem
from fiberscope.model import Model
from fiberscope.optimize.gamma import with_fitted_gamma
from fiberscope.optimize.plan import plan_search
from fiberscope.optimize.report import SearchResult, SearchSnapshot
from fiberscope.optimize.state import SearchState
from fiberscope.sampling.handle import Handle, RunThread
from fiberscope.sampling.memory import require_chain_memory, require_edge_room
from fiberscope.sampling.sample import run_to_end
from fiberscope.sampling.tasks import precompile
from fiberscope.sampling.workers import Workers


class Searcher(Handle[SearchSnapshot, SearchResult]):
    """Runs a search in the background. It can start, pause, step, reset and close.

    Parameters
    ----------
    model : Model
    **options
        `seed`, `walks`, `start`, `budget` and `hottest`, as in `search`.
    workers, executor
        As in `search`.
    interval : float
        The least seconds that a round takes. It may be set at any time, and changes no result.

    Examples
    --------
    >>> with Searcher(Model([2, 2], [2, 2]), seed=1) as searcher:
    ...     searcher.start()
    ...     found = searcher.result()
    >>> found.stopped
    'dominant'
    """

    _noun = "search"

    def __init__(
        self,
        model: Model,
        *,
        workers: int | None = None,
        executor: Any = None,
        interval: float = 0.0,
        **options: Any,
    ) -> None:
        for name in options.keys() - signature(plan_search).parameters.keys():
            raise InputError(f"A Searcher has no option {name!r}. See help(fiberscope.search).")
        self.plan = plan_search(model, **options)
        require_edge_room(model)
        if executor is None:
            require_chain_memory(model, self.plan.walks, "walks")
        idle = SearchSnapshot(status="idle", phase="compiling")
        super().__init__(idle, self.plan.walks, workers, executor, interval)

    def _work(
        self, thread: RunThread[SearchSnapshot, SearchResult], workers: Workers
    ) -> SearchResult:
        plan = self.plan
        if workers.is_local:
            precompile(plan.model)
        thread.latest = replace(thread.latest, phase="starting")
        if plan.model.needs_gamma:
            model = with_fitted_gamma(plan.model, plan.seed, thread.gate)
            plan = replace(plan, problem=Problem(model))
        state = SearchState(plan, workers)
        thread.latest = self._news(state, rounds=int(state.is_over))
        for _ in self._rounds(thread, lambda: state.is_over):
            state.run_round()
            thread.latest = self._news(state, thread.latest.rounds + 1)
        return SearchResult(
            **vars(state.findings),
            **{
                name: getattr(plan, name)
                for name in ("model", "seed", "walks", "budget", "hottest")
            },
            _tables=state.catalog.tables(),
        )

    def _reportable(self, error: BaseException) -> BaseException:
        if isinstance(error, MemoryError):
            return LimitError("The search ran out of memory. Use fewer walks.")
        return error

    def _news(self, state: SearchState, rounds: int) -> SearchSnapshot:
        findings = state.findings
        return SearchSnapshot(
            **vars(findings),
            status="running",
            phase=state.phase,
            rounds=rounds,
            progress=1.0 if state.is_over else min(findings.substeps / self.plan.budget, 1.0),
            steps=findings.substeps // self.plan.walks,
        )


def search(
    model: Model,
    seed: int | None = None,
    *,
    walks: int = 8,
    start: Any = None,
    budget: int | None = None,
    hottest: float = 0.0,
    workers: int | None = None,
    executor: Any = None,
    progress: bool | None = None,
) -> SearchResult:
    """Look for the most probable network of a model. What it finds is never proved the best.

    It stops once an attractor is dominant and the catalog saturated, or the budget is spent.

    Parameters
    ----------
    model : Model
        A γ that it leaves open is fitted first. The result's `model` has the value.
    seed : int, optional
        It fixes the result, whatever `workers` and `executor` are. A fresh one is recorded if none
        is given.
    walks : int
    start : table or list of tables, optional
        A Network or matrix at which every walk starts, or one for each walk. The result is never
        worse than the best of them. Walks from the same table count as one occupant.
    budget : int, optional
        Substeps for all walks together. By default it grows with the network.
    hottest : float
        The lowest power of the law to which a walk is heated. At 0, an explorer that leaves forgets
        where it was; a high value keeps the search near its starts.
    workers, executor, progress
        As in `sample`.

    Examples
    --------
    >>> search(Model([4, 2], [3, 3]), seed=1).best.to_numpy().tolist()
    [[2, 2], [1, 1]]
    """
    searcher: Any = Searcher(
        model,
        seed=seed,
        walks=walks,
        start=start,
        budget=budget,
        hottest=hottest,
        workers=workers,
        executor=executor,
    )
    return run_to_end(searcher, progress)
