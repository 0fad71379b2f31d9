from fractions import Fraction
from itertools import product
from math import comb, factorial, prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle_checks import FULL
from scipy.stats import hypergeom, random_table

from fiberscope.errors import InfeasibleError, InputError, LimitError
from fiberscope.model import Model, Network
from fiberscope.oracle import enumerate_fiber, free_cells, possible_edge_counts


def exact_law(model, tables):
    d = {
        "ME": lambda t: Fraction(1, factorial(t)),
        "B": lambda t: Fraction(comb(model.layers, t)),
        "W": lambda t: Fraction(comb(model.layers + t - 1, t)),
    }[model.family]
    weights = [prod(d(int(t)) for t in np.ravel(table)) for table in tables]
    total = sum(weights)
    return [float(weight / total) for weight in weights]


def brute_force(model):
    """Every table with the model's margins and pairs, whatever its E."""
    ranges = [range(total + 1) for total in model.column_sums]
    rows = [[row for row in product(*ranges) if sum(row) == total] for total in model.row_sums]
    tables = np.array(list(product(*rows)))
    keep = (tables.sum(axis=1) == model.column_sums).all(axis=1)
    keep &= tables.max(axis=(1, 2)) <= model.law.ceiling
    for (i, j), count in model.fixed.items():
        keep &= tables[:, i, j] == count
    if not model.self_loops:
        keep &= np.trace(tables, axis1=1, axis2=2) == 0
    return tables[keep]


@st.composite
def models(draw):
    shape = draw(st.sampled_from([(3, 3), (3, 3), (2, 4), (4, 2), (3, 4), (2, 2), (1, 3), (1, 1)]))
    size = prod(shape)
    table = np.reshape(draw(st.lists(st.integers(0, 2), min_size=size, max_size=size)), shape)
    loops = shape[0] != shape[1] or draw(st.booleans())
    if not loops:
        np.fill_diagonal(table, 0)
    pairs = draw(st.lists(st.sampled_from(list(np.ndindex(shape))), max_size=2))
    family, layers = draw(st.sampled_from([("ME", 1), ("B", 2), ("B", 3), ("W", 1), ("W", 3)]))
    fixed = {pair: int(table[pair]) for pair in pairs}
    return Model(table.sum(axis=1), table.sum(axis=0), None, family, layers, loops, fixed)


@pytest.mark.parametrize("search", ["search_by_cells", "search_by_supports"])
@settings(max_examples=120 if FULL else 60, derandomize=True, deadline=None, database=None)
@given(model=models())
def test_each_search_matches_brute_force_at_every_edge_count(search, model):
    everything = brute_force(model)
    edges = np.count_nonzero(everything, axis=(1, 2))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(free_cells, "search_by_cells", getattr(free_cells, search))
        assert possible_edge_counts(model) == sorted(set(edges))
        for n_edges in [None, *range(model.edge_range[0], model.edge_range[1] + 1)]:
            fiber = enumerate_fiber(model.replace(n_edges=n_edges))
            expected = everything if n_edges is None else everything[edges == n_edges]
            assert sorted(fiber.tables.tolist()) == sorted(expected.tolist())
            assert fiber.probabilities == pytest.approx(exact_law(model, fiber.tables), rel=1e-12)
            energies = [model.law.energy(table) for table in fiber.tables]
            assert fiber.energies == pytest.approx(energies, abs=1e-10)


def test_free_edges_under_me_is_scipys_random_table():
    rows, columns = [5, 3, 4], [2, 6, 1, 3]
    fiber = enumerate_fiber(Model(rows, columns))
    np.testing.assert_allclose(
        fiber.probabilities, random_table(rows, columns).pmf(fiber.tables), rtol=1e-11
    )


@pytest.mark.parametrize(
    ("model", "size"),
    [
        (Model([10**6] * 2, [10**6] * 2, 2), 2),
        (Model([10**9] * 2, [10**9] * 2, 2, "W", 7), 2),
        (Model([10**9] * 8, [10**9] * 8, 8), 40_320),
        (Model([10**9] * 5, [10**9] * 5, 5, "B", 10**9, self_loops=False), 44),
        (Model([1] * 8, [1] * 8, 8), 40_320),
        (Model([2, 198], [1] * 200), 19_900),
    ],
)
def test_cost_follows_the_fiber_and_not_the_counts(model, size):
    fiber = enumerate_fiber(model, max_tables=size)
    np.testing.assert_allclose(fiber.probabilities, np.full(size, 1 / size), rtol=1e-12)


