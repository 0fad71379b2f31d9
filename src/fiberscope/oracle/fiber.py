"""All tables of a fiber, with their exact law."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fiberscope.compiling import hot_loop
from fiberscope.display import facts_card
from fiberscope.errors import InfeasibleError, InputError
from fiberscope.limits import whole_number
from fiberscope.model import Model, Network
from fiberscope.model.counts import read_only
from fiberscope.oracle.gamma import exact_gamma
from fiberscope.oracle.weights import costs_beyond, log_weights


class Fiber:
    """Every table of a model. `enumerate_fiber` builds it; a table's position is its *state*.

    Attributes
    ----------
    model : Model
        With the exact γ, if that was left to be fitted.
    tables : ndarray of int64, (n, rows, columns)
        Fixed pairs included. Those of an undirected model are symmetric.
    mean_costs : ndarray of float, (n,), or None
        Each table's cost per event, if the model has costs.
    probabilities, log_probabilities, energies : ndarray of float, (n,)
    message : str
        The size of the fiber in words or, if it is empty, the values of E that are possible.
    """

    def __init__(self, model: Model, tables: np.ndarray, message: str = "") -> None:
        self.model = model
        self._flat = tables.reshape(len(tables), model.shape[0] * model.shape[1])
        self.tables = read_only(tables.view())
        self.message = message or f"The fiber has {len(self):,} table{'s' * (len(self) != 1)}."
        whole, rest = log_weights(model, tables)
        energies = 0.0 - whole - rest
        self.mean_costs: np.ndarray | None = None
        if len(self):
            rest += whole - whole.max()
            if model.costs is not None:
                self._add_costs(rest, energies)
            rest -= rest.max()
        self.energies = read_only(energies)
        weights = np.exp(rest)
        total = weights.sum() or 1.0
        self.probabilities = read_only(weights / total)
        self.log_probabilities = read_only(rest - np.log(total))

    def _add_costs(self, log_weights: np.ndarray, energies: np.ndarray) -> None:
        """Weigh the tables by their costs, in place. Differences keep more digits than totals."""
        model, gamma = self.model, self.model.gamma
        base = self.tables[0] if model.observed is None else model.observed.to_numpy()
        total, excess = costs_beyond(model, self.tables, base)
        if gamma is None:
            gamma = exact_gamma(log_weights, excess, total)
            self.model = model.replace(gamma=gamma)
        log_weights -= gamma * excess
        energies += gamma * (total + excess)
        self.mean_costs = read_only((total + excess) / max(model.total, 1))

    def __len__(self) -> int:
        return len(self.tables)

    def index_of(self, tables: ArrayLike) -> np.ndarray:
        """Return the state of each table in a (..., rows, columns) array, or −1 if it is absent.

        Parameters
        ----------
        tables : array of int

        Examples
        --------
        >>> import fiberscope as fs
        >>> fiber = fs.enumerate_fiber(fs.Model([2, 2], [2, 2]))
        >>> fiber.index_of(fiber.tables[::-1]).tolist()
        [2, 1, 0]
        """
        given = np.asarray(tables)
        if given.shape[-2:] != self.model.shape or given.dtype.kind not in "biuf":
            raise InputError(
                f"Expected tables of counts with shape {self.model.shape}, not an array of "
                f"{given.dtype} with shape {given.shape}."
            )
        if given.dtype.kind == "f":
            given = np.where((given == np.floor(given)) & (abs(given) < 2.0**62), given, -1)
        flat = np.require(given.reshape(-1, self._flat.shape[1]), np.int64, ["C", "W"])
        states = np.empty(len(flat), dtype=np.int64)
        _look_up(self._flat, self._slots, flat, states, False)
        return states.reshape(given.shape[:-2])

    def state_of(self, table: Any) -> int:
        """Return the state of a Network or matrix, or say why it has none; or check a state."""
        self.require_tables()
        if np.isscalar(table):
            return whole_number("The state", table, 0, len(self) - 1)
        return int(self.index_of(self.model.member(table).to_numpy()))

    def network(self, state: int) -> Network:
        """Return one table as a Network with the model's labels.

        Parameters
        ----------
        state : int
            A position in `tables`.

        Examples
        --------
        >>> import fiberscope as fs
        >>> fiber = fs.enumerate_fiber(fs.Model([2, 2], [2, 2]))
        >>> fiber.network(0).total
        4
        """
        return self.model.member(self.tables[self.state_of(state)])

    def require_tables(self) -> None:
        """Refuse to go on with an empty fiber."""
        if not len(self):
            raise InfeasibleError(self.message)

    @cached_property
    def _slots(self) -> np.ndarray:
        slots = np.full(4 << len(self).bit_length(), -1, dtype=np.int32)
        _look_up(self._flat, slots, self._flat, np.empty(len(self), dtype=np.int64), True)
        return slots

    def __repr__(self) -> str:
        return f"<Fiber of {self.model!r}. {self.message}>"

    def _repr_html_(self) -> str:
        facts = self.model.facts() | {"Tables": f"{len(self):,}"}
        if not len(self):
            return facts_card("Fiber", facts, self.message)
        likeliest = np.argsort(-self.probabilities, kind="stable")[:8]
        rows = "".join(
            f"<tr><td>{state}</td><td>{self.probabilities[state]:.6g}</td>"
            f"<td><pre>{np.array2string(self.tables[state], threshold=100)}</pre></td></tr>"
            for state in likeliest
        )
        table = f"<table><tr><th>State</th><th>Probability</th><th>Table</th></tr>{rows}</table>"
        return facts_card("Fiber", facts, "The most probable tables:", table=table)


@hot_loop
def _look_up(
    known: np.ndarray, slots: np.ndarray, tables: np.ndarray, states: np.ndarray, insert: bool
) -> None:
    """Find each table in an open-addressed hash table, or add it."""
    mask, n_cells = slots.size - 1, known.shape[1]
    # Hashing everything first lets the cache misses of the second loop overlap.
    for n in range(tables.shape[0]):
        key = 0
        for k in range(n_cells):
            key = (key + tables[n, k]) * 0x5851F42D4C957F2D
        states[n] = (((key ^ (key >> 31)) * 0x2545F4914F6CDD1D) >> 32) & mask
    for n in range(tables.shape[0]):
        slot = states[n]
        while slots[slot] >= 0:
            difference = 0
            for k in range(n_cells):
                difference |= known[slots[slot], k] ^ tables[n, k]
            if difference == 0:
                break
            slot = (slot + 1) & mask
        if insert:
            slots[slot] = n
        states[n] = slots[slot]
