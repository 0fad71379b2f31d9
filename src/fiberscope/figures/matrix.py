"""The table of counts, sorted so that nestedness and modules show."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fiberscope.figures import style
from fiberscope.figures.layers import boxes, key, marks
from fiberscope.figures.panels import Axis, Frame, panel
from fiberscope.figures.scene import Scene, Side
from fiberscope.figures.style import DIRECTIONS, ON_PLATE, PLATE, SHADES
from fiberscope.model import Edges

LARGEST_CELL = 13
# Past either limit, neighbouring nodes are summed in blocks.
MOST_CELLS, MOST_LINES = 15_000, 700
BLOCKS_A_SIDE = 120
MOST_MARKS = 2000
_BESIDE_NUMBERS, _LEGEND_ROOM = 34, 18


class Shading(NamedTuple):
    """Shades cells by another figure than their count.

    `cells` has their row, column and shade, and what `Scene.marked` shows. A shade is a position
    in `classes`, which names them from the lightest.
    """

    title: str
    cells: pd.DataFrame
    classes: Sequence[str]


def plot_matrix(scene: Scene, title: str, width: float, shading: Shading | None = None) -> Any:
    """Return the matrix. It leaves out the nodes without edges, and those beyond `shading`."""
    rows, columns = scene.rows.ranked(), scene.columns.ranked()
    if shading:
        rows = rows[np.isin(rows, shading.cells["row"]) | (rows.size <= BLOCKS_A_SIDE)]
        columns = columns[
            np.isin(columns, shading.cells["column"]) | (columns.size <= BLOCKS_A_SIDE)
        ]
    y_of, x_of = np.zeros(len(scene.rows.labels), int), np.zeros(len(scene.columns.labels), int)
    y_of[rows], x_of[columns] = np.arange(rows.size), np.arange(columns.size)

    def placed(cells: Edges, hover: dict[str, Any]) -> dict[str, Any]:
        """Return where cells lie. An undirected pair lies on both sides of the diagonal."""
        i, j, _ = cells
        mirrored = np.flatnonzero(i != j) if scene.is_symmetric else np.zeros(0, int)
        twice = np.append(np.arange(i.size), mirrored)
        i, j = np.append(i, j[mirrored]), np.append(j, i[mirrored])
        is_shown = np.isin(i, rows) & np.isin(j, columns)
        twice = twice[is_shown]
        return {
            "x": x_of[j[is_shown]],
            "y": y_of[i[is_shown]],
            "count": cells.weights[twice],
            **{name: np.asarray(values)[twice] for name, values in hover.items()},
        }

    edges, steps = scene.network.edges, (1, 1)
    n_cells = edges.weights.size * (1 + scene.is_symmetric)
    if shading:
        own, hover = scene.marked(shading.cells)
        cells = placed(own, hover | {"shade": shading.cells["shade"]})
    elif n_cells > MOST_CELLS or max(rows.size, columns.size) > MOST_LINES:
        steps = (math.ceil(rows.size / BLOCKS_A_SIDE), math.ceil(columns.size / BLOCKS_A_SIDE))
        cells = _in_blocks(placed(edges, {}), *steps)
    else:
        cells = placed(edges, scene.hover(edges))
    legend = "Count" if steps == (1, 1) else "Count in blocks of {} × {} nodes".format(*steps)
    frame, pitch = _frame(scene, rows, columns, title, width, shading.title if shading else legend)
    classes = shading.classes if shading else _classify(cells)
    n_rows, n_columns = rows.size, columns.size
    plate = boxes({"x0": [0], "y0": [-n_rows], "x1": [n_columns], "y1": [0]}, PLATE)
    layers = [plate, *_shaded(cells, classes, steps, (n_rows, n_columns), 0.04 * (pitch > 4))]
    if shading:
        dots = {"x": cells["x"] + 0.5, "y": -cells["y"] - 0.5}
        dots = {name: values[cells["count"] > 0] for name, values in dots.items()}
        layers.append(marks(dots, "#ffffff", size=max(1.2, 0.3 * pitch), rim=ON_PLATE))
        layers.append(key("observed edge", "#ffffff", "circle", rim=ON_PLATE))
    if scene.has_modules:
        outlines = _module_outlines(scene.rows.modules[rows], scene.columns.modules[columns])
        layers += [boxes(outlines, None, ON_PLATE), key("module", PLATE, rim=ON_PLATE)]
    for direction, (colour, marker) in DIRECTIONS.items():
        links = scene.links[scene.links["direction"] == direction]
        if len(links):
            at = placed(*scene.marked(links[:MOST_MARKS]))
            at |= {"x": at["x"] + 0.5, "y": -at["y"] - 0.5}
            layers.append(marks(at, colour, marker, min(7, max(3, 0.85 * pitch)), rim="#ffffff"))
            cut = f" (top {MOST_MARKS:,} of {len(links):,})" * (len(links) > MOST_MARKS)
            layers.append(key(f"{direction} than expected{cut}", colour, marker))
    return panel(layers, frame)


def _in_blocks(cells: dict[str, Any], row_step: int, column_step: int) -> dict[str, Any]:
    summed = Edges(cells["y"] // row_step, cells["x"] // column_step, cells["count"])
    y, x, counts = summed.summed(BLOCKS_A_SIDE)
    hover = [f"{count:,}" for count in counts.tolist()]
    return {"x": x * column_step, "y": y * row_step, "count": counts, "Count": np.array(hover)}


def count_classes(largest: int) -> list[int]:
    """Return where each shade begins: at round numbers, in even steps on a logarithmic scale.

    >>> count_classes(4), count_classes(139), count_classes(13_788)
    ([1, 2, 3, 4], [1, 2, 5, 10, 20, 50], [1, 5, 20, 100, 500, 2000])
    """
    if largest <= len(SHADES):
        return list(range(1, largest + 1))
    rounds = np.outer(10 ** np.arange(len(str(largest))), [1, 2, 5]).ravel()
    wanted = np.log(largest) * np.arange(len(SHADES)) / len(SHADES)
    return np.unique(rounds[np.abs(np.log(rounds) - wanted[:, None]).argmin(axis=1)]).tolist()


def _classify(cells: dict[str, Any]) -> list[str]:
    """Give each cell the shade of its count, and return the names of the shades."""
    largest = int(cells["count"].max())
    starts = count_classes(largest)
    cells["shade"] = np.searchsorted(starts, cells["count"], side="right") - 1
    ends = pairwise([*starts, largest + 1])
    return [f"{low:,}" if high == low + 1 else f"{low:,}–{high - 1:,}" for low, high in ends]


def _shaded(
    cells: dict[str, Any],
    classes: Sequence[str],
    steps: tuple[int, int],
    shape: tuple[int, int],
    gap: float,
) -> list[Any]:
    x, y = cells["x"], cells["y"]
    right, bottom = np.minimum(x + steps[1], shape[1]), np.minimum(y + steps[0], shape[0])
    data = {"x0": x + gap, "y0": gap - bottom, "x1": right - gap, "y1": -y - gap}
    data |= {name: values for name, values in cells.items() if name[0].isupper()}
    # A table of few classes gets the darker shades, and one of 0 and 1 a single dark one.
    shades = np.linspace(len(SHADES) - 1, 0 if len(classes) > 3 else 1, len(classes))[::-1]
    layers = []
    for k, name in enumerate(classes):
        if (own := cells["shade"] == k).any():
            colour = SHADES[round(shades[k])]
            layers.append(boxes({column: each[own] for column, each in data.items()}, colour))
            layers.append(key(name, colour, rim=style.GREY))
    return layers


def _module_outlines(row_modules: np.ndarray, column_modules: np.ndarray) -> dict[str, list[int]]:
    outlines: dict[str, list[int]] = {"x0": [], "y0": [], "x1": [], "y1": []}
    for module in np.intersect1d(row_modules[row_modules > 0], column_modules):
        y, x = np.flatnonzero(row_modules == module), np.flatnonzero(column_modules == module)
        for name, value in zip(outlines, (x[0], -y[-1] - 1, x[-1] + 1, -y[0]), strict=True):
            outlines[name].append(value)
    return outlines


def _frame(
    scene: Scene,
    rows: np.ndarray,
    columns: np.ndarray,
    title: str,
    width: float,
    legend: str,
) -> tuple[Frame, float]:
    """Return a frame with names wherever they fit, and the smaller side of a cell in it."""
    row_names = scene.rows.names(rows[:200], style.LONGEST_LABEL)
    column_names = scene.columns.names(columns[:200], style.LONGEST_LABEL)
    left_of = {size: style.text_width(row_names, size) + 16 for size in range(5, 8)}

    def fit(left: float) -> tuple[float, float]:
        """Return a cell's width and height. Cells are square, unless that would hide names."""
        across = min(LARGEST_CELL, (width - left - 6) / columns.size)
        down = min(LARGEST_CELL, 0.72 * style.PAGE_HEIGHT / rows.size)
        side = min(across, down)
        if scene.rows is scene.columns:
            return side, side
        least = style.TEXT_SIZE
        return min(across, max(side, least)), min(down, max(side, least))

    for size in range(style.TEXT_SIZE, style.SMALLEST_TEXT - 1, -1):
        left = left_of[size]
        across, down = fit(left)
        if down >= size and (across >= size or fit(left_of[5])[0] < style.SMALLEST_TEXT):
            break
    if down < style.SMALLEST_TEXT:
        left = _BESIDE_NUMBERS
        across, down = fit(left)
        down = min(down, style.SMALLEST_TEXT - 0.1)
    words = scene.network.topology.traits.axes
    x = _axis(scene.columns, columns, words[1], across, size, 1)
    y = _axis(scene.rows, rows, words[0], down, size, -1)
    below = style.text_width(column_names, x.size) + 16 if x.is_turned else _BESIDE_NUMBERS - 8
    wide, high = across * columns.size, down * rows.size
    whole = min(width, max(left + wide + 6, 300 + 110 * (len(scene.links) > 0)))
    n_legend_rows = 1 + (whole < 480 and len(scene.links) > 0)
    height = high + below + _LEGEND_ROOM * n_legend_rows + 14 * bool(title) + 6
    return Frame(x, y, whole, height, title, legend, high / wide), min(across, down)


