"""One reversible update along the line of tables that a rectangle defines.

At position s, from 0 to `length`, the diagonal holds s and s + `gap` and the cross cells hold
length − s and length − s + `cross_gap`. Costs add `slope` to the log weight at each step. The
update proposes the low end, the high end or the interior in proportion to their weights, leaving
out the present point (Liu's Metropolised Gibbs sampler). Flat and short lines are weighed exactly;
on long ones a guide stands in for the interior and Metropolis–Hastings corrects it.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fiberscope.compiling import compiled, inlined, outlined
from fiberscope.kernels.constraint import Excesses, edge_excesses, factor, log_factor
from fiberscope.kernels.law import log_weight_ratio
from fiberscope.kernels.rng import U, below, uniform
from fiberscope.kernels.state import SHORT, Extension, State, indicator

# Neither is a power of two, whose strides would collide in the cache. Each rung of a ladder has its
# own table, so those are small.
TABULATED_GAPS, TEMPERED_GAPS = 41, 17
LOW, INTERIOR, HIGH = range(3)
GUIDE_FLOOR = -30.0
STEEPEST_SHORT = 8.0  # with a steeper slope, the weights of a short line need logarithms


class Line(NamedTuple):
    position: int
    length: int
    gap: int
    cross_gap: int
    slope: float


class Chances(NamedTuple):
    """A factor on each part of a line: its chance of being picked, or 0 if it is not offered."""

    low: float
    interior: float
    high: float


@inlined
def line_through(counts: Any, slope: float) -> Line:
    """Return the line of a rectangle with diagonal x, y and cross cells u, v."""
    x, y, u, v = counts
    return Line(min(x, y), min(x, y) + min(u, v), abs(x - y), abs(u - v), slope)


@inlined
def excess_at(line: Line, excesses: Excesses, position: int) -> int:
    interior, low, high = excesses
    return interior + (position == 0) * low + (position == line.length) * high


@inlined
def keeping_excess(walk: Any, line: Line, excesses: Excesses, chances: Chances) -> Chances:
    """Withdraw the parts of a line on which Δ differs."""
    here = excess_at(line, excesses, line.position) - excesses.interior
    return Chances(
        chances.low * indicator(walk, excesses.low == here),
        chances.interior * indicator(walk, here == 0),
        chances.high * indicator(walk, excesses.high == here),
    )


@inlined
def shift_between(state: State, one: Any, other: Any, delta: int, in_fiber: bool) -> int:
    """Update the line of two partners in a trade, with Δ counting edges; return the new Δ."""
    left, right = state.links[one].count, state.links[other].count
    counts = (left[0], right[1], right[0], left[1])
    line = line_through(counts, _slope_between(state.extension, state.ways, one, other))
    if line.length == 0:
        return delta
    chances, excesses = Chances(1.0, 1.0, 1.0), edge_excesses(delta, counts)
    if in_fiber:
        chances = keeping_excess(state.walk, line, excesses, chances)
    position = next_position(state, line, chances, excesses)
    shift = position - line.position
    left[0] += shift
    right[1] += shift
    right[0] -= shift
    left[1] -= shift
    return excess_at(line, excesses, position)


@inlined
def _slope_between(extension: Extension | None, slopes: np.ndarray, one: Any, other: Any) -> float:
    if extension is None:
        return 0.0
    return slopes[one] - slopes[other]


@inlined
def next_position(state: State, line: Line, chances: Chances, excesses: Excesses) -> int:
    """Return the position after one update."""
    walk = state.walk
    position, length, gap, cross_gap, slope = line
    is_flat = (walk.law.is_flat != 0) & (slope == 0)
    if walk.potential.needs_logs or (length > SHORT and not is_flat) or abs(slope) > STEEPEST_SHORT:
        walk.work += 8
        return _guided_update(walk, state.log_weights, line, chances, excesses)

    weights = walk.scratch.spare_line[:]
    if is_flat:
        low, interior, high = 1.0, float(length - 1), 1.0
    else:
        if max(gap, cross_gap) < state.short_lines.shape[0] and slope == 0:
            weights = state.short_lines[U(gap), U(cross_gap), U(length - 1)]
        else:
            walk.work += 6 * (slope != 0)
            _weigh_short_line(walk, line, weights)
        low, interior, high = weights[0], weights[SHORT - 1], weights[SHORT]
    parts = Chances(
        low * chances.low * factor(walk.potential, excesses.interior, excesses.low),
        interior * chances.interior,
        high * chances.high * factor(walk.potential, excesses.interior, excesses.high),
    )
    part, forward, reverse = _propose_part(walk, parts, _part_of(line), length == 2)

    if is_flat:
        inside = 1 + below(walk.generator, length - 1)
    else:
        mark, inside = uniform(walk.generator) * interior, 1
        for s in range(1, SHORT - 1):
            inside += mark > weights[s]
    proposed = inside * (part == INTERIOR) + length * (part == HIGH)
    return position + (proposed - position) * (uniform(walk.generator) * reverse < forward)


@inlined
def _part_of(line: Line) -> int:
    return (line.position > 0) + (line.position == line.length)


@inlined
def _propose_part(
    walk: Any, parts: Chances, present: int, lone_interior: bool
) -> tuple[int, float, float]:
    """Return a part, and the total weight on offer from here and from there."""
    low, interior, high = parts
    offered = walk.scratch.spare_sums
    offered[LOW], offered[HIGH] = interior + high, low + interior
    offered[INTERIOR] = low + interior * indicator(walk, not lone_interior) + high
    low *= indicator(walk, present != LOW)
    interior *= indicator(walk, (present != INTERIOR) | (not lone_interior))
    forward = offered[U(present)]
    mark = uniform(walk.generator) * forward
    part = (mark > low) + (mark > low + interior)
    return part, forward, offered[U(part)]


@inlined
def _odds_of_rising(walk: Any, line: Line, s: float) -> tuple[float, float]:
    """Return the weights of positions s + 1 and s, up to a common factor, by d alone."""
    alpha, beta, rest = walk.law.alpha, walk.law.beta, line.length - s
    up = (alpha + beta * s) * (alpha + beta * (s + line.gap)) * rest * (rest + line.cross_gap)
    down = (alpha + beta * (rest - 1)) * (alpha + beta * (rest + line.cross_gap - 1))
    return up, down * (s + 1) * (s + line.gap + 1)


@outlined
def _weigh_short_line(walk: Any, line: Line, weights: np.ndarray) -> None:
    """Write the low end's weight, the interior's running sum, and last the high end's weight."""
    first = max(0, line.length + line.cross_gap - walk.law.ceiling)
    last = min(line.length, walk.law.ceiling - line.gap)
    weight, interior, tilt = 1.0, 0.0, math.exp(line.slope) if line.slope else 1.0
    weights[0], weights[SHORT] = first == 0, 0.0
    for s in range(1, SHORT + 1):
        if first < s <= last:
            up, down = _odds_of_rising(walk, line, s - 1.0)
            weight *= tilt * (up / down if walk.law.power == 1 else (up / down) ** walk.law.power)
        if first <= s <= last:
            if s == line.length:
                weights[SHORT] = weight
            else:
                interior += weight
        if s < SHORT:
            weights[s] = interior


