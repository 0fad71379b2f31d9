"""The options of every command that reads a network."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import TYPE_CHECKING, Any

from fiberscope.cli.messages import with_flags
from fiberscope.cli.options import READING_OPTIONS, given, whole

if TYPE_CHECKING:
    from fiberscope.model import Network

FILE_HELP = "an edge list, a matrix or a graph file; - reads standard input"


def add_reading_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading FILE", "Each corrects a guess of the reader.")
    add = group.add_argument
    add("--kind", choices=("directed", "bipartite"), help="default: from the labels")
    for name, role in (("source", "sources"), ("target", "targets"), ("weight", "counts")):
        add(f"--{name}", metavar="COLUMN", help=f"the {role}, by name or by position from 0")
    add("--no-weight", dest="weight", action="store_const", const=False, help="each row counts 1")
    add("--sheet", help="the sheet of a workbook, by name or by position from 0")
    add("--drop", action="append", metavar="LABEL", help="a row, column or node to leave out")
    add("--layout", choices=("edges", "matrix"), help="an edge list or a matrix")
    add("--header", action=BooleanOptionalAction, help="whether the first row holds labels")
    add("--row-labels", action=BooleanOptionalAction, help="whether a matrix's first column does")
    add("--skip", type=whole, metavar="N", help="the number of lines above the table")
    add("--no-totals", dest="totals", action="store_const", const=False, help="totals are data")
    add("--missing-as-zero", action="store_const", const=True, help="empty and NA counts are 0")
    add("--delimiter", metavar="CHARACTER", help="one character, tab or whitespace")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark: . or ,")
    add("--encoding", help="such as cp1252")
    add(
        "--format",
        choices=("text", "xlsx", "pajek", "graphml", "gml", "mtx"),
        metavar="FORMAT",
        help="%(choices)s",
    )


def reading_options(arguments: Namespace) -> dict[str, Any]:
    """Return the options that were given, as arguments of `fiberscope.read`."""
    return given(arguments, *READING_OPTIONS)


def file_of(arguments: Namespace) -> Any:
    """Return what FILE stands for, as `fiberscope.read` takes it."""
    return sys.stdin.buffer if arguments.file == "-" else arguments.file


def read_network(arguments: Namespace) -> Network:
    """Read FILE as the options say. The network's notes advise flags."""
    from dataclasses import replace

    from fiberscope.io import read

    network = read(file_of(arguments), **reading_options(arguments))
    if getattr(arguments, "drop_loops", False):
        network = network.without_loops()
    return replace(network, notes=tuple(map(with_flags, network.notes)))
