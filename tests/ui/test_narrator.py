"""Lesson 2 draws and says what the kernel did."""

import math
import re
from itertools import islice, pairwise

import numpy as np
import pytest

from fiberscope import Model, Network, UnitKernel
from fiberscope.kernels.narration import narrate
from fiberscope.oracle import enumerate_fiber
from fiberscope.ui.lessons.narrator import HISTORY, Narrator, opening, play
from fiberscope.ui.lessons.one_step import EDGES, START
from fiberscope.ui.lessons.step_pictures import EXTRA_EDGES
from fiberscope.ui.lessons.step_words import commentary, ratio_card

KERNEL = UnitKernel(rho=0.5, cap=4, lam=0.7)
NETWORK = Network.from_matrix(START, "bipartite")


@pytest.fixture(scope="module")
def scenes():
    substeps = narrate(Model.from_network(NETWORK), NETWORK, KERNEL, seed=3)
    return list(play(opening(np.array(START)), islice(substeps, 300)))


def test_the_events_drawn_add_up_to_the_table_and_only_two_move(scenes):
    for earlier, scene in pairwise(scenes):
        drawn = np.zeros_like(START)
        np.add.at(drawn, tuple(np.transpose(scene.events)), 1)
        assert np.array_equal(drawn, scene.table)
        if scene.beat == "proposed":
            assert np.array_equal(earlier.table, scene.substep.before)
        elif scene.beat == "decided":
            moved = sum(a != b for a, b in zip(earlier.events, scene.events, strict=True))
            assert moved == 2 * (scene.substep.outcome == "accepted")
    assert len(scenes[-1].history) == HISTORY


def test_the_workings_come_to_the_ratios_that_the_kernel_recorded(scenes):
    judged = [s for s in scenes if s.substep.outcome in ("accepted", "rejected")]
    assert len({scene.substep.potential_ratio for scene in judged}) >= 3
    for scene in judged:
        card = ratio_card(scene, KERNEL, EDGES)
        x, y, u, v = map(int, re.search(r"\((\d)·(\d)\) ÷ \((\d)·(\d)\)", card).groups())
        assert x * y / (u * v) == pytest.approx(scene.substep.weight_ratio)
        pull = re.search(r"<small>exp\((.+?)·(\d)\)", card)
        exponent = float(pull[1].replace("−", "-")) * int(pull[2]) if pull else 0
        assert math.exp(exponent) == pytest.approx(scene.substep.potential_ratio)


def test_a_proposal_does_not_give_away_its_decision(scenes):
    for scene in scenes:
        words = commentary(scene, KERNEL, EDGES)[0] + ratio_card(scene, KERNEL, EDGES)
        assert (scene.substep.outcome.capitalize() in words) == (scene.beat != "proposed")


def test_step_does_not_wait_for_the_pace():
    with Narrator(NETWORK, KERNEL, seed=3, seconds=3600) as narrator:
        for beat in ("proposed", "decided"):
            narrator.step()
            assert narrator.wait(100)
            assert narrator.snapshot().beat == beat


def test_the_path_has_room_for_every_number_of_edges():
    tables = enumerate_fiber(Model(NETWORK.row_sums, NETWORK.column_sums)).tables
    assert set(np.count_nonzero(tables, axis=(1, 2)) - EDGES) == set(EXTRA_EDGES)