@compiled
def tabulate_short_lines(walks: np.ndarray, n_gaps: int) -> np.ndarray:
    """Weigh every short line with small gaps under each walk's law."""
    lines = np.empty((walks.size, n_gaps, n_gaps, SHORT, SHORT + 1))
    for rung, gap, cross_gap, index in np.ndindex(lines.shape[:4]):
        line = Line(np.int64(0), index + 1, gap, cross_gap, 0.0)  # type: ignore[arg-type]
        _weigh_short_line(walks[rung], line, lines[rung, gap, cross_gap, index])
    return lines


@inlined
def _log_weight(walk: Any, log_weights: np.ndarray, line: Line, s: int, origin: int) -> float:
    """Return the log weight of position s relative to `origin`."""
    _, length, gap, cross_gap, slope = line
    far = length + cross_gap
    return slope * (s - origin) + walk.law.power * (
        log_weight_ratio(walk.law, log_weights, s, origin)
        + log_weight_ratio(walk.law, log_weights, s + gap, origin + gap)
        + log_weight_ratio(walk.law, log_weights, length - s, length - origin)
        + log_weight_ratio(walk.law, log_weights, far - s, far - origin)
    )


@inlined
def _centre_and_spread(walk: Any, line: Line, first: int, last: int) -> tuple[float, float]:
    """Estimate where the weight of the interior points first … last lies."""
    _, length, gap, cross_gap, slope = line
    tilt = math.exp(max(-300.0, min(slope / walk.law.power, 300.0))) if slope else 1.0
    if walk.law.beta == 0 and slope == 0:
        share = 1 / (2.0 * length + gap + cross_gap)
        centre = float(length) * (length + cross_gap) * share  # the hypergeometric's moments
        variance = centre * (length + gap) * share * (length + gap + cross_gap) * share
    else:
        low, high = first, last
        while low < high:  # every family is log-concave, so bisection finds the mode
            middle = (low + high) >> 1
            up, down = _odds_of_rising(walk, line, float(middle))
            low, high = (middle + 1, high) if up * tilt > down else (low, middle)
        centre, curvature = float(low), 0.0
        for t in (low, low + gap, length - low, length - low + cross_gap):
            curvature += 1 / (t + 0.5) - walk.law.beta / (
                walk.law.alpha + walk.law.beta * (t - 0.5)
            )
        variance = 1 / max(curvature, 1e-30)
    spread = min(math.sqrt(variance / max(walk.law.power, 1e-30)), 0.4 * (last - first + 1))
    if slope != 0:
        if centre in (first, last):  # the weight falls away from one end, about geometrically
            up, down = _odds_of_rising(walk, line, min(centre, last - 1.0))
            fall = walk.law.power * math.log(up / down) + slope if first < last else 0.0
            spread /= math.sqrt(1 + (fall * spread) ** 2)
            centre += max(spread - 0.5, 0.0) * (1 if centre == first else -1)
    elif walk.law.is_flat or walk.law.power == 0:
        centre = (first + last) / 2
    return max(float(first), min(centre, float(last))), max(spread, 0.4)


