"""`sample`: draws in one call, with a progress bar and an honest ending."""

import sys
import warnings
from collections.abc import Sequence
from typing import Any

from fiberscope.display import kernel_shell, time_left
from fiberscope.errors import ConvergenceError, ConvergenceWarning, InputError
from fiberscope.files import PathLike
from fiberscope.kernels import Kernel
from fiberscope.model import Model
from fiberscope.sampling.advice import advice_for
from fiberscope.sampling.handle import Handle
from fiberscope.sampling.measuring import Statistics
from fiberscope.sampling.run import Run
from fiberscope.sampling.sampler import Sampler
from fiberscope.storage.blocks import Sink


def sample(
    model: Model,
    draws: int = 250,
    chains: int = 4,
    seed: int | None = None,
    *,
    kernel: str | Kernel = "line",
    warmup: int | None = None,
    thin: int | None = None,
    start: Any = None,
    effort: int = 1,
    statistics: Statistics | None = None,
    keep: bool = True,
    sinks: Sequence[Sink] = (),
    stream: PathLike | None = None,
    overwrite: bool = False,
    checkpoint: PathLike | None = None,
    workers: int | None = None,
    executor: Any = None,
    progress: bool | None = None,
) -> Run:
    """Draw networks from a model, and check that the chains have converged.

    Parameters
    ----------
    model : Model
    draws : int
        Draws per chain.
    chains : int
    seed : int, optional
        It fixes the draws, whatever `workers` and `executor` are. A fresh one is recorded if none
        is given.
    kernel : "line", "unit", LineKernel or UnitKernel
    warmup, thin : int, optional
        Steps before the first draw, and between draws. By default both are tuned, and the run is
        lengthened until it converges and the draws are close to independent.
    start : table or list of tables, optional
        A Network or matrix at which every chain starts, or one for each chain. By default the
        starts are dispersed.
    effort : int
        Multiplies the step budget of automatic tuning.
    statistics : mapping, optional
        Functions of a Network, by name, to add to the trace and to the convergence check. Each
        returns a number, or a pandas Series.
    keep : bool
        Whether the run keeps its draws. Without them its memory does not grow with the networks.
    sinks : sequence of Sink
        Objects that are handed the draws as they are made.
    stream : path, optional
        Keep the draws on disk instead of in memory. The file is a saved run, as `Run.save` writes.
    overwrite : bool
        Whether `stream` may replace an existing file.
    checkpoint : path, optional
        Save progress there every few seconds. After an interruption the same call goes on from it,
        and gives the draws of an unbroken run.
    workers : int, optional
        Threads to use; by default one per core.
    executor : concurrent.futures.Executor or dask.distributed.Client, optional
        Runs the chains, and their statistics, instead of those threads.
    progress : bool, optional
        Whether to show a progress bar. By default long runs do, in a terminal or a notebook.

    Raises
    ------
    ConvergenceError
        If the step budget runs out first. With `warmup` or `thin` given, the run is returned
        instead, with `converged` false and a ConvergenceWarning.

    Examples
    --------
    >>> run = sample(Model([3, 2], [2, 3], n_edges=3), draws=10, seed=1)
    >>> run.converged, len(run.networks())
    (True, 40)
    """
    if draws is None:
        raise InputError("draws must be a whole number. To sample without end, use a Sampler.")
    sampler = Sampler(
        model,
        draws=draws,
        chains=chains,
        seed=seed,
        kernel=kernel,
        warmup=warmup,
        thin=thin,
        start=start,
        effort=effort,
        statistics=statistics,
        keep=keep,
        sinks=sinks,
        stream=stream,
        overwrite=overwrite,
        checkpoint=checkpoint,
        workers=workers,
        executor=executor,
    )
    run = run_to_end(sampler, progress)
    if not run.converged:
        message = advice_for(run, sampler.job.is_automatic)
        if sampler.job.is_automatic:
            raise ConvergenceError(message, run)
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return run


def run_to_end[Result](sampler: Handle[Any, Result], progress: bool | None) -> Result:
    """Start a sampler, show its progress, and close it however the wait ends."""
    from tqdm import tqdm  # tqdm.auto warns, and shows nothing, in a notebook without ipywidgets

    layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
    in_notebook = kernel_shell() is not None
    shown, delay = (in_notebook or sys.stderr.isatty(), 1.0) if progress is None else (progress, 0)
    bar = tqdm(
        total=1,
        desc="starting",
        bar_format=layout,
        file=sys.stdout if in_notebook else sys.stderr,  # a notebook paints standard error red
        disable=not shown,
        delay=delay,
        leave=False,
        miniters=0,
    )
    with sampler, bar:
        sampler.start()
        while not sampler.wait(0.1):
            now = sampler.snapshot()
            bar.set_description_str(now.phase, refresh=False)
            told = f"{now.steps:,} steps per chain"
            if left := getattr(now, "seconds_left", None):
                told += f", {time_left(left)}"
            bar.set_postfix_str(told, refresh=False)
            bar.update((now.progress or 0) - bar.n)
        return sampler.result()
