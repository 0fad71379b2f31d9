"""Short bridges inside a few nodes, for models that hold degrees.

On an ordinary bridge, stray degrees wander over the whole network and seldom meet again, so θ must
keep them rare. A detour keeps to the nodes of one part above a floor of strength, and turns cycles
there under a milder pull of its own. All three are drawn first, whatever the table.
"""

import math
from typing import Any

from fiberscope.compiling import inlined
from fiberscope.kernels.parts import count_partners, random_anchor, random_floor
from fiberscope.kernels.rng import uniform
from fiberscope.kernels.state import SAMPLE, Extension, State

DETOUR_CAP = 150
# The pull falls short of θ's by an exponential share, since the mildest detours are mostly undone.
MILDEST_PULL, STRONG_PULL, MEAN_RELIEF = 1.0, 6.0, 0.22


@inlined
def is_on_detour(extension: Extension | None, walk: Any) -> bool:
    if extension is None:
        return False
    return walk.bridge.detour_columns > 0


@inlined
def follow_detour(extension: Extension | None, state: State, rule: Any) -> Any:
    """Begin a detour if a step begins with its rule. Return the rule for this substep."""
    if extension is None:
        return rule
    walk, parts, bridge = state.walk, state.parts, state.walk.bridge
    if bridge.length == 0:
        bridge.detour_columns = 0
        is_due = rule == walk.rules.detour and walk.mode == SAMPLE
        if is_due and parts.anchors.size > 0 and parts.anchors[-1] > 0:
            column = random_anchor(parts, walk.generator)
            bridge.detour_first = parts.members[column].first
            strongest = parts.members[parts.partners[bridge.detour_first]].strength
            bridge.detour_floor = random_floor(strongest, walk.generator)
            bridge.detour_columns = count_partners(parts, column, bridge.detour_floor)
            share = 1 + MEAN_RELIEF * math.log(uniform(walk.generator))
            bridge.detour_pull = max(share * max(-walk.potential.theta, STRONG_PULL), MILDEST_PULL)
    return walk.rules.detour if bridge.detour_columns > 0 else rule
