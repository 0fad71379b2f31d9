"""What a sampler has been asked to do, checked once."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fiberscope.errors import InputError
from fiberscope.kernels import Kernel, LineKernel, as_kernel
from fiberscope.kernels.problem import Problem
from fiberscope.limits import LARGEST_SEED, MAX_CHAINS, MAX_DRAWS, MAX_STEPS, whole_number
from fiberscope.model import Edges, Model
from fiberscope.model.model import require_model
from fiberscope.sampling.measuring import Statistics
from fiberscope.tuning.schedule import Request


@dataclass(frozen=True)
class Job:
    """Everything that decides the draws. It is sent to workers as it is."""

    problem: Problem
    kernel: Kernel
    seed: int
    chains: int
    request: Request
    starts: tuple[Edges, ...] | None  # residual tables, one per chain
    statistics: Statistics

    @property
    def model(self) -> Model:
        return self.problem.model

    @property
    def columns(self) -> tuple[str, ...]:
        """The names in a sampling stage's trace."""
        return (*self.problem.observables, *self.statistics)

    @property
    def may_temper(self) -> bool:
        return (
            isinstance(self.kernel, LineKernel) and self.kernel.tempering and self.kernel.has_tilt
        )

    @property
    def is_automatic(self) -> bool:
        return self.request.warmup is None and self.request.thin is None


def plan_job(
    model: Model,
    *,
    draws: int | None = 250,
    chains: int = 4,
    seed: Any = None,
    kernel: Any = "line",
    warmup: int | None = None,
    thin: int | None = None,
    start: Any = None,
    effort: int = 1,
    statistics: Statistics | None = None,
) -> Job:
    """Check the arguments of `sample`, which describes them."""
    require_model(model)
    chains = whole_number("chains", chains, 1, MAX_CHAINS)
    statistics = {} if statistics is None else statistics
    if not isinstance(statistics, Mapping) or not all(map(callable, statistics.values())):
        raise InputError("statistics must map names to functions of a Network.")
    for name in statistics:
        if not isinstance(name, str):
            raise InputError(f"The name of a statistic must be text, not {name!r}.")
    problem = Problem(model)
    if taken := set(statistics) & set(problem.observables):
        raise InputError(f"The name {taken.pop()!r} belongs to a built-in observable. Use another.")
    return Job(
        problem,
        as_kernel(kernel).sized(model),
        checked_seed(seed),
        chains,
        Request(
            None if draws is None else whole_number("draws", draws, 1, MAX_DRAWS),
            None if warmup is None else whole_number("warmup", warmup, 0, MAX_STEPS),
            None if thin is None else whole_number("thin", thin, 1, MAX_STEPS // MAX_DRAWS * 1000),
            whole_number("effort", effort, 1, 10_000),
        ),
        checked_starts(model, start, chains),
        dict(statistics),
    )


def checked_seed(seed: Any) -> int:
    """Return the seed to use and to record: the given one, or a fresh one."""
    if seed is None:
        return secrets.randbits(32)
    if isinstance(seed, np.random.Generator):
        return int(seed.integers(2**63))
    return whole_number("seed", seed, 0, LARGEST_SEED)


def checked_starts(model: Model, start: Any, chains: int) -> tuple[Edges, ...] | None:
    """Return a residual table for each chain, from one table for all or a list of one each."""
    if start is None:
        return None
    listed = isinstance(start, list | tuple) or (isinstance(start, np.ndarray) and start.ndim == 3)
    several = listed and len(start) > 0 and _is_table(start[0])
    if several and len(start) != chains:
        raise InputError(
            f"start holds {len(start)} tables for {chains} chains. Give one, or one per chain."
        )
    free = [
        model.residual.free_part(model.member(table)) for table in (start if several else [start])
    ]
    return tuple(free if several else free * chains)


def _is_table(item: Any) -> bool:
    if isinstance(item, list | tuple):
        return len(item) > 0 and isinstance(item[0], list | tuple | np.ndarray)
    return len(getattr(item, "shape", ())) == 2
