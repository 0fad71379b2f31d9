"""Modularity, and the modules that give it.

One measure serves every kind: Q is the share of the events inside modules, less the sum over
modules of (share sent) × (share received). With rows as senders and columns as receivers that is
Barber's (2007); for a directed network, Leicht and Newman's (2008); and with half of each strength
sent and half received, Newman's (2004).

The search follows the Leiden method (Traag, Waltman & van Eck 2019), and is repeated from partly
dissolved copies of the best partition so far.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fiberscope.compiling import compiled, inlined
from fiberscope.inference.statistics.registry import ANY_KIND, builtin, require_network
from fiberscope.limits import LARGEST_SEED, whole_number
from fiberscope.model import Network

if TYPE_CHECKING:
    import pandas as pd

# The rounds depend on the number of nodes alone, which the draws share with the observed network.
# A small network needs few, and a large one can afford few.
ROUNDS_BY_SIZE = {24: 12, 64: 32, 600: 32, 5000: 4}


class Graph(NamedTuple):
    """Each node's neighbours in either direction, without loops. Weights are shares of events."""

    starts: np.ndarray
    neighbours: np.ndarray
    weights: np.ndarray
    sent: np.ndarray
    received: np.ndarray


@builtin("Modularity", ANY_KIND, "modular")
def modularity(network: Network, *, seed: int = 0, effort: int = 1) -> float:
    """How far the events keep within groups of nodes, beyond what their strengths imply.

    Parameters
    ----------
    network : Network
        Of any kind.
    seed : int
        The search is random. The same seed gives the same value for the same network.
    effort : int
        Multiplies the length of the search.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.Network.from_matrix([[5, 3, 1], [2, 1, 0], [0, 1, 4]], "bipartite")
    >>> round(fs.statistics.modularity(web), 3)
    0.298
    """
    return _best_partition(network, seed, effort)[0]


def modules(network: Network, *, seed: int = 0, effort: int = 1) -> pd.DataFrame:
    """Return the modules behind `modularity`, with a row for each node, in the network's order.

    The columns are side ("row", "column" or "node"), label and module. Modules are numbered from 1,
    the strongest first; a node without edges has 0.

    Parameters
    ----------
    network : Network
        Of any kind.
    seed, effort : int
        As in `modularity`.

    Examples
    --------
    >>> web = Network.from_matrix([[5, 4, 0], [0, 1, 3]], "bipartite")
    >>> modules(web)["module"].tolist()
    [1, 2, 1, 1, 2]
    """
    import pandas as pd

    require_network(network, "modules")
    _, module, strength = _best_partition(network, seed, effort)
    number = 1 + np.argsort(np.argsort(-np.bincount(module, strength), kind="stable"))
    sets = network.topology.node_sets
    return pd.DataFrame(
        {
            "side": np.repeat(list(sets), [len(labels) for labels in sets.values()]),
            "label": pd.Series(
                [label for labels in sets.values() for label in labels], dtype=object
            ),
            "module": np.where(strength > 0, number[module], 0),
        }
    )


def _best_partition(
    network: Network, seed: int, effort: int
) -> tuple[float, np.ndarray, np.ndarray]:
    """Return Q, and the module and the strength of every node."""
    rng = np.random.default_rng(whole_number("seed", seed, 0, LARGEST_SEED))
    effort = whole_number("effort", effort, 1, 10_000)
    (rows, columns, weights), topology = network.edges, network.topology
    first_column = 0 if topology.is_one_mode else network.shape[0]
    columns, size = columns + first_column, first_column + network.shape[1]
    strength = np.bincount(rows, weights, size) + np.bincount(columns, weights, size)
    place, module, quality = np.cumsum(strength > 0) - 1, np.zeros(size, np.int64), np.nan
    if n_nodes := int(place[-1]) + 1:
        rounds = effort * int(
            np.interp(n_nodes, list(ROUNDS_BY_SIZE), list(ROUNDS_BY_SIZE.values()))
        )
        edges = place[rows], place[columns], weights / weights.sum()
        quality, module[strength > 0] = _search(*edges, n_nodes, topology.is_symmetric, rounds, rng)
    return quality, module, strength


