"""Setting up a test against a null model, running it, and refusing it if it did not converge."""

from collections.abc import Sequence
from dataclasses import fields, replace
from functools import cache, partial
from numbers import Real
from typing import Any

import numpy as np

from fiberscope import io
from fiberscope.errors import AmbiguousError, InputError
from fiberscope.files import PathLike
from fiberscope.inference.findings import Finding
from fiberscope.inference.profiles import Profile
from fiberscope.inference.pvalues import require_convergence
from fiberscope.inference.report import CellTest, NullResult
from fiberscope.inference.statistics import Choices, resolve
from fiberscope.inference.tally import CellTally
from fiberscope.io.formats.files import is_file
from fiberscope.kernels import Kernel
from fiberscope.kernels.observe import OBSERVABLES
from fiberscope.kernels.problem import MEAN_COST
from fiberscope.limits import MAX_CHAINS, MAX_DRAWS, whole_number
from fiberscope.model import Model, Network
from fiberscope.sampling import Sampler, Sink
from fiberscope.sampling.measuring import entries_of, evaluate, measure
from fiberscope.sampling.sample import run_to_end
from fiberscope.sampling.stillness import unlikely_networks


def null_test(
    net: Any, statistics: Choices = None, *, progress: bool | None = None, **options: Any
) -> NullResult:
    """Test whether a network's statistics and cells differ from those of a null model.

    Parameters
    ----------
    net : Network, or anything that `read` takes
    statistics : names or functions of a Network, optional
        One, a list, or a mapping from your own names. By default, a few that suit the network.
        One that returns a pandas Series is tested entry by entry, in `result.tables`.
    family, layers, self_loops, fixed, keep, cost, coordinates, gamma
        The null model, as in `Model.from_network`. `fixed` may also be a file for `read_pairs`.
    draws, chains, seed, kernel, warmup, thin, effort, workers, executor, sinks, progress
        As in `sample`; `draws` counts per chain. A test needs two chains or more.
    alpha : float
        The level at which sentences call a difference significant, and the false-discovery rate
        among cells and among a statistic's entries.
    cells : bool
        Whether to test each cell too.
    keep_draws : bool
        Whether `result.run` keeps the networks. Memory then grows with their number.
    stream, overwrite, checkpoint
        As in `sample`: keeps the networks in a file instead, and lets a stopped test resume.
    kind, source, target, weight, sheet, drop, ...
        Passed to `read`.

    Raises
    ------
    ConvergenceError
        If the chains did not converge, whatever the options. It carries the run, and no p-value.

    Examples
    --------
    >>> web = [[9, 3, 0, 0], [2, 8, 1, 0], [0, 0, 7, 2], [0, 1, 2, 9]]
    >>> result = null_test(web, ["h2"], kind="bipartite", seed=1)
    >>> result.table.loc["h2", "status"]
    'higher'
    """
    return NullTest(net, statistics, **options).run(progress)


