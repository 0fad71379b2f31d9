"""Undirected models, held degrees and costs: every rule follows the oracle's law."""

from dataclasses import asdict

import numpy as np
import pytest
from oracle_checks import FULL, UncorrectedLine, chain_at, draw_states, p_of_equal_flows, p_of_law

import fiberscope as fs
from fiberscope import LineKernel, Model

DRAWS = 400_000 if FULL else 6000
ALPHA = 1e-4


def only(*rules):
    return LineKernel(rules=dict.fromkeys(rules, 1))


def costs(*shape):
    table = np.random.default_rng(shape).random(shape)
    return table + table.T if shape[0] == shape[1] else table


def holding_degrees(table, kind="bipartite", **options):
    network = fs.Network.from_matrix(table, kind)
    return Model.from_network(network, keep=("strengths", "degrees"), **options)


LOOPY = Model([4, 3, 3, 2, 2], kind="undirected", n_edges=5)
SIMPLE = Model([4, 3, 3, 3, 3], kind="undirected", self_loops=False)
HEAVY = Model([40, 27], [30, 25, 12], 5, cost=costs(2, 3), gamma=0.6)
SEEN = Model.from_network(fs.Network.from_matrix([[9, 1, 0], [2, 7, 1]]), cost=costs(2, 3), gamma=1)
SEEN_LOOPS = Model.from_network(
    fs.Network.from_matrix([[1, 2, 0, 1], [0, 0, 1, 1], [0, 0, 1, 1], [0] * 4], "undirected"),
    cost=costs(4, 4),
    gamma=0.5,
)
MANY = Model.from_network(
    fs.Network.from_matrix([[30, 5, 4], [8, 25, 8]]), keep="strengths", cost=costs(2, 3), gamma=3
)
DEGREES = holding_degrees([[3, 1, 0, 1], [0, 2, 2, 1], [1, 0, 1, 0]])
SPREAD = holding_degrees([[9, 0, 3, 4], [0, 2, 9, 7]])
GRAPH = holding_degrees(
    [[1, 2, 0, 1, 0], [0, 0, 1, 0, 2], [0, 0, 0, 3, 1], [0] * 5, [0] * 5], "undirected"
)
RING = Model(
    [2] * 9,
    family="B",
    kind="undirected",
    fixed={(i, j): 0 for i in range(9) for j in range(i + 2, 9) if j - i < 8},
    cost=np.eye(9),
    gamma=0.1,
)
PLACES = np.random.default_rng(0).random((5, 2)) * 40

# Each case gives a model, a kernel, and the steps that make successive draws independent.
CASES = {
    "undirected": (LOOPY, LineKernel(), 40),
    "undirected pairs": (LOOPY, only("pair"), 60),
    "undirected paths": (LOOPY, only("path", "hub"), 100),
    "undirected trades": (SIMPLE, only("trade"), 40),
    "undirected pools": (SIMPLE.replace(n_edges=6), only("pool"), 100),
    "undirected cycles": (Model([3, 2, 2, 3], kind="undirected", family="W"), only("cycle"), 800),
    "undirected cycles, B": (
        Model([4, 3, 3, 2], None, 5, "B", 2, kind="undirected"),
        only("cycle"),
        1000,
    ),
    "loops or a ring": (RING, only("cycle"), 400),
    "costs, ME": (HEAVY, LineKernel(), 30),
    "costs, W": (HEAVY.replace(family="W"), LineKernel(), 40),
    "costs, B": (HEAVY.replace(family="B", layers=21), LineKernel(), 30),
    "costs, subsets": (
        Model([4, 3, 2], [3, 3, 3], 6, cost=costs(3, 3), gamma=1.5),
        only("trade", "subset"),
        60,
    ),
    "costs, near nodes": (SEEN, only("near"), 60),
    "costs, cheap cells": (SEEN.replace(n_edges=None), only("cheap"), 40),
    "costs, cheap loops": (SEEN_LOOPS, only("cheap", "hub"), 100),
    "costs, odds": (SEEN, only("odds"), 60),
    "costs, odds of many events": (MANY, only("odds"), 20),
    "degrees, detours": (DEGREES, only("detour"), 400),
    "undirected detours among other rules": (GRAPH, only("detour", "pair"), 400),
    "great circles": (
        LOOPY.replace(coordinates=PLACES, great_circle=True, gamma=3e-4),
        LineKernel(),
        60,
    ),
    "degrees": (DEGREES, LineKernel(), 80),
    "degrees, W": (DEGREES.replace(family="W"), LineKernel(), 80),
    "degrees, bridges alone": (DEGREES, only("pair", "path", "hub"), 200),
    "degrees, cycles": (DEGREES, only("cycle", "subset", "rewire"), 400),
    "degrees, spread differences": (SPREAD, only("rewire"), 400),
    "all three": (GRAPH.replace(cost=costs(5, 5), gamma=1), LineKernel(), 300),
}


def states_of(model, kernel, draws, thin):
    fiber = fs.enumerate_fiber(model)
    chain = chain_at(model, fiber.tables[fiber.probabilities.argmax()], kernel, seed=7)
    return draw_states(chain, fiber, draws, thin), fiber


@pytest.mark.parametrize("case", CASES)
def test_draws_follow_the_exact_law_and_flows_balance(case):
    model, kernel, thin = CASES[case]
    states, fiber = states_of(model, kernel, DRAWS, thin)
    assert len(fiber) > 1
    assert p_of_law(states, fiber) > ALPHA
    states, _ = states_of(model, kernel, 10 * DRAWS, thin=1)
    assert p_of_equal_flows(states, len(fiber)) > ALPHA


@pytest.mark.parametrize("case", ["undirected pairs", "undirected cycles", "costs, cheap cells"])
def test_the_law_is_wrong_without_the_chance_of_selection(case):
    model, kernel, thin = CASES[case]
    states, fiber = states_of(model, UncorrectedLine(**asdict(kernel) | {"cap": 30}), DRAWS, thin)
    assert p_of_law(states, fiber) < ALPHA


@pytest.mark.parametrize(
    ("case", "change"), [("costs, W", {"gamma": 0.5}), ("degrees", {"family": "W"})]
)
def test_another_law_on_the_same_fiber_is_told_apart(case, change):
    model, kernel, thin = CASES[case]
    states, _ = states_of(model, kernel, DRAWS, thin)
    assert p_of_law(states, fs.enumerate_fiber(model.replace(**change))) < ALPHA


def small_fibers(n_fibers):
    rng = np.random.default_rng(5)
    while n_fibers:
        kind, size = rng.choice(["bipartite", "directed", "undirected"]), rng.integers(3, 6)
        table = rng.integers(1, 4, (size, size)) * (rng.random((size, size)) < 0.4)
        table = np.triu(table) if kind == "undirected" else table
        table -= np.diag(table.diagonal() * (kind != "bipartite" and rng.random() < 0.6))
        fiber = fs.enumerate_fiber(holding_degrees(table, str(kind), family="W"))
        if 1 < len(fiber) <= 100:
            n_fibers -= 1
            yield fiber


def test_every_small_fiber_with_held_degrees_is_connected():
    def is_covered(fiber, kernel):
        chain = chain_at(fiber.model, fiber.tables[0], kernel)
        return np.unique(draw_states(chain, fiber, 30 * len(fiber), thin=200)).size == len(fiber)

    fibers = list(small_fibers(2500 if FULL else 25))
    assert all(is_covered(fiber, LineKernel()) for fiber in fibers)
    assert not all(
        is_covered(fiber, LineKernel(rho=0, rules={"rewire": 1, "pair": 1})) for fiber in fibers
    )
