"""A trade in which two nodes exchange sets of whole edges that have the same sum.

When edges are scarce, a node whose strength equals the sum of some others' saves one by serving
those alone. Getting from one such set to another through rectangles takes extra edges, which is
what the law forbids. This exchange changes no weight, so it is a Gibbs step under every law.

The items are the partners that one node has alone. The lightest are often many and alike, so they
are counted instead of listed: they make up whatever difference a few of the others leave.
"""

from fiberscope.compiling import inlined
from fiberscope.kernels.rng import U, below, uniform
from fiberscope.kernels.state import State

MOST_ITEMS = 8  # all subsets of these are tried


@inlined
def exchange_subsets(state: State, n_links: int) -> None:
    """Rewrite the links' counts. The items and their subsets are the same from every result."""
    walk, links, items, ways = state.walk, state.links, state.order, state.ways
    first, second, lightest = 0, 0, walk.law.ceiling
    for k in range(n_links):
        x, y = links[k].count[0], links[k].count[1]
        if min(x, y) == 0:
            first, second, lightest = first + x, second + y, min(lightest, x + y)
    n_items = n_light = held = 0  # `held` of the lightest are the first node's
    for k in range(n_links):
        x, y = links[k].count[0], links[k].count[1]
        if min(x, y) == 0 and x + y == lightest:
            n_light, held = n_light + 1, held + (x > 0)
        elif min(x, y) == 0 and x + y <= min(first, second):
            items[n_items], n_items = k, n_items + 1
    for k in range(MOST_ITEMS if n_items > MOST_ITEMS else 0):
        other = U(k + below(walk.generator, n_items - k))
        items[k], items[other] = items[other], items[k]
    n_items = min(n_items, MOST_ITEMS)
    walk.work += n_links + (1 << n_items) // 3

    middle = n_light // 2
    ways[middle] = ways[n_light - middle] = 1.0  # C(n_light, k), over its largest
    for k in range(middle, 0, -1):
        ways[k - 1] = ways[n_light - k + 1] = ways[k] * k / (n_light - k + 1)

    # A Gray code moves one item at a time, and a reservoir keeps one subset by its weight.
    moved, chosen, owned, total, wanted = 0, 0, held * lightest, ways[held], held
    for number in range(1, 1 << n_items):
        item = 0
        while not (number >> item) & 1:
            item += 1
        moved ^= 1 << item
        counts = links[items[item]].count
        owned += (counts[0] - counts[1]) * (2 * ((moved >> item) & 1) - 1)
        if 0 <= owned <= n_light * lightest and owned % lightest == 0:
            weight = ways[owned // lightest]
            total += weight
            if uniform(walk.generator) * total < weight:
                chosen, wanted = moved, owned // lightest

    for item in range(n_items):
        if (chosen >> item) & 1:
            counts = links[items[item]].count
            counts[0], counts[1] = counts[1], counts[0]
    for k in range(n_links):
        counts = links[k].count
        if min(counts[0], counts[1]) == 0 and counts[0] + counts[1] == lightest:
            takes = below(walk.generator, n_light) < wanted
            counts[0], counts[1] = lightest * takes, lightest * (not takes)
            n_light, wanted = n_light - 1, wanted - takes
