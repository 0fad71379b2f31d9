"""Fitting γ before a search, which has no warm-up of its own to do it in."""

import numpy as np

from fiberscope.kernels import LineKernel
from fiberscope.kernels.chain import Chain, Gate
from fiberscope.kernels.problem import Problem
from fiberscope.limits import MAX_STEPS
from fiberscope.model import Model
from fiberscope.tuning.gamma import guess_gamma, refit
from fiberscope.tuning.tilt import settle, sweep_work

MOST_STAGES, SETTLING_SWEEPS = 12, 4
STAGE_WORK, FEWEST_DRAWS, MOST_DRAWS = 2e7, 16, 256
CLOSE_ENOUGH = 0.25  # standard deviations of a draw's mean cost


def with_fitted_gamma(model: Model, seed: int, gate: Gate) -> Model:
    """Take the sampler's Newton steps with one chain, from the sampler's first guess."""
    problem = Problem(model)
    assert problem.observed is not None
    assert model.costs is not None
    gamma = guess_gamma(problem, seed, gate)
    chain = Chain(problem, LineKernel(), problem.observed, np.random.SeedSequence([seed, 2]))
    chain.gate = gate
    for _ in range(MOST_STAGES):
        chain.set_gamma(gamma)
        settle(chain, SETTLING_SWEEPS)
        sweep = sweep_work(chain)
        costs = np.empty(int(np.clip(STAGE_WORK / sweep, FEWEST_DRAWS, MOST_DRAWS)))
        for k in range(costs.size):
            chain.run(MAX_STEPS, work=sweep)
            chain.finish_step()
            costs[k] = model.costs.mean(chain.network())
        gamma, miss = refit(model, gamma, costs)[:2]
        if miss < CLOSE_ENOUGH:
            break
    return model.replace(gamma=gamma)
