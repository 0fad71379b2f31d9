import json
from collections import defaultdict
from math import exp

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from fiberscope.errors import InputError, LimitError
from fiberscope.model import Model
from fiberscope.oracle import Transitions, analyse, moves, possible_edge_counts, transitions

LAWS = [("ME", 1), ("B", 2), ("B", 4), ("W", 1), ("W", 3)]
MARGINS = [
    ([3] * 3, [3] * 3),
    ([2] * 4, [2] * 4),
    ([3, 2, 3], [2, 3, 3]),
    ([3, 2, 2, 1], [1, 2, 2, 3]),
]
TRIANGLE = Model([1] * 3, [1] * 3, 3, self_loops=False)
UNEVEN = Model([4, 3, 2], [3, 3, 3], 5)


def two_diagonals(k, family="ME"):
    return Model([k, k], [k, k], 2, family)


@pytest.mark.parametrize("fixed", [None, {(0, 1): 1, (2, 2): 0}])
@pytest.mark.parametrize("loops", [True, False])
@pytest.mark.parametrize("margins", MARGINS)
@pytest.mark.parametrize("law", LAWS)
def test_the_kernel_is_stochastic_reversible_and_stationary(law, margins, loops, fixed):
    model = Model(*margins, None, *law, loops, fixed)
    counts = possible_edge_counts(model)
    assert counts
    for n_edges in {None, counts[0], counts[len(counts) // 2]}:
        analysis = analyse(model.replace(n_edges=n_edges), rho=0.3, lam=0.7, cap=6)
        assert np.max(list(analysis.residuals.values())) < 1e-10
        assert analysis.transitions.mixture.min() >= 0


def test_the_checks_fail_without_the_hastings_term(monkeypatch):
    def unbalanced(space):
        exact = moves.unit_moves(space)
        log_weights = space.log_probabilities
        return exact._replace(log_ratio=log_weights[exact.target] - log_weights[exact.source])

    monkeypatch.setattr(transitions, "unit_moves", unbalanced)
    assert [check.passed for check in analyse(UNEVEN).checks] == [True, False, False, True]


def substep_law(model, table, lam):
    """The auxiliary chain's law from one table, by following the two picks in turn."""

    def proposals(t):
        cells = [cell for cell in zip(*t.nonzero(), strict=True) if cell not in model.fixed]
        chances = defaultdict(float)
        for a, b in cells:
            partners = [(c, d) for c, d in cells if c != a and d != b]
            for c, d in partners:
                new = t.copy()
                new[[a, c, a, c], [b, d, d, b]] += [-1, -1, 1, 1]
                chances[tuple(new.ravel())] += 1 / len(cells) / len(partners)
        return chances

    def mu(t):
        return exp(-model.law.energy(t) - lam * abs(np.count_nonzero(t) - model.n_edges))

    here, law, any_edges = tuple(table.ravel()), {}, model.replace(n_edges=None)
    for key, chance in proposals(table).items():
        new = np.reshape(key, table.shape)
        if any_edges.violation(model.nodes.from_matrix(new, "bipartite")) is None:
            law[key] = min(chance, proposals(new)[here] * mu(new) / mu(table))
    return law | {here: 1 - sum(law.values())}


@pytest.mark.parametrize("cap", [1, 2, 5])
@pytest.mark.parametrize(
    "model",
    [
        Model([3, 2, 2], [2, 2, 3], 5, "B", 2, fixed={(0, 1): 1}),
        Model([3, 3, 2], [2, 3, 3], 5, "W", 2, self_loops=False),
        Model([4, 3], [3, 2, 2], 4),
    ],
)
def test_matrices_match_a_literal_reading_of_the_kernel(model, cap):
    exact = Transitions(model, 0.25, 0.6, cap)
    steps = {tuple(t.ravel()): substep_law(model, t, 0.6) for t in exact.auxiliary_tables}
    state = {tuple(t.ravel()): k for k, t in enumerate(exact.fiber.tables)}
    for origin, x in state.items():
        local, bridge, away = np.zeros(len(state)), np.zeros(len(state)), {}
        for key, chance in steps[origin].items():
            local[state.get(key, x)] += chance
            if key not in state:
                away[key] = chance
        departs = sum(away.values())
        for _ in range(cap - 1):
            before, away = away, defaultdict(float)
            for key, mass in before.items():
                for new, chance in steps[key].items():
                    if new in state:
                        bridge[state[new]] += mass * chance
                    else:
                        away[new] += mass * chance
        odds = departs, bridge.sum(), bridge.sum() - bridge[x], sum(away.values())
        assert [by_state[x] for by_state in exact.bridge_odds] == pytest.approx(odds, abs=1e-12)
        bridge[x] += 1 - bridge.sum()
        assert exact.mixture.toarray()[x] == pytest.approx(0.75 * local + 0.25 * bridge, abs=1e-12)


def test_the_bridge_joins_the_two_diagonals():
    exact = Transitions(two_diagonals(2))
    assert (len(set(exact.local_classes)), len(set(exact.classes))) == (2, 1)
    assert exact.local_edges.tolist() == []
    assert exact.bridge_edges.tolist() == [[0, 1]]
    # The middle table always moves on, to either side alike.
    departs = exp(-2) * 4 / 2
    crossing = departs / 2
    assert exact.mean_bridge_odds.returns_elsewhere == pytest.approx(crossing)
    assert exact.spectral_gap == pytest.approx(2 * 0.05 * crossing)
    off = analyse(two_diagonals(2), rho=0)
    assert not off.passed
    assert "Turn the bridge on" in off.checks[-1].detail
    assert off.transitions.bridge_edges.size == 0


def test_disconnected_fibers_are_reported():
    heavy = analyse(two_diagonals(17))
    assert [check.passed for check in heavy.checks] == [True, True, True, False]
    assert (heavy.transitions.smallest_cap, heavy.transitions.spectral_gap) == (17, 0)
    assert "at least 17" in heavy.checks[-1].detail
    assert analyse(two_diagonals(17), cap=17).passed
    triangle = analyse(TRIANGLE, cap=1000)
    assert triangle.transitions.classes.tolist() == [0, 1]
    assert triangle.transitions.smallest_cap is None
    assert "No cap" in triangle.checks[-1].detail


def test_connectivity_survives_underflow():
    exact = Transitions(two_diagonals(3), lam=1000)
    assert exact.mixture[0, 1] == 0
    assert not exact.classes.any()
    assert exact.bridge_edges.tolist() == [[0, 1]]


@pytest.mark.parametrize("rho", [0, 0.5, 1])
@pytest.mark.parametrize(
    "model", [UNEVEN, Model([6, 4, 3], [5, 5, 3], 4), Model([4] * 3, [4] * 3, 3)]
)
def test_classes_are_those_of_the_matrix(model, rho):
    for cap in range(1, 7):
        exact = Transitions(model, rho, cap=cap)
        n_classes, labels = connected_components(exact.mixture, connection="strong")
        assert len(set(zip(labels, exact.classes, strict=True))) == n_classes
        assert exact.classes.max() + 1 == n_classes
        if rho:
            assert (n_classes == 1) == (cap >= (exact.smallest_cap or np.inf))
        edges = {tuple(edge) for edge in np.vstack([exact.local_edges, exact.bridge_edges])}
        assert edges == {(x, y) for x, y in np.argwhere(exact.mixture.toarray()) if x < y}


def test_free_edges_leave_only_the_local_kernel():
    exact = Transitions(UNEVEN.replace(n_edges=None), rho=1)
    assert (exact.mixture != exact.local).nnz == 0
    assert exact.smallest_cap == 1
    assert exact.mean_bridge_odds.departs == 0


def test_gap_and_distance_match_dense_algebra():
    exact = Transitions(UNEVEN)
    matrix, law = exact.mixture.toarray(), exact.fiber.probabilities
    second = np.sort(np.linalg.eigvals(matrix).real)[-2]
    assert exact.spectral_gap == pytest.approx(1 - second)
    assert exact.relaxation_time(thin=5) == pytest.approx(1 / (1 - second**5))
    steps = [0, 1, 7, 100]
    expected = [abs(np.linalg.matrix_power(matrix, n)[3] - law).sum() / 2 for n in steps]
    assert exact.distance_after(steps, exact.fiber.tables[3]) == pytest.approx(expected)
    assert exact.distance_after(10**15) < 1e-12
    slow = Transitions(two_diagonals(2), rho=1e-13)
    assert slow.distance_after(round(1 / slow.spectral_gap)) == pytest.approx(0.5 / np.e, rel=1e-2)
    flipping = Transitions(Model([1, 1], [1, 1], 2), rho=0)
    assert flipping.distance_after([10**6, 10**6 + 1]) == pytest.approx([0.5, 0.5])
    assert Transitions(two_diagonals(17)).distance_after(10**12) == pytest.approx(0.5)


def test_long_bridges_by_stepping_and_by_doubling(monkeypatch):
    doubled = Transitions(UNEVEN, cap=10**6)
    monkeypatch.setattr(transitions, "_DENSE_DISCOUNT", 1e-30)
    stepped = Transitions(UNEVEN, cap=10**6)
    assert abs(doubled.bridge - stepped.bridge).max() < 1e-13
    assert doubled.mean_bridge_odds.returns == pytest.approx(doubled.mean_bridge_odds.departs)
    monkeypatch.setattr(transitions, "MAX_BRIDGE_WORK", 10**6)
    with pytest.raises(LimitError, match="cap of at most"):
        Transitions(two_diagonals(40), cap=10**6)


@pytest.mark.parametrize("model", [two_diagonals(10**6), Model([1] * 7, [1] * 7, 7)])
def test_past_the_matrix_limit_probabilities_still_show(model):
    analysis = analyse(model)
    assert (analysis.transitions, analysis.passed) == (None, None)
    assert "limit" in analysis.message
    assert analysis.fiber.probabilities.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    "model", [UNEVEN, TRIANGLE, two_diagonals(10**6), Model([2, 2], [2, 2], 3), Model([0], [0], 0)]
)
def test_results_display_and_serialise(model):
    analysis = analyse(model)
    summary = json.loads(json.dumps(analysis.to_dict(max_tables=5), allow_nan=False))
    assert summary["n_tables"] == len(analysis.fiber)
    assert len(summary["tables"]) == min(5, len(analysis.fiber))
    assert analysis.message in repr(analysis)
    assert "Tables" in analysis._repr_html_()


@pytest.mark.parametrize("setting", [{"rho": 1.5}, {"rho": "a"}, {"lam": np.nan}, {"cap": 0}])
def test_bad_settings_are_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        analyse(UNEVEN, **setting)
