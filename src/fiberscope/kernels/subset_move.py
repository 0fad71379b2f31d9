"""A trade in which two nodes exchange sets of whole edges that have the same sum.

When edges are scarce, a node whose strength equals the sum of some others' saves one by serving
those alone. Getting from one such set to another through rectangles takes extra edges, which is
what the law forbids. This exchange changes no weight, so it needs no acceptance under any law.
"""

from fiberscope.compiling import inlined
from fiberscope.kernels.rng import U, below
from fiberscope.kernels.state import State

MOST_ITEMS = 8  # all subsets of these are tried


@inlined
def exchange_subsets(state: State, n_links: int) -> None:
    """Rewrite the links' counts. The items and their subsets are the same from either result."""
    walk, links, items = state.walk, state.links, state.order
    first = second = 0  # each node's events at the partners that it has alone
    for k in range(n_links):
        x, y = links[k].count[0], links[k].count[1]
        first, second = first + x * (y == 0), second + y * (x == 0)
    n_items = 0
    for k in range(n_links):
        x, y = links[k].count[0], links[k].count[1]
        items[n_items] = k
        n_items += (min(x, y) == 0) & (x + y <= min(first, second))
    for k in range(MOST_ITEMS if n_items > MOST_ITEMS else 0):
        other = U(k + below(walk.words, n_items - k))
        items[k], items[other] = items[other], items[k]
    n_items = min(n_items, MOST_ITEMS)
    walk.work += n_links + (1 << n_items) // 4

    # A Gray code moves one item at a time, and a reservoir keeps one of the balanced subsets.
    moved = chosen = balance = n_balanced = 0
    for number in range(1, 1 << n_items):
        item = 0
        while not (number >> item) & 1:
            item += 1
        moved ^= 1 << item
        counts = links[items[item]].count
        balance += (counts[0] - counts[1]) * (2 * ((moved >> item) & 1) - 1)
        if balance == 0:
            n_balanced += 1
            chosen = moved if below(walk.words, n_balanced) == 0 else chosen
    for item in range(n_items):
        if (chosen >> item) & 1:
            counts = links[items[item]].count
            counts[0], counts[1] = counts[1], counts[0]
