"""Who stays and who goes: roles, Leave, and successive halving (Jamieson & Talwalkar 2016)."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from fiberscope.diagnostics import mixing
from fiberscope.optimize.walk import REST_DRAWS

Role = Literal["occupant", "explorer"]
Dismissal = Literal["leave", "prune", "stall"]
HALVING = 3
RUNGS = frozenset(REST_DRAWS * HALVING**k for k in range(32))


class Standing(NamedTuple):
    """What steering needs to know of a walk at rest."""

    label: int
    lineage: int
    energy: float
    energies: np.ndarray
    draws: int  # since it last started afresh
    stalled: bool  # its last descent found nothing lower


def choose_occupants(standings: Sequence[Standing], incumbent: int, seats: int) -> list[int]:
    """Seat the deepest walks on the incumbent, independent ones before clones."""
    first: dict[int, int] = {}
    present = [k for k in _by_merit(standings) if standings[k].label == incumbent]
    for k in present:
        first.setdefault(standings[k].lineage, k)
    return sorted(present, key=lambda k: k not in first.values())[:seats]


def dismiss(standings: Sequence[Standing], occupants: Sequence[int]) -> dict[int, Dismissal]:
    """Say which explorers must go, and why. An occupant never goes."""
    incumbent = standings[occupants[0]].label
    explorers = [k for k in _by_merit(standings) if k not in occupants]
    series = [standings[k].energies for k in explorers]
    intruders = [k for k in explorers if standings[k].label == incumbent]
    going: dict[int, Dismissal] = {}
    if mixing.explore_must_leave(series, len(intruders), len(explorers)):
        going |= dict.fromkeys(
            explorers if mixing.explore_collapsed(series) else intruders, "leave"
        )

    staying = [k for k in explorers if k not in going]
    best_on = {standings[k].label: k for k in reversed([*occupants, *staying])}
    rest = [k for k in staying if k not in best_on.values()]
    going |= {k: "prune" for k in rest[len(rest) // HALVING :] if standings[k].draws in RUNGS}
    going |= {k: "stall" for k in staying if k not in going and standings[k].stalled}
    return dict(sorted(going.items()))


def _by_merit(standings: Sequence[Standing]) -> list[int]:
    """Deepest first; among equals, the walk that has been under way the longest."""
    return sorted(range(len(standings)), key=lambda k: (standings[k].energy, -standings[k].draws))
