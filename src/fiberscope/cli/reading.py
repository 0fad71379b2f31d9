"""The options of every command that reads a network."""

from __future__ import annotations

import sys
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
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
    *("nodes", "similar_labels", "relation", "directions"),
)
# Files that say more about FILE's nodes, by their option, and what they hold.
SIDE_FILES = {"fixed": "pairs", "cost": "costs", "coordinates": "coordinates"}
FILE_HELP = "an edge list, a matrix or a graph file; - reads standard input"


def add_reading_options(parser: ArgumentParser) -> None:
    """Add the flags that say how to read FILE, and each of `SIDE_FILES` that the command takes."""
    group = parser.add_argument_group("reading FILE", "Needed only where FILE leaves it open.")
    _add_flags(group.add_argument)

    def add_for(side: str, name: str, **settings: Any) -> None:
        start = "--no-" if name.startswith("--no-") else "--"
        if "dest" in settings:
            settings["dest"] = f"{side}_{settings['dest']}"
        settings["help"] = SUPPRESS
        group.add_argument(name.replace(start, f"{start}{side}-", 1), **settings)

    taken = [side for side in SIDE_FILES if flag(side) in parser._option_string_actions]
    for side in taken:
        _add_flags(partial(add_for, side))
    if "fixed" in taken:
        add_for("fixed", "--forbidden", type=int, choices=(0, 1))


def _add_flags(add: Callable[..., object]) -> None:
    add("--kind", choices=("directed", "undirected", "bipartite"), help="default: as FILE shows")
    add(
        "--directions",
        choices=("sum", "same"),
        help="whether an undirected pair that is listed both ways has two counts, or one twice",
    )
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


def side_options(arguments: Namespace, side: str) -> dict[str, Any]:
    """Return the options that were given for one of `SIDE_FILES`, if it was."""
    names = (f"{side}_{name}" for name in (*READING_OPTIONS, "forbidden"))
    flags = given(arguments, *(name for name in names if name in arguments))
    if getattr(arguments, side, None) is None:
        for name in flags:
            raise InputError(f"{flag(name)} says how to read {flag(side)}, but none is given.")
    return {name.removeprefix(f"{side}_"): value for name, value in flags.items()}


@contextmanager
def naming_the_file(side: str) -> Iterator[None]:
    """Say which file an error is in, and word its remedies as that file's flags."""
    try:
        yield
    except InputError as error:
        message = with_flags(error, f"{side}_")
        raise InputError(f"In the file of {SIDE_FILES[side]}: {message}") from error


def read_side_file(side: str, network: Network, arguments: Namespace) -> Any:
    """Read one of `SIDE_FILES`, if it is given, and say what was left out of it."""
    from fiberscope.io.reading import Reading
    from fiberscope.io.side_files import SIDE_READERS

    options, reading = side_options(arguments, side), Reading()
    if (path := getattr(arguments, side, None)) is None:
        return None
    with naming_the_file(side):
        content = SIDE_READERS[side].read(path, network, options, reading)
    for note in reading.left_out:
        remark(f"In the file of {SIDE_FILES[side]}: {note}")
    return content


def model_files(network: Network, arguments: Namespace) -> dict[str, Any]:
    """Return what the given `SIDE_FILES` hold, as arguments of `Model.from_network`."""
    contents = {side: read_side_file(side, network, arguments) for side in SIDE_FILES}
    return {side: content for side, content in contents.items() if content is not None}


def model_of(network: Network, arguments: Namespace) -> Model:
    """Return the model that the options and their files ask for."""
    from fiberscope.model import Model

    return Model.from_network(
        network, **model_options(arguments), **model_files(network, arguments)
    )
