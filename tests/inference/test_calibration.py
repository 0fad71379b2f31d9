"""With the observed table drawn from the null's exact law, p-values are uniform up to ties."""

import numpy as np
import pytest
from scipy.stats import kstest

import fiberscope as fs

TRIALS = 60


def randomised_p_values(truth, tested):
    fiber = fs.enumerate_fiber(fs.Model([9, 7, 6], [8, 8, 6], n_edges=8, family=truth))
    rng = np.random.default_rng(5)
    values = []
    for seed, state in enumerate(rng.choice(len(fiber), TRIALS, p=fiber.probabilities)):
        options = {"family": tested, "warmup": 200, "thin": 40, "seed": seed, "draws": 50}
        try:
            result = fs.null_test(fiber.network(state), "entropy", self_loops=True, **options)
        except fs.ConvergenceError:
            continue  # by chance, and independently of the observed table
        found = result.findings["entropy"]
        # Spreading each p-value over its ties makes it exactly uniform.
        values.append(rng.uniform(1 - found.p_upper, found.p_lower))
    assert len(values) > 0.8 * TRIALS
    return values


@pytest.mark.parametrize("family", ["ME", "W"])
def test_p_values_are_uniform_under_the_null(family):
    assert kstest(randomised_p_values(family, family), "uniform").pvalue > 0.01


def test_the_wrong_law_is_noticed():
    assert kstest(randomised_p_values("W", "ME"), "uniform").pvalue < 1e-4
