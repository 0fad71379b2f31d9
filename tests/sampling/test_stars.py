"""Small stars that the law favours, and that chains on a large sparse table cannot find."""

import numpy as np
import pytest

import fiberscope as fs
from fiberscope.diagnostics.convergence import CellCheck, assess
from fiberscope.sampling.job import plan_job
from fiberscope.sampling.star_check import count_stars, least_shortfall
from fiberscope.sampling.tasks import start_chain

SCARCE = fs.examples.heavy_tailed(600, 3000, 35)


def chain_of(network, **options):
    return start_chain(plan_job(fs.Model.from_network(network, **options), seed=1), 0)


@pytest.mark.parametrize(("family", "layers"), [("ME", 1), ("W", 30), ("B", 400)])
def test_where_chains_mix_the_odds_add_up_to_the_stars(family, layers):
    chain = chain_of(fs.examples.heavy_tailed(1500, 2500, 3), family=family, layers=layers)
    counts = []
    for _ in range(40):
        chain.make_bulk_turn(300_000)
        chain.run(3)
        counts.append(count_stars(chain)[:2])
    found, expected = np.mean(counts[10:], axis=0)
    assert found > 3
    assert 0.5 < expected / found < 2
    chain.set_law(chain.theta - 3, 1.0)  # the same table, under a law that wants fewer edges
    assert count_stars(chain).shortfall > 3


def test_chains_that_lack_favoured_stars_are_refused_after_a_brief_trial():
    with pytest.raises(fs.ConvergenceError, match="whose totals add up to its own") as refusal:
        fs.sample(fs.Model.from_network(SCARCE), seed=1, keep=False)
    run = refusal.value.run
    assert run.convergence.cells.star_shortfall > 1000
    assert run.thin < 10


def test_a_star_that_is_forbidden_is_not_missed():
    rows, columns = (np.flatnonzero(sums < 40) for sums in (SCARCE.row_sums, SCARCE.column_sums))
    barred = {(i, j): 0 for i in rows for j in columns if not SCARCE.counts_at(i, j)}
    assert least_shortfall([chain_of(SCARCE)]).shortfall > 1000
    assert least_shortfall([chain_of(SCARCE, fixed=barred)]).shortfall < 1


@pytest.mark.parametrize("options", [{"family": "W"}, {"keep": ("strengths",)}])
def test_laws_without_basins_are_not_checked(options):
    assert least_shortfall([chain_of(SCARCE, **options)]) is None


def test_missing_stars_alone_fail_the_check():
    trace, together = {"x": np.random.default_rng(0).normal(size=(4, 1000))}, (0, 0, 0, 0)
    cells = CellCheck(900, 200, "(a, b)", None, 2.0, "'c'")
    assert assess(trace, together, cells=cells).converged
    refused = assess(trace, together, cells=cells._replace(star_shortfall=4.0))
    assert not refused.converged
    assert "no chain has joined 'c'" in refused.sentence
