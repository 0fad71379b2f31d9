"""A small network as nodes and links, in SVG."""

import numpy as np
from markupsafe import Markup

from fiberscope.model import Edges, Model
from fiberscope.ui.components.markup import html, join

WIDTH, HEIGHT = 260, 190
MOST_NODES, MOST_LINKS = 14, 300  # on a side or a circle; past these the picture is a tangle
_LONGEST_LABEL = 10
_ARROW = Markup(
    '<marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="7" markerHeight="7" '
    'markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>'
)


def is_small(model: Model) -> bool:
    return max(model.shape) <= MOST_NODES


class LinkPicture:
    """Bipartite nodes stand in two columns, strongest first, and any others on a circle."""

    def __init__(self, model: Model) -> None:
        self._model, topology = model, model.topology
        self._is_directed = topology.is_one_mode and not topology.is_symmetric
        observed = model.observed.edges if model.observed else None
        self._observed = observed and set(zip(observed.rows, observed.columns, strict=True))
        self._heaviest = max(model.heaviest_possible, 1)
        if topology.is_one_mode:
            turns = np.exp(2j * np.pi * (np.arange(model.shape[0]) / model.shape[0] - 0.25))
            self._starts = self._ends = complex(WIDTH, HEIGHT) / 2 + 64 * turns
            self._nodes = _nodes(self._starts, turns, model.row_labels, model.row_sums)
        else:
            self._starts = _column(model.row_sums, 68)
            self._ends = _column(model.column_sums, WIDTH - 68)
            self._nodes = _nodes(self._starts, -1, model.row_labels, model.row_sums)
            self._nodes += _nodes(self._ends, 1, model.column_labels, model.column_sums)

    def of(self, edges: Edges, title: str) -> Markup:
        """Return the picture. A link that the observed network lacks has another colour."""
        links = (self._link(*edge) for edge in sorted(zip(*edges, strict=True)))
        svg = '<svg viewBox="0 0 {} {}" role="img" aria-label="{}">{}{}{}</svg>'
        return html(svg, WIDTH, HEIGHT, title, _ARROW, self._nodes, join(links))

    def _link(self, row: int, column: int, count: int) -> Markup:
        start, end = self._starts[row], self._ends[column]
        if start == end:
            out = (start - complex(WIDTH, HEIGHT) / 2) / 64
            shape = "M{} C{} {} {}"
            points = [start + out * z for z in (-1 + 4j, -8 + 36j, 20 + 30j, 2 + 4j)]
        else:
            along = (end - start) / abs(end - start)
            bend = 0.12j * (end - start) * self._is_directed  # keeps the two directions apart
            shape = "M{} Q{} {}"
            points = [start + 5 * along, (start + end) / 2 + bend, end - 5 * along]
        model = self._model
        sign = "–" if model.topology.is_symmetric else "→"
        return html(
            '<path class="{}" d="{}" stroke-width="{:.1f}" data-help="{}"{}/>',
            "new" * bool(self._observed and (row, column) not in self._observed),
            shape.format(*(f"{point.real:.0f} {point.imag:.0f}" for point in points)),
            0.6 + 6 * np.sqrt(count / self._heaviest) / (1 + model.topology.is_one_mode),
            f"{model.row_labels[row]} {sign} {model.column_labels[column]}: {count:,}",
            Markup(' marker-end="url(#arrow)"' * self._is_directed),
        )


def _column(strengths: np.ndarray, x: float) -> np.ndarray:
    ranks = np.argsort(np.argsort(-strengths, kind="stable"))
    return x + 1j * HEIGHT * (ranks + 0.5) / strengths.size


def _nodes(points: np.ndarray, outward: object, labels: tuple, strengths: np.ndarray) -> Markup:
    parts = []
    node = (
        '<circle cx="{:.0f}" cy="{:.0f}" r="4.5" data-help="{}"/>'
        '<text x="{:.0f}" y="{:.0f}" text-anchor="{}">{}</text>'
    )
    sides = np.broadcast_to(np.asarray(outward), points.shape)
    for point, side, label, strength in zip(
        points, sides, map(str, labels), strengths, strict=True
    ):
        short = label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"
        place = point + 10 * side
        anchor = "middle" if abs(side.real) < 0.2 else "start" if side.real > 0 else "end"
        story = f"{label}: strength {strength:,}"
        parts.append(
            html(node, point.real, point.imag, story, place.real, place.imag, anchor, short)
        )
    return join(parts)
