"""The cells between the strongest nodes, as a map that explains each one on hover."""

from typing import Any

import numpy as np
from markupsafe import Markup

from fiberscope.inference.report import NullResult
from fiberscope.inference.wording import figure, probability
from fiberscope.ui.components.markup import html, join
from fiberscope.ui.components.palette import HEAT

MEASURES = {"mean": "Null mean", "occupancy": "Occupancy", "p_two_sided": "p two-sided"}
MOST_ROWS, MOST_COLUMNS = 20, 30
SIDE, LETTER, LONGEST_LABEL = 14, 5.6, 18


def cell_map(result: NullResult, measure: str) -> Markup:
    """Return the map coloured by one of `MEASURES`, with its key."""
    model, cells = result.model, result.cells
    assert cells is not None
    rows = np.argsort(-model.row_sums, kind="stable")[:MOST_ROWS]
    columns = np.argsort(-model.column_sums, kind="stable")[:MOST_COLUMNS]
    frame = cells.among(rows, columns)
    if frame.empty:
        return Markup()
    values = frame[measure].to_numpy()
    if measure == "mean":
        most = max(values.max(), 1)
        shades, ends = np.log1p(values) / np.log1p(most), ("0", f"{figure(most, 3)}, log scale")
    elif measure == "occupancy":
        shades, ends = values, ("0%", "100%")
    else:
        least = min(cells.smallest_p, 0.5)
        shades, ends = np.log(values) / np.log(least), ("1", f"{probability(least)}, log scale")
    colours = (HEAT[round(shade * (len(HEAT) - 1))] for shade in shades.clip(0, 1))
    parts = list(map(_square, frame.to_dict("records"), colours))
    for k, row in enumerate(rows):
        place = f"translate(-4 {SIDE * k + 10})"
        parts.append(_label(model.row_labels[row], place, "end"))
    for k, column in enumerate(columns):
        place = f"translate({SIDE * k + 10} -4) rotate(-90)"
        parts.append(_label(model.column_labels[column], place, "start"))
    left, top = _room(model.row_labels, rows), _room(model.column_labels, columns)
    frame_size = f"{-left} {-top} {left + SIDE * columns.size} {top + SIDE * rows.size}"
    return html(
        '<svg class="map" viewBox="{}" font-size="9.5" role="img" aria-label="{} of each '
        'cell">{}</svg><div class="scale">{}<i style="background:linear-gradient(to right,{})"></i>'
        '{}</div><p class="soft">The strongest {} sources (rows) and {} targets. A dot marks an '
        "observed edge, and a blank a cell that is not tested.</p>",
        *(frame_size, MEASURES[measure], join(parts)),
        *(ends[0], ",".join(HEAT[::51]), ends[1], rows.size, columns.size),
    )


def _square(cell: Any, colour: str) -> Markup:
    x, y = SIDE * cell["column"], SIDE * cell["row"]
    story = (
        f"{str(cell['source'])[:80]} → {str(cell['target'])[:80]}: observed {cell['observed']:,}, "
        f"null mean {figure(cell['mean'], 3)}, occupancy {cell['occupancy']:.1%}, "
        f"p = {probability(cell['p_two_sided'])}, q = {probability(cell['q'])}"
    )
    square = '<rect x="{0}" y="{1}" width="{2}" height="{2}" fill="{3}" data-help="{4}"/>'
    dot = html('<circle cx="{}" cy="{}" r="1.8"/>', x + (SIDE - 1) / 2, y + (SIDE - 1) / 2)
    return html(square, x, y, SIDE - 1, colour, story) + (dot if cell["observed"] else "")


def _room(labels: Any, shown: np.ndarray) -> int:
    return round(12 + LETTER * min(LONGEST_LABEL, max(len(str(labels[k])) for k in shown)))


def _label(label: object, place: str, anchor: str) -> Markup:
    text = str(label)
    text = text if len(text) <= LONGEST_LABEL else f"{text[: LONGEST_LABEL - 1]}…"
    return html('<text transform="{}" text-anchor="{}">{}</text>', place, anchor, text)
