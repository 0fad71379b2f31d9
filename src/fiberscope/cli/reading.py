"""The options of every command that reads a network."""

from __future__ import annotations

import sys
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from fiberscope.cli.messages import with_flags
from fiberscope.cli.options import given, model_options, whole
from fiberscope.cli.output import flag, remark
from fiberscope.errors import InputError

if TYPE_CHECKING:
    from fiberscope.model import Model, Network

READING_OPTIONS = (
    *("kind", "source", "target", "weight", "sheet", "drop", "layout", "header", "row_labels"),
    *("skip", "totals", "missing_as_zero", "delimiter", "decimal", "encoding", "format"),
    *("nodes", "similar_labels", "relation"),
)
FILE_HELP = "an edge list, a matrix or a graph file; - reads standard input"


def add_reading_options(parser: ArgumentParser) -> None:
    """Add the flags that say how to read FILE, and PAIRS if the command has --fixed."""
    group = parser.add_argument_group("reading FILE", "Needed only where FILE leaves it open.")
    _add_flags(group.add_argument)
    if "--fixed" not in parser._option_string_actions:
        return

    def add_for_pairs(name: str, **settings: Any) -> None:
        start = "--no-" if name.startswith("--no-") else "--"
        if "dest" in settings:
            settings["dest"] = f"fixed_{settings['dest']}"
        settings["help"] = SUPPRESS
        group.add_argument(name.replace(start, f"{start}fixed-", 1), **settings)

    _add_flags(add_for_pairs)
    add_for_pairs("--forbidden", type=int, choices=(0, 1))


def _add_flags(add: Callable[..., object]) -> None:
    add("--kind", choices=("directed", "bipartite"), help="default: from the labels")
    for name, role in (("source", "sources"), ("target", "targets"), ("weight", "counts")):
        add(f"--{name}", metavar="COLUMN", help=f"the {role}, by name or by position from 0")
    add("--no-weight", dest="weight", action="store_const", const=False, help="each row counts 1")
    add("--sheet", help="the sheet of a workbook, by name or by position from 0")
    add("--drop", action="append", metavar="LABEL", help="a row, column or node to leave out")
    add("--nodes", action="append", metavar="LABEL", help="a row or column that is a node")
    add("--similar-labels", choices=("merge", "keep"), help="labels such as Apis and apis")
    add("--relation", help="the relation of a Pajek file, by name or number")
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
    """Read FILE as the options say."""
    from fiberscope.io import read

    network = read(file_of(arguments), **reading_options(arguments))
    return network.without_loops() if getattr(arguments, "drop_loops", False) else network


def read_pairs(network: Network, arguments: Namespace) -> list[tuple[Any, Any, int]] | None:
    """Read PAIRS, if it is given, and say what was left out of it."""
    from fiberscope.io.pairs import pairs_of
    from fiberscope.io.reading import Reading

    flags = given(arguments, *(f"fixed_{name}" for name in (*READING_OPTIONS, "forbidden")))
    if arguments.fixed is None:
        for name in flags:
            raise InputError(f"{flag(name)} says how to read --fixed PAIRS, but none is given.")
        return None
    options = {name.removeprefix("fixed_"): value for name, value in flags.items()}
    try:
        pairs = pairs_of(arguments.fixed, network, options, reading := Reading())
    except InputError as error:
        raise InputError(f"In the file of pairs: {with_flags(error, 'fixed_')}") from error
    for note in reading.left_out:
        remark(f"In the file of pairs: {note}")
    return pairs


def model_of(network: Network, arguments: Namespace) -> Model:
    """Return the model that the options and PAIRS ask for."""
    from fiberscope.model import Model

    options = model_options(arguments)
    return Model.from_network(network, fixed=read_pairs(network, arguments), **options)