def _axis(side: Side, nodes: np.ndarray, word: str, pitch: float, size: float, sign: int) -> Axis:
    """Return an axis with each node's name or, if there is no room for them, with ranks."""
    if nodes.size < (whole := int((side.degrees > 0).sum())):
        word = f"{word} (the {nodes.size:,} strongest of {whole:,})"
    ends = sorted((-0.003 * sign * nodes.size, 1.003 * sign * nodes.size))
    if pitch >= style.SMALLEST_TEXT:
        names = side.names(nodes, style.LONGEST_LABEL)
        ticks = {sign * (k + 0.5): name for k, name in enumerate(names)}
        size = min(size, pitch)
        is_turned = sign > 0 and style.text_width(names, size) > pitch
        return Axis(ends[0], ends[1], word, ticks, size, is_turned, has_line=False)
    unit = 10 ** math.floor(math.log10(max(1, nodes.size / 6)))
    step = next(unit * factor for factor in (1, 2, 5, 10) if nodes.size <= 7 * unit * factor)
    ticks = {sign * (k - 0.5): f"{k:,}" for k in (1, *range(step, nodes.size + 1, step))}
    order = "by module and number of links" if side.modules.any() else "by number of links"
    return Axis(ends[0], ends[1], f"{word}, ranked {order}", ticks)
