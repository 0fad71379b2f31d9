"""A trade under the uniform law, in which the heaviest partner takes up every other's change.

Each other partner in turn gets a Gibbs update of its line with that one. The totals by which the
heaviest is chosen do not change.
"""

from fiberscope.compiling import inlined
from fiberscope.kernels.constraint import edge_excesses, factor
from fiberscope.kernels.moves.line import excess_at, line_through
from fiberscope.kernels.moves.picks import either_way, word_of
from fiberscope.kernels.rng import U, as_uniform, random_word
from fiberscope.kernels.state import State


@inlined
def shift_against_heaviest(state: State, n_links: int, delta: int) -> int:
    """Rewrite the counts of links that are listed by node number, and return the new Δ."""
    walk, links, heaviest = state.walk, state.links, 0
    for k in range(n_links):
        heaviest = max(heaviest, (links[k].count[0] + links[k].count[1]) << 32 | k)
    heaviest &= (1 << 32) - 1
    key = random_word(walk.generator)
    first, step = either_way(key, n_links)
    taker = links[U(heaviest)].count
    u, y = taker[0], taker[1]
    for k in range(n_links):
        if first + k * step == heaviest:
            continue
        own = links[U(first + k * step)].count
        counts = (own[0], y, u, own[1])
        line, excesses = line_through(counts, 0.0), edge_excesses(delta, counts)
        low = factor(walk.potential, excesses.interior, excesses.low)
        high = factor(walk.potential, excesses.interior, excesses.high)
        mark = as_uniform(word_of(key, k)) * (low + high + (line.length - 1))
        position = int(max(0.0, min(mark - low + 1, float(line.length))))
        moved = excess_at(line, excesses, position)
        delta += (moved - delta) * (line.length > 0)
        shift = position - line.position
        own[0], own[1], u, y = own[0] + shift, own[1] - shift, u - shift, y + shift
    taker[0], taker[1] = u, y
    walk.work += n_links
    return delta
