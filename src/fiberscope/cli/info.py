"""Show how a file is understood, or describe a saved run."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fiberscope.cli.messages import with_flags
from fiberscope.cli.options import add_cost_files, given
from fiberscope.cli.output import (
    add_output_options,
    flag,
    print_blocks,
    print_json,
)
from fiberscope.cli.reading import (
    FILE_HELP,
    add_reading_options,
    file_of,
    model_files,
    reading_options,
)
from fiberscope.cli.runs import describe_run
from fiberscope.errors import InputError, listed
from fiberscope.io.formats.foreign import BIOM, SIGNATURE_BYTES
from fiberscope.text import facts, paragraphs, table

if TYPE_CHECKING:
    from fiberscope.io import Reading
    from fiberscope.model import Network

EXAMPLES = (
    "visits.csv",
    "survey.xlsx --sheet 2024 --drop Hours",
    "trips.csv --coordinates zones.csv",
    "run.nc",
)
SHOWN_NODES, SHOWN_ROWS, SHOWN_COLUMNS, CELL_WIDTH = 5, 6, 5, 16


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=f"a saved run, or {FILE_HELP}")
    add_cost_files(parser.add_argument_group("costs to check against FILE"))
    add_output_options(parser)
    add_reading_options(parser)


def run(arguments: Namespace) -> None:
    if _is_saved_run(arguments.file):
        _show_run(arguments)
        return
    from fiberscope.io import examine

    reading = examine(file_of(arguments), **reading_options(arguments))
    reading.advice = [*map(with_flags, reading.advice)]
    told = paragraphs(*reading.notes, *reading.advice)
    cost = _cost(reading.network, arguments) if reading.network else {}
    if arguments.json:
        error = {"error": reading.error and with_flags(reading.error)}
        print_json(reading.to_dict() | cost | error)
    elif reading.network is not None:
        nodes = _nodes(reading.network)
        mean = {"Mean cost": "{mean_cost:,.6g} ({cost})".format(**cost)} if cost else {}
        print_blocks(facts(reading.facts() | mean), paragraphs(*nodes), told)
    elif reading.format:
        print_blocks(facts(reading.facts()), _preview(reading), told)
    if reading.error:
        raise reading.error


def _cost(network: Network, arguments: Namespace) -> dict[str, Any]:
    """Check the costs as a model would, and return what they are and their observed mean."""
    from fiberscope.model import Model

    files = model_files(network, arguments)
    costs = Model.from_network(network, **files).costs if files else None
    return {"cost": str(costs), "mean_cost": costs.mean(network)} if costs else {}


def _is_saved_run(name: str) -> bool:
    path = Path(name)
    try:
        # Looking into a pipe would use up what the reader needs.
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(SIGNATURE_BYTES)
        return start.startswith(b"\x89HDF") and not (path.suffix == ".biom" or BIOM.match(start))
    except OSError:
        return False  # the reader says why


def _show_run(arguments: Namespace) -> None:
    from fiberscope.sampling import load

    for name in reading_options(arguments) | given(arguments, "cost", "coordinates"):
        raise InputError(f"{flag(name)} does not apply to a saved run. Leave it out.")
    saved = load(arguments.file)
    has_draws = saved.blocks is not None
    if arguments.json:
        print_json({"format": "run", "has_draws": has_draws, **saved.to_dict()})
    else:
        held = "with its draws" if has_draws else "without its draws"
        heading = paragraphs(f"A run saved by fiberscope {saved.version}, {held}.")
        print_blocks(heading, *describe_run(saved))


def _nodes(network: Network) -> list[str]:
    """Name the first nodes, since a wrong column or a header taken for data shows in them."""
    sets = network.topology.node_sets.items()
    return [f"{word.title()}s: {listed(labels, SHOWN_NODES)}" for word, labels in sets]


def _preview(reading: Reading) -> str:
    rows = [
        {
            f"Column {position}": cell if len(cell) <= CELL_WIDTH else f"{cell[: CELL_WIDTH - 1]}…"
            for position, cell in enumerate(row[:SHOWN_COLUMNS])
        }
        for row in reading.preview[:SHOWN_ROWS]
    ]
    return table(rows, names=SHOWN_COLUMNS)
