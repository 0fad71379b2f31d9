import numpy as np
import pytest

import fiberscope as fs
from fiberscope.io.examples import TINY_FIBERS, air_routes, heavy_tailed, pollination_web


def test_air_routes_are_the_pinned_data_with_their_credit():
    routes = air_routes()
    assert (routes.kind, routes.shape[0], routes.n_edges, routes.total) == (
        "directed",
        352,
        6022,
        9161,
    )
    assert "Bureau of Transportation Statistics" in routes.notes[0]


@pytest.mark.parametrize(
    ("n_nodes", "n_edges", "options"),
    [
        (2, 2, {}),
        (5, 25, {"self_loops": True}),
        (30, 200, {"mean_weight": 1}),
        (30, 860, {"mean_weight": 2.5}),
        (9, 20, {"kind": "bipartite"}),
        (2000, 5000, {"mean_weight": 1e9}),
    ],
)
def test_heavy_tailed_is_exact_and_seeded(n_nodes, n_edges, options):
    network = heavy_tailed(n_nodes, n_edges, **options)
    assert (network.n_edges, network.total) == (n_edges, n_edges * options.get("mean_weight", 8))
    assert network.n_loops == (n_nodes if options.get("self_loops") else 0)
    assert network == heavy_tailed(n_nodes, n_edges, **options)


def test_heavy_tailed_has_hubs_and_heavy_edges():
    network = heavy_tailed(1000)
    assert network.n_edges == 8000
    assert np.bincount(network.edges.rows).max() > 100
    assert network.edges.weights.max() > 100
    assert network != heavy_tailed(1000, seed=1)


@pytest.mark.parametrize(
    "arguments", [(1,), (3, 7), (10**7,), (10, 5, 0.5), (10, 5, np.nan), (10**5, 10**7, 1e9)]
)
def test_heavy_tailed_refuses_the_impossible(arguments):
    with pytest.raises(fs.InputError):
        heavy_tailed(*arguments)


def test_the_pollination_web_is_nested_and_says_that_it_is_synthetic():
    web = pollination_web()
    linked = web.to_numpy() > 0
    assert linked[:4, :8].mean() > 0.8 > 0.1 > linked[8:, 15:].mean()
    assert "Synthetic" in web.notes[0]


def test_tiny_fibers_have_the_stated_sizes():
    sizes = {name: len(fs.enumerate_fiber(f.model).tables) for name, f in TINY_FIBERS.items()}
    assert sizes == {
        "two-islands": 2,
        "long-bridge": 2,
        "triangle": 2,
        "three-by-three": 30,
        "rectangle": 12,
        "fixed-pairs": 25,
        "capped": 44,
        "larger": 675,
        "undirected": 14,
        "degrees": 10,
        "distance": 55,
    }