@compiled
def _search(
    tails: np.ndarray,
    heads: np.ndarray,
    shares: np.ndarray,
    size: int,
    is_symmetric: bool,
    rounds: int,
    rng: np.random.Generator,
) -> tuple[float, np.ndarray]:
    graph = _graph(tails, heads, shares, size, is_symmetric)
    best, highest, module = np.zeros(size, np.int64), 0.0, np.arange(size)
    for _ in range(rounds):
        _climb(graph, module, rng)
        quality, sent, received = 0.0, np.zeros(size), np.zeros(size)
        for edge in range(tails.size):
            quality += shares[edge] * (module[tails[edge]] == module[heads[edge]])
        _add_by(module, graph.sent, sent)
        _add_by(module, graph.received, received)
        for each in range(size):
            quality -= sent[each] * received[each]
        if quality > highest + 1e-12:
            best, highest = module, quality
        module = _shaken(best, rng)
    return highest, best


@compiled
def _graph(
    tails: np.ndarray, heads: np.ndarray, shares: np.ndarray, size: int, is_symmetric: bool
) -> Graph:
    sent, received, starts = np.zeros(size), np.zeros(size), np.zeros(size + 2, np.int64)
    _add_by(tails, shares, sent)
    _add_by(heads, shares, received)
    for edge in range(tails.size):
        for node in (tails[edge], heads[edge]):
            starts[node + 2] += tails[edge] != heads[edge]
    for node in range(size):
        starts[node + 2] += starts[node + 1]
        if is_symmetric:
            sent[node] = received[node] = (sent[node] + received[node]) / 2
    neighbours, weights = np.empty(starts[-1], np.int64), np.empty(starts[-1])
    for edge in range(tails.size):
        for node, other in ((tails[edge], heads[edge]), (heads[edge], tails[edge])):
            if node != other:
                neighbours[starts[node + 1]], weights[starts[node + 1]] = other, shares[edge]
                starts[node + 1] += 1
    return Graph(starts, neighbours, weights, sent, received)


