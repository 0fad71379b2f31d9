"""Random counts for the trades under ME, whose table of log d(t) is that of −log t!."""

import math

import numpy as np

from fiberscope.compiling import inlined, outlined
from fiberscope.kernels.law import log_weight_ratio
from fiberscope.kernels.machine import count_ones
from fiberscope.kernels.rng import U, below, random_word, uniform
from fiberscope.kernels.state import State

DENSITY_BITS = 6
FEW_TRIALS = 10  # are tossed one by one


@inlined
def random_subset(words: np.ndarray, bits: np.ndarray, size: int, wanted: int) -> None:
    """Set `wanted` of the first `size` bits, at most half, with every choice equally likely.

    Independent bits of about the right density come first, and single flips mend the count. Each
    row of `bits` gets a word of them, and the number that are set in the rows before it.
    """
    density = ((wanted << DENSITY_BITS) + size // 2) // max(size, 1)
    n_words, count = (size >> 6) + 1, 0
    for k in range(n_words):
        word = U(0)
        for digit in range(DENSITY_BITS):
            fresh = random_word(words)
            word = word | fresh if (density >> digit) & 1 else word & fresh
        if k == n_words - 1:
            word &= (U(1) << U(size & 63)) - U(1)
        bits[U(k), 0] = word
        count += count_ones(word)
    step = 1 if count < wanted else -1
    while count != wanted:
        place = U(below(words, size))
        flips = ((bits[place >> U(6), 0] >> (place & U(63))) & U(1)) ^ U(step > 0)
        bits[place >> U(6), 0] ^= flips << (place & U(63))
        count += step * np.int64(flips)  # type: ignore[assignment]
    count = 0
    for k in range(n_words):
        bits[k, 1] = count
        count += count_ones(bits[k, 0])


@inlined
def ones_before(bits: np.ndarray, end: int) -> int:
    """Count the bits before `end` that `random_subset` set."""
    row, mask = U(end >> 6), (U(1) << U(end & 63)) - U(1)
    return count_ones(bits[row, 0] & mask) + np.int64(bits[row, 1])


@inlined
def binomial(state: State, n: int, odds: float) -> int:
    """Draw the successes in n trials. Many are counted by inversion, outwards from the mode."""
    walk, table, chance = state.walk, state.log_weights, odds / (1 + odds)
    if n <= FEW_TRIALS:
        count = 0
        for _ in range(n):
            count += uniform(walk.generator) < chance
        return count
    low = high = min(int((n + 1) * chance), n)
    log_mass = log_weight_ratio(walk.law, table, low, 0) + log_weight_ratio(
        walk.law, table, n - low, n
    )
    at_low = at_high = math.exp(log_mass + low * math.log(odds) - n * math.log1p(odds))
    rest = uniform(walk.generator) - at_low
    while rest > 0 and max(at_low, at_high) > 0:
        walk.work += 1
        at_high *= odds * (n - high) / (high + 1)
        high, rest = high + (high < n), rest - at_high
        if rest <= 0:
            return high
        at_low *= low / (odds * (n - low + 1))
        low, rest = low - (low > 0), rest - at_low
    return low


@outlined
def hypergeometric(state: State, first: int, second: int, taken: int) -> int:
    """Draw how many of `taken` events are the first node's, by Stadlober's ratio of uniforms."""
    walk, table = state.walk, state.log_weights
    least, most = max(0, taken - second), min(taken, first)
    if least == most:
        return least
    total = float(first + second)
    mean = taken * (first / total)
    variance = mean * (second / total) * (total - taken) / (total - 1)
    width = math.sqrt(8 / math.e * (variance + 0.5)) + 3 - 2 * math.sqrt(3 / math.e)
    mode = max(least, min(int((taken + 1.0) * (first + 1.0) / (total + 2)), most))
    while True:
        u = uniform(walk.generator)
        point = mean + 0.5 + width * (uniform(walk.generator) - 0.5) / u
        if not least <= point < most + 1:
            continue
        x = int(point)
        log_ratio = (
            log_weight_ratio(walk.law, table, x, mode)
            + log_weight_ratio(walk.law, table, first - x, first - mode)
            + log_weight_ratio(walk.law, table, taken - x, taken - mode)
            + log_weight_ratio(walk.law, table, second - taken + x, second - taken + mode)
        )
        # Two cheap bounds on 2 log u settle most draws.
        if u * (4 - u) - 3 <= log_ratio or (
            u * (u - log_ratio) < 1 and 2 * math.log(u) <= log_ratio
        ):
            return x
