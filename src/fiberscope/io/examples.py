"""Built-in networks and teaching fibers. None needs a download."""

from __future__ import annotations

import csv
import gzip
from functools import cache
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fiberscope.errors import InputError
from fiberscope.limits import (
    MAX_EDGES,
    MAX_NODES,
    MAX_TOTAL,
    real_number,
    require_at_most,
    whole_number,
)
from fiberscope.model import Model, Network
from fiberscope.model.topology import KINDS, Topology, checked_kind

if TYPE_CHECKING:
    import pandas as pd

__all__ = [
    "TINY_FIBERS",
    "TinyFiber",
    "air_routes",
    "airport_coordinates",
    "commuting",
    "heavy_tailed",
    "karate_club",
    "les_miserables",
    "pollination_web",
    "town_coordinates",
]

AIR_ROUTES_CREDIT = (
    "Airlines per US domestic route in July 2026. Public-domain data from the US Bureau of "
    "Transportation Statistics, as packaged in bokeh_sampledata."
)
MAX_MEAN_WEIGHT = 10**9
_MAX_SEED = 2**128 - 1


@cache
def air_routes() -> Network:
    """Return how many airlines flew from each US airport to each other one in July 2026.

    Examples
    --------
    >>> import fiberscope as fs
    >>> net = fs.examples.air_routes()
    >>> net.shape, net.n_edges
    ((352, 352), 6022)
    """
    from bokeh_sampledata import package_path

    with gzip.open(package_path("routes.csv.gz"), "rt", encoding="utf-8", newline="") as file:
        routes = [(route["Source"], route["Destination"]) for route in csv.DictReader(file)]
    airports, ends = np.unique(routes, return_inverse=True)
    origins, destinations = ends.reshape(-1, 2).T
    labels = airports.tolist()
    network = Network.from_cells(
        origins, destinations, np.ones(len(routes)), labels, labels, "directed"
    )
    return network.with_notes(AIR_ROUTES_CREDIT)


def airport_coordinates() -> pd.DataFrame:
    """Return the latitude and longitude of each airport of `air_routes`, for `coordinates=`.

    The positions are public-domain data from OurAirports, as packaged in bokeh_sampledata.

    Examples
    --------
    >>> import fiberscope as fs
    >>> fs.examples.airport_coordinates().shape
    (352, 2)
    """
    from bokeh_sampledata import package_path

    from fiberscope.io.coordinates import read_coordinates

    return read_coordinates(package_path("airports.csv"), air_routes(), source="IATA")


@cache
def les_miserables() -> Network:
    """Return how often each two characters of Victor Hugo's novel appear together: undirected.

    Examples
    --------
    >>> import fiberscope as fs
    >>> net = fs.examples.les_miserables()
    >>> net.shape, net.n_edges
    ((77, 77), 254)
    """
    return _from_networkx(
        "les_miserables_graph",
        "Co-appearances of the characters in Les Misérables. From D. E. Knuth, The Stanford "
        "GraphBase (1993), as packaged in NetworkX.",
    )


@cache
def karate_club() -> Network:
    """Return in how many settings each two members of a karate club met: undirected.

    Examples
    --------
    >>> import fiberscope as fs
    >>> net = fs.examples.karate_club()
    >>> net.shape, net.n_edges
    ((34, 34), 78)
    """
    return _from_networkx(
        "karate_club_graph",
        "The number of settings in which the members of a university karate club met. From W. W. "
        "Zachary, Journal of Anthropological Research 33 (1977), as packaged in NetworkX.",
    )


def _from_networkx(name: str, credit: str) -> Network:
    import networkx as nx

    graph = getattr(nx, name)()
    counts = nx.to_scipy_sparse_array(graph)
    return Network.from_matrix(counts, "undirected", row_labels=graph).with_notes(credit)


