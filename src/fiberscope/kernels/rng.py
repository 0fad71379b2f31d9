"""Doty-Humphrey's SFC64 generator, inlined. It yields the same stream as NumPy's."""

import math

import numpy as np

from fiberscope.compiling import inlined
from fiberscope.kernels.machine import high_product

U = np.uint64
GOLDEN = 0x9E3779B97F4A7C15


def seeded_words(seed: np.random.SeedSequence) -> np.ndarray:
    """Return the four words of a generator's state."""
    return np.random.SFC64(seed).state["state"]["state"]


@inlined
def random_word(words: np.ndarray) -> np.uint64:
    a, b, c, counter = words[0], words[1], words[2], words[3]
    word = a + b + counter
    words[0] = b ^ (b >> U(11))
    words[1] = c + (c << U(3))
    words[2] = ((c << U(24)) | (c >> U(40))) + word
    words[3] = counter + U(1)
    return word


@inlined
def as_uniform(word: np.uint64) -> float:
    """Turn a random word into a point of the open interval (0, 1)."""
    return np.int64((word >> U(11)) | U(1)) * 2.0**-53


@inlined
def scaled(word: np.uint64, n: int) -> int:
    """Turn a random word into one of 0 … n − 1, with a bias under n/2⁶⁴."""
    return high_product(word, U(n))


@inlined
def uniform(words: np.ndarray) -> float:
    return as_uniform(random_word(words))


@inlined
def is_accepted(words: np.ndarray, log_ratio: float) -> bool:
    """Make a Metropolis test. Bounds on the exponential settle most without computing it."""
    mark = uniform(words)
    return mark < 1 + log_ratio or (mark * (1 - log_ratio) < 1 and mark < math.exp(log_ratio))


@inlined
def below(words: np.ndarray, n: int) -> int:
    return scaled(random_word(words), n)


@inlined
def skip(key: np.uint64, n_words: int) -> np.uint64:
    """Move along Steele, Lea and Flood's SplitMix64 stream, whose words `scramble` gives."""
    return key + U(n_words) * U(GOLDEN)


@inlined
def scramble(key: int | np.uint64) -> int:
    """Hash an integer to 64 well-mixed bits (the SplitMix64 finaliser)."""
    z = U(key) + U(GOLDEN)
    z = (z ^ (z >> U(30))) * U(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> U(27))) * U(0x94D049BB133111EB)
    return np.int64(z ^ (z >> U(31)))  # type: ignore[return-value]
