"""What commands print and write."""

import io
import json
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

from fiberscope.errors import InputError
from fiberscope.files import node_list_path, output_path, write_errors
from fiberscope.tables import write_csv
from fiberscope.text import paragraphs, printable

FAILED, BAD_INPUT, NOT_CONVERGED, INTERRUPTED, BROKEN_PIPE = 1, 2, 3, 130, 141


def set_encoding(stream: TextIO) -> None:
    """Write UTF-8 to a file or a pipe, unless the user has chosen an encoding.

    Python would use the locale's, and that of Windows has no R̂ or H2′. What a terminal or the
    chosen encoding cannot show is spelled out.
    """
    if isinstance(stream, io.TextIOWrapper):
        is_chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
        stream.reconfigure(encoding=None if is_chosen else "utf-8", errors="backslashreplace")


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

    names = ("file", "fixed", "cost", "coordinates", "checkpoint")
    inputs = [getattr(arguments, name, None) for name in names]
    inputs += [*(getattr(arguments, "start", None) or ()), *getattr(arguments, "more_files", ())]
    taken = {Path(os.path.realpath(os.path.expanduser(path))) for path in inputs if path}
    outputs = [(name, getattr(arguments, name), allowed) for name, allowed in endings.items()]
    if "export" in endings and arguments.export:
        outputs.append(("export", node_list_path(arguments.export), ()))
    for name, path, allowed in outputs:
        if path is None:
            continue
        if output_path(path, overwrite=True) in taken:
            raise InputError(f"{flag(name)} names {path}, as another argument does. Rename one.")
        target = output_path(path, arguments.overwrite)
        if allowed and Path(path).suffix.lower() not in allowed:
            raise InputError(f"{flag(name)} needs a name ending in {' or '.join(allowed)}: {path}")
        with write_errors(path):
            TemporaryFile(dir=target.parent).close()
        taken.add(target)


def write_table(table: Any, path: str, overwrite: bool) -> None:
    """Write a DataFrame as CSV, and say so."""
    write_csv(table, path, overwrite)
    remark(f"Wrote {path}")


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
