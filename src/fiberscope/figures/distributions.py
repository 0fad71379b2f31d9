"""A statistic's null distributions, with the observed value marked."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from fiberscope.figures import style
from fiberscope.figures.layers import boxes, key, strokes, words
from fiberscope.figures.panels import Axis, Frame, panel, side_by_side
from fiberscope.figures.style import INK, NULL_COLOURS, label_text

PANEL_WIDTH, PANEL_HEIGHT = 170, 112
MOST_BARS, BARS_ON_THE_AXIS = 30, 110
# A single draw in a tail matters, so no bar is lower than this share of the highest.
LOWEST_BAR = 0.012


class Distribution(NamedTuple):
    """`nulls` has the values in the draws of each null model, and `shown` is the observed one."""

    title: str
    observed: float
    shown: str
    nulls: Mapping[str, np.ndarray]


def plot_distributions(distributions: Sequence[Distribution], width: float) -> Any:
    """Return a panel for each statistic, lettered if there are several."""
    n = len(distributions)
    columns = min(n, max(1, int(width // PANEL_WIDTH)))
    columns = math.ceil(n / math.ceil(n / columns))
    wide = min(width / columns, 1.45 * PANEL_WIDTH)
    high = PANEL_HEIGHT * (wide / PANEL_WIDTH) ** 0.5 + 8 * (len(distributions[0].nulls) > 1)
    panels = [
        _panel(each, wide, high, chr(ord("a") + k) if 1 < n <= 26 else "")
        for k, each in enumerate(distributions)
    ]
    return side_by_side(panels, columns)


def _panel(distribution: Distribution, wide: float, high: float, letter: str) -> Any:
    title, observed, shown, nulls = distribution
    finite = {null: values[np.isfinite(values)] for null, values in nulls.items()}
    start, end = _span(np.concatenate([*finite.values(), [observed]]))
    pooled = np.concatenate(list(finite.values()))
    spread = max((np.ptp(values) for values in finite.values() if values.size), default=0)
    first, width, thickness = _bins(pooled, spread, max(map(len, finite.values())), end - start)
    bars = {
        null: np.unique((values - first) // width, return_counts=True)
        for null, values in finite.items()
    }
    tallest = max(int(counts.max(initial=1)) for _, counts in bars.values())
    layers = []
    for k, (null, (bins, counts)) in enumerate(bars.items()):
        colour, middles = NULL_COLOURS[k % len(NULL_COLOURS)], first + (bins + 0.5) * width
        data = {"x0": middles - thickness / 2, "y0": 0 * counts, "x1": middles + thickness / 2}
        data |= {"y1": np.maximum(counts, LOWEST_BAR * tallest), "Draws": counts}
        layers.append(boxes(data, colour, alpha=0.7 if len(nulls) > 1 else 0.8))
        layers += [key(label_text(null), colour)] if len(nulls) > 1 else []
    note, at = "no finite values in the draws", (start + end) / 2
    if not pooled.size:
        layers.append(words({"x": [at], "y": [tallest / 2], "text": [note]}, 6, "center"))
    if not math.isnan(observed):
        at, text = min(max(observed, start), end), f"observed {shown}"
        layers.append(strokes({"x0": [at], "y0": [0], "x1": [at], "y1": [1.06 * tallest]}, INK, 1))
        share, half = (at - start) / (end - start), style.text_width([text], 7) / 2 / (wide - 40)
        align = "center" if half < share < 1 - half else "left" if share < 0.5 else "right"
        layers.append(words({"x": [at], "y": [1.14 * tallest], "text": [text]}, 7, align))
    x, y = Axis(start, end, label_text(title, int(wide / 4))), Axis(0, 1.22 * tallest, "Draws")
    return panel(layers, Frame(x, y, wide, high, letter, "Null model" * (len(nulls) > 1)))


def _span(values: np.ndarray) -> tuple[float, float]:
    values = values[np.isfinite(values)]
    if not values.size:
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    is_point = high - low <= 1e-12 * max(high, -low)
    padding = (abs(high) / 10 or 1.0) if is_point else (high - low) / 14
    return low - padding, high + padding


def _bins(values: np.ndarray, spread: float, n: int, axis: float) -> tuple[float, float, float]:
    """Return where the first bin begins, the bins' width, and that of the bars drawn in them."""
    width = max(spread / min(MOST_BARS, max(8, math.sqrt(n))), axis / BARS_ON_THE_AXIS)
    if not values.size:
        return 0.0, width, width
    gaps = np.diff(np.unique(values))
    step = gaps[gaps > 1e-9 * axis].min(initial=axis)
    # Bins that hold equally many of a lattice's points show no false comb.
    width = math.ceil(width / step) * step
    return float(values.min() - step / 2), width, min(width, axis / 14)
