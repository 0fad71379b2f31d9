"""The quick bounds and the forced-table test, against brute force."""

from itertools import product

import numpy as np
import pytest
from scipy import sparse

from fiberscope import InfeasibleError, Model, Network
from fiberscope.model.feasibility import is_forced


def all_tables(row_sums, column_sums):
    if not len(row_sums):
        return [[]]
    return [
        [row, *rest]
        for row in product(*(range(min(row_sums[0], left) + 1) for left in column_sums))
        if sum(row) == row_sums[0]
        for rest in all_tables(row_sums[1:], column_sums - row)
    ]


def is_called_forced(model, network):
    return is_forced(model.residual, model.law.ceiling, model.residual.free_part(network))


@pytest.fixture(scope="module")
def problems():
    """Random tiny models with E free, each with all of its tables."""
    rng, found = np.random.default_rng(0), []
    for _ in range(300):
        shape = rng.integers(2, 4), rng.integers(2, 5)
        table = rng.integers(1, 4, shape) * (rng.random(shape) < 0.55)
        loops = shape[0] != shape[1] or rng.random() < 0.5
        if not loops:
            np.fill_diagonal(table, 0)
        fixed = {(i, j): table[i, j] for i, j in np.argwhere(rng.random(shape) < 0.15)}
        family, layers = rng.choice(["ME", "B"]), max(table.max(), 1)
        model = Model(table.sum(1), table.sum(0), None, family, layers, loops, fixed)
        tables = [
            t
            for t in np.array(all_tables(model.row_sums, model.column_sums))
            if all(t[cell] == count for cell, count in fixed.items())
            and (loops or not t.trace())
            and (family == "ME" or t.max() <= layers)
        ]
        found.append((model, tables))
    return found


def test_the_edge_range_holds_every_table_and_is_usually_tight(problems):
    tight = 0
    for model, tables in problems:
        edges, (fewest, most) = [np.count_nonzero(t) for t in tables], model.edge_range
        assert fewest <= min(edges) <= max(edges) <= most
        tight += (min(edges), max(edges)) == (fewest, most)
        with pytest.raises(InfeasibleError, match="too many"):
            model.replace(n_edges=most + 1)
    assert tight > len(problems) / 2


def test_no_table_is_called_forced_when_there_is_another(problems):
    n_unique = n_recognised = 0
    for free, tables in problems:
        edges = [np.count_nonzero(t) for t in tables]
        for n_edges, table in [(None, tables[0]), *dict(zip(edges, tables, strict=True)).items()]:
            model = free.replace(n_edges=n_edges)
            unique = (len(tables) if n_edges is None else edges.count(n_edges)) == 1
            recognised = is_called_forced(model, model.member(table))
            assert unique or not recognised, (model.fixed, table)
            n_unique, n_recognised = n_unique + unique, n_recognised + recognised
    assert n_recognised > n_unique / 2


def star_table(n):
    table = sparse.lil_array((n, n))
    table[0, 1:] = np.arange(1, n)
    return table


@pytest.mark.parametrize(
    ("table", "family", "expected"),
    [
        (star_table(5000), "ME", True),
        (sparse.diags_array(np.arange(1.0, 5001)), "W", True),
        (sparse.eye_array(5000), "W", False),
        (np.tri(200), "B", True),
        (np.tri(200), "ME", True),
        (np.full((50, 50), 1), "ME", True),
        (np.full((50, 50), 2), "ME", False),
    ],
)
def test_large_forced_tables(table, family, expected):
    network = Network.from_matrix(table, "bipartite")
    assert is_called_forced(Model.from_network(network, family), network) is expected
