"""The files that say more about a network's nodes, by the argument of a model that each fills."""

from collections.abc import Callable
from typing import Any, NamedTuple

from fiberscope.io.coordinates import coordinates_of
from fiberscope.io.costs import costs_of
from fiberscope.io.pairs import pairs_of
from fiberscope.io.reading import Reading
from fiberscope.model import Network


class SideReader(NamedTuple):
    public_name: str  # of the function that users call
    read: Callable[[Any, Network, dict[str, Any], Reading], Any]


SIDE_READERS = {
    "fixed": SideReader("read_pairs", pairs_of),
    "cost": SideReader("read_costs", costs_of),
    "coordinates": SideReader("read_coordinates", coordinates_of),
}
