"""Small searches that show each outcome. Only their inputs are given here."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from fiberscope.model import Model


class Preset(NamedTuple):
    """Run it with `search(model, **options)` or `Searcher(model, **options)`, and any seed."""

    title: str
    description: str
    model: Model
    options: Mapping[str, Any]


# Two basins. From the bottom of the shallow one, no move that keeps the number of edges leads down.
_TWO_BASINS = Model([6, 24, 12], [5, 17, 8, 12], n_edges=7)
_DEEP = [[[0, 6, 0, 0], [5, 5 + k, 8, 6 - k], [0, 6 - k, 0, 6 + k]] for k in (0, 1, -1, 2)]
_SHALLOW = [[[0, 0, 0, 6], [5, 9 - k, 4 + k, 6], [0, 8 + k, 4 - k, 0]] for k in (0, 1, -1, 2)]


def _from(starts: list) -> dict[str, Any]:
    return {"start": starts, "walks": len(starts)}


def _without_heat(starts: list) -> dict[str, Any]:
    return _from(starts) | {"hottest": 1e6, "budget": 30_000 * len(starts)}


PRESETS = {
    "dominant": Preset(
        "Dominant over a competitor",
        "Half the walks start in each of two basins. The shallow one is a real attractor, on which "
        "walks mix, so the deep one has to gather more occupants before it counts as dominant.",
        _TWO_BASINS,
        _from(_DEEP + _SHALLOW),
    ),
    "lone-floor": Preset(
        "A lone floor",
        "With the number of edges free, the energy has one basin. Every explorer comes back to it, "
        "and the leftover mass falls to zero.",
        Model([14, 9, 4], [13, 8, 6]),
        {},
    ),
    "tie": Preset(
        "A tie",
        "Two rows have the same strength, so swapping them turns the best network into another "
        "that is just as probable. None of them can be dominant.",
        Model([9, 9, 4], [11, 7, 4], n_edges=5),
        {"budget": 500_000},
    ),
    "flyby": Preset(
        "Only a flyby",
        "One walk starts in the shallow basin, and no walk is heated. A competitor with a single "
        "visitor cannot be shown to mix, so leading it proves nothing.",
        _TWO_BASINS,
        _without_heat(_DEEP + _SHALLOW[:1]),
    ),
    "less-occupied": Preset(
        "Deepest, but less occupied",
        "Two walks start in the deep basin and four in the shallow one, and no walk is heated. "
        "Depth alone does not make an attractor dominant.",
        _TWO_BASINS,
        _without_heat(_DEEP[:2] + _SHALLOW),
    ),
    "collapse": Preset(
        "Explorers made to leave",
        "All walks start in the shallow basin. The explorers' energies mix at once, so they must "
        "leave, and that is how the deep basin comes to light.",
        _TWO_BASINS,
        _from(_SHALLOW),
    ),
    "wrong-floor": Preset(
        "Dominant, yet not the minimum",
        "All walks start in the shallow basin, and no walk is heated. They agree, and they are "
        "wrong: dominance speaks only of the attractors seen. Compare with the enumerated minimum.",
        _TWO_BASINS,
        _without_heat(_SHALLOW),
    ),
}
