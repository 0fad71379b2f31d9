import numpy as np
from numba import njit

from fiberscope.kernels.rng import below, random_word, seeded_words


@njit
def words_and_dice(words, n):
    return [random_word(words) for _ in range(n)], [below(words, 6) for _ in range(n)]


def test_the_stream_is_numpys_sfc64():
    seed = np.random.SeedSequence(5)
    words, dice = words_and_dice(seeded_words(seed), 200)
    expected = np.random.SFC64(seed).random_raw(400).tolist()
    assert words == expected[:200]
    assert dice == [word * 6 >> 64 for word in expected[200:]]
