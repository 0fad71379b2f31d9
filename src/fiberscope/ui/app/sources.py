"""The networks and fibers that a view can be pointed at."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any, NamedTuple

from fiberscope.display import kernel_shell
from fiberscope.errors import InputError
from fiberscope.io import examples
from fiberscope.model import Model, Network

EDGES_PER_NODE = 10
OWN = "yours"  # the key of the user's own network


class Source(NamedTuple):
    """A network or a model, and a Python expression that gives it."""

    title: str
    data: Network | Model
    code: str
    description: str = ""
    is_uploaded: bool = False  # if so, `code` knows the file's name but not its folder

    def assignment(self, name: str) -> str:
        return f"{name} = {self.code}" + "  # run this in the file's folder" * self.is_uploaded

    @property
    def notes(self) -> tuple[str, ...]:
        network = self.data if isinstance(self.data, Network) else self.data.nodes
        return (self.description, *network.notes) if self.description else network.notes


@dataclass(frozen=True, eq=False)
class CostTable:
    """Costs or coordinates as an argument of `Model.from_network`, and Python for that argument."""

    options: dict[str, Any]
    code: str


def as_source(data: Any) -> Source | None:
    """Return what a user handed to a view as a Source."""
    if data is None or isinstance(data, Source):
        return data
    if not isinstance(data, Network | Model):
        raise InputError(
            f"Expected a Model or a Network, not a {type(data).__name__}. Pass it through "
            "fiberscope.read() first."
        )
    noun = "model" if isinstance(data, Model) else "network"
    variables = shell.user_ns.items() if (shell := kernel_shell()) else ()
    names = (name for name, value in variables if value is data and not name.startswith("_"))
    return Source(f"Your {noun}", data, next(names, f"your_{noun}"))


def arguments(*code: str, **values: Any) -> str:
    """Return the arguments of a call: some as code, and then others by name."""
    return ", ".join([*code, *(f"{name}={value!r}" for name, value in values.items())])


def numbered(model: Model, observed_too: bool = False) -> Model:
    """Return a model whose unnamed rows and columns count from 1, as everything on a page does."""
    rows, columns = (tuple(range(size)) for size in model.shape)
    is_named = (model.row_labels, model.column_labels) != (rows, columns)
    if is_named or (model.observed is not None and not observed_too):
        return model
    labels = {"row_labels": [k + 1 for k in rows], "column_labels": [k + 1 for k in columns]}
    nodes: Any = {name: tuple(side) for name, side in labels.items()}
    return model.replace(observed=model.observed and replace(model.observed, **nodes), **labels)


_NETWORKS: dict[str, tuple[str, Callable[..., Network]]] = {
    "air-routes": ("US air routes", examples.air_routes),
    "pollination": ("Pollination web (synthetic)", examples.pollination_web),
    "commuting": ("Commuting (synthetic)", examples.commuting),
    "les-miserables": ("Les Misérables (undirected)", examples.les_miserables),
    "karate": ("Karate club (undirected)", examples.karate_club),
    "heavy-tailed": ("Heavy-tailed (synthetic)", examples.heavy_tailed),
}
COORDINATES = {"air-routes": examples.airport_coordinates, "commuting": examples.town_coordinates}
NETWORK_CHOICES = {title: key for key, (title, _) in _NETWORKS.items()}
TINY_CHOICES = {f"Tiny: {fiber.title.lower()}": key for key, fiber in examples.TINY_FIBERS.items()}


@cache
def example_costs(key: str) -> CostTable:
    """Return the coordinates that come with an example."""
    make = COORDINATES[key]
    return CostTable({"coordinates": make()}, f"coordinates=fs.examples.{make.__name__}()")


@lru_cache(maxsize=16)
def example(key: str, nodes: int = 1000) -> Source:
    """Return a built-in example. Only the heavy-tailed one has a choice of size."""
    if fiber := examples.TINY_FIBERS.get(key):
        code = f"fs.examples.TINY_FIBERS[{key!r}].model"
        return Source(fiber.title, numbered(fiber.model), code, fiber.description)
    title, make = _NETWORKS[key]
    arguments = (nodes, EDGES_PER_NODE * nodes) if key == "heavy-tailed" else ()
    code = f"fs.examples.{make.__name__}({', '.join(map(str, arguments))})"
    return Source(title, make(*arguments), code)
