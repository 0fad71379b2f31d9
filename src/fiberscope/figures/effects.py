"""Effect sizes: of a network's nodes, and of the networks of a study.

The tables here have the columns of a result's table, and `name`, `statistic` and `null`. `key`
is a number for each name.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from fiberscope.figures import style
from fiberscope.figures.layers import boxes, key, line, marks, shapes, strokes
from fiberscope.figures.panels import Axis, Frame, panel, side_by_side
from fiberscope.figures.style import GREY, INK, NULL_COLOURS, NULL_MARKERS, VERDICTS, label_text

MOST_NAMED = 110
WIDEST_LINEAR = 15  # past this SES, the axis is logarithmic away from zero
NARROWEST_PANEL = 62
SES = "Standardised effect size"
Scale = Callable[[Any], Any]


def plot_effects(table: pd.DataFrame, note: str, width: float, is_sorted: bool = True) -> Any:
    """Return a dot for each name under each null model, in a panel for each statistic.

    Names are ranked by their effect on the first statistic. `note` says how they were chosen.
    """
    statistics, nulls = list(table["statistic"].unique()), list(table["null"].unique())
    first = table[table["statistic"] == statistics[0]].groupby("key", sort=False)["ses"].mean()
    keys = pd.Index(table["key"].unique())
    if is_sorted:
        keys = first.reindex(keys).sort_values(ascending=False, kind="stable").index
    table = table.assign(y=-keys.get_indexer(table["key"]))
    names = [label_text(n) for n in table.groupby("key")["name"].first()[keys]]

    per_row = min(len(statistics), max(1, int((width - 60) // NARROWEST_PANEL)))
    n_rows = math.ceil(len(statistics) / per_row)
    per_row = math.ceil(len(statistics) / n_rows)
    if keys.size <= MOST_NAMED:
        pitch = min(10, (style.PAGE_HEIGHT - 60) / keys.size)
        size = min(style.TEXT_SIZE, pitch)
        ticks = {-float(k): name for k, name in enumerate(names)}
        y = Axis(0.3 - keys.size, 0.7, note.capitalize(), ticks, size, has_line=False)
        left = style.text_width(names, size) + 8 + 12 * bool(note)
    else:
        pitch, left = 260 / keys.size, 18
        y = Axis(-1.01 * keys.size, 0.01 * keys.size, f"All {keys.size:,}, ranked by effect", {})
    wide = min((width - left) / per_row, 200)
    panels = []
    for k, statistic in enumerate(statistics):
        part = table[table["statistic"] == statistic]
        x, scale = _ses_axis(part["ses"], "SES" if len(statistics) > 1 else SES, wide)
        rules = np.arange(0, -keys.size, -1) if keys.size <= MOST_NAMED else np.zeros(0)
        guides = {"x0": 0 * rules + x.start, "y0": rules, "x1": 0 * rules + x.end, "y1": rules}
        layers = [*_chance(scale, y), strokes(guides, GREY, 0.25, 0.35)]
        layers += _dots(part.assign(x=scale(part["ses"])), nulls, min(4.2, max(2.5, 0.7 * pitch)))
        is_first = k % per_row == 0
        own_y = y if is_first else Axis(y.start, y.end, ticks={}, has_line=False)
        whole = wide + left * is_first
        height = pitch * keys.size + 70 + 12 * (whole < 300 and len(statistics) == 1)
        has_key = k == 0 or per_row * n_rows == 1
        layers += _keys(nulls) if has_key else []
        panels.append(
            panel(
                layers,
                Frame(
                    x,
                    own_y,
                    whole,
                    height,
                    statistic,
                    data_size=(wide - 8, pitch * keys.size),
                    title_width=wide if per_row > 1 else None,
                ),
            )
        )
    return side_by_side(panels, per_row)


def plot_spread(table: pd.DataFrame, width: float) -> Any:
    """Return a row of dots for each statistic and null model, with a bar at the median."""
    nulls, statistics = list(table["null"].unique()), list(table["statistic"].unique())
    names = [label_text(each, 34) for each in statistics]
    left = style.text_width(names, style.TEXT_SIZE) + 8
    whole, lane = min(width, left + 330), 0.84 / len(nulls)
    x, scale = _ses_axis(table["ses"], SES, whole - left)
    y = Axis(0.5 - len(names), 0.5, "", {-k: n for k, n in enumerate(names)}, has_line=False)
    lanes = table["null"].map(nulls.index) - (len(nulls) - 1) / 2
    table = table.assign(x=scale(table["ses"]), y=-table["statistic"].map(statistics.index))
    table["y"] -= lane * lanes
    medians = table.groupby("y")["x"].median().dropna()
    middle, at = medians.index.to_numpy(), medians.to_numpy()
    bars = {"x0": at, "y0": middle - 0.46 * lane, "x1": at, "y1": middle + 0.46 * lane}
    # Multiples of the golden ratio scatter neighbours evenly, and alike each time.
    rank = table.groupby("y")["x"].rank(method="first")
    table["y"] += 0.7 * lane * ((0.5 + 0.618 * (rank - 1)) % 1 - 0.5)
    layers = [*_chance(scale, y), *_dots(table, nulls, 3.2), strokes(bars, INK, 1.2), *_keys(nulls)]
    return panel(layers, Frame(x, y, whole, len(names) * (14 + 14 * len(nulls)) + 48))


def plot_curve(table: pd.DataFrame, along: str, width: float) -> Any:
    """Return a statistic that varies `along` a number, over the middle 95% of each null model."""
    nulls, layers = list(table["null"].unique()), []
    table = table.assign(x=table["name"].astype(float), y=table["observed"])
    for k, (null, part) in enumerate(table.dropna(subset="q025").groupby("null", sort=False)):
        colour = NULL_COLOURS[k % len(NULL_COLOURS)] if len(nulls) > 1 else GREY
        xs, ys = np.append(part["x"], part["x"][::-1]), np.append(part["q025"], part["q975"][::-1])
        layers += [
            shapes([xs], [ys], colour, 0.3, {}),
            line(part["x"], part["median"], colour, 0.7),
        ]
        layers.append(key(f"middle 95% under {label_text(null)}", colour))
    observed = table[table["null"] == nulls[0]]
    layers.append(line(observed["x"], observed["y"], INK, 0.7))
    layers += [*_dots(observed, nulls[:1], 3.4), *_keys(nulls[:1], f"under {label_text(nulls[0])}")]
    x = Axis(*_padded(table["x"]), along.capitalize())
    y = Axis(*_padded(table[["y", "q025", "q975"]]), table["statistic"].iloc[0])
    return panel(layers, Frame(x, y, min(width, 330), 200))


def _padded(values: Any) -> tuple[float, float]:
    finite = np.asarray(values, float)[np.isfinite(np.asarray(values, float))]
    low, high = (finite.min(), finite.max()) if finite.size else (0, 1)
    padding = (high - low) / 20 or 0.5
    return float(low - padding), float(high + padding)


def _ses_axis(ses: pd.Series, title: str, room: float) -> tuple[Axis, Scale]:
    """Return an axis that shows every effect and the range of chance, with its transformation."""
    finite = np.append(ses[np.isfinite(ses)], [-3, 3])
    if np.abs(finite).max() <= WIDEST_LINEAR:
        return Axis(*_padded(finite), title), lambda values: values

    def scale(values: Any) -> Any:
        return np.arcsinh(values / 2)

    start, end = _padded(scale(finite))
    ticks: dict[float, str] = {}
    taken: list[tuple[float, float]] = []
    for size in (0, *(10**power for power in range(1, 10)), 2, 5, 50, 20):
        for value in dict.fromkeys((size, -size)):
            at, text = float(scale(value)), f"{value:,}".replace("-", "−")
            half = (end - start) * (style.text_width([text], style.TEXT_SIZE) + 5) / 2 / (room - 8)
            if start <= at <= end and all(abs(at - x) >= half + other for x, other in taken):
                ticks[at] = text
                taken.append((at, half))
    return Axis(start, end, f"{title} (asinh scale)", dict(sorted(ticks.items()))), scale


def _chance(scale: Scale, y: Axis) -> list[Any]:
    """Return a band from −2 to 2, where most effects fall by chance, and the line of none."""
    band = {"x0": [scale(-2)], "y0": [y.start], "x1": [scale(2)], "y1": [y.end]}
    zero = {"x0": [0], "y0": [y.start], "x1": [0], "y1": [y.end]}
    return [boxes(band, GREY, alpha=0.16), strokes(zero, GREY, 0.5)]


def _dots(table: pd.DataFrame, nulls: list[str], size: float) -> list[Any]:
    """One null model is coloured by verdict; several by model, and filled where significant."""
    layers, table = [], table[np.isfinite(table["x"]) & np.isfinite(table["y"])]
    verdicts = table["status"].where(table["status"].isin(list(VERDICTS)), "")
    for (verdict, null), part in table.groupby([verdicts, "null"]):
        colour, marker = VERDICTS.get(verdict, (GREY, "circle"))
        if len(nulls) > 1:
            colour, marker = _null_look(nulls.index(null))
        data = {"x": part["x"], "y": part["y"], "Name": [label_text(n, 80) for n in part["name"]]}
        data |= {"Null": [label_text(null)] * len(part)} if len(nulls) > 1 else {}
        for title, column in (("Observed", "observed"), ("Null mean", "mean"), ("SES", "ses")):
            data[title] = [f"{value:.4g}" for value in part[column]]
        scaled = size * (1.15 if "triangle" in marker else 0.9)
        layers.append(marks(data, colour, marker, scaled, is_open=not verdict))
    return layers


def _null_look(position: int) -> tuple[str, str]:
    return NULL_COLOURS[position % len(NULL_COLOURS)], NULL_MARKERS[position % len(NULL_MARKERS)]


def _keys(nulls: list[str], than: str = "expected") -> list[Any]:
    if len(nulls) > 1:
        keys = [key(label_text(null), *_null_look(k)) for k, null in enumerate(nulls)]
    else:
        keys = [key(f"{verdict} than {than}", *look) for verdict, look in VERDICTS.items()]
    return [*keys, key("not significant", GREY, "circle", is_open=True)]