@compiled
def _shaken(best: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return a partition with a few random modules dissolved, or two of them merged."""
    size = best.size
    module, is_dissolved = np.empty(size, np.int64), np.zeros(size, np.bool_)
    is_merging = rng.random() < 0.3
    kept, merged = best[int(rng.random() * size)], best[int(rng.random() * size)]
    for _ in range(0 if is_merging else 1 + int(rng.random() * 4)):
        is_dissolved[best[int(rng.random() * size)]] = True
    for node in range(size):
        own = kept if is_merging and best[node] == merged else best[node]
        module[node] = size + node if is_dissolved[own] or rng.random() < 0.1 else own
    _renumber(module, 2 * size)
    return module


@compiled
def _climb(graph: Graph, result: np.ndarray, rng: np.random.Generator) -> None:
    """Improve a partition in place by moving nodes, and then ever larger parts of modules."""
    module, merged_into = result.copy(), np.arange(result.size)
    while True:
        size = module.size
        _move(graph, module, module, False, rng)
        _renumber(module, size)
        part = np.arange(size)
        _move(graph, part, module, True, rng)
        n_parts = _renumber(part, size)
        if n_parts == size:
            break
        graph, coarser = _merged(graph, part, n_parts), np.empty(n_parts, np.int64)
        for node in range(size):
            coarser[part[node]] = module[node]
        for node in range(result.size):
            merged_into[node] = part[merged_into[node]]
        module = coarser
    for node in range(result.size):
        result[node] = module[merged_into[node]]


@compiled
def _move(
    graph: Graph, group: np.ndarray, module: np.ndarray, is_refining: bool, rng: np.random.Generator
) -> None:
    """Move nodes to the group that gains most, until none gains.

    In refining, only a node that is alone moves, once, and within its module.
    """
    starts, neighbours, weights, own_sent, own_received = graph
    size = group.size
    sent, received, pull = np.zeros(size), np.zeros(size), np.zeros(size)
    members, near = np.zeros(size, np.int64), np.empty(size + 1, np.int64)
    queue, is_queued = np.arange(size), np.ones(size, np.bool_)
    vacant, n_vacant = np.empty(size, np.int64), 0
    _add_by(group, own_sent, sent)
    _add_by(group, own_received, received)
    for node in range(size):
        members[group[node]] += 1
        other = int(rng.random() * (node + 1))
        queue[node], queue[other] = queue[other], queue[node]
    for each in range(size):
        vacant[n_vacant] = each
        n_vacant += members[each] == 0

    front, waiting = 0, size
    while waiting:
        node = queue[front]
        front, waiting, is_queued[node] = front + 1 if front + 1 < size else 0, waiting - 1, False
        old, gives, takes, n_near = group[node], own_sent[node], own_received[node], 0
        if is_refining and members[old] > 1:
            continue
        for tie in range(starts[node], starts[node + 1]):
            if not is_refining or module[neighbours[tie]] == module[node]:
                near[n_near] = each = group[neighbours[tie]]
                n_near += pull[each] == 0
                pull[each] += weights[tie]
        sent[old], received[old] = sent[old] - gives, received[old] - takes
        members[old] -= 1
        # Staying wins a tie, even one that rounding has broken.
        new, most = old, pull[old] - gives * received[old] - takes * sent[old] + 1e-13
        if most < 0 and members[old]:
            new, most = vacant[n_vacant - 1], 0.0
        for k in range(n_near):
            each = near[k]
            gain = pull[each] - gives * received[each] - takes * sent[each]
            if gain > most:
                new, most = each, gain
            pull[each] = 0
        if new != old:
            n_vacant -= members[new] == 0
            vacant[n_vacant] = old
            n_vacant += members[old] == 0
            for tie in range(starts[node], starts[node] if is_refining else starts[node + 1]):
                other = neighbours[tie]
                if not is_queued[other] and group[other] != new:
                    back = front + waiting
                    queue[back if back < size else back - size], is_queued[other] = other, True
                    waiting += 1
        group[node], sent[new], received[new] = new, sent[new] + gives, received[new] + takes
        members[new] += 1


@compiled
def _merged(graph: Graph, part: np.ndarray, n_parts: int) -> Graph:
    """Return the graph whose nodes are these parts."""
    starts, sent, received = np.zeros(n_parts + 1, np.int64), np.zeros(n_parts), np.zeros(n_parts)
    _add_by(part, graph.sent, sent)
    _add_by(part, graph.received, received)
    first, following = np.full(n_parts, -1), np.empty(part.size, np.int64)
    for node in range(part.size):
        following[node], first[part[node]] = first[part[node]], node
    most = graph.starts[part.size]
    neighbours, weights = np.empty(most, np.int64), np.empty(most)
    place, filled = np.full(n_parts, -1), 0
    for each in range(n_parts):
        node = first[each]
        while node >= 0:
            for tie in range(graph.starts[node], graph.starts[node + 1]):
                other = part[graph.neighbours[tie]]
                if other != each:
                    if place[other] < starts[each]:
                        place[other], neighbours[filled], weights[filled] = filled, other, 0.0
                        filled += 1
                    weights[place[other]] += graph.weights[tie]
            node = following[node]
        starts[each + 1] = filled
    return Graph(starts, neighbours, weights, sent, received)


@compiled
def _renumber(labels: np.ndarray, bound: int) -> int:
    """Number the labels, all below `bound`, from 0 without gaps. Return how many there are."""
    numbers, count = np.full(bound, -1), 0
    for node in range(labels.size):
        if numbers[labels[node]] < 0:
            numbers[labels[node]], count = count, count + 1
        labels[node] = numbers[labels[node]]
    return count


@inlined
def _add_by(labels: np.ndarray, values: np.ndarray, sums: np.ndarray) -> None:
    for k in range(labels.size):
        sums[labels[k]] += values[k]
