"""Batch means in bounded memory: how uncertain a correlated chain's frequencies are."""

import numpy as np

MAX_BATCHES = 128
_SINGLE_STATES = 512
_POOLINGS = (2, 8, 32)


class Groups:
    """The sets of states whose frequencies are tested.

    The likeliest states stand alone. All states are also pooled, by probability and by their order
    in the fiber, which shows a slight bias that is spread over many, and covers the rare ones.

    Attributes
    ----------
    singles : ndarray of int
        Group k is the state singles[k], while k < singles.size.
    probabilities : ndarray
        The exact probability of each group.
    """

    def __init__(self, law: np.ndarray) -> None:
        by_probability = np.argsort(-law, kind="stable")
        self.singles = by_probability[:_SINGLE_STATES]
        labels = np.full(law.size, self.singles.size, dtype=np.int16)
        labels[self.singles] = np.arange(self.singles.size)
        partitions, self.size = [labels], self.singles.size + 1
        for order in (by_probability, np.arange(law.size)):
            midpoints = np.empty(law.size)
            midpoints[order] = np.cumsum(law[order]) - law[order] / 2
            for parts in (parts for parts in _POOLINGS if parts < law.size):
                part = np.minimum(midpoints * parts, parts - 1).astype(np.int16)
                partitions.append(part + self.size)
                self.size += parts
        self._labels = np.column_stack(partitions)
        masses = sum(np.bincount(labels, law, self.size) for labels in partitions)
        self.probabilities = np.minimum(masses, 1)

    def count(self, states: np.ndarray) -> np.ndarray:
        """Return how many of these draws fall in each group."""
        n_states, n_partitions = self._labels.shape
        if states.size < n_states:
            return np.bincount(self._labels[states].ravel(), minlength=self.size)
        visits = np.bincount(states, minlength=n_states).repeat(n_partitions)
        return np.bincount(self._labels.ravel(), visits, self.size)


class Batches:
    """One chain's counts by group, in batches that double in length whenever they run out."""

    def __init__(self, groups: Groups) -> None:
        self._groups, self._length, self.draws = groups, 1, 0
        self._counts = np.zeros((MAX_BATCHES, groups.size))

    def add(self, states: np.ndarray) -> None:
        """Append draws."""
        while self.draws + states.size >= MAX_BATCHES * self._length:
            merged = self._counts[::2] + self._counts[1::2]
            self._counts = np.concatenate([merged, np.zeros_like(merged)])
            self._length *= 2
        while states.size:
            batch, filled = divmod(self.draws, self._length)
            part, states = states[: self._length - filled], states[self._length - filled :]
            self._counts[batch] += self._groups.count(part)
            self.draws += part.size

    @property
    def counts(self) -> np.ndarray:
        """The number of draws in each group."""
        return self._counts.sum(axis=0)

    @property
    def variances(self) -> np.ndarray:
        """The variance of `counts`, never taken to be below that of independent draws."""
        exact = self._groups.probabilities
        independent = self.draws * exact * (1 - exact)
        if (n_full := self.draws // self._length) < 2:
            return independent
        measured = self._counts[:n_full].var(axis=0, ddof=1) * self.draws / self._length
        return np.maximum(measured, independent)
