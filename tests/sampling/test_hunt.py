"""The hunt for runs that are called converged and are wrong."""

import numpy as np
import pytest
from hostile_models import KINDS, hostile_case, large_case, outcome, worst_error
from hostile_variants import hostile_variant
from oracle_checks import FULL

import fiberscope as fs

# `make test-full` hunts through 2,000 models, in shares that the test processes can divide.
SHARES = np.arange(2000).reshape(4, -1) if FULL else np.arange(len(KINDS)).reshape(1, -1)
# Likewise 100 models that are large enough for bulk moves, and 420 that are undirected, hold
# degrees or have costs.
LARGE = np.arange(100).reshape(2, -1) if FULL else np.arange(3).reshape(1, -1)
VARIANTS = np.arange(420).reshape(4, -1) if FULL else np.arange(7).reshape(1, -1)


def assert_none_wrong(numbers, case_of, most_refused):
    outcomes = {number: outcome(number, case_of) for number in numbers}
    assert not [number for number in numbers if outcomes[number] == "wrong"]
    refused = [number for number in numbers if outcomes[number] == "refused"]
    print(f"refused: {refused}")
    assert len(refused) <= most_refused * len(numbers)


def each_share(shares):
    return pytest.mark.parametrize("numbers", shares.tolist(), ids=lambda each: f"from {each[0]}")


@each_share(SHARES)
def test_no_default_run_is_wrong_and_few_are_refused(numbers):
    assert_none_wrong(numbers, hostile_case, 0.01)


@each_share(LARGE)
def test_no_default_run_with_bulk_moves_is_wrong(numbers):
    assert_none_wrong(numbers, large_case, 0.02)


@each_share(VARIANTS)
def test_no_default_run_of_a_variant_is_wrong(numbers):
    assert_none_wrong(numbers, hostile_variant, 0.1)


def test_heavy_loops_give_way_to_a_ring():
    assert outcome(52, hostile_variant) == "right"


def test_lone_tables_that_no_chain_reaches_are_noticed():
    model = hostile_variant(577).model
    with pytest.warns(fs.ConvergenceWarning, match="hardly changed, although it readily can"):
        fs.sample(model, seed=1, start=model.observed, warmup=1000, thin=200)


def test_the_hunt_notices_a_wrong_sample():
    case = hostile_case(len(KINDS) - 1)
    rectangles = fs.LineKernel(rules={"path": 1, "pair": 1})
    with pytest.warns(fs.ConvergenceWarning):
        run = fs.sample(
            case.model, seed=1, kernel=rectangles, start=case.model.observed, warmup=0, thin=500
        )
    assert worst_error(case, run) > 1