def heavy_tailed(
    n_nodes: int,
    n_edges: int | None = None,
    mean_weight: float = 8,
    seed: int = 0,
    kind: str = "directed",
    self_loops: bool = False,
) -> Network:
    """Return a synthetic network with power-law degrees and log-normal weights.

    Parameters
    ----------
    n_nodes : int
        A bipartite network has half of them as rows and the rest as columns.
    n_edges : int, optional
        Met exactly. By default 8 per node, or half of all pairs if that is fewer.
    mean_weight : float
        From 1 to 10⁹. The total is this times `n_edges`, rounded.
    seed : int
        Another seed gives another network of the same sort.
    kind : {"directed", "undirected", "bipartite"}
    self_loops : bool
        Whether edges of a directed or undirected network may fall on the diagonal.

    Examples
    --------
    >>> heavy_tailed(100)
    <Network: directed, 100 × 100, 800 edges, total 6,400>
    """
    traits = KINDS[checked_kind(kind)]
    n_nodes = whole_number("n_nodes", n_nodes, 2, MAX_NODES)
    n_rows = n_nodes if traits.is_one_mode else n_nodes // 2
    n_columns = n_nodes if traits.is_one_mode else n_nodes - n_rows
    labels = range(n_nodes)
    sides = tuple(labels[:n_rows]), tuple(labels[-n_columns:])
    topology = Topology(checked_kind(kind), *sides, self_loops or not traits.is_one_mode)
    n_pairs = topology.n_free
    default = min(8 * n_nodes, (n_pairs + 1) // 2)
    n_edges = whole_number("n_edges", default if n_edges is None else n_edges, 1, MAX_EDGES)
    if n_edges > n_pairs:
        raise InputError(
            f"{n_nodes:,} nodes have room for {n_pairs:,} edges, not {n_edges:,}. Ask for fewer "
            "edges or more nodes."
        )
    total = round(real_number("mean_weight", mean_weight, 1, MAX_MEAN_WEIGHT) * n_edges)
    require_at_most(total, MAX_TOTAL, "events in all", "Lower mean_weight or n_edges.")

    rng = np.random.default_rng(whole_number("seed", seed, 0, _MAX_SEED))
    # Activity that falls as rank^(-2/3) gives degrees a tail of exponent 2.5.
    sending, receiving = (np.arange(1, n + 1) ** (-2 / 3) for n in (n_rows, n_columns))
    cells = _distinct_cells(sending, receiving, n_edges, topology, rng)
    rows, columns = np.divmod(cells, n_columns)
    # Hubs carry heavier edges. The cap keeps the largest count within MAX_WEIGHT.
    appeal = (sending[rows] * receiving[columns]) ** 0.25 * rng.lognormal(size=n_edges)
    appeal = np.minimum(appeal, 500 * appeal.mean())
    weights = 1 + rng.multinomial(total - n_edges, appeal / appeal.sum())
    network = Network.from_cells(rows, columns, weights, *sides, kind)
    return network.with_notes(f"Synthetic heavy-tailed network, made with seed {seed}.")


def _distinct_cells(
    sending: np.ndarray,
    receiving: np.ndarray,
    n_edges: int,
    topology: Topology,
    rng: np.random.Generator,
) -> np.ndarray:
    """Draw flat positions without replacement, in proportion to sending × receiving."""
    if sending.size * receiving.size <= 4 * n_edges * (1 + topology.is_symmetric):
        # Redrawing would stall on a nearly full table, so race one clock per cell instead.
        clocks = rng.exponential(size=(sending.size, receiving.size))
        clocks /= np.outer(sending, receiving)
        if not topology.self_loops:
            np.fill_diagonal(clocks, np.inf)
        if topology.is_symmetric:
            clocks[np.tril_indices(len(clocks), -1)] = np.inf
        return np.sort(np.argpartition(clocks.ravel(), n_edges - 1)[:n_edges])
    cells = np.empty(0, dtype=np.int64)
    while cells.size < n_edges:
        batch = n_edges // 8 + n_edges - cells.size + 16
        rows, columns = (
            rng.permutation(
                np.repeat(np.arange(rate.size), rng.multinomial(batch, rate / rate.sum()))
            )
            for rate in (sending, receiving)
        )
        drawn = topology.cells(rows, columns)[(rows != columns) | topology.self_loops]
        cells = np.sort(np.concatenate([cells, drawn]))
        cells = cells[np.diff(cells, prepend=-1) > 0]
    return np.delete(cells, rng.choice(cells.size, cells.size - n_edges, replace=False))


def pollination_web(seed: int = 0) -> Network:
    """Return a synthetic web of 16 plants and 30 visitors, nested beyond its strengths.

    Rare species meet only common partners. The names are invented.

    Parameters
    ----------
    seed : int
        Another seed gives another network of the same sort.

    Examples
    --------
    >>> import fiberscope as fs
    >>> net = fs.examples.pollination_web()
    >>> net.shape, net.n_edges
    ((16, 30), 139)
    """
    rng = np.random.default_rng(whole_number("seed", seed, 0, _MAX_SEED))
    flowers = product(("White", "Yellow", "Purple", "Blue"), ("daisy", "clover", "vetch", "sage"))
    insects = product(
        ("Common", "Banded", "Small", "Dusky", "Golden"),
        ("bee", "hoverfly", "butterfly", "beetle", "wasp", "moth"),
    )
    plants, visitors = ([" ".join(name) for name in names] for names in (flowers, insects))
    rarity = np.add.outer(*(np.sqrt(np.arange(len(s)) / len(s)) for s in (plants, visitors)))
    linked = rng.random(rarity.shape) < 1 / (1 + np.exp(12 * (rarity - 1.1)))
    linked[0, :] = linked[:, 0] = True
    visits = linked * (1 + rng.poisson(rng.gamma(6, 6 * np.exp(-2.8 * rarity))))
    network = Network.from_matrix(visits, "bipartite", row_labels=plants, column_labels=visitors)
    return network.with_notes(f"Synthetic pollination web with invented species, seed {seed}.")


def town_coordinates(seed: int = 0) -> pd.DataFrame:
    """Return x and y, in km, of the 24 invented towns of `commuting`, for `coordinates=`.

    Parameters
    ----------
    seed : int
        The seed that was given to `commuting`.

    Examples
    --------
    >>> import fiberscope as fs
    >>> trips, places = fs.examples.commuting(), fs.examples.town_coordinates()
    >>> fs.Model.from_network(trips, coordinates=places).needs_gamma
    True
    """
    import pandas as pd

    names, places, _ = _towns(seed)
    return pd.DataFrame(places, pd.Index(names, name="node"), ["x", "y"])


def commuting(seed: int = 0) -> Network:
    """Return synthetic trips between 24 towns, which their sizes and distances alone explain.

    Parameters
    ----------
    seed : int
        Another seed gives another network of the same sort.

    Examples
    --------
    >>> import fiberscope as fs
    >>> net = fs.examples.commuting()
    >>> net.shape, net.n_edges
    ((24, 24), 229)
    """
    names, places, rng = _towns(seed)
    sizes = rng.lognormal(sigma=0.5, size=len(names))
    distances = np.linalg.norm(places[:, None] - places, axis=2)
    pull = np.outer(sizes, sizes) * np.exp(-distances / 14) * (distances > 0)
    trips = rng.poisson(700 * pull / pull.sum())
    network = Network.from_matrix(trips, "directed", row_labels=names)
    return network.with_notes(f"Synthetic trips between invented towns, seed {seed}.")


def _towns(seed: int) -> tuple[list[str], np.ndarray, np.random.Generator]:
    rng = np.random.default_rng(whole_number("seed", seed, 0, _MAX_SEED))
    stems = ("Ash", "Brook", "Clay", "Elm", "Fern", "Holm", "Mill", "Stone")
    names = [stem + ending for stem, ending in product(stems, ("by", "ford", "ton"))]
    return names, rng.uniform(0, 100, (len(names), 2)).round(1), rng


class TinyFiber(NamedTuple):
    """A fiber small enough to list in full, and what it teaches."""

    title: str
    description: str
    model: Model


TINY_FIBERS = {
    "two-islands": TinyFiber(
        "Two islands",
        "Two tables, and every unit move between them changes the number of edges. The local move "
        "is stuck; a bridge crosses in two steps.",
        Model([2, 2], [2, 2], n_edges=2),
    ),
    "long-bridge": TinyFiber(
        "A bridge too long",
        "The same two islands, 17 unit moves apart. No bridge within the default cap gets across.",
        Model([17, 17], [17, 17], n_edges=2),
    ),
    "triangle": TinyFiber(
        "Two triangles",
        "Three nodes without self-loops form a cycle in one direction or the other. No move "
        "around a rectangle joins the two.",
        Model([1, 1, 1], [1, 1, 1], n_edges=3, self_loops=False),
    ),
    "three-by-three": TinyFiber(
        "Three by three",
        "A well-connected fiber. Under ME its tables differ in probability, and the sampled "
        "frequencies soon match them.",
        Model([5, 4, 3], [5, 4, 3], n_edges=7),
    ),
    "rectangle": TinyFiber(
        "A rectangle",
        "A bipartite table of two rows and four columns: the two sides need not be equal.",
        Model([6, 5], [4, 3, 2, 2], n_edges=6),
    ),
    "fixed-pairs": TinyFiber(
        "Fixed and forbidden pairs",
        "One pair is fixed at 2 and another is forbidden. Both count towards the strengths, and "
        "only the other cells move.",
        Model([6, 5, 4], [5, 4, 3, 3], n_edges=8, fixed={(0, 0): 2, (1, 2): 0}),
    ),
    "capped": TinyFiber(
        "Capped cells",
        "Family B with three layers: no cell may hold more than 3.",
        Model([5, 4, 4], [5, 4, 4], n_edges=7, family="B", layers=3),
    ),
    "larger": TinyFiber(
        "Four by four",
        "Hundreds of tables. The rarest ones take a long run to appear at all.",
        Model([4, 4, 3, 2], [4, 3, 3, 3], n_edges=9),
    ),
    "undirected": TinyFiber(
        "Five friends",
        "An undirected network. Each table is symmetric, and each pair counts once.",
        Model([5, 4, 3, 2, 2], n_edges=6, kind="undirected", self_loops=False),
    ),
    "degrees": TinyFiber(
        "Degrees held",
        "Every node keeps its number of partners. Trades between two nodes leave two classes, so "
        "a chain needs bridges or longer cycles.",
        Model(
            [6, 3, 5, 5],
            [5, 4, 4, 6],
            self_loops=False,
            row_degrees=[3, 2, 2, 3],
            column_degrees=[3, 2, 2, 3],
        ),
    ),
    "distance": TinyFiber(
        "Four towns",
        "Invented trips along a road, mostly between neighbours. γ is fitted so that the mean "
        "trip is as long as the observed one.",
        Model.from_network(
            Network.from_matrix(
                [[0, 3, 1, 0], [2, 0, 1, 1], [1, 0, 0, 2], [0, 1, 2, 0]],
                "directed",
                row_labels=["Ash", "Birch", "Cedar", "Dale"],
            ),
            coordinates=[[0, 0], [1, 0], [3, 1], [4, 3]],
        ),
    ),
}
