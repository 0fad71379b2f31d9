"""A null distribution as inline SVG, with the observed value marked."""

import math
from collections.abc import Iterable
from html import escape

import numpy as np

from fiberscope.inference.findings import Finding
from fiberscope.inference.wording import digits_to_resolve, figure

WIDTH, HEIGHT, MARGIN = 360, 150, 14
TOP, BASE = 30, 126
NARROWEST_BAR, MOST_BARS = 3.0, 36
# A page may set these variables. The fallbacks show on light and on dark.
BAR, MARK = "var(--bar,#5b8fc7)", "var(--mark,#d9531e)"


def shared_range(findings: Iterable[Finding]) -> tuple[float, float]:
    """Return an axis that shows all these null values and observed ones."""
    values = np.concatenate([np.append(each.null, each.observed) for each in findings])
    values = values[np.isfinite(values)]
    if not values.size:
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    is_point = high - low <= 1e-12 * max(high, -low)
    padding = (abs(high) / 10 or 1.0) if is_point else (high - low) / 14
    return low - padding, high + padding


def histogram(finding: Finding, axis: tuple[float, float] | None = None) -> str:
    """Return the picture. Its text takes the colour of the text around it."""
    low, high = axis or shared_range([finding])
    scale = (WIDTH - 2 * MARGIN) / (high - low)

    def x_of(value: float) -> float:
        return min(max(MARGIN + (value - low) * scale, MARGIN), WIDTH - MARGIN)

    parts = []
    null = finding.null[np.isfinite(finding.null)]
    if null.size:
        lefts, width, counts = _bars((null - low) * scale + MARGIN)
        # A single draw in a tail matters, so no bar is too low to see.
        heights = np.maximum(counts / counts.max() * (BASE - TOP), 1.5)
        gap = min(1.0, width / 6)
        outline = "".join(
            f"M{left + gap / 2:.1f} {BASE}v-{height:.1f}h{width - gap:.1f}V{BASE}z"
            for left, height in zip(lefts, heights, strict=True)
        )
        parts.append(f'<path d="{outline}" style="fill:{BAR}"/>')

    else:
        parts.append(_text(WIDTH / 2, BASE - 40, "no finite null values", "fill:currentColor"))

    ticks, digits = _ticks(low, high)
    ticks = ticks if null.size or math.isfinite(finding.observed) else ticks[:0]
    marks = "".join(f"M{x_of(tick):.1f} {BASE}v4" for tick in ticks)
    parts.append(
        f'<path d="M{MARGIN} {BASE}H{WIDTH - MARGIN}{marks}" stroke="currentColor" opacity=".45"/>'
    )
    parts += [
        _text(x_of(tick), BASE + 17, figure(tick, digits), "opacity:.75;fill:currentColor")
        for tick in ticks
    ]
    shown = finding.shown()
    if not math.isnan(finding.observed):
        x = x_of(finding.observed)
        parts += [
            f'<path d="M{x:.1f} {TOP - 10}V{BASE}" style="stroke:{MARK};stroke-width:2"/>',
            _text(x, TOP - 15, f"observed {shown['Observed']}", f"font-weight:600;fill:{MARK}"),
        ]
    summary = (
        f"{finding.statistic.title} in {finding.n:,} null networks: middle 95% "
        f"{shown['Middle 95%']}, observed {shown['Observed']}"
    )
    return (
        f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" role="img" font-size="12" '
        f'text-anchor="middle" style="max-width:100%;height:auto"><title>{escape(summary)}</title>'
        f"{''.join(parts)}</svg>"
    )


def _text(x: float, y: float, text: str, style: str) -> str:
    half = 4 * len(text)  # generous, since the font is the reader's
    if not half <= x <= WIDTH - half:
        x, anchor = (0, "start") if x < half else (WIDTH, "end")
        style += f";text-anchor:{anchor}"
    return f'<text x="{x:.1f}" y="{y}" style="{style}">{escape(text)}</text>'


def _bars(x: np.ndarray) -> tuple[np.ndarray, float, np.ndarray]:
    """Return the left edges, the width and the counts of the bars, for values in pixels."""
    distinct = np.unique(x.round(6))
    if distinct.size == 1:
        return distinct - 7, 14.0, np.array([x.size])
    span, step = distinct[-1] - distinct[0], float(np.diff(distinct).min())
    width = max(span / min(MOST_BARS, max(8, math.sqrt(x.size))), NARROWEST_BAR)
    if step >= width:
        _, counts = np.unique(x.round(6), return_counts=True)
        return distinct - min(step, 18) / 2, min(step, 18), counts
    # Bars that hold equally many of a lattice's points show no false comb.
    width = math.ceil(width / step) * step
    first = distinct[0] - step / 2
    bars, counts = np.unique((x - first) // width, return_counts=True)
    return first + bars * width, width, counts


def _ticks(low: float, high: float) -> tuple[np.ndarray, int]:
    """Return round values on the axis, and the digits that tell them apart."""
    digits = digits_to_resolve(max(high, -low), high - low)
    least = (high - low) / (6 if len(figure(max(high, -low), digits)) <= 7 else 3.5)
    unit = 10.0 ** math.floor(math.log10(least))
    step = next(unit * factor for factor in (1, 2, 2.5, 5, 10) if unit * factor >= least)
    return np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step, digits + 1
