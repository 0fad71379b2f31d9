"""A file as it came in, and what was read from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fiberscope.errors import InputError
from fiberscope.io import Reading, examine
from fiberscope.io.pairs import pairs_of
from fiberscope.model import Edges, Model, Network
from fiberscope.ui.app.sources import Source, arguments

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
    """A reading under some options. Unless it has an error, it gave a `source` or `pairs`."""

    title: str
    reading: Reading
    upload: Upload | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    source: Source | None = None
    pairs: Pairs | None = None


def read_network(upload: Upload, options: Mapping[str, Any]) -> Intake:
    reading, source = examine(upload.content, name=upload.name, **options), None
    if reading.network is not None:
        code = f"fs.read({arguments(upload.origin or repr(upload.name), **options)})"
        source = Source(upload.name, reading.network, code, is_uploaded=not upload.origin)
    return Intake(upload.name, reading, upload, options, source)


def read_pairs(upload: Upload, options: Mapping[str, Any], network: Network) -> Intake:
    """Read forbidden and fixed pairs, and check them against the network."""
    reading, pairs = Reading(), None
    try:
        triples = pairs_of(upload.content, network, {"name": upload.name, **options}, reading)
        Model.from_network(network, fixed=triples)
        code = f"fs.read_pairs({arguments(repr(upload.name), 'network', **options)})"
        pairs = Pairs(triples, code)
    except InputError as error:
        reading.error = error
    return Intake(upload.name, reading, upload, options, pairs=pairs)


def describe(title: str, network: Network) -> Intake:
    """Return the facts and first edges of a network that came from no file."""
    first = network.with_edges(Edges(*(part[:PREVIEW_ROWS] for part in network.edges)))
    frame = first.to_edge_list().astype(str)
    preview = [list(frame.columns), *frame.to_numpy().tolist()]
    return Intake(title, Reading(network=network, preview=preview, notes=list(network.notes)))