class NullTest:
    """A test that has been checked and set up, but not started. It takes what `null_test` takes.

    Call `run`; or, to work in the background, start `sampler`, watch its snapshots, close it to
    cancel, and call `result` once it has finished.

    Attributes
    ----------
    network : Network
    model : Model
    statistics : dict of Statistic
    observed : dict of float or Series
    sampler : Sampler
    """

    def __init__(
        self,
        net: Any,
        statistics: Choices = None,
        *,
        family: str = "ME",
        layers: int = 1,
        self_loops: bool | None = None,
        fixed: Any = None,
        keep: Sequence[str] = ("strengths", "edges"),
        cost: Any = None,
        coordinates: Any = None,
        gamma: float | None = None,
        draws: int = 250,
        chains: int = 4,
        seed: int | None = None,
        kernel: str | Kernel = "line",
        warmup: int | None = None,
        thin: int | None = None,
        effort: int = 1,
        workers: int | None = None,
        executor: Any = None,
        sinks: Sequence[Sink] = (),
        watch: bool = False,
        alpha: float = 0.05,
        cells: bool = True,
        keep_draws: bool = False,
        stream: PathLike | None = None,
        overwrite: bool = False,
        checkpoint: PathLike | None = None,
        **reading: Any,
    ) -> None:
        _check_options(keep, draws, chains, alpha)
        self.alpha, self._is_automatic = float(alpha), warmup is None and thin is None
        self.network = network = as_network(net, reading)
        pairs = as_pairs(fixed, network)
        self.model = Model.from_network(
            network,
            family,
            layers,
            self_loops,
            pairs,
            keep,
            cost=cost,
            coordinates=coordinates,
            gamma=gamma,
        )
        self.statistics = resolve(
            statistics, network.kind, self.model.constraints.holds_degrees, network
        )
        # Only a count that so few networks reach can have a two-sided p-value within alpha.
        ranks = int(round(self.alpha / 2 * (draws * chains + 1), 9))
        self._tally = CellTally(network, ranks) if cells else None
        self.sampler = Sampler(
            self.model,
            draws=draws,
            chains=chains,
            seed=seed,
            kernel=kernel,
            warmup=warmup,
            thin=thin,
            effort=effort,
            statistics={_traced(name): each for name, each in self.statistics.items()},
            keep=keep_draws or stream is not None,
            stream=stream,
            overwrite=overwrite,
            checkpoint=checkpoint,
            sinks=[*sinks, self._tally] if self._tally else sinks,
            workers=workers,
            executor=executor,
            watch=watch,
        )
        self.observed = {
            name: evaluate(name, statistic, network) for name, statistic in self.statistics.items()
        }
        for name, labels in entries_of(self.observed).items():
            if self.statistics[name].entry:  # in a web, the nodes of "degree" are its columns
                self.statistics[name] = replace(self.statistics[name], entry=str(labels.name))

    def run(self, progress: bool | None = None) -> NullResult:
        """Sample to the end, and return the result."""
        if self.sampler.snapshot().status != "finished":
            run_to_end(self.sampler, progress)
        return self.result()

    def result(self) -> NullResult:
        """Wait for the started sampler and return the result, or raise a ConvergenceError."""
        run = self.sampler.result()
        require_convergence(run, self._is_automatic)
        diagnoses = {row.name: row for row in run.convergence.observables}
        networks = cache(lambda: list(unlikely_networks(run.model, run.seed)))
        entries, findings, profiles = entries_of(self.observed), {}, {}

        def unlikely_values(name: str) -> np.ndarray:
            return np.array(
                [measure({name: self.statistics[name]}, entries, n) for n in networks()]
            )

        for name, statistic in self.statistics.items():
            observed, trace = self.observed[name], run.trace[_traced(name)]
            unlikely = partial(unlikely_values, name)
            if name in entries:
                # A statistic may list the same entries in another order at each call.
                observed = observed.iloc[_places(run.entries[_traced(name)], observed, name)]
                entries = {**entries, name: observed.index}
                profiles[name] = Profile.of(statistic, observed, trace, run, self.alpha, unlikely)
            else:
                diagnosis = diagnoses[_traced(name)]
                findings[name] = Finding.of(
                    statistic, observed, trace, run.draw_points, diagnosis, self.alpha, unlikely
                )
        cells = CellTest(run, self._tally, self.alpha) if self._tally else None
        return NullResult(
            self.network, run, findings, cells, self.alpha, profiles, self.model.needs_gamma
        )


def _places(labels: Sequence[Any], observed: Any, name: str) -> np.ndarray:
    places = observed.index.get_indexer_for(list(labels))
    if (places < 0).any():
        raise InputError(
            f"The statistic {name!r} gave different labels for the same network. If it uses random "
            "numbers, give it a fixed seed."
        )
    return places


def as_network(net: Any, reading: dict[str, Any]) -> Network:
    """Read the observed network, unless it is one already."""
    if isinstance(net, Network) and not reading:
        return net
    for name in sorted(reading.keys() - reading_options()):
        raise InputError(
            f"A test has no option {name!r}. help(fiberscope.null_test) lists those that it has."
        )
    return io.read(net, **reading)


def reading_options() -> set[str]:
    """Return the names of the options that say how to read a network."""
    return {field.name for field in fields(io.Options)}


def as_pairs(fixed: Any, network: Network) -> Any:
    """Return fixed pairs in a form that can be used more than once, reading them if need be."""
    if fixed is None or isinstance(fixed, dict | list | tuple):
        return fixed
    if is_file(fixed) or hasattr(fixed, "iloc"):
        try:
            return io.read_pairs(fixed, network)
        except AmbiguousError as error:
            cause = f"{error.cause} Read the pairs with fiberscope.read_pairs."
            raise AmbiguousError(cause, error.choices) from None
    return list(fixed) if hasattr(fixed, "__next__") else fixed


def _traced(name: str) -> str:
    """Return a statistic's name in the trace, where the sampler's own observables come first."""
    return f"{name} (statistic)" if name in (*OBSERVABLES, MEAN_COST) else name


def _check_options(keep: object, draws: object, chains: object, alpha: object) -> None:
    if isinstance(keep, bool):
        raise InputError(
            "In a test, keep says what the null model keeps, such as ('strengths', 'edges'). "
            f"For the draws, use keep_draws={keep}."
        )
    whole_number("draws", draws, 1, MAX_DRAWS)
    if whole_number("chains", chains, 1, MAX_CHAINS) == 1:
        raise InputError(
            "A test needs at least 2 chains, not 1: a chain that is stuck looks converged until it "
            "is compared with another."
        )
    if not isinstance(alpha, Real) or not 0 < float(alpha) < 1:
        raise InputError(f"alpha must be a number between 0 and 1, such as 0.05, not {alpha!r}.")