@pytest.mark.parametrize("n_edges", [5, 6, 7, 8])
def test_both_searches_list_the_same_heavier_tables(n_edges, monkeypatch):
    model = Model([12, 9, 7, 3], [11, 9, 6, 5], n_edges)
    everything = enumerate_fiber(model.replace(n_edges=None)).tables
    expected = everything[np.count_nonzero(everything, axis=(1, 2)) == n_edges]
    for search in (free_cells.search_by_cells, free_cells.search_by_supports):
        monkeypatch.setattr(free_cells, "search_by_cells", search)
        fiber = enumerate_fiber(model)
        assert sorted(fiber.index_of(expected)) == list(range(len(fiber)))


def test_huge_counts_keep_exact_probabilities():
    k = 10**12
    fiber = enumerate_fiber(Model([k, k + 1], [k, k + 1]).replace(row_sums=[2 * k - 2, 3]))
    weights = [comb(k, int(t)) * comb(k + 1, 3 - int(t)) for t in fiber.tables[:, 1, 0]]
    assert fiber.probabilities == pytest.approx([w / sum(weights) for w in weights], rel=1e-12)
    line = enumerate_fiber(Model([150_000] * 2, [150_000] * 2))
    near = np.flatnonzero(line.probabilities > 1e-6)
    expected = hypergeom(300_000, 150_000, 150_000).pmf(line.tables[near, 0, 0])
    np.testing.assert_allclose(line.probabilities[near], expected, rtol=1e-9)


@pytest.mark.parametrize(("family", "layers"), [("ME", 1), ("B", 5000), ("W", 400)])
def test_counts_far_apart_match_exact_fractions(family, layers, monkeypatch):
    monkeypatch.setattr("fiberscope.oracle.weights._SMALL_COUNT", 0)
    model = Model([1000, 1101, 903], [1050, 1000, 954], 5, family, layers)
    fiber = enumerate_fiber(model)
    assert len(fiber) > 10
    assert fiber.probabilities == pytest.approx(exact_law(model, fiber.tables), rel=1e-12, abs=0)


def test_an_empty_fiber_lists_the_possible_edge_counts():
    fiber = enumerate_fiber(Model([2, 2], [2, 2], 3))
    assert fiber.tables.shape == (0, 2, 2)
    assert "Possible values of E: 2, 4." in fiber.message
    assert "empty" in repr(fiber)
    assert "empty" in fiber._repr_html_()
    assert fiber.index_of([[[1, 1], [1, 1]]]).tolist() == [-1]
    with pytest.raises(InfeasibleError, match="2, 4"):
        fiber.network(0)


def test_margins_that_no_table_meets():
    forbidden = {(i, j): 0 for i in (0, 1) for j in (1, 2)}
    fiber = enumerate_fiber(Model([1, 1, 1], [1, 1, 1], fixed=forbidden))
    assert "whatever E is" in fiber.message


def test_index_of_finds_members_only():
    fiber = enumerate_fiber(Model([4, 3, 3, 2], [3, 3, 3, 3], 8))
    order = np.random.default_rng(0).permutation(len(fiber))
    assert (fiber.index_of(fiber.tables[order].astype(np.int16)) == order).all()
    assert (fiber.index_of(fiber.tables + 1) == -1).all()
    assert (fiber.index_of(fiber.tables + 0.5) == -1).all()
    assert fiber.state_of(fiber.network(5)) == 5
    assert "<pre>" in fiber._repr_html_()
    with pytest.raises(InputError, match="shape"):
        fiber.index_of(np.zeros((3, 2, 2)))


@pytest.mark.parametrize(
    ("model", "max_tables", "complaint"),
    [
        (Model([3] * 3, [3] * 3), 54, "more than 54 tables"),
        (Model([5] * 200, [5] * 200), 100, "40,000 cells"),
        (Model([1] * 100, [1] * 100), 10**6, "memory limit"),
        (Model(10**6 + 7 ** np.arange(9), [10**6 + 747_289] * 9, 15), 100, "more steps"),
    ],
)
def test_limits_say_what_to_shrink(model, max_tables, complaint):
    with pytest.raises(LimitError, match=f"{complaint}.*fewer rows"):
        enumerate_fiber(model, max_tables)


def test_a_network_is_not_a_model():
    with pytest.raises(InputError, match="from_network"):
        enumerate_fiber(Network.from_matrix([[1, 2]]))
