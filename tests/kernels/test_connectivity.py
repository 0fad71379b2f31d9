"""The line kernel reaches every table of every small fiber, and the ones that the unit cannot."""

import itertools

import numpy as np
import pytest
from oracle_checks import FULL, chain_at, draw_states

import fiberscope as fs
from fiberscope import LineKernel, Model
from fiberscope.oracle import possible_edge_counts

LAWS = [("ME", 1), ("W", 1), ("W", 2), ("B", 1), ("B", 2)]
RESTRICTIONS = [
    {},
    {"self_loops": False},
    {"fixed": {(0, 0): 1}},
    {"fixed": {(0, 1): 0, (1, 0): 0}},
    {"self_loops": False, "fixed": {(0, 1): 1, (1, 0): 0}},
]


def margins(total, size):
    return [parts for parts in itertools.product(range(1, 8), repeat=size) if sum(parts) == total]


def grid():
    """Yield the options of every problem up to 4 × 4 and total 8, up to the order of the rows."""
    for total, n_rows, n_columns in itertools.product(range(2, 9), range(2, 5), range(2, 5)):
        for rows, columns in itertools.product(margins(total, n_rows), margins(total, n_columns)):
            for (family, layers), restriction in itertools.product(LAWS, RESTRICTIONS):
                has_loop_rule = "self_loops" in restriction
                in_order = all(list(sums) == sorted(sums)[::-1] for sums in (rows, columns))
                if (
                    n_rows == n_columns and list(rows) == sorted(rows)[::-1]
                    if has_loop_rule
                    else in_order
                ):
                    yield rows, columns, {"family": family, "layers": layers, **restriction}


def unreached(fiber, kernel):
    chain = chain_at(fiber.model, fiber.tables[-1], kernel)
    missing = np.ones(len(fiber), dtype=bool)
    for draws in 200 * 2 ** np.arange(12):
        missing[draw_states(chain, fiber, draws, thin=3)] = False
        if not missing.any():
            break
    return missing.sum()


def test_the_moves_connect_every_small_fiber():
    checked = 0
    for rows, columns, options in itertools.islice(grid(), 0, None, 1 if FULL else 23):
        try:
            model = Model(rows, columns, **options)
        except fs.InfeasibleError:
            continue
        for n_edges in possible_edge_counts(model):
            fiber = fs.enumerate_fiber(model.replace(n_edges=n_edges))
            if len(fiber) > 1:
                assert not unreached(fiber, LineKernel()), (rows, columns, n_edges, options)
                checked += 1
    print(f"{checked:,} fibers are connected")
    assert checked > 300


def test_rectangles_alone_do_not_turn_the_triangle():
    fiber = fs.enumerate_fiber(Model([1, 1, 1], [1, 1, 1], n_edges=3, self_loops=False))
    assert unreached(fiber, LineKernel(rules={"path": 1, "pair": 1, "hub": 1})) == 1


def share_in_first_state(model):
    fiber = fs.enumerate_fiber(model)
    assert len(fiber) == 2
    tables = fs.sample(model, seed=3).tables()
    return np.array([np.mean(fiber.index_of(chain) == 0) for chain in tables])


@pytest.mark.parametrize("family", ["ME", "W"])
@pytest.mark.parametrize("k", [1, 2, 17, 1000, 10**6])
def test_default_runs_visit_both_diagonals(k, family):
    shares = share_in_first_state(Model([k, k], [k, k], n_edges=2, family=family))
    assert shares == pytest.approx(0.5, abs=0.15)


@pytest.mark.parametrize("family", ["ME", "W"])
@pytest.mark.parametrize("weight", [1, 20])
def test_default_runs_visit_both_triangles(weight, family):
    model = Model([weight] * 3, [weight] * 3, n_edges=3, family=family, self_loops=False)
    assert share_in_first_state(model) == pytest.approx(0.5, abs=0.15)
