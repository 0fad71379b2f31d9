"""The sampler against the oracle, and the margins that people type."""

import numpy as np
import pytest
from browser.driver import eventually

import fiberscope as fs
from fiberscope.audit import Audit
from fiberscope.audit.posing import listed_fiber, typed_counts, typed_table

ISLANDS = fs.Model([2, 2], [2, 2], n_edges=2)
SQUARE = fs.Model([5, 4, 3], [5, 4, 3], n_edges=7)


class Uncorrected(fs.UnitKernel):
    corrected = False


def test_a_right_kernel_agrees_and_one_without_its_hastings_term_does_not():
    model = SQUARE.replace(n_edges=None)
    assert Audit(model, draws=5000, seed=1).finish().verdict.outcome == "agrees"
    assert Audit(model, Uncorrected(), draws=60_000, seed=1).finish().verdict.outcome == "disagrees"


@pytest.mark.parametrize("key", ["undirected", "degrees", "distance"])
def test_the_line_kernel_is_audited_where_the_unit_kernel_does_not_apply(key):
    model = fs.examples.TINY_FIBERS[key].model
    audit = Audit(model, draws=6000, chains=1, thin=50, seed=1)
    assert (audit.job.kernel.name, audit.finish().verdict.outcome) == ("line", "agrees")
    with pytest.raises(fs.InputError, match="kernel='line'"):
        Audit(model, "unit")


def test_draws_under_another_gamma_do_not_agree():
    exact = fs.enumerate_fiber(fs.examples.TINY_FIBERS["distance"].model)
    other = fs.enumerate_fiber(exact.model.replace(gamma=exact.model.gamma / 3))
    comparison = fs.oracle.Comparison(exact, relaxation=1)
    comparison.add([np.random.default_rng(1).choice(len(other), 6000, p=other.probabilities)])
    assert comparison.verdict().outcome == "disagrees"


def test_chains_that_miss_a_few_rare_tables_never_agree():
    model = fs.examples.TINY_FIBERS["larger"].model
    verdicts = [
        Audit(model, fs.UnitKernel(rho=rho), draws=4000, chains=1, seed=1).finish().verdict
        for rho in (0.05, 0)
    ]
    assert [verdict.outcome for verdict in verdicts] == ["agrees", "too early to tell"]
    assert "can never reach" in verdicts[1].reason


def test_every_chain_starts_at_the_chosen_table():
    start = [[2, 0], [0, 2]]
    audit = Audit(ISLANDS, fs.UnitKernel(rho=0), start=start, draws=500, chains=3, seed=1)
    reading = audit.finish()
    assert audit.fiber.tables[reading.positions].tolist() == [start] * 3
    assert [(v.outcome, v.draws) for v in reading.chain_verdicts] == [("disagrees", 500)] * 3


@pytest.mark.parametrize("model", [SQUARE, fs.Model([6, 6, 1], [6, 6, 1], n_edges=4)])
def test_measured_bridges_match_the_prediction_even_within_one_class(model):
    audit = Audit(model, fs.UnitKernel(rho=0.5, cap=2), draws=2000, thin=50, seed=1)
    audit.finish()
    _, predicted, measured = zip(*audit.bridge_shares(), strict=True)
    assert predicted[0] > 0.05
    assert measured == pytest.approx(predicted, abs=0.01)


def test_the_pace_does_not_change_the_draws_and_reset_forgets_them():
    with Audit(SQUARE, draws=300, seed=1) as audit:
        audit.growth = 0.2
        slow = audit.finish()
        audit.reset()
        assert audit.reading is None
        audit.step()
        assert eventually(lambda: audit.reading).verdict.draws == 4
    fast = Audit(SQUARE, draws=300, seed=1).finish()
    assert slow.rounds > 5 * fast.rounds
    assert np.array_equal(slow.estimate.sampled, fast.estimate.sampled)


@pytest.mark.parametrize("text", ["5 4 300", "5,4,300", " [5, 4, 300] ", "5;4;300", "5\t4\t300"])
def test_margins_are_read_as_typed(text):
    assert typed_counts(text, "Rows") == [5, 4, 300]


@pytest.mark.parametrize("text", ["", "2 x", "2 -1", "1.5 2", "1,000", "1,500 2,500", "1 " * 101])
def test_unclear_margins_are_refused(text):
    with pytest.raises(fs.InputError, match="Rows"):
        typed_counts(text, "Rows")


def test_tables_are_read_as_typed():
    for text in ("2 0; 1 2", "[[2, 0], [1, 2]]", "2,0\r\n1,2\r\n"):
        assert typed_table(text).tolist() == [[2, 0], [1, 2]]
    with pytest.raises(fs.InputError, match="rows of one length"):
        typed_table("2 0; 1")


@pytest.mark.parametrize("n_edges", [0, 3, 9])
def test_an_empty_fiber_lists_the_possible_edge_counts(n_edges):
    with pytest.raises(fs.InfeasibleError, match=r"Possible values of E: 2, 4\."):
        listed_fiber(ISLANDS, n_edges)
