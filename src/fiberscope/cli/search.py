"""Look for the most probable network with the strengths, and edges or degrees, of a file's."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from fiberscope.cli import running
from fiberscope.cli.options import add_model_options, given, whole
from fiberscope.cli.output import (
    add_output_options,
    check_outputs,
    print_blocks,
    print_json,
    write_table,
)
from fiberscope.cli.reading import FILE_HELP, add_reading_options, model_of, read_network
from fiberscope.text import facts, paragraphs, table

if TYPE_CHECKING:
    import pandas as pd

    from fiberscope.model import Network
    from fiberscope.optimize import SearchResult

EXAMPLES = ("visits.csv --seed 1 --best best.csv", "trips.csv --start best.csv --budget 1e9")
SHOWN_ATTRACTORS = 8


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=FILE_HELP)
    add_model_options(parser)
    add = parser.add_argument_group("the search").add_argument
    add("--walks", type=whole, metavar="N", help="default: 8")
    add("--seed", type=whole, metavar="N", help=running.SEED_HELP)
    add("--budget", type=whole, metavar="N", help="substeps of all walks; default: grows with FILE")
    add("--start", action="append", metavar="NETWORK", help="a file; give one, or one per walk")
    add("--hottest", type=float, metavar="POWER", help="high keeps walks near their starts")
    add_output_options(
        parser,
        best="write the best network as an edge list (.csv)",
        table="write the catalog of attractors (.csv)",
    )
    running.add_worker_options(parser)
    add_reading_options(parser)


def run(arguments: Namespace) -> None:
    check_outputs(arguments, best=(".csv",), table=(".csv",))
    from fiberscope.optimize import search

    network = read_network(arguments)
    model, start = model_of(network, arguments), running.starts_of(arguments, network)
    options = given(arguments, "walks", "seed", "budget", "hottest", "progress")
    with running.workers_of(arguments) as workers:
        found = search(model, start=start, **options, **workers)
    observed = found.model.energy(network)
    try:
        if arguments.best:
            write_table(_edge_list(found.best), arguments.best, arguments.overwrite)
        if arguments.table:
            write_table(found.catalog(), arguments.table, arguments.overwrite)
    finally:
        if arguments.json:
            print_json(found.to_dict() | {"observed_energy": observed})
        else:
            print_blocks(*_describe(found, observed))


def _describe(found: SearchResult, observed: float) -> list[str]:
    figures = found.facts()
    figures["Energy of the file's network"] = f"{observed:,.4f}"
    blocks = [facts(figures), paragraphs(*found.model.nodes.notes)]
    if found.attractors:
        rows = [
            {
                "Attractor": basin.label,
                "Depth": f"{basin.energy:,.4f}",
                "Occupants": basin.occupancy,
                "R-hat": f"{basin.occupant_rhat:.3f}",
                "Arrivals": f"{basin.arrivals:,}",
            }
            for basin in found.attractors[:SHOWN_ATTRACTORS]
        ]
        blocks.append(table(rows))
        if found.n_attractors > len(rows):
            blocks[-1] += f"\nand {found.n_attractors - len(rows):,} more."
        blocks.append(paragraphs(*str(found.verdicts).splitlines()))
    return [*blocks, paragraphs(found.sentence)]


def _edge_list(network: Network) -> pd.DataFrame:
    """Begin with lines of weight 0 that keep every node in its place."""
    import numpy as np
    import pandas as pd

    from fiberscope.model import Edges

    nodes = np.arange(max(network.shape))
    rows, columns = (nodes.clip(max=size - 1) for size in network.shape)
    every_node = network.with_edges(Edges(rows, columns, np.zeros_like(nodes)))
    return pd.concat([every_node.to_edge_list(), network.to_edge_list()])
