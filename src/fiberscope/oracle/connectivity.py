"""Which tables can reach which. Only the list of moves is used, never a probability."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra, minimum_spanning_tree


class Links(NamedTuple):
    """Pairs of states, each with the substeps that lead from one to the other.

    A local move has length 1 and a bridge 2 or more. Not all bridges are listed, but for every cap
    those that are join the same classes as all of them would.
    """

    n_states: int
    one: np.ndarray
    other: np.ndarray
    length: np.ndarray

    def between(self, shortest: float, longest: float) -> Links:
        """Return the links whose length lies in a closed range."""
        keep = (shortest <= self.length) & (self.length <= longest)
        return Links(self.n_states, self.one[keep], self.other[keep], self.length[keep])

    def graph(self) -> csr_array:
        """Return a matrix of the shortest length between each pair."""
        order = np.argsort(self.length, kind="stable")
        _, first = np.unique((self.one * self.n_states + self.other)[order], return_index=True)
        keep = order[first]
        pairs = self.one[keep].astype(np.int32), self.other[keep].astype(np.int32)
        return csr_array((self.length[keep], pairs), shape=(self.n_states, self.n_states))

    def classes(self) -> np.ndarray:
        """Return the communicating class of each state, numbered from 0."""
        return connected_components(self.graph(), directed=False)[1]

    def bottleneck(self) -> int | None:
        """Return the least length at which the links join all states, or None if none does."""
        tree = minimum_spanning_tree(self.graph())
        return int(tree.data.max(initial=1)) if tree.nnz == self.n_states - 1 else None


def find_links(source: np.ndarray, target: np.ndarray, n_states: int, n_tables: int) -> Links:
    """Return the links that moves make among the first `n_states` of `n_tables` tables.

    As in Mehlhorn's Steiner-tree heuristic, each table belongs to its nearest state, and a move
    between two such regions links their states.
    """
    pairs = source.astype(np.int32), target.astype(np.int32)
    moves = csr_array((np.ones(source.size), pairs), shape=(n_tables, n_tables))
    distance, _, nearest = dijkstra(
        moves, indices=np.arange(n_states), min_only=True, return_predecessors=True
    )
    crossing = nearest[source] != nearest[target]
    source, target, nearest = source[crossing], target[crossing], nearest.astype(np.int64)
    return Links(
        n_states, nearest[source], nearest[target], distance[source] + 1 + distance[target]
    )
