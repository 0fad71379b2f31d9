"""Everything that a compiled step reads and writes, besides the table itself."""

from typing import Any, NamedTuple

import numpy as np

from fiberscope.compiling import inlined
from fiberscope.kernels.parts import Parts
from fiberscope.kernels.table import Table

# What became of one proposal.
ACCEPTED, REJECTED, INVALID, VETOED = range(4)
OUTCOMES = ("accepted", "rejected", "invalid", "vetoed")

# A substep of a rectangle rule is this many updates by that rule, which spreads the frame's cost.
# A power of one reversible update is reversible; a chain of different ones would not be.
BURST = 4
MOST_RULES = 14
PLANNED_SUBSTEPS = 8

# SAMPLE is the exact kernel. The other modes serve warm-up and starts: ROAM runs the auxiliary
# chain freely, LAND does so until it is on the fiber, and REPAIR lands by biased unit moves.
SAMPLE, ROAM, LAND, REPAIR = range(4)

DISTANCE_REACH = 64  # substeps further from the fiber are counted at this distance
LENGTH_BINS = 64  # longer excursions are counted in the last bin
POTENTIAL_REACH = 512  # the line kernel's potential is tabulated to here, and linear from before
LARGEST_CHANGE = 2  # of Δ, between the interior of a line and one of its ends
FAVOURITES = 8192  # entries in each fixed table of nodes
SHORT = 7  # the longest line whose two ends and interior fit in one cache line
DEALT_IN_BITS = 512  # the most events of one partner for which bits beat a hypergeometric draw
LARGEST_TRADE = 2048  # partners of the two nodes together

TALLY = np.dtype(
    [
        ("outcomes", "i8", (2, len(OUTCOMES))),  # local moves, then auxiliary substeps
        ("attempts", "i8"),
        ("departures", "i8"),
        ("returns", "i8"),
        ("returns_changed", "i8"),
        ("timeouts", "i8"),
        ("path_substeps", "i8"),
        ("path_lengths", "i8", LENGTH_BINS + 1),
        ("distances", "i8", 2 * DISTANCE_REACH + 1),
    ]
)

NOTE = np.dtype(
    [
        ("corners", "i8", 4),  # the nodes a, b, c, d, or −1
        ("weight_ratio", "f8"),
        ("proposal_ratio", "f8"),
        ("potential_ratio", "f8"),
        ("outcome", "i8"),
        ("in_bridge", "i8"),
    ]
)

# d(t + 1)/d(t) = (α + βt)/(t + 1). That and each cell's slope are raised to `power`.
LAW = np.dtype(
    [
        *((name, "f8") for name in ("alpha", "beta", "power", "gamma", "loop_slope")),
        ("ceiling", "i8"),
        ("is_flat", "i8"),  # d is constant
    ]
)
CONSTRAINT = np.dtype(
    [
        ("holds_edges", "i8"),
        ("holds_degrees", "i8"),
        ("target", "i8"),
        ("edge_limit", "i8"),  # what the table has room for
        ("leash", "i8"),  # the greatest |Δ| outside SAMPLE, or 0 for any
    ]
)
POTENTIAL = np.dtype(
    [
        ("lam", "f8"),  # the unit kernel's; the rest is the line kernel's
        ("theta", "f8"),
        ("stiffness", "f8"),
        ("reach", "i8"),  # the potential is linear beyond this |Δ|
        ("needs_logs", "i8"),
        ("factors", "f8", (2 * POTENTIAL_REACH + 1, 2 * LARGEST_CHANGE + 1)),
    ]
)
BRIDGE = np.dtype(
    [
        ("rho", "f8"),
        ("cap", "i8"),
        ("journal_limit", "i8"),
        ("length", "i8"),  # this and the rest describe the excursion under way
        ("n_changes", "i8"),
        *((f"detour_{name}", "i8") for name in ("columns", "first", "floor")),
        ("detour_pull", "f8"),
    ]
)
# What the tuner of θ reads: sums over the substeps since it last looked.
DRIFT = np.dtype(
    [
        ("excess_sum", "i8"),
        ("excess_count", "i8"),
        ("bridging", "i8"),  # substeps of bridges
        ("above", "i8"),  # substeps that ended with Δ > 0
        ("undone", "i8"),  # substeps of bridges that were undone
        ("gained", "i8"),
        ("lost", "i8"),
    ]
)
# The arrays follow the table in moves/rules.py.
RULE_CHOICE = np.dtype(
    [
        ("is_line", "i8"),
        ("corrected", "i8"),
        ("first_pick", "u8"),
        ("picks_left", "i8"),
        ("detour", "u8"),  # the number of that rule
        ("bounds", "f8", MOST_RULES),
        *((name, "i8", MOST_RULES) for name in ("moves", "variants", "is_rectangle")),
    ]
)
# A turn of bulk moves follows each `period` steps, or none if that is 0. Pairs are by side.
BULK = np.dtype(
    [
        *((name, "i8") for name in ("period", "steps_left", "phases", "shuffles")),
        *((name, "i8", 2) for name in ("returns", "most_trades")),
        ("tries", "i8", 4),
        ("work", "i8"),  # their part of the rung's
    ]
)
SCRATCH = np.dtype(
    [("spare_line", "f8", SHORT + 1), ("spare_sums", "f8", 3), ("zero_one", "f8", 2)]
)
# One rung. The records are nested, so that compiled code reaches them all from one address.
WALK = np.dtype(
    [
        ("generator", "u8", 4),
        ("steps", "i8"),
        ("work", "i8"),  # a model of CPU time, in tens of nanoseconds, that no clock enters
        ("mode", "i8"),
        ("noting", "i8"),
        ("law", LAW),
        ("constraint", CONSTRAINT),
        ("bridge", BRIDGE),
        ("drift", DRIFT),
        ("rules", RULE_CHOICE),
        ("bulk", BULK),
        ("scratch", SCRATCH),
        ("potential", POTENTIAL),
    ]
)

