"""The line kernel's draws follow the oracle's law, and its flows balance."""

from dataclasses import asdict

import numpy as np
import pytest
from numba import njit
from oracle_checks import (
    FULL,
    UncorrectedLine,
    chain_at,
    chi_square,
    draw_states,
    p_of_equal_flows,
    p_of_law,
)
from scipy.stats import chi2

import fiberscope as fs
from fiberscope import LineKernel, Model
from fiberscope.kernels.constraint import factor, log_drop

FEWEST_DRAWS = 20_000
DRAWS = 2_000_000 if FULL else FEWEST_DRAWS
ALPHA = 1e-4


def only(*rules, **parameters):
    return LineKernel(rules=dict.fromkeys(rules, 1), **parameters)


LIGHT = Model([4, 3, 2], [3, 3, 3], n_edges=6)
SPARSE = Model([3, 2, 2, 1], [3, 2, 2, 1], n_edges=7, family="W", self_loops=False)
UNEVEN = Model([6, 3, 2], [5, 3, 2, 1], n_edges=8)
HEAVY = Model([40, 27], [30, 25, 12], n_edges=5)
RING = Model([9, 8, 7], [7, 8, 9], family="W", layers=2, self_loops=False)
STARS = Model([6, 6, 5], [5, 4, 3, 2, 2, 1], n_edges=6, family="W")
LEAVES = Model([7, 6], [4, 3, 1, 1, 1, 1, 1, 1], n_edges=8)
# A ring of three, in whose rows most columns are forbidden, beside a 2 × 4 block.
TWO_PARTS = Model(
    [2, 2, 2, 3, 2],
    [2, 2, 2, 2, 1, 1, 1],
    fixed={
        (i, j): 0
        for i in range(5)
        for j in range(7)
        if not (j in (i, (i + 1) % 3) if i < 3 else j > 2)
    },
)

# Each case gives a model, a kernel, and the steps that make successive draws independent.
CASES = {
    "ME": (LIGHT, LineKernel(), 15),
    "W": (SPARSE, LineKernel(), 75),
    "W with layers": (LIGHT.replace(family="W", layers=3), LineKernel(), 15),
    "B": (Model([4, 3, 3], [4, 4, 2], 6, "B", 2), LineKernel(), 20),
    "B with one layer": (
        Model([2, 2, 1, 1], [2, 2, 1, 1], 6, "B", self_loops=False),
        LineKernel(),
        200,
    ),
    "fixed pairs": (
        Model([5, 4, 3], [4, 3, 3, 2], 8, fixed={(0, 0): 2, (1, 2): 0}),
        LineKernel(),
        25,
    ),
    "free edge count": (LIGHT.replace(n_edges=None), LineKernel(), 15),
    "long lines, ME": (HEAVY, LineKernel(), 10),
    "long lines, W": (HEAVY.replace(family="W"), LineKernel(), 10),
    "long lines, W with layers": (HEAVY.replace(family="W", layers=4), LineKernel(), 15),
    "long lines, B": (HEAVY.replace(family="B", layers=21), LineKernel(), 15),
    "long interior, ME": (Model([30, 21], [25, 26]), only("pair"), 10),
    "long interior, B": (Model([30, 21], [25, 26], None, "B", 18), only("pair"), 10),
    "wide gaps": (Model([60, 4, 3], [58, 5, 4], 6), LineKernel(), 20),
    "past the table of weights": (Model([200_000, 20], [120_000, 80_020]), only("pair"), 10),
    "path rule": (UNEVEN, only("path"), 30),
    "pair rule": (LIGHT, only("pair"), 10),
    "hub rule": (LIGHT, only("hub"), 20),
    "twin rule": (LIGHT, only("twin"), 15),
    "trades": (LIGHT, only("trade"), 15),
    "trades around blocked cells": (SPARSE, only("trade"), 75),
    "pooled trades": (HEAVY, only("pool"), 10),
    "pooled trades, light": (LIGHT, only("pool"), 40),
    "pooled trades, all shared": (Model([30, 21], [25, 16, 10], 6), only("pool"), 15),
    "pooled trades, free edges": (LIGHT.replace(n_edges=None), only("pool"), 15),
    "pooled trades past the bits": (Model([300, 110], [250, 150, 10], 5), only("pool"), 20),
    "pooled trades, few and many": (Model([17, 14], [13, 12, 3, 2, 1], 7), only("pool"), 40),
    "pooled trades, edges wanted": (LIGHT.replace(n_edges=8), only("pool"), 30),
    "long cycles": (RING, only("cycle"), 900),
    "long cycles with E held": (LIGHT, LineKernel(rules={"cycle": 20, "pair": 1}), 160),
    "cycles in separate parts": (TWO_PARTS, only("cycle"), 250),
    "cycles under a ceiling": (Model([4, 3, 3], [4, 4, 2], None, "B", 2), only("cycle"), 150),
    "cycles among unlike strengths": (Model([5, 3, 1], [5, 3, 1]), only("cycle"), 150),
    "subsets": (STARS, only("subset"), 60),
    "subsets among many light partners": (LEAVES, only("subset"), 30),
    "frequent time-outs": (LIGHT, LineKernel(cap=2), 20),
    "narrow bridges": (UNEVEN, LineKernel(sigma=1), 20),
    "mostly in-fiber moves": (LIGHT, LineKernel(rho=0.1), 25),
}


