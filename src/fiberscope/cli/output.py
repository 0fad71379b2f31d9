"""What commands print and write. Users' text reaches a terminal without its control codes."""

import json
import os
import re
import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import fill
from typing import Any
from unicodedata import combining, east_asian_width

from fiberscope.errors import InputError
from fiberscope.files import output_path, write_errors

FAILED, BAD_INPUT, NOT_CONVERGED, INTERRUPTED, BROKEN_PIPE = 1, 2, 3, 130, 141
WIDEST_TEXT = 100
# Control codes, line separators, and the marks that reverse the direction of text.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def add_output_options(parser: ArgumentParser, **files: str) -> None:
    """Add --json and, for each keyword, an option that names a file to write, with that help."""
    group = parser.add_argument_group("output")
    group.add_argument("--json", action="store_true", help="print the result as JSON")
    for name, text in files.items():
        group.add_argument(flag(name), metavar="PATH", help=text)
    if files:
        group.add_argument("--overwrite", action="store_true", help="replace files that exist")


def check_outputs(arguments: Namespace, **endings: Sequence[str]) -> None:
    """Refuse, before the long work, files that could not be written after it.

    Each keyword is an option that names a file, with the endings it may have; none means any.
    """
    from tempfile import TemporaryFile

    inputs = [getattr(arguments, name, None) for name in ("file", "fixed", "checkpoint")]
    inputs += getattr(arguments, "start", None) or []
    taken = {Path(os.path.realpath(os.path.expanduser(path))) for path in inputs if path}
    for name, allowed in endings.items():
        if (path := getattr(arguments, name)) is None:
            continue
        if output_path(path, overwrite=True) in taken:
            raise InputError(f"{flag(name)} names {path}, as another argument does. Rename one.")
        target = output_path(path, arguments.overwrite)
        if allowed and Path(path).suffix.lower() not in allowed:
            raise InputError(f"{flag(name)} needs a name ending in {' or '.join(allowed)}: {path}")
        with write_errors(path):
            TemporaryFile(dir=target.parent).close()
        taken.add(target)


def flag(name: str) -> str:
    """Return the flag that stands for a Python argument."""
    return "--" + name.replace("_", "-")


def print_json(record: Mapping[str, Any]) -> None:
    """Print strict JSON. It is ASCII, so no terminal can act on it."""
    print(json.dumps(record, indent=2, allow_nan=False))


def print_blocks(*blocks: str) -> None:
    """Print what `paragraphs`, `facts` and `table` return, with empty lines between."""
    print("\n\n".join(block for block in blocks if block))


def remark(text: str) -> None:
    """Print a line on standard error, where it does not mix with results."""
    print(paragraphs(text) if sys.stderr.isatty() else printable(text), file=sys.stderr)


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
