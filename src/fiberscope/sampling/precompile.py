"""Compiling the kernels ahead of the first run."""

from functools import cache

from fiberscope.kernels.problem import Problem
from fiberscope.model import Model
from fiberscope.sampling.chain import run_leg, start_chain
from fiberscope.sampling.job import plan_job
from fiberscope.sampling.stage import Stage


@cache
def precompile() -> None:
    """Compile the kernels, or load them from the cache on disk, by running a tiny chain."""
    job = plan_job(Model([2, 1], [1, 2]), chains=1, seed=0, kernel="unit", start=[[1, 1], [0, 1]])
    assert job.starts
    run_leg(job, start_chain(job, 0), Stage("pilot", 1, 1, 1, 1), job.starts[0], 0, 1)
    Problem(Model([1, 1], [1, 1], self_loops=False)).select(job.starts[0])
