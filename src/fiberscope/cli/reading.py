"""The options of every command that reads a network."""

from argparse import ArgumentParser, Namespace
from typing import Any


def add_reading_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading FILE")
    group.add_argument("--kind", choices=("directed", "bipartite"), help="default: from the labels")
    for name, role in (("source", "sources"), ("target", "targets"), ("weight", "counts")):
        group.add_argument(f"--{name}", metavar="COLUMN", help=f"the column that holds the {role}")
    group.add_argument("--sheet", help="the sheet of a workbook")
    group.add_argument(
        "--drop", action="append", metavar="LABEL", help="a row, column or node to leave out"
    )


def reading_options(arguments: Namespace) -> dict[str, Any]:
    """Return the options that were given, as arguments of `fiberscope.read`."""
    names = ("kind", "source", "target", "weight", "sheet", "drop")
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}
