"""Fitting γ, so that the draws' mean cost is the observed one.

A first guess comes from one chain that leaves the observed network while γ holds its cost in place
(Byshkin and others, 2018). The pilots then take Newton steps, since the derivative of the mean
total cost is minus its variance. γ never changes within a stage.
"""

from typing import NamedTuple

import numpy as np

from fiberscope.kernels.chain import Chain, Gate, open_gate
from fiberscope.kernels.problem import Problem
from fiberscope.kernels.settings import LineKernel
from fiberscope.model import Model
from fiberscope.tuning import constants as tuned
from fiberscope.tuning.tilt import settle


class Fit(NamedTuple):
    """What a stage says of γ."""

    gamma: float  # the next value to try
    miss: float  # of the observed mean cost, in standard deviations of a draw's


def guess_gamma(problem: Problem, seed: int, gate: Gate = open_gate) -> float:
    """Return a γ under which the mean cost is about the observed one."""
    assert problem.observed is not None
    chain = Chain(problem, LineKernel(), problem.observed, np.random.SeedSequence([seed, 1]))
    chain.gate, holder = gate, _CostHolder(chain)
    settle(chain, tuned.GAMMA_BLOCKS, tuned.MOST_GAMMA_BLOCKS, holder.adjust)
    return float(np.mean(holder.tried[-tuned.GAMMA_BLOCKS // 2 :]))


def refit(model: Model, gamma: float, mean_costs: np.ndarray) -> Fit:
    """Take a Newton step from the mean costs of tables that were drawn with this γ."""
    error, spread = float(mean_costs.mean()) - _observed_cost(model), float(mean_costs.std())
    if abs(error) <= _rounding(model):
        return Fit(gamma, 0.0)
    spread = max(spread, _rounding(model))
    # Where the tables hardly vary, their variance says little of the way to go.
    trusted = max(tuned.GAMMA_TRUST * abs(gamma), _unit(model))
    step = np.clip(error / (model.total * spread**2), -trusted, trusted)
    return Fit(gamma + float(step), abs(error) / spread)


class _CostHolder:
    """Moves γ against the error that the cost is heading for, by strides that adapt."""

    def __init__(self, chain: Chain) -> None:
        self.chain, self.model, self.tried = chain, chain.problem.model, [0.0]
        self.stride, self.error, self.direction = (
            tuned.FIRST_GAMMA_STRIDE * _unit(self.model),
            0.0,
            0,
        )
        self.turns = 0

    def adjust(self) -> bool:
        """Move γ after a block of steps; return whether it has been bracketed."""
        chain, model = self.chain, self.model
        assert model.costs is not None
        error = model.costs.mean(chain.network()) - _observed_cost(model)
        heading, self.error = error + tuned.GAMMA_FORESIGHT * (error - self.error), error
        if abs(heading) <= _rounding(model):
            return True
        direction = 1 if heading > 0 else -1
        self.turns += direction == -self.direction
        self.stride *= tuned.STRIDE_GROWTH if direction == self.direction else tuned.STRIDE_DECAY
        self.stride = min(self.stride, max(tuned.GAMMA_TRUST * abs(chain.gamma), _unit(model)))
        self.direction = direction
        chain.set_gamma(chain.gamma + direction * self.stride)
        self.tried.append(chain.gamma)
        return self.turns >= tuned.GAMMA_TURNS


def _observed_cost(model: Model) -> float:
    assert model.costs is not None
    assert model.observed is not None
    return model.costs.mean(model.observed)


def _unit(model: Model) -> float:
    """Return a γ under which a typical event's cost begins to matter."""
    assert model.costs is not None
    return 1 / (_observed_cost(model) or model.costs.largest or 1)


def _rounding(model: Model) -> float:
    """Return the difference in mean cost below which two tables cost the same."""
    return 1e-11 / _unit(model)
