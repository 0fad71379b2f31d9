"""A scene drawn in SVG. Elements keep their order, so the style sheet can animate their changes."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from markupsafe import Markup

from fiberscope.ui.components.markup import html, join
from fiberscope.ui.lessons.narrator import HISTORY, Scene, reached

ROW_NAMES, COLUMN_NAMES = "ABC", "WXYZ"
WIDTH, HEIGHT = 440, 250
_LEFT, _TOP, _CELL_WIDTH, _CELL_HEIGHT = 34, 24, 92, 66
EXTRA_EDGES = range(-2, 5)  # all that the lesson's strengths allow
_BAR_STEP = 30  # the height of one edge on the path


def changes(scene: Scene) -> dict[tuple[int, int], int]:
    """Return what the proposal takes from, or adds to, each corner of its rectangle."""
    if scene.substep is None or scene.substep.corners is None or scene.beat == "undone":
        return {}
    a, b, c, d = scene.substep.corners
    return {(a, b): -1, (c, d): -1, (a, d): 1, (c, b): 1}


def table_picture(scene: Scene) -> Markup:
    """Return the table, with a dot for each event and the proposed rectangle lit up."""
    parts, lit = [], changes(scene)
    cell = (
        '<g class="cell {}" transform="translate({} {})"><rect x="2" y="2" width="88" height="62" '
        'rx="8"/><text class="count" x="16" y="22">{}</text>'
        '<text class="change" x="72" y="21">{}</text></g>'
    )
    for (i, j), count in np.ndenumerate(scene.table):
        sign = {-1: "−1", 1: "+1"}.get(lit.get((i, j), 0), "")
        parts.append(html(cell, _classes(count, lit.get((i, j))), *_corner(i, j), count, sign))
    for i, strength in enumerate(scene.table.sum(axis=1)):
        y = _corner(i, 0)[1] + 38
        parts += [_text(16, y, ROW_NAMES[i], "name"), _text(WIDTH - 20, y, strength, "sum")]
    for j, strength in enumerate(scene.table.sum(axis=0)):
        x = _corner(0, j)[0] + _CELL_WIDTH / 2
        parts += [_text(x, 16, COLUMN_NAMES[j], "name"), _text(x, HEIGHT - 9, strength, "sum")]
    (top, left), (bottom, right) = min(lit, default=(0, 0)), max(lit, default=(0, 0))
    x, y = _corner(top, left)
    outline = '<rect class="rectangle" x="{}" y="{}" width="{}" height="{}" rx="11" opacity="{}"/>'
    size = _CELL_WIDTH * (right - left + 1) + 2, _CELL_HEIGHT * (bottom - top + 1) + 2
    parts.append(html(outline, x - 1, y - 1, *size, int(bool(lit))))
    for (i, j), place, count in _places(scene):
        x, y = _corner(i, j)
        x += _CELL_WIDTH / 2 + 15 * (place - (count - 1) / 2)
        parts.append(html('<circle class="event" r="6" cx="{}" cy="{}"/>', x, y + 44))
    return _picture(scene, f"The table {scene.table.tolist()}", parts)


def network_picture(scene: Scene) -> Markup:
    """Return the same table as a network: a band for each edge, a strand for each event."""
    parts, lit = [], changes(scene)
    n_rows, n_columns = scene.table.shape
    tops, bottoms = (WIDTH * (np.arange(n) + 0.5) / n for n in (n_rows, n_columns))
    upper, lower = 26, HEIGHT - 26

    def curve(i: int, j: int, shift: float = 0) -> str:
        x, to, middle = tops[i], bottoms[j], HEIGHT / 2
        # Strands lie side by side, so they are shifted across the curve and not along it.
        slope = np.arctan2(to - x, lower - upper)
        dx, dy = shift * np.cos(slope), -shift * np.sin(slope)
        return (
            f"M{x + dx:.1f} {upper + dy:.1f}Q{(x + to) / 2 + dx:.1f} {middle + dy:.1f} "
            f"{to + dx:.1f} {lower + dy:.1f}"
        )

    for (i, j), count in np.ndenumerate(scene.table):
        band = '<path class="edge {}" d="{}" stroke-width="{}"/>'
        parts.append(html(band, _classes(count, lit.get((i, j))), curve(i, j), 9 + 5 * count))
    for (i, j), place, count in _places(scene):
        strand = curve(i, j, 5 * (place - (count - 1) / 2))
        parts.append(html('<path class="strand" d="{}"/>', strand))
    for side, (xs, y, names) in enumerate(
        ((tops, upper, ROW_NAMES), (bottoms, lower, COLUMN_NAMES))
    ):
        for k, x in enumerate(xs):
            node = '<circle class="node {}" cx="{:.1f}" cy="{}" r="20"/>'
            is_lit = any(cell[side] == k for cell in lit)
            parts += [html(node, "lit" * is_lit, x, y), _text(x, y + 5, names[k], "name")]
    return _picture(scene, f"A network of {np.count_nonzero(scene.table)} edges", parts)


def path_picture(scene: Scene, target: int) -> Markup:
    """Return the extra edges after each recent substep, and how each bridge ended."""
    left, middle = 58, 22 + EXTRA_EDGES[-1] * _BAR_STEP
    bottom = middle - EXTRA_EDGES[0] * _BAR_STEP + 34
    stride = (WIDTH - left - 12) / HISTORY
    band = '<rect class="fiber" x="{}" y="{}" width="{}" height="16" rx="8"/>'
    label = '<text class="axis" transform="translate(11 {}) rotate(-90)">Extra edges</text>'
    parts = [html(band, left - 8, middle - 8, WIDTH - left + 6), html(label, bottom / 2)]
    caption = f"The last {HISTORY} substeps: ● moved, ○ stayed"
    parts.append(_text((left + WIDTH) / 2, bottom - 6, caption, "axis"))
    for extra in EXTRA_EDGES:
        label = f"{extra:+}".replace("-", "−") if extra else "fiber"
        parts.append(_text(34, middle - _BAR_STEP * extra + 4, label, "axis"))

    def height(table: np.ndarray) -> float:
        return middle - _BAR_STEP * (int(np.count_nonzero(table)) - target)

    for k, substep in enumerate(scene.history):
        x, y = round(left + stride * (k + 1), 1), height(reached(substep))
        away = substep.bridge not in (None, "stayed")
        line = '<path class="hop {}" d="M{:.1f} {}L{} {}"/>'
        parts.append(html(line, "away" * away, x - stride, height(substep.before), x, y))
        if substep.bridge == "undone":
            parts.append(html('<path class="hop undo" d="M{} {}V{}"/>', x, y, middle))
            parts.append(_text(x, y + (-8 if y < middle else 17), "✕", "ending undo"))
        elif substep.bridge == "returned":
            parts.append(
                _text(x, middle + (22 if height(substep.before) < y else -13), "✓", "ending")
            )
        moved = substep.outcome == "accepted" and substep.bridge != "stayed"
        dot = '<circle class="stop {} {}" cx="{}" cy="{}" r="3.2"/>'
        parts.append(html(dot, "away" * away, "moved" * moved, x, y))
    return _picture(scene, "Extra edges after each recent substep", parts, bottom)


def _places(scene: Scene) -> Iterator[tuple[tuple[int, int], int, int]]:
    """Yield each event's cell, its place there, and the cell's count."""
    seen: Counter = Counter()
    for cell in scene.events:
        yield cell, seen[cell], scene.table[cell]
        seen[cell] += 1


def _corner(row: int, column: int) -> tuple[float, float]:
    return _LEFT + _CELL_WIDTH * column, _TOP + _CELL_HEIGHT * row


def _classes(count: int, change: int | None) -> str:
    return ("full" if count else "empty") + {-1: " gives", 1: " takes", None: ""}[change]


def _text(x: float, y: float, content: object, kind: str) -> Markup:
    return html('<text class="{}" x="{:.1f}" y="{:.1f}">{}</text>', kind, x, y, content)


def _picture(scene: Scene, label: str, parts: list[Markup], height: int = HEIGHT) -> Markup:
    refused = scene.beat == "decided" and scene.history[-1].outcome != "accepted"
    svg = '<svg class="{}" viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>'
    return html(svg, "refused" if refused else scene.beat, WIDTH, height, label, join(parts))
