"""Each bulk move keeps the oracle's law.

The steps between turns are made idle, so that they cannot hide a fault of the moves under test.
"""

from itertools import product

import numpy as np
import pytest
from oracle_checks import FULL, UncorrectedLine, chain_at, chi_square, draw_states, p_of_law
from scipy.stats import chi2

import fiberscope as fs
from fiberscope import LineKernel, Model
from fiberscope.tuning.ladder import build_ladder

DRAWS = 200_000 if FULL else 4000
ALPHA = 1e-4

LIGHT = Model([4, 3, 2], [3, 3, 3], n_edges=6)
HEAVY = Model([40, 27], [30, 25, 12], n_edges=5)
SPARSE = Model([6, 4, 3], [5, 3, 2, 2, 1], n_edges=7)
NO_LOOPS = Model([5, 4, 2, 1, 1], [1, 1, 2, 4, 5], n_edges=7, family="W", self_loops=False)
BLOCKED = SPARSE.replace(fixed={(0, 3): 0, (0, 4): 0, (2, 4): 0})
WIDE = Model([69, 1], [1] * 70, n_edges=70)  # a row takes more than one word
TRADES = {
    "ME": LIGHT,
    "ME, heavy": HEAVY,
    "ME, past the bits": Model([800, 110], [750, 150, 10], 5),
    "ME, edges wanted": LIGHT.replace(n_edges=8),
    "ME, free edges": LIGHT.replace(n_edges=None),
    "ME, blocked cells": BLOCKED,
    "ME, wide": WIDE,
    "W": SPARSE.replace(family="W"),
    "W, heavy": HEAVY.replace(family="W"),
    "W, free edges": LIGHT.replace(family="W", n_edges=None),
    "W, no loops": NO_LOOPS,
    "W with layers": LIGHT.replace(family="W", layers=3),
    "B": Model([4, 3, 3], [4, 4, 2], 6, "B", 2),
}
SIDED = ("ME", "ME, blocked cells", "W, no loops")
EXCHANGES = {
    "ME": SPARSE,
    "ME, heavy": Model([150, 147], [280, 9, 5, 3], n_edges=5),
    "ME, blocked cells": BLOCKED,
    "W": SPARSE.replace(family="W"),
    "W, no loops": NO_LOOPS,
    "W with layers": SPARSE.replace(family="W", layers=3),
    "B": SPARSE.replace(family="B", layers=3),
}
KINDS = ("one for none", "one for one", "two for one", "swaps")


def states_of(model, kernel=LineKernel, idle_steps=1, **counts):
    """Return the fiber, and the states after each of many turns with these counts."""
    fiber = fs.enumerate_fiber(model)
    chain = chain_at(model, fiber.tables[fiber.probabilities.argmax()], LineKernel(), seed=3)
    # Hubs that are all one node make no rectangle.
    chain.problem.selection = chain.selection._replace(favourites=0 * chain.selection.favourites)
    chain.use(kernel(rules={"hub": 1}))
    for name, values in {"period": 1, "most_trades": 10_000, **counts}.items():
        chain.walks["bulk"][name] = values
    return draw_states(chain, fiber, DRAWS, idle_steps), fiber


def p_of_law_where_reached(states, fiber):
    """One kind of move may not reach every table, so test the law among those that it does."""
    counts = np.bincount(states, minlength=len(fiber))
    chances = fiber.probabilities[counts > 0]
    assert chances.size > 2
    return chi2.sf(*chi_square(counts[counts > 0], chances / chances.sum()))


def tries_of(kind):
    """Every kind has the first for company, which alone changes degrees."""
    return [4 * (each == kind) + (each == KINDS[0]) for each in KINDS]


@pytest.mark.parametrize(("case", "side"), [*product(TRADES, [0]), *product(SIDED, [1])])
def test_trades_in_a_core_keep_the_law(case, side):
    states, fiber = states_of(TRADES[case], returns=np.eye(2)[side] * 60)
    assert p_of_law(states, fiber) > ALPHA


def test_runs_of_trades_that_are_dropped_keep_the_law():
    states, fiber = states_of(LIGHT, idle_steps=40, returns=(3, 0), most_trades=8)
    assert p_of_law(states, fiber) > ALPHA


def test_trades_under_another_law_are_told_apart():
    states, _ = states_of(LIGHT.replace(family="W"), returns=(60, 0))
    assert p_of_law(states, fs.enumerate_fiber(LIGHT)) < ALPHA


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("case", EXCHANGES)
def test_exchanges_in_rings_keep_the_law(case, kind):
    states, fiber = states_of(EXCHANGES[case], phases=120, tries=tries_of(kind))
    assert p_of_law_where_reached(states, fiber) > ALPHA


@pytest.mark.parametrize("case", ["ME", "W"])
def test_the_law_is_wrong_without_the_number_of_rings(case):
    states, fiber = states_of(
        EXCHANGES[case], UncorrectedLine, phases=120, tries=tries_of(KINDS[0])
    )
    assert p_of_law_where_reached(states, fiber) < ALPHA


@pytest.mark.parametrize("model", [LIGHT, BLOCKED, NO_LOOPS], ids=["free", "blocked", "no loops"])
def test_shuffled_events_keep_the_law(model):
    states, fiber = states_of(model.replace(family="ME", n_edges=None), shuffles=100)
    assert p_of_law(states, fiber) > ALPHA
    assert p_of_law(states, fs.enumerate_fiber(fiber.model.replace(family="W", layers=2))) < ALPHA


@pytest.mark.parametrize("self_loops", [True, False])
@pytest.mark.parametrize("keep", [("strengths",), ("strengths", "edges")])
@pytest.mark.parametrize("family", ["ME", "W"])
def test_a_large_table_stays_on_its_fiber(family, keep, self_loops):
    # Its hubs are longer than one search of a column, and its core is only a part of it.
    network = fs.examples.heavy_tailed(600, 3000, 3, self_loops=self_loops)
    empty = np.argwhere(network.counts_at(*np.indices((20, 40))) == 0)[::3]
    fixed = {(row, column): 0 for row, column in empty.tolist() if row != column}
    model = Model.from_network(network, family, keep=keep, fixed=fixed, self_loops=self_loops)
    chain = chain_at(model, network, LineKernel())
    for _ in range(5):
        chain.make_bulk_turn(100_000)
        chain.run(100)
        assert model.violation(chain.network()) is None
    assert chain.walks["bulk"]["work"][0] > 250_000


@pytest.mark.parametrize("family", ["ME", "W"])
def test_default_runs_agree_with_the_steps_alone(family):
    def means(network, kernel):
        run = fs.sample(Model.from_network(network, family), kernel=kernel, seed=1, keep=False)
        return run.convergence.to_frame().query("not constant")

    def worst_gap(one, other):
        return (abs(one["mean"] - other["mean"]) / np.hypot(one["mcse"], other["mcse"])).max()

    web, steps = (
        fs.examples.heavy_tailed(60, 200, 3),
        LineKernel(rules={"path": 2, "pair": 1, "hub": 1}),
    )
    default = means(web, "line")
    assert worst_gap(default, means(web, steps)) < 4
    assert worst_gap(default, means(fs.examples.heavy_tailed(60, 200, 3.05), "line")) > 4


def test_hot_rungs_never_make_bulk_moves():
    chain = chain_at(HEAVY, fs.enumerate_fiber(HEAVY).tables[0], LineKernel())
    chain.set_bulk(5, 1000)
    build_ladder(chain, 3, -20.0)
    assert chain.walks["bulk"]["period"].tolist() == [5, 0, 0]
