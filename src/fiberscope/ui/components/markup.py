"""Pieces of HTML for a Readout. Every plain string is escaped, so users' text stays text."""

import math
from collections.abc import Iterable, Sequence

from markupsafe import Markup

from fiberscope.ui.components.glossary import GLOSSARY

MARKS = {"good": "✓", "bad": "✕", "neutral": "•", "unknown": "…"}


def html(template: str, *parts: object, **named: object) -> Markup:
    """Fill in a template as `str.format` does, escaping whatever is not already markup."""
    return Markup(template).format(*parts, **named)


def join(parts: Iterable[object], separator: str = "") -> Markup:
    """Concatenate, escaping whatever is not already markup."""
    return Markup(separator).join(parts)  # type: ignore[arg-type]


def term(name: str, shown: str | None = None) -> Markup:
    """Return a glossary term that explains itself on hover and on focus."""
    return hint(shown or name, GLOSSARY[name])


def hint(text: object, meaning: str) -> Markup:
    """Return words that explain themselves on hover and on focus."""
    return html(
        '<span class="term" tabindex="0" data-help="{0}" aria-description="{0}">{1}</span>',
        meaning,
        text,
    )


def soft(text: object) -> Markup:
    return html('<p class="soft">{}</p>', text)


def notice(text: object, tone: str = "bad") -> Markup:
    role = "alert" if tone == "bad" else "note"
    return html('<div class="notice {}" role="{}">{}</div>', tone, role, text)


def badge(tone: str, text: str) -> Markup:
    """Return a verdict in three ways at once: a mark, words and a colour."""
    return html(
        '<span class="badge {}"><b aria-hidden="true">{}</b> {}</span>', tone, MARKS[tone], text
    )


def heading(title: object, aside: object = "") -> Markup:
    """Return a card's title, with a figure or a badge at its right."""
    return html('<header><h2>{}</h2><span class="aside">{}</span></header>', title, aside)


def box(name: str, *parts: object) -> Markup:
    """Return a card made of markup alone. Tests find it by `data-card`."""
    return html('<section class="box" data-card="{}">{}</section>', name, join(parts))


def table(head: Sequence[object], rows: Iterable[Sequence[object]]) -> Markup:
    """Return a compact table whose first column names the rows."""
    body = join(html("<tr>{}</tr>", join(html("<td>{}</td>", c) for c in row)) for row in rows)
    return html("<table><tr>{}</tr>{}</table>", join(html("<th>{}</th>", c) for c in head), body)


def legend(entries: Iterable[tuple[object, str]], style: str = "line") -> Markup:
    """Return a key from (name, colour) pairs. The style is "line" or "patch"."""
    keys = (
        html('<span><i class="{}" style="background:{}"></i>{}</span>', style, colour, name)
        for name, colour in entries
    )
    return html('<div class="legend">{}</div>', join(keys))


def colour_scale(colours: Sequence[str], least: object, most: object) -> Markup:
    scale = '<div class="scale">{}<i style="background:linear-gradient(90deg,{})"></i>{}</div>'
    return html(scale, least, ",".join(colours[:: len(colours) // 5]), most)


def share_bar(parts: Sequence[tuple[str, float, str]]) -> Markup:
    """Return a bar split among (name, count, colour) parts, with each share in words below."""
    whole = sum(count for _, count, _ in parts) or math.nan
    slices = (html('<i style="flex:{:.3f};background:{}"></i>', n / whole, c) for _, n, c in parts)
    keys = ((html("{} <b>{}</b>", name, percent(n / whole)), colour) for name, n, colour in parts)
    return html('<div class="bar">{}</div>{}', join(slices), legend(keys, "patch"))


def progress_bar(share: float | None = None) -> Markup:
    """Return a bar filled to a share, or one that keeps moving if the end is unknown."""
    filled = "" if share is None else html(' style="width:{:.0%}"', share)
    return html('<span class="progress" role="progressbar"><i{}></i></span>', filled)


def dialog(label: str, title: str, content: object) -> Markup:
    """Return a button that opens content above the page. Escape closes it."""
    return html(
        '<button popovertarget="{0}">{0}</button><div class="dialog" id="{0}" popover>{1}{2}</div>',
        label,
        heading(title, html('<button popovertarget="{}">Close</button>', label)),
        content,
    )


def code_block(code: str) -> Markup:
    return html("<pre>{}</pre><button data-copy>Copy</button>", code)


def glossary_list() -> Markup:
    entries = (html("<dt>{}</dt><dd>{}</dd>", *entry) for entry in GLOSSARY.items())
    return html("<dl>{}</dl>", join(entries))


def percent(share: float) -> str:
    """Return a share in percent, never rounding a small one to zero."""
    if math.isnan(share):
        return "–"
    if 0 < share < 0.001:
        return "<0.1%"
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"


def compact(number: float) -> str:
    """Return a number in about three digits, as in 0.25, 840 or 12.5M."""
    if not math.isfinite(number):
        return "–" if math.isnan(number) else "∞"
    for size, suffix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(number) >= 0.9995 * size:
            return f"{number / size:.3g}{suffix}"
    return f"{number:.3g}"
