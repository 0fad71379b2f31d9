"""Which chains wander over the same supports.

Each draw's support is hashed into a signed sketch, which roughly preserves distances between
supports. Two chains share an attractor when their mean sketches are close beside their spread.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

SKETCH_SIZE = 128
MIN_DRAWS = 64
SHARED_RATIO = 0.5
MAX_REPRESENTATIVES = 256


class Summary(NamedTuple):
    """Where a window of sketches lies, and how widely it spreads."""

    mean: np.ndarray
    variance: float  # summed over the sketch's coordinates


def summarise(sketches: np.ndarray) -> Summary:
    """Summarise a window of shape (draws, SKETCH_SIZE). One that never moves has variance 0."""
    moves = np.subtract(sketches, sketches[0], dtype=float)
    shift = moves.mean(axis=0)
    mean_square = np.einsum("ij,ij->", moves, moves) / len(moves)
    return Summary(sketches[0] + shift, max(float(mean_square - shift @ shift), 0.0))


def distance_ratios(summary: Summary, others: Sequence[Summary]) -> np.ndarray:
    """Return the squared distance to each other mean, over the pair's average variance.

    0/0 is 0, and x/0 is ∞.
    """
    means = np.array([other.mean for other in others]).reshape(len(others), summary.mean.size)
    distances = np.square(means - summary.mean).sum(axis=1)
    spreads = (np.array([other.variance for other in others]) + summary.variance) / 2
    return np.divide(distances, spreads, out=np.where(distances > 0, np.inf, 0), where=spreads > 0)


def group_chains(summaries: Sequence[Summary | None]) -> list[list[int]]:
    """Group the positions of the summaries so that each pair in a group shares an attractor."""
    known = {chain: summary for chain, summary in enumerate(summaries) if summary is not None}
    groups: list[list[int]] = []
    for chain, summary in known.items():
        for group in groups:
            if distance_ratios(summary, [known[member] for member in group]).max() < SHARED_RATIO:
                group.append(chain)
                break
        else:
            groups.append([chain])
    return groups


class AttractorCatalog:
    """Gives chains labels that stay put from one call to the next.

    Which chains share a label depends on their present windows alone. The frozen representatives
    only name the groups: one recorded during warm-up is wide, and if it decided membership it would
    hide chains that froze apart later. Only the most recently occupied representatives are kept,
    and a label is never given to a second attractor.
    """

    def __init__(self) -> None:
        self._representatives: dict[int, Summary] = {}  # least recently occupied first
        self._previous: dict[int, int] = {}  # label by chain
        self._next_label = 0

    def __len__(self) -> int:
        """The number of representatives on file."""
        return len(self._representatives)

    def assign(self, sketches: Sequence[np.ndarray]) -> tuple[int | None, ...]:
        """Return a label for each chain's recent sketches, or None while it has too few."""
        known = {
            chain: summarise(window)
            for chain, window in enumerate(sketches)
            if len(window) >= MIN_DRAWS
        }
        groups = group_chains([known.get(chain) for chain in range(len(sketches))])
        centres = [_centre([known[chain] for chain in group]) for group in groups]
        matched = self._match(groups, centres)
        self._previous = {}
        for k, group in enumerate(groups):
            if k not in matched:
                matched[k], self._next_label = self._next_label, self._next_label + 1
            label = matched[k]
            self._representatives[label] = self._representatives.pop(label, centres[k])
            self._previous |= dict.fromkeys(group, label)
        for stale in list(self._representatives)[: -max(MAX_REPRESENTATIVES, len(groups))]:
            del self._representatives[stale]
        return tuple(self._previous.get(chain) for chain in range(len(sketches)))

    def _match(self, groups: list[list[int]], centres: list[Summary]) -> dict[int, int]:
        """Pair groups with representatives: first by the labels they held, then by nearness."""
        labels, frozen = list(self._representatives), list(self._representatives.values())
        claims = []
        for k, (group, centre) in enumerate(zip(groups, centres, strict=True)):
            held = [self._previous.get(chain) for chain in group]
            ratios = distance_ratios(centre, frozen)
            for near in np.flatnonzero(ratios < SHARED_RATIO):
                claims.append((-held.count(labels[near]), ratios[near], labels[near], k))
        matched: dict[int, int] = {}
        for *_, label, k in sorted(claims):
            if k not in matched and label not in matched.values():
                matched[k] = label
        return matched


def _centre(summaries: Sequence[Summary]) -> Summary:
    # Averaging offsets keeps the centre of identical frozen chains exact.
    means = np.array([summary.mean for summary in summaries])
    variance = float(np.mean([summary.variance for summary in summaries]))
    return Summary(means[0] + (means - means[0]).mean(axis=0), variance)
