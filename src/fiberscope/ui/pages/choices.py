"""The settings that pages share: what to sample, with which kernel, and how."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import param

from fiberscope.errors import InputError
from fiberscope.io.examples import TINY_FIBERS
from fiberscope.kernels.settings import KERNELS, Kernel, LineKernel, UnitKernel
from fiberscope.limits import MAX_BRIDGE_CAP, MAX_LAYERS
from fiberscope.model import Model, Network
from fiberscope.sampling.sampler import ROUND_POINTS
from fiberscope.ui.app.intake import Pairs
from fiberscope.ui.app.sources import (
    COORDINATES,
    NETWORK_CHOICES,
    OWN,
    TINY_CHOICES,
    CostTable,
    Source,
    arguments,
    example,
    example_costs,
)
from fiberscope.ui.app.workspace import Workspace
from fiberscope.ui.components.glossary import GLOSSARY, OBSERVABLE_TERMS
from fiberscope.ui.components.palette import CHAIN_COLOURS
from fiberscope.ui.components.settings import Settings

LAWS = {
    "Events fall independently (ME)": "ME",
    "Networks equally likely (W)": "W",
    "Counts have a ceiling (B)": "B",
}
# These follow the user from page to page.
SHARED = ("network", "size", "family", "layers", "loops", "degrees", "costs", "gamma")
MAX_GAMMA = 10**9
KERNEL_SECTION = {"Kernel": ("kernel", "cap", "rho", "sigma", "lam", "tempering")}
# The most points in a round, and the least seconds that a round takes.
PACES = {"full": (ROUND_POINTS, 0.0), "steady": (32, 0.15), "slow": (1, 0.2)}


def explained(term: str, label: str | None = None) -> dict[str, Any]:
    """Return the label and help of a setting that is a glossary term."""
    return {"label": label or term.capitalize(), "doc": GLOSSARY[term]}


class ModelSettings(Settings):
    """The network and the law on its fiber."""

    network: Any = param.Selector(objects=NETWORK_CHOICES | TINY_CHOICES, label="Network")
    size: Any = param.Selector(
        default=1000,
        objects={f"{n:,} nodes": n for n in (100, 1000, 10_000, 100_000)},
        doc="There are ten edges for each node.",
    )
    family: Any = param.Selector(objects=LAWS, **explained("law"))
    layers: Any = param.Integer(None, bounds=(1, MAX_LAYERS), **explained("layers"))
    loops: Any = param.Selector(
        objects={"As in the data": "data", "Allowed": "yes", "Forbidden": "no"},
        **explained("self-loops"),
    )
    degrees = param.Boolean(False, **explained("degree", "Keep the degrees"))
    costs = param.Boolean(False, **explained("cost", "Weigh by distance or cost"))
    gamma: Any = param.Number(None, bounds=(-MAX_GAMMA, MAX_GAMMA), **explained("γ", "Decay γ"))
    workspace: Workspace

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self.workspace = Workspace()

    def join(self, workspace: Workspace) -> None:
        """Take files from a workspace. Its own network comes first among them, and is chosen."""
        self.workspace = workspace
        if own := workspace.own:
            others = {title: key for title, key in self.param.network.names.items() if key != OWN}
            title = own.title + " (yours)" * (own.title in others)
            self.param.network.objects = {title: OWN} | others
            if self.network == OWN:
                law = {
                    name: getattr(self, name) for name in SHARED[3:]
                }  # a correction leaves these
                self.param.trigger("network")
                self.param.update(law)
            self.network = OWN

    def adopt(self, model: Mapping[str, str]) -> None:
        """Take over the model that another page has `shared`."""
        self.assign(model)

    def shared(self) -> dict[str, str] | None:
        """Return the model for the other pages, or None if it is this page's alone."""
        return {name: self.text(name) for name in SHARED if self.applies(name)}

    @property
    def network_key(self) -> str:
        return f"{self.network} {self.size}" if self.applies("size") else self.network

    @property
    def is_observed(self) -> bool:
        """Whether the choice is a network, and not only margins. This loads no example."""
        if self.network == OWN:
            return isinstance(self.chosen().data, Network)
        return self.network in NETWORK_CHOICES.values()

    @param.depends("network", watch=True)
    def _adopt_its_law(self) -> None:
        self.param.update(self.own_law())

    def own_law(self) -> dict[str, Any]:
        """Return the settings that a newly chosen network brings with it."""
        has_costs = self.workspace.side_file("costs", self.network_key) is not None
        law: dict[str, Any] = {"layers": None, "loops": "data", "costs": has_costs, "gamma": None}
        own = self.chosen().data if self.network in (OWN, *TINY_FIBERS) else None
        if isinstance(own, Model):
            law |= {"family": own.family, "layers": None if own.family == "ME" else own.layers}
            law |= {"degrees": own.constraints.holds_degrees, "costs": own.costs is not None}
            law |= {"gamma": own.gamma}
        return law

    def use_costs(self, are_used: bool) -> None:
        """Follow a file of costs that has come or gone, which changes the settings that apply."""
        self.param.update(costs=are_used, gamma=None)
        self.param.trigger("costs")

    def applies(self, name: str) -> bool:
        if name == "size":
            return self.network == "heavy-tailed"
        if name == "layers":
            return self.family != "ME"
        if name == "loops":
            return self.network == "heavy-tailed" or self.chosen().data.topology.is_one_mode
        if name == "degrees":
            return self.is_observed or self.chosen().data.constraints.holds_degrees  # type: ignore[union-attr]
        if name == "costs" and self.is_observed:
            has_file = self.workspace.side_file("costs", self.network_key) is not None
            return has_file or self.network in COORDINATES
        if name == "costs":
            return self.chosen().data.costs is not None  # type: ignore[union-attr]
        if name == "gamma":
            return self.is_on("costs")
        return super().applies(name)

    def is_on(self, name: str) -> bool:
        return getattr(self, name) and self.applies(name)

    def chosen(self) -> Source:
        """Return what the setting `network` names."""
        if self.workspace.own and self.network == OWN:
            return self.workspace.own
        return example(self.network, self.size)

    def source(self) -> Source:
        """Return what the model is made from."""
        return self.chosen()

    def pairs(self) -> Pairs | None:
        return self.workspace.pairs(self.network_key)

    def law(self) -> dict[str, Any]:
        """Return the family, the layers and the rule on loops, as arguments of a Model."""
        data = self.source().data
        law: dict[str, Any] = {"family": self.family}
        if self.family != "ME":
            law["layers"] = self.layers or (largest_count(data) if self.family == "B" else 1)
        if self.loops != "data" and data.topology.is_one_mode:
            law["self_loops"] = self.loops == "yes"
        return law

    def held(self) -> dict[str, Any]:
        """Return `keep` and `gamma` for `Model.from_network`, where they are not its defaults."""
        held: dict[str, Any] = {"keep": ("strengths", "degrees")} if self.is_on("degrees") else {}
        return held | (
            {"gamma": self.gamma} if self.is_on("costs") and self.gamma is not None else {}
        )

    def cost_table(self) -> CostTable | None:
        """Return an observed network's costs or coordinates, if they are to be used."""
        if not (self.is_observed and self.is_on("costs")):
            return None
        return self.workspace.costs(self.network_key) or example_costs(self.network)

    def changes(self, model: Model) -> dict[str, Any]:
        """Return the arguments of `replace` that bring a given model in line with the settings."""
        return self.law() | self.held_changes(model)

    def held_changes(self, model: Model) -> dict[str, Any]:
        """Return those of them that concern its degrees and its costs."""
        changes: dict[str, Any] = {}
        if model.constraints.holds_degrees and not self.degrees:
            changes |= dict.fromkeys(("row_degrees", "column_degrees"))
        if model.costs is not None and not self.costs:
            changes |= dict.fromkeys(("cost", "coordinates", "gamma"))
        elif model.costs is not None and self.gamma != model.gamma:
            changes |= {"gamma": self.gamma}
        return changes

    def observed_model(self, network: Network, **law: Any) -> Model:
        """Return a network's model, with all its files."""
        pairs, costs = self.pairs(), self.cost_table()
        files = {"fixed": pairs and pairs.triples, **(costs.options if costs else {})}
        return Model.from_network(network, **files, **law, **self.held())

    def observed_code(self, **law: Any) -> str:
        """Return Python for the same."""
        pairs, costs = self.pairs(), self.cost_table()
        files = ([f"fixed={pairs.code}"] if pairs else []) + ([costs.code] if costs else [])
        return f"fs.Model.from_network({arguments('network', *files, **law, **self.held())})"

    def model(self) -> Model:
        data = self.source().data
        if isinstance(data, Model):
            return data.replace(**self.changes(data))
        return self.observed_model(data, **self.law())

    def model_code(self) -> str:
        source = self.source()
        if isinstance(source.data, Model):
            return f"model = {source.code}.replace({arguments(**self.changes(source.data))})"
        return f"{source.assignment('network')}\nmodel = {self.observed_code(**self.law())}"

    def _parsed(self, name: str, value: Any) -> Any:
        if name == "network" and value == OWN and not self.workspace.own:
            raise InputError(
                "This address is for a file that is not open here. A file stays in the tab that "
                "opened it, until that is reloaded. Open it again; meanwhile an example is shown."
            )
        return super()._parsed(name, value)