CHANGE = np.dtype([("row", "u4"), ("column", "u4"), ("edge", "u4"), ("amount", "i8")], align=True)
# One partner of a trade, or one link of a long cycle: two cells and their counts.
LINK = np.dtype([("node", "u4", 2), ("edge", "u4", 2), ("count", "i8", 2)])
# A rectangle that is being fetched: its first edge, and how far the search has come on each side.
TRAIL = np.dtype([("pick", "u8"), ("edge", "u8"), ("onward", "u8", 2)])


class Extension(NamedTuple):
    """The costs of a model that has any, or is undirected, or holds degrees.

    Other models have None in its place. Numba leaves out what a test of an argument for None rules
    out, so they neither compile nor run the code for those three.
    """

    costs: np.ndarray  # float64, by row and column; or empty
    points: np.ndarray  # float64, three coordinates for each node; or empty
    radius: float  # of the sphere on which the points lie, or 0


class State(NamedTuple):
    table: Table
    walk: Any  # one WALK record
    tally: Any  # one TALLY record
    note: Any  # one NOTE record, written while walk.noting
    journal: np.ndarray  # CHANGE: the cell changes since the step began
    trails: np.ndarray  # TRAIL: scratch
    links: np.ndarray  # LINK: scratch
    order: np.ndarray  # uint32: scratch, two for each link
    ways: np.ndarray  # float64: scratch, three for each link
    bits: np.ndarray  # uint64: scratch, two words for each 64 events of a pool
    log_weights: np.ndarray  # log d(t) for small t; shared between chains, as are all below
    short_lines: np.ndarray
    favourites: np.ndarray
    parts: Parts
    extension: Extension | None


@inlined
def stage(state: State, row: int, column: int, edge: int, amount: int) -> None:
    """Put a cell change in the journal. The frame carries it out."""
    change = state.journal[np.uint64(state.walk.bridge.n_changes)]
    change.row, change.column, change.edge, change.amount = row, column, edge, amount
    state.walk.bridge.n_changes += amount != 0


@inlined
def stage_rectangle(state: State, nodes: Any, edges: Any, amount: int) -> None:
    """Stage a shift onto (a, b) and (c, d) from (a, d) and (c, b)."""
    a, b, c, d = nodes
    ab, cd, ad, cb = edges
    stage(state, a, b, ab, amount)
    stage(state, c, d, cd, amount)
    stage(state, a, d, ad, -amount)
    stage(state, c, b, cb, -amount)


@inlined
def indicator(walk: Any, condition: bool) -> float:
    """Return 1.0 or 0.0. Read from memory, so that no unpredictable branch is compiled for it."""
    return walk.scratch.zero_one[np.uint64(condition)]
