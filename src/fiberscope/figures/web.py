"""Nodes and links: two levels joined by ribbons, or one set of nodes on a circle."""

from typing import Any

import numpy as np

from fiberscope.figures import style
from fiberscope.figures.layers import boxes, key, marks, shapes, words
from fiberscope.figures.panels import Axis, Frame, panel
from fiberscope.figures.scene import Scene, Side
from fiberscope.figures.style import DIRECTIONS, GREY, SCREEN_INK, module_colour
from fiberscope.model import Edges

MOST_NODES, MOST_LINKS = 300, 1200
LEVELS_APART, BAR_HEIGHT = 130, 7
WIDEST_LINK, NARROWEST_LINK, NARROWEST_MARKED = 4.0, 0.25, 0.7
_ALONG = np.linspace(0, 1, 11)


def plot_web(scene: Scene, title: str, width: float) -> Any:
    """Return the web. Of a large network it shows the strongest part, and says so."""
    rows, columns = scene.rows.strongest(MOST_NODES), scene.columns.strongest(MOST_NODES)
    edges, topology = scene.network.edges, scene.network.topology
    links = scene.links[scene.links["count"] > 0]  # an empty cell has no link to colour
    marked = topology.cells(links["row"].to_numpy(), links["column"].to_numpy())
    direction_of = dict(zip(marked.tolist(), links["direction"], strict=True))
    edges = edges.select(np.isin(edges.rows, rows) & np.isin(edges.columns, columns))
    is_marked = np.isin(topology.cells(edges.rows, edges.columns), marked)
    # The last to be drawn lie on top.
    edges = edges.select(np.lexsort((edges.weights, is_marked))[-MOST_LINKS:])
    cells = topology.cells(edges.rows, edges.columns).tolist()
    directions = np.array([direction_of.get(cell, "") for cell in cells])

    draw = _on_a_circle if topology.is_one_mode else _on_two_levels
    least = np.where(directions == "", NARROWEST_LINK, NARROWEST_MARKED)
    xs, ys, nodes, (wide, high), scale = draw(scene, edges, least, rows, columns, width)
    hover = {name: np.array(values) for name, values in scene.hover(edges).items()}
    layers = []
    for direction in ("", *DIRECTIONS):
        if (own := directions == direction).any():
            colour = DIRECTIONS[direction][0] if direction else GREY
            faint = 0.5 if edges.weights.size < 500 else 0.3
            shown = {name: values[own] for name, values in hover.items()}
            layers.append(shapes(xs[own], ys[own], colour, 0.8 if direction else faint, shown))
            layers += [key(f"{direction} than expected", colour)] if direction else []
    n_edges, n_drawn = scene.network.n_edges, edges.weights.size
    notes = [scale] + [f"{n_drawn:,} of {n_edges:,} links, among the strongest nodes"] * (
        n_drawn < n_edges
    )
    notes += ["nodes coloured by module"] * scene.has_modules
    lines = ["; ".join(notes)] if style.text_width(["; ".join(notes)], 6) < wide else notes
    below = -6 - 8 * np.arange(len(lines))
    note = {"x": [wide / 2] * len(lines), "y": below, "text": lines}
    x, y = Axis(0, wide, is_shown=False), Axis(below[-1] - 6, high, is_shown=False)
    height = y.end - y.start + 8 + 14 * bool(title) + 16 * bool(direction_of)
    drawn = (wide, y.end - y.start)
    frame = Frame(x, y, wide + 8, height, title, aspect=drawn[1] / wide, data_size=drawn)
    return panel([*layers, *nodes, words(note, 6, "center")], frame)


def _untangled(scene: Scene, edges: Edges, sides: list[tuple[Side, np.ndarray]]) -> list[Any]:
    """Order nodes so that partners lie close: by module, then along the first axis of a
    correspondence analysis, found by moving each node to the mean place of its partners."""
    n_rows, is_one_mode = len(scene.rows.labels), scene.rows is scene.columns
    others = edges.columns + n_rows * (not is_one_mode)
    size = n_rows + len(scene.columns.labels) * (not is_one_mode)
    ends, partners = np.append(edges.rows, others), np.append(others, edges.rows)
    weights = np.tile(np.sqrt(edges.weights), 2)
    totals = np.bincount(ends, weights, size)
    place = np.random.default_rng(0).random(size)
    for _ in range(200):
        pulled = np.bincount(ends, weights * place[partners], size) / np.maximum(totals, 1e-9)
        place = (place + pulled) * (totals > 0)
        place -= place @ totals / max(totals.sum(), 1e-9)
        place /= np.abs(place).max() or 1
    offsets = (0, n_rows)
    return [
        nodes[np.lexsort((place[nodes + offset], side.modules[nodes]))]
        for (side, nodes), offset in zip(sides, offsets, strict=False)
    ]