@inlined
def _floored_exp(log_weight: float) -> float:
    return math.exp(log_weight) if log_weight > GUIDE_FLOOR else math.exp(GUIDE_FLOOR)


@outlined
def _guided_update(
    walk: Any, log_weights: np.ndarray, line: Line, chances: Chances, excesses: Excesses
) -> int:
    position, length, gap, cross_gap, _ = line
    first, last = (
        max(1, length + cross_gap - walk.law.ceiling),
        min(length - 1, walk.law.ceiling - gap),
    )
    has_low = chances.low > 0 and length + cross_gap <= walk.law.ceiling
    has_high = chances.high > 0 and length + gap <= walk.law.ceiling
    has_interior = chances.interior > 0 and first <= last

    origin, centre, spread = position, 0.0, 0.0
    if has_interior:
        centre, spread = _centre_and_spread(walk, line, first, last)
        origin = int(centre + 0.5)
    width, scale = 2.5 * spread, 0.6 * spread
    log_low = log_high = -math.inf
    if has_low:
        log_low = _log_weight(walk, log_weights, line, 0, origin)
        log_low += log_factor(walk.potential, excesses.interior, excesses.low)
    if has_high:
        log_high = _log_weight(walk, log_weights, line, length, origin)
        log_high += log_factor(walk.potential, excesses.interior, excesses.high)
    top = max(log_low, log_high, 0.0 if has_interior else -math.inf)
    logs = (log_low - top, -top, log_high - top)
    parts = Chances(
        chances.low * has_low * _floored_exp(logs[LOW]),
        chances.interior * has_interior * width * (1.0 if top == 0 else _floored_exp(-top)),
        chances.high * has_high * _floored_exp(logs[HIGH]),
    )
    present = _part_of(line)
    part, forward, reverse = _propose_part(walk, parts, present, first == last)
    if forward == 0:
        return position

    # What the floor added to the guide is taken back here.
    log_ratio = min(logs[part] - GUIDE_FLOOR, 0.0) - min(logs[present] - GUIDE_FLOOR, 0.0)
    proposed = (0, origin, length)[part]
    if first < last:
        # Points are spread over unit intervals, so that a continuous logistic can be the guide.
        if part == INTERIOR:
            u = uniform(walk.generator)
            point = centre + scale * math.log(u / (1 - u)) + 0.5
            if not first <= point < last + 1:
                return position
            proposed = int(point)
            log_ratio += _log_weight(walk, log_weights, line, proposed, origin)
            reverse *= width * u * (1 - u) / scale
        if present == INTERIOR:
            z = abs(position - centre + uniform(walk.generator) - 0.5) / scale
            log_ratio -= _log_weight(walk, log_weights, line, position, origin) + z
            forward *= width / (scale * (1 + math.exp(-z)) ** 2)
    return (
        proposed if uniform(walk.generator) * reverse < forward * math.exp(log_ratio) else position
    )
