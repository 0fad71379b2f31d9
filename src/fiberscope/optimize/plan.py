"""What a search has been asked to do, checked once."""

from dataclasses import dataclass
from typing import Any

from fiberscope.kernels.problem import Problem
from fiberscope.limits import MAX_CHAINS, MAX_STEPS, real_number, whole_number
from fiberscope.model import Edges, Model
from fiberscope.model.model import require_model
from fiberscope.sampling.job import checked_seed, checked_starts

MAX_POWER = 10**9


@dataclass(frozen=True)
class Plan:
    """Everything that decides the result. It is sent to workers as it is."""

    problem: Problem
    seed: int
    walks: int
    budget: int
    hottest: float
    starts: tuple[Edges, ...] | None  # residual tables, one per walk

    @property
    def model(self) -> Model:
        return self.problem.model

    @property
    def seats(self) -> int:
        """The most walks that may be occupants."""
        return min(max(2, 3 * self.walks // 8), self.walks - 1)

    @property
    def energy_is_constant(self) -> bool:
        """Whether the law is uniform, or every count is 1 and no pair weighs less than another."""
        model = self.model
        are_alike = not (model.gamma or (model.loop_slope and model.self_loops))
        are_ones = (model.n_edges or model.edge_range[0]) == model.total
        return model.is_uniform or (are_ones and are_alike)


def plan_search(
    model: Model,
    *,
    seed: Any = None,
    walks: int = 8,
    start: Any = None,
    budget: int | None = None,
    hottest: float = 0.0,
) -> Plan:
    """Check the arguments of `search`, which describes them."""
    require_model(model)
    walks = whole_number("walks", walks, 2, MAX_CHAINS)
    if budget is None:
        n_edges = expected_edges(model)
        budget = walks * max(min(125 * (n_edges + 400), 6_000_000), 25 * n_edges)
    return Plan(
        Problem(model),
        checked_seed(seed),
        walks,
        whole_number("budget", budget, 1, MAX_STEPS),
        real_number("hottest", hottest, 0, MAX_POWER),
        checked_starts(model, start, walks),
    )


def expected_edges(model: Model) -> int:
    """Return E or, if it is free, the most it can be: every law favours spreading the counts."""
    return max(model.n_edges or model.edge_range[1], 1)