def _spaced(places: np.ndarray, strengths: np.ndarray, gap: float, period: float) -> np.ndarray:
    """Choose the strongest nodes whose names do not touch."""
    chosen: list[int] = []
    for k in np.argsort(-strengths, kind="stable"):
        apart = np.abs(places[chosen] - places[k])
        if (np.minimum(apart, period - apart) >= gap - 1e-9).all():
            chosen.append(k)
    return np.array(chosen, int)


def _node_facts(side: Side, nodes: np.ndarray) -> dict[str, np.ndarray]:
    facts = {"Node": side.names(nodes), "Strength": [f"{s:,.0f}" for s in side.strengths[nodes]]}
    facts |= {"Module": list(map(str, side.modules[nodes]))} if side.modules.any() else {}
    return {name: np.array(values) for name, values in facts.items()}


def _by_module(side: Side, nodes: np.ndarray, data: dict[str, Any]) -> list[tuple[dict, str]]:
    """Divide the nodes' data by colour."""
    plain = None if side.modules.any() else SCREEN_INK
    colours = np.array([plain or module_colour(module) for module in side.modules[nodes]])
    data = data | _node_facts(side, nodes)
    return [
        ({name: values[colours == colour] for name, values in data.items()}, str(colour))
        for colour in dict.fromkeys(colours)
    ]


def _on_two_levels(
    scene: Scene,
    edges: Edges,
    least: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    width: float,
) -> tuple[Any, ...]:
    """Rows below and columns above, as plants and their visitors are drawn."""
    sides = [(scene.rows, rows), (scene.columns, columns)]
    orders = _untangled(scene, edges, sides)
    most = max(rows.size, columns.size)
    wide = min(width - 8, max(240, 22 * most))
    size = style.TEXT_SIZE if 11 * most < wide else 6 if 9 * most < wide else style.SMALLEST_TEXT
    # Bars and ribbons have one scale on both levels. Gaps take the rest, and part the names.
    inked = (
        wide * np.clip(1 - size * most / wide, 0.3, 0.7) if size * most < 0.9 * wide else wide / 2
    )
    per_event = inked / max(side.strengths[nodes].sum() for side, nodes in sides)
    names = [s.names(n, style.LONGEST_LABEL) for (s, _), n in zip(sides, orders, strict=True)]
    rooms = [style.text_width(each, size) + 4 for each in names]
    floor, roof = rooms[0] + BAR_HEIGHT, rooms[0] + BAR_HEIGHT + LEVELS_APART
    layers, lefts = [], []
    for level, ((side, _), nodes) in enumerate(zip(sides, orders, strict=True)):
        spans = side.strengths[nodes] * per_event
        slots = _slots(spans, wide, size)
        centres = np.cumsum(slots) - slots / 2
        lefts.append(np.zeros(len(side.labels)))
        lefts[level][nodes] = centres - spans / 2
        half, base = np.maximum(spans, 0.5) / 2, roof if level else floor - BAR_HEIGHT
        bars = {"x0": centres - half, "y0": 0 * half + base, "x1": centres + half}
        bars["y1"] = bars["y0"] + BAR_HEIGHT
        layers += [boxes(*each) for each in _by_module(side, nodes, bars)]
        named = _spaced(centres, spans, size, np.inf)
        y = np.full(named.size, base + BAR_HEIGHT + 2 if level else base - 2)
        text = {"x": centres[named], "y": y, "text": np.array(names[level])[named]}
        layers.append(words(text | {"angle": 0 * y + 90}, size, "left" if level else "right"))
    spans, ends = edges.weights * per_event, edges[:2]
    low, high = (
        _stacked(lefts[level], ends[level], lefts[1 - level][ends[1 - level]], spans)
        for level in (0, 1)
    )
    middle = low[:, None] + (high - low)[:, None] * _ALONG**2 * (3 - 2 * _ALONG)
    half = np.maximum(spans, least)[:, None] / 2
    xs = np.hstack([middle - half, (middle + half)[:, ::-1]])
    ys = np.tile(floor + LEVELS_APART * np.append(_ALONG, _ALONG[::-1]), (len(xs), 1))
    scale = f"Widths show counts, up to {edges.weights.max(initial=0):,} on one link"
    return xs, ys, layers, (wide, roof + BAR_HEIGHT + rooms[1]), scale


