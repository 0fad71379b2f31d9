"""Whole runs of undirected models, held degrees and costs."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fiberscope as fs
from fiberscope.kernels.chain import Chain, open_gate
from fiberscope.kernels.problem import Problem
from fiberscope.sampling.occupancy import OccupancyGrid
from fiberscope.tuning.starts import starting_table

TABLE = np.array(
    [[0, 5, 1, 1, 1], [5, 0, 3, 0, 2], [1, 3, 0, 4, 1], [1, 0, 4, 0, 3], [1, 2, 1, 3, 0]]
)
PLACES = [[0, 0], [1, 0], [1, 1], [2, 2], [0, 2]]
CONTACTS = fs.Network.from_matrix(TABLE, "undirected")
ALL_THREE = fs.Model.from_network(CONTACTS, keep=("strengths", "degrees"), coordinates=PLACES)


def sample(model, **options):
    return fs.sample(model, seed=3, progress=False, **options)


@pytest.mark.parametrize("keep", [("strengths",), ("strengths", "edges"), ("strengths", "degrees")])
def test_gamma_is_fitted_within_a_quarter_of_its_standard_error(keep):
    model = fs.Model.from_network(CONTACTS, keep=keep, coordinates=PLACES)
    run, fiber = sample(model), fs.enumerate_fiber(model)
    totals = [model.costs.total(model.member(table)) for table in fiber.tables]
    error = np.cov(totals, aweights=fiber.probabilities, bias=True) ** -0.5
    assert abs(run.model.gamma - fiber.model.gamma) < 0.25 * error < abs(fiber.model.gamma)
    assert run.trace["energy"][0, run.draw_points[0]] == pytest.approx(
        run.model.energy(run.networks()[0])
    )


def test_the_fit_ends_when_the_observed_network_is_the_cheapest():
    fiber = fs.enumerate_fiber(ALL_THREE.replace(gamma=50))
    cheapest = ALL_THREE.member(fiber.tables[fiber.probabilities.argmax()])
    run = sample(fs.Model.from_network(cheapest, coordinates=PLACES))
    assert run.model.gamma > 1
    assert run.trace["mean_cost"].mean() == pytest.approx(run.model.costs.mean(cheapest), rel=0.01)


def test_files_checkpoints_and_executors_keep_the_draws_and_gamma(tmp_path):
    run = sample(ALL_THREE, checkpoint=tmp_path / "checkpoint")
    run.save(tmp_path / "run.nc")
    assert (run.tables() == run.tables().swapaxes(2, 3)).all()
    assert not any(map(ALL_THREE.violation, run.networks()))
    with ThreadPoolExecutor(2) as pool:
        elsewhere = sample(ALL_THREE, executor=pool)
    resumed = sample(ALL_THREE, checkpoint=tmp_path / "checkpoint")
    for other in (fs.load(tmp_path / "run.nc"), resumed, elsewhere):
        assert other.model.gamma == run.model.gamma
        assert other.model.description.digest == ALL_THREE.description.digest
        assert (other.tables() == run.tables()).all()
    with pytest.raises(fs.InputError, match="belongs to another call"):
        sample(ALL_THREE.replace(coordinates=PLACES[::-1]), checkpoint=tmp_path / "checkpoint")

    grid = OccupancyGrid(ALL_THREE)
    grid.add(run.kept_blocks()[0][0])
    assert (grid.read().shares == grid.read().shares.T).all()


@pytest.mark.parametrize("kind", ["directed", "undirected"])
def test_a_start_with_held_degrees_needs_no_observed_network(kind):
    network = fs.examples.heavy_tailed(300, kind=kind)
    model = fs.Model.from_network(network, keep=("strengths", "degrees")).replace(observed=None)
    table = starting_table(Problem(model), "constructed", np.random.SeedSequence(1), open_gate)
    assert model.violation(model.restore(table)) is None


def test_strengths_that_no_undirected_network_has_are_refused():
    triangles = np.kron(np.eye(2), np.ones((3, 3)))
    apart = dict.fromkeys(map(tuple, np.argwhere(triangles == 0).tolist()), 0)
    with pytest.raises(fs.StartError, match="there may be none"):
        sample(fs.Model([1] * 6, kind="undirected", fixed=apart))


def test_the_unit_kernel_says_where_it_does_not_apply():
    with pytest.raises(fs.InputError, match=r"unit kernel is defined only.*kernel='line'"):
        sample(ALL_THREE, kernel="unit")


def test_coordinates_need_no_table_of_all_pairs():
    n_nodes, rng = 100_000, np.random.default_rng(0)
    nodes = np.arange(n_nodes)
    ring = fs.Network.from_cells(
        nodes, np.roll(nodes, 1), 1 + nodes % 3, nodes, nodes, "undirected"
    )
    tracemalloc.start()
    model = fs.Model.from_network(
        ring, keep="strengths", coordinates=rng.random((n_nodes, 2)), gamma=5
    )
    problem = Problem(model)
    chain = Chain(problem, fs.LineKernel(), problem.observed, np.random.SeedSequence(0))
    chain.run(10**9, work=10**6)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2000 * n_nodes
    assert model.costs.mean(chain.network()) < model.costs.mean(ring)
