"""One test of many networks, in which a network that fails does not stop the others."""

import sys
import threading
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from fiberscope.display import kernel_shell
from fiberscope.errors import FiberscopeError, InputError, Remedy
from fiberscope.inference.comparison import NullComparison, Nulls, plan_nulls
from fiberscope.inference.procedure import reading_options
from fiberscope.inference.report import Study
from fiberscope.inference.statistics import Choices
from fiberscope.inference.study_result import ONLY_NULL
from fiberscope.inference.study_workers import (
    POLL_SECONDS,
    Gate,
    Helpers,
    affordable_workers,
    run_on,
)
from fiberscope.io.many import NamedNetworks, examine_many
from fiberscope.model import Network
from fiberscope.sampling.handle import Handle, RunThread
from fiberscope.sampling.job import checked_seed
from fiberscope.sampling.snapshot import Status
from fiberscope.sampling.workers import Workers

_OF_ONE_RUN = ("stream", "checkpoint", "sinks")


def null_test_many(
    networks: Any, statistics: Choices = None, *, progress: bool | None = None, **options: Any
) -> Study:
    """Test each of many networks against a null model, and gather the results in one table.

    Parameters
    ----------
    networks : mapping of names to networks, or anything that `read_many` takes
    statistics, progress, **options
        As in `null_test`, and `by` as in `read_many`. They hold for every network.
    nulls : names or mapping, optional
        Several null models side by side, as in `compare_nulls`.
    seed : int, optional
        Each network gets the result that `null_test` gives it alone with this seed, whatever the
        other networks and the workers.
    options_for : function, optional
        Takes a Network and returns more options for it, such as its `fixed` pairs.
    workers : int, optional
        Cores to use; by default all. Each works on a network of its own, in a process of its own.
    executor : concurrent.futures.Executor or dask.distributed.Client, optional
        Tests the networks instead.

    Examples
    --------
    >>> webs = {"fen": [[9, 0, 1], [0, 8, 2]], "moor": [[3, 3, 1], [2, 4, 0]]}
    >>> study = null_test_many(webs, "h2", kind="bipartite", seed=1)
    >>> list(study.table.index), study.failures
    ([('fen', 'h2'), ('moor', 'h2')], {})
    """
    return StudyRunner(networks, statistics, **options).run(progress)


@dataclass(frozen=True)
class StudyProgress:
    """How far a study has come. Each network that has been tested is one round."""

    status: Status
    phase: str = "testing"
    rounds: int = 0
    failed: int = 0
    progress: float = 0.0
    error: BaseException | None = None


class StudyRunner(Handle[StudyProgress, Study]):
    """A study that has been set up, but not started. It takes what `null_test_many` takes.

    Call `run`; or `start` it, watch its snapshots, and `close` it to cancel. A pause takes effect
    when the networks under way are done.
    """

    _noun = "study"

    def __init__(
        self,
        networks: Any,
        statistics: Choices = None,
        *,
        by: Any = None,
        nulls: Nulls = None,
        seed: Any = None,
        options_for: Callable[[Network], Mapping[str, Any]] | None = None,
        workers: int | None = None,
        executor: Any = None,
        **options: Any,
    ) -> None:
        super().__init__(StudyProgress("idle"), 1, workers, executor, 0.0)
        for name in filter(options.get, _OF_ONE_RUN):
            raise InputError(
                Remedy(**{name: ...}),
                " serves one run, but a study makes many. Test that network on its own, with the "
                "same seed.",
            )
        reading = {name: options.pop(name) for name in reading_options() & options.keys()}
        is_read = isinstance(networks, NamedNetworks) and by is None and not reading
        self.networks = networks if is_read else examine_many(networks, by, **reading)
        if not is_read:
            self.networks.failures |= getattr(networks, "failures", {})
        self.seed, self._options_for = checked_seed(seed), options_for
        nulls = {ONLY_NULL: {}} if nulls is None else nulls
        # Each network goes through them, so a generator would be spent on the first.
        options |= {"statistics": statistics, "nulls": nulls, "seed": self.seed}
        self._options = {k: list(v) if hasattr(v, "__next__") else v for k, v in options.items()}

    def run(self, progress: bool | None = None) -> Study:
        """Test every network, and return the study."""
        from tqdm import tqdm

        in_notebook = kernel_shell() is not None
        bar = tqdm(
            total=len(self.networks),
            bar_format="{n} of {total} networks |{bar}| {elapsed}",
            file=sys.stdout if in_notebook else sys.stderr,
            disable=not (in_notebook or sys.stderr.isatty() if progress is None else progress),
            delay=1.0 if progress is None else 0,
            leave=False,
            miniters=0,
        )
        with self, bar:
            self.start()
            while not self.wait(0.1):
                bar.update(self.snapshot().rounds - bar.n)
            return self.result()

    def _work(self, thread: RunThread[StudyProgress, Study], workers: Workers) -> Study:
        outcomes: dict[Hashable, Any] = {}
        counting = threading.Lock()

        def record(name: Hashable, outcome: NullComparison | FiberscopeError) -> None:
            with counting:
                outcomes[name] = outcome
                has_failed = isinstance(outcome, Exception) or bool(outcome.failures)
                failed, done = thread.latest.failed + has_failed, len(outcomes)
                share = done / len(self.networks)
                thread.latest = StudyProgress("running", "testing", done, failed, share)

        cores = 1 if self.executor else self.workers or affordable_workers()
        threads = max(1, cores // max(1, len(self.networks)))
        tasks = {}
        # Heavy networks take longest, and would hold everyone up if they came last.
        for name, network in sorted(self.networks.items(), key=lambda item: -item[1].total):
            try:
                own = self._options_for(network) if self._options_for else {}
                options = {**self._options, **own, "workers": threads}
                tasks[name] = partial(_test, network, options)
            except InputError as error:
                record(name, error)
        names, work = list(tasks), list(tasks.values())

        def deliver(position: int, outcome: Any) -> None:
            record(names[position], outcome)

        if self.executor is None:
            Helpers(work, thread.gate, deliver).run(min(cores, len(work)) - 1)
        else:
            run_on(self.executor, work, thread.gate, deliver)
        _raise_a_common_refusal(list(outcomes.values()))
        in_order = {name: outcomes[name] for name in self.networks} | self.networks.failures
        return Study(dict(self.networks), in_order, self.seed)


def _test(network: Network, options: dict[str, Any], gate: Gate) -> NullComparison:
    tests = plan_nulls(network, **options)
    for test in tests.values():
        with test.sampler as sampler:
            sampler.start()
            while not sampler.wait(POLL_SECONDS):
                gate()
    return NullComparison(tests, progress=False)


def _raise_a_common_refusal(outcomes: list[Any]) -> None:
    """What is refused for every network in the same words is a fault of the options."""
    are_refusals = all(isinstance(each, InputError) for each in outcomes)
    if are_refusals and len(set(map(str, outcomes))) == 1:
        raise outcomes[0]