def _slots(spans: np.ndarray, wide: float, name: float) -> np.ndarray:
    """Share a level's width among its bars, with room for each name if that is possible."""
    slots = np.maximum(spans + 1, name)
    slots = slots if slots.sum() <= wide else spans
    return slots + (wide - slots.sum()) / spans.size


def _stacked(lefts: np.ndarray, nodes: np.ndarray, others: np.ndarray, spans: np.ndarray) -> Any:
    """Return the middle of each ribbon on its bar, in the order of their far ends."""
    order = np.lexsort((others, nodes))
    before = np.cumsum(spans[order]) - spans[order]
    middles = np.empty(nodes.size)
    middles[order] = before - before[np.searchsorted(nodes[order], nodes[order])]
    return middles + lefts[nodes] + spans / 2


def _on_a_circle(
    scene: Scene, edges: Edges, least: np.ndarray, nodes: np.ndarray, _: np.ndarray, width: float
) -> tuple[Any, ...]:
    """Links bow towards the middle. A directed one tapers to its target, and a loop is a ring."""
    side = scene.rows
    (nodes,) = _untangled(scene, edges, [(side, nodes)])
    size = style.TEXT_SIZE if nodes.size <= 60 else 6 if nodes.size <= 120 else style.SMALLEST_TEXT
    names = np.array(side.names(nodes, style.LONGEST_LABEL))
    room = style.text_width(list(names), size) + 10
    radius = max(20, min((min(width, 470) - 8) / 2 - room, 70 + 2.2 * nodes.size))
    centre = (radius + room) * (1 + 1j)
    turns = np.pi / 2 - 2 * np.pi * (np.arange(nodes.size) + 0.5) / nodes.size
    spot = np.zeros(len(side.labels), complex)
    spot[nodes] = radius * np.exp(1j * turns)

    start, end = spot[edges.rows, None], spot[edges.columns, None]
    # Opposite links bow to different sides, so that both can be seen.
    control = (start + end) / 2 * (1 - np.abs(end - start) / radius / 2) * 0.85
    control = control + 0.06j * (end - start) * (not scene.is_symmetric)
    path = (1 - _ALONG) ** 2 * start + 2 * _ALONG * (1 - _ALONG) * control + _ALONG**2 * end
    ring = start * (1 - 5 / radius * (1 - np.exp(2j * np.pi * _ALONG)))
    path = np.where(start == end, ring, path)
    normal = 1j * np.exp(1j * np.angle(np.gradient(path, axis=1)))
    heaviest = edges.weights.max(initial=1)
    widest = WIDEST_LINK * (1 if heaviest > 3 else 0.4) * (1 if edges.weights.size < 300 else 0.6)
    half = np.maximum(widest * edges.weights / heaviest, least)[:, None] / 2
    half = half if scene.is_symmetric else np.where(start == end, half, half * (1.9 - 1.8 * _ALONG))
    outline = centre + np.hstack([path + half * normal, (path - half * normal)[:, ::-1]])

    at, strengths = centre + spot[nodes], side.strengths[nodes]
    largest = np.clip(1.3 * 2 * np.pi * radius / nodes.size, 4, 10)
    dots = {"x": at.real, "y": at.imag, "size": np.sqrt(strengths / strengths.max()).clip(0.25)}
    layers = [marks(data, colour, size=largest) for data, colour in _by_module(side, nodes, dots)]
    named = _spaced(radius * turns, strengths, size, 2 * np.pi * radius)
    for align, flip in (("left", False), ("right", True)):
        own = named[(np.cos(turns[named]) < 0) == flip]
        at = centre + spot[nodes[own]] * (1 + (largest / 2 + 2) / radius)
        angles = np.degrees(turns[own]) + 180 * flip
        layers.append(
            words({"x": at.real, "y": at.imag, "text": names[own], "angle": angles}, size, align)
        )
    scale = f"Widths show counts, up to {heaviest:,}"
    scale += "" if scene.is_symmetric else ", and narrow towards the target"
    return outline.real, outline.imag, layers, (2 * centre.real, 2 * centre.imag), scale