def uncorrected(kernel):
    # Without its correction a rule can strand an excursion, so a long cap would only cost time.
    return UncorrectedLine(**asdict(kernel) | {"cap": 30})


def states_of(model, kernel, draws, thin):
    fiber = fs.enumerate_fiber(model)
    chain = chain_at(model, fiber.tables[fiber.probabilities.argmax()], kernel, seed=7)
    return draw_states(chain, fiber, draws, thin), fiber, chain


@pytest.mark.parametrize("case", CASES)
def test_draws_follow_the_exact_law(case):
    model, kernel, thin = CASES[case]
    states, fiber, _ = states_of(model, kernel, DRAWS, thin)
    assert len(fiber) > 2
    assert p_of_law(states, fiber) > ALPHA


@pytest.mark.parametrize("case", CASES)
def test_flows_balance(case):
    model, kernel, _ = CASES[case]
    states, fiber, _ = states_of(model, kernel, max(DRAWS, 200_000), thin=1)
    assert p_of_equal_flows(states, len(fiber)) > ALPHA


@pytest.mark.parametrize("case", ["ME", "path rule", "pair rule", "long cycles"])
def test_the_law_is_wrong_without_the_chance_of_selection(case):
    model, kernel, thin = CASES[case]
    states, fiber, _ = states_of(model, uncorrected(kernel), FEWEST_DRAWS, thin)
    assert p_of_law(states, fiber) < ALPHA


def test_flows_do_not_balance_without_the_chance_of_selection():
    # The hub rule needs no correction, so the rules then pull towards different laws.
    kernel = uncorrected(only("path", "pair", "hub"))
    states, fiber, _ = states_of(UNEVEN.replace(n_edges=None), kernel, 1_000_000, thin=1)
    assert p_of_equal_flows(states, len(fiber)) < ALPHA


def test_the_case_with_time_outs_has_many():
    *_, chain = states_of(*CASES["frequent time-outs"][:2], 10_000, thin=1)
    assert chain.tally["timeouts"] > 0.3 * chain.tally["departures"] > 100


@pytest.mark.parametrize("power", [0.0, 0.5, 2.0])
@pytest.mark.parametrize("model", [LIGHT, HEAVY], ids=["light", "heavy"])
def test_a_tempered_walker_follows_the_tempered_law(model, power):
    fiber = fs.enumerate_fiber(model)
    chain = chain_at(model, fiber.tables[fiber.probabilities.argmax()], LineKernel())
    chain.set_law(chain.theta * power, power)
    states = draw_states(chain, fiber, DRAWS // 4, thin=40)
    assert p_of_law(states, fiber) < ALPHA
    tempered = np.exp(-power * (fiber.energies - fiber.energies.min()))
    counts = np.bincount(states, minlength=len(fiber))
    assert chi2.sf(*chi_square(counts, tempered / tempered.sum())) > ALPHA


@njit
def drops_by_table_and_formula(potential, excess):
    one, second = log_drop(potential, excess), log_drop(potential, excess - 1)
    tabled = [np.log(factor(potential, excess, change)) for change in (-1, -2, 1)]
    return tabled, [one, one + second, -log_drop(potential, excess + 1)]


@pytest.mark.parametrize("sigma", [0.5, 1, 4, 100])
def test_every_move_reads_the_same_potential_however_far_from_the_fiber(sigma):
    chain = chain_at(LIGHT, fs.enumerate_fiber(LIGHT).tables[0], LineKernel(sigma=sigma), seed=7)
    chain.set_law(-3.0, 1.0)
    potential = chain.state.walk["potential"]
    assert not potential["needs_logs"]
    for excess in range(-600, 600):
        tabled, computed = drops_by_table_and_formula(potential, excess)
        assert tabled == pytest.approx(computed, abs=1e-9)