def largest_count(data: Any) -> int:
    network = data.observed if isinstance(data, Model) else data
    if network is None:
        return max(1, data.heaviest_possible)
    return int(network.edges.weights.max(initial=1))


class KernelSettings(Settings):
    """A kernel and its parameters. Those left at their defaults follow the choice of kernel."""

    kernel: Any = param.Selector(objects={"Line": "line", "Unit": "unit"}, **explained("kernel"))
    rho = param.Number(LineKernel.rho, bounds=(0, 1), **explained("ρ", "Bridge share ρ"))
    cap: Any = param.Integer(LineKernel.cap, bounds=(1, MAX_BRIDGE_CAP), **explained("cap"))
    sigma: Any = param.Number(LineKernel.sigma, bounds=(0.5, 100), **explained("σ", "Reach σ"))
    lam = param.Number(UnitKernel.lam, bounds=(0, 100), **explained("λ", "Pull λ"))
    tempering = param.Boolean(LineKernel.tempering, **explained("tempering"))

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self.param.watch(self._follow_the_kernel, "kernel")

    def _follow_the_kernel(self, event: param.parameterized.Event) -> None:
        old, new = KERNELS[event.old], KERNELS[event.new]
        untouched = (name for name in ("rho", "cap") if getattr(self, name) == getattr(old, name))
        self.param.update({name: getattr(new, name) for name in untouched})

    def applies(self, name: str) -> bool:
        if name in ("sigma", "lam", "tempering"):
            return hasattr(KERNELS[self.kernel], name)
        return super().applies(name)

    def configured_kernel(self) -> Kernel:
        names = filter(self.applies, KERNEL_SECTION["Kernel"][1:])
        given = {name: value for name in names if (value := getattr(self, name)) is not None}
        return KERNELS[self.kernel](**given)

    def kernel_code(self) -> str:
        kernel = self.configured_kernel()
        values = (f"{name}={value}" for name, value in asdict(kernel).items() if value is not None)
        return f"kernel = fs.{type(kernel).__name__}({', '.join(values)})"


class ChainSettings(Settings):
    """How many chains run, and from which seed."""

    chains = param.Integer(4, bounds=(1, len(CHAIN_COLOURS)), **explained("chain", "Chains"))
    seed = param.Integer(1, bounds=(0, 2**32), **explained("seed"))


class PaceSettings(Settings):
    """How fast a Sampler goes."""

    pace: Any = param.Selector(
        objects={key.capitalize(): key for key in PACES}, **explained("pace")
    )

    def set_pace(self, sampler: Any) -> None:
        sampler.batch, sampler.interval = PACES[self.pace]


class TraceSettings(Settings):
    """Which observable is traced."""

    trace: Any = param.Selector(
        objects={"Automatic": "auto"} | {term: key for key, term in OBSERVABLE_TERMS.items()},
        doc="The observable to plot. Automatic is energy or, where that is constant, the first "
        "observable that varies.",
    )
