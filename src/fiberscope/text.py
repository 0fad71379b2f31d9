"""Paragraphs and tables for a terminal. Users' text reaches it without its control codes."""

import re
import shutil
from collections.abc import Mapping, Sequence
from textwrap import fill
from unicodedata import combining, east_asian_width

WIDEST_TEXT = 100
# Control codes, line separators, and the marks that reverse the direction of text.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    """Spell out the characters that a terminal would obey."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def paragraphs(*texts: str) -> str:
    """Wrap each text to the terminal, on lines of its own."""
    width = min(shutil.get_terminal_size((WIDEST_TEXT, 0)).columns, WIDEST_TEXT)
    return "\n".join(
        fill(
            printable(text),
            width,
            subsequent_indent="  ",
            break_long_words=False,
            break_on_hyphens=False,
        )
        for text in texts
    )


def facts(values: Mapping[str, object]) -> str:
    """List values beside their names."""
    return _aligned(list(values.items()), names=2)


def table(rows: Sequence[Mapping[str, object]], names: int = 1) -> str:
    """Set rows under the keys of the first. The first `names` columns are text, set flush left."""
    if not rows:
        return ""
    header = list(rows[0])
    return _aligned([header, *([row.get(key, "") for key in header] for row in rows)], names)


def _aligned(rows: Sequence[Sequence[object]], names: int) -> str:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]

    def padded(position: int, cell: str) -> str:
        gap = " " * (widths[position] - _width(cell))
        return cell + gap if position < names else gap + cell

    return "\n".join("  ".join(padded(*each) for each in enumerate(row)).rstrip() for row in cells)


def _width(text: str) -> int:
    return sum(1 + (east_asian_width(mark) in "WF") for mark in text if not combining(mark))
