"""Doty-Humphrey's SFC64 generator, inlined. It yields the same stream as NumPy's."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from fiberscope.compiling import inlined

U = np.uint64


def seeded_words(seed: np.random.SeedSequence) -> np.ndarray:
    """Return the four words of a generator's state."""
    return np.random.SFC64(seed).state["state"]["state"]


@intrinsic
def _high_product(typing_context: Any, left: Any, right: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        return builder.trunc(builder.lshr(product, ir.Constant(wide, 64)), ir.IntType(64))

    return types.int64(types.uint64, types.uint64), generate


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
def uniform(words: np.ndarray) -> float:
    """Draw from the open interval (0, 1)."""
    return np.int64((random_word(words) >> U(11)) | U(1)) * 2.0**-53


@inlined
def below(words: np.ndarray, n: int) -> int:
    """Draw from 0 … n − 1, with a bias under n/2⁶⁴."""
    return _high_product(random_word(words), U(n))  # type: ignore[call-arg]


@inlined
def scramble(key: int) -> int:
    """Hash an integer to 64 well-mixed bits (the SplitMix64 finaliser)."""
    z = U(key) + U(0x9E3779B97F4A7C15)
    z = (z ^ (z >> U(30))) * U(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> U(27))) * U(0x94D049BB133111EB)
    return np.int64(z ^ (z >> U(31)))  # type: ignore[return-value]
