"""What files of costs and of coordinates share: they name the nodes of a network that is known."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

import numpy as np

from fiberscope.errors import AmbiguousError, InputError, listed, quoted
from fiberscope.io.formats.objects import whole_frame
from fiberscope.io.grid import Grid, codes_in
from fiberscope.io.reader import split_table
from fiberscope.io.reading import Options, Reading
from fiberscope.io.spellings import as_r_names
from fiberscope.io.tables.columns import Column, Table
from fiberscope.model import Network
from fiberscope.model.labels import LabelIndex, Labels

UNKNOWN = -1
# These are about counts and nodes, which the network has settled.
_NETWORK_ONLY = ("kind", "directions", "relation", "similar_labels")


def split_node_table(
    source: Any, network: Network, given: dict[str, Any], reading: Reading, what: str
) -> tuple[Grid, Options]:
    """Return the cells of a file or a DataFrame, and the checked options."""
    if not isinstance(network, Network):
        raise InputError(f"Expected the Network that the {what} are for, not {network!r:.40}.")
    options = Options.checked(given)
    options.refuse(_NETWORK_ONLY, f"a file of {what}")
    if not hasattr(source, "iloc"):
        return split_table(source, options, reading)
    # A frame's index and columns are always labels, if only numbers.
    reading.format = "pandas"
    grid = whole_frame(source)
    reading.preview = grid.corner()
    return grid, replace(options, header=True)


@contextmanager
def naming_the_reader(what: str) -> Iterator[None]:
    """Say which file an error is in, and which function takes the options that it recommends."""
    try:
        yield
    except AmbiguousError as error:
        cause = f"In the {what}, for which fiberscope.read_{what} takes options: {error.cause}"
        raise AmbiguousError(cause, error.choices) from None
    except InputError as error:
        options = f", for which fiberscope.read_{what} takes options" * bool(error.message.remedies)
        raise type(error)(f"In the {what}{options}: ", error) from None


class Matcher:
    """Finds one side's nodes among the words of a grid."""

    def __init__(self, labels: Labels, grid: Grid) -> None:
        self.labels, self._grid = labels, grid
        self._index = LabelIndex(labels, "node")
        self._known: dict[int, int] = {0: UNKNOWN}
        self._r_names: dict[str, int] | None = None

    def positions(self, codes: np.ndarray) -> np.ndarray:
        """Return the position of the node that each cell names, or UNKNOWN."""
        used = codes_in(codes)
        for code, label in zip(used.tolist(), self._grid.labels(used), strict=True):
            if code not in self._known:
                self._known[code] = self._find(label)
        by_code = np.full(len(self._grid.words), UNKNOWN)
        by_code[used] = [self._known[code] for code in used.tolist()]
        return by_code[codes]

    def n_named(self, codes: np.ndarray) -> int:
        """Return how many different nodes these cells name."""
        return int(np.count_nonzero(np.unique(self.positions(codes)) != UNKNOWN))

    def require(self, wanted: np.ndarray, codes: np.ndarray, lack: Callable[[str], str]) -> None:
        """Refuse cells that leave out a wanted node, and show what they have in its place."""
        positions = self.positions(codes)
        absent = np.setdiff1d(np.flatnonzero(wanted), positions)
        if not absent.size:
            return
        nodes = [self.labels[k] for k in absent]
        strangers = list(filter(None, self._grid.spell(codes_in(codes[positions == UNKNOWN]))))
        close = get_close_matches(str(nodes[0])[:100], strangers[:10_000], 1)
        if close and absent.size < len(self.labels):
            hint = f"Is {quoted(close[0])} meant for {quoted(nodes[0])}? Spell them alike."
        elif strangers:
            hint = f"The table has {listed(strangers, 3)} instead. Use the network's labels."
        else:
            hint = "Add them, or leave those nodes out of the network."
        raise InputError(f"{lack(listed(nodes, 5))} {hint}")

    def _find(self, label: Hashable) -> int:
        if (found := self._index.find(label)) is not None:
            return found
        if not str(label).startswith("X") and "." not in str(label):
            return UNKNOWN
        if self._r_names is None:
            self._r_names = {as_r_names(each): k for k, each in enumerate(self.labels)}
        return self._r_names.get(str(label), UNKNOWN)


def naming_most(table: Table, n_named: dict[Column, int]) -> list[Column]:
    """Return the columns that name the most nodes.

    Row numbers name the nodes 1 to n at least as well as their own column does, but in another
    order. So they count only if no other column comes close.
    """
    most = max(n_named.values(), default=0)
    rivals = {c: n for c, n in n_named.items() if c not in table.row_numbers and 2 * n > most}
    rivals = rivals or n_named
    return [column for column, n in rivals.items() if n == max(rivals.values())]


def first_repeat(keys: np.ndarray) -> tuple[int, int] | None:
    """Return two positions that hold the same key, if there are any."""
    order = np.argsort(keys, kind="stable")
    repeats = np.flatnonzero(np.diff(keys[order]) == 0)
    return (int(order[repeats[0]]), int(order[repeats[0] + 1])) if repeats.size else None
