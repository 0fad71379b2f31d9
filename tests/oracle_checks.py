"""Shared tools for checking the compiled kernels against the oracle."""

import os

import numpy as np
from scipy.stats import chi2

from fiberscope.kernels import LineKernel, UnitKernel
from fiberscope.kernels.chain import Chain
from fiberscope.kernels.problem import Problem
from fiberscope.sampling import Block
from fiberscope.tuning.tilt import settle

# `make test-full` runs the statistical tests at their full size.
FULL = os.environ.get("FIBERSCOPE_FULL") == "1"


class UncorrectedUnit(UnitKernel):
    corrected = False


class UncorrectedLine(LineKernel):
    corrected = False


def chain_at(model, table, kernel, seed=0, tuned=True):
    free = model.residual.free_part(model.member(table))
    chain = Chain(Problem(model), kernel, free, np.random.SeedSequence(seed))
    if tuned and isinstance(kernel, LineKernel):
        settle(chain, blocks=6)
        chain.clear_tally()
    return chain


def draw_states(chain, fiber, draws, thin=1):
    """Return the states of the next draws. Each must be a table of the fiber."""
    due = chain.steps + thin * np.arange(1, draws + 1)
    blocks = (Block.pack(fiber.model, tables) for tables in chain.draw(due))
    states = np.concatenate([fiber.index_of(block.tables(fiber.model)) for block in blocks])
    assert states.min() >= 0
    return states


def chi_square(counts, probabilities):
    """Return Pearson's statistic and its degrees of freedom, with rare outcomes pooled."""
    expected = probabilities * counts.sum()
    order = np.argsort(expected)
    pooled = max(np.searchsorted(np.cumsum(expected[order]), 10) + 1, (expected < 10).sum())
    bins = np.append(0, np.arange(pooled, counts.size))
    seen, wanted = (np.add.reduceat(values[order], bins) for values in (counts, expected))
    return ((seen - wanted) ** 2 / wanted).sum(), bins.size - 1


def p_of_law(states, fiber):
    return chi2.sf(*chi_square(np.bincount(states, minlength=len(fiber)), fiber.probabilities))


def transition_counts(states, n):
    return np.bincount(states[:-1] * n + states[1:], minlength=n * n).reshape(n, n)


def p_of_equal_flows(states, n):
    """Test that x → y is as frequent as y → x. Only cycles of the graph carry information."""
    counts = transition_counts(states, n)
    both = np.triu(counts + counts.T, 1)
    used = both >= 10
    statistic = ((counts - counts.T)[used] ** 2 / both[used]).sum()
    return chi2.sf(statistic, max(used.sum() - (used.any(0) | used.any(1)).sum() + 1, 1) + 1)
