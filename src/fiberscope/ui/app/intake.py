"""A file as it came in, and what was read from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from fiberscope.errors import InputError
from fiberscope.io import Reading, examine
from fiberscope.io.side_files import SIDE_READERS
from fiberscope.model import Edges, Model, Network
from fiberscope.ui.app.sources import CostTable, Source, arguments

PREVIEW_ROWS = 6


class Upload(NamedTuple):
    """A file's content. `origin` is Python for where it lies, which a browser does not tell."""

    name: str
    content: bytes
    origin: str = ""


class Pairs(NamedTuple):
    """Forbidden and fixed pairs, and Python that reads them for a `network`."""

    triples: list
    code: str


@dataclass(frozen=True)
class Intake:
    """A reading under some options. Unless it has an error, it gave a source, pairs or costs.

    `argument` is the one of `Model.from_network` that the file is for.
    """

    title: str
    reading: Reading
    upload: Upload | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    source: Source | None = None
    pairs: Pairs | None = None
    costs: CostTable | None = None
    argument: str = "network"
    summary: str = ""


def read_network(upload: Upload, options: Mapping[str, Any]) -> Intake:
    reading, source = examine(upload.content, name=upload.name, **options), None
    if reading.network is not None:
        code = f"fs.read({arguments(upload.origin or repr(upload.name), **options)})"
        source = Source(upload.name, reading.network, code, is_uploaded=not upload.origin)
    return Intake(upload.name, reading, upload, options, source)


def read_side_file(
    upload: Upload, options: Mapping[str, Any], argument: str, network: Network
) -> Intake:
    """Read pairs, costs or coordinates, and check them against the network."""
    reading, reader = Reading(), SIDE_READERS[argument]
    intake = Intake(upload.name, reading, upload, options, argument=argument)
    path = upload.origin or repr(upload.name)
    code = f"fs.{reader.public_name}({arguments(path, 'network', **options)})"
    try:
        content = reader.read(upload.content, network, {"name": upload.name, **options}, reading)
        if argument == "fixed":
            Model.from_network(network, fixed=content)
            n_fixed = sum(count > 0 for *_, count in content)
            summary = f"{len(content) - n_fixed:,} forbidden, {n_fixed:,} fixed"
            return replace(intake, pairs=Pairs(content, code), summary=summary)
        table = CostTable({argument: content}, f"{argument}={code}")
        return replace(intake, costs=table, summary=_mean_cost(table, network))
    except InputError as error:
        reading.error = error
        return intake


def _mean_cost(table: CostTable, network: Network) -> str:
    """Check the costs of the observed edges. The model checks the rest, once it has its pairs."""
    options = table.options
    if "cost" in options:
        is_spare = np.isnan(options["cost"]) & (network.to_numpy() == 0)
        options = {"cost": np.where(is_spare, 0, options["cost"])}
    costs: Any = Model.from_network(network, **options).costs
    return f"The observed mean cost is {costs.mean(network):,.5g} ({costs})"


def describe(title: str, network: Network) -> Intake:
    """Return the facts and first edges of a network that came from no file."""
    first = network.with_edges(Edges(*(part[:PREVIEW_ROWS] for part in network.edges)))
    frame = first.to_edge_list().astype(str)
    preview = [list(frame.columns), *frame.to_numpy().tolist()]
    return Intake(title, Reading(network=network, preview=preview, notes=list(network.notes)))
