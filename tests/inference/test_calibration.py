"""With the observed table drawn from the null's exact law, p-values are uniform up to ties."""

import numpy as np
import pytest
from oracle_checks import FULL
from scipy.stats import kstest

import fiberscope as fs

TRIALS = 200 if FULL else 40


def randomised_p_values(truth, tested):
    fiber = fs.enumerate_fiber(fs.Model([9, 7, 6], [8, 8, 6], n_edges=8, family=truth))
    rng = np.random.default_rng(5)
    values = []
    for seed, state in enumerate(rng.choice(len(fiber), TRIALS, p=fiber.probabilities)):
        options = {"family": tested, "self_loops": True, "chains": 2, "workers": 1, "seed": seed}
        result = fs.null_test(fiber.network(state), "entropy", cells=False, **options)
        found = result.findings["entropy"]
        # Spreading each p-value over its ties makes it exactly uniform.
        values.append(rng.uniform(1 - found.p_upper, found.p_lower))
    return values


@pytest.mark.parametrize("family", ["ME", "W"])
def test_p_values_are_uniform_under_the_null(family):
    assert kstest(randomised_p_values(family, family), "uniform").pvalue > 0.01


def test_the_wrong_law_is_noticed():
    assert kstest(randomised_p_values("W", "ME"), "uniform").pvalue < 1e-4
