"""The settings that pages share: what to sample, with which kernel, and how."""

from dataclasses import asdict
from typing import Any

import param

from fiberscope.io.examples import TINY_FIBERS
from fiberscope.kernels.settings import KERNELS, Kernel, LineKernel, UnitKernel
from fiberscope.limits import MAX_BRIDGE_CAP, MAX_LAYERS
from fiberscope.model import Model
from fiberscope.sampling.sampler import ROUND_POINTS
from fiberscope.ui.app.sources import NETWORK_CHOICES, TINY_CHOICES, Source, example
from fiberscope.ui.components.glossary import GLOSSARY, OBSERVABLE_TERMS
from fiberscope.ui.components.palette import CHAIN_COLOURS
from fiberscope.ui.components.settings import Settings

GIVEN = "yours"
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
    family: Any = param.Selector(objects=["ME", "W", "B"], **explained("family"))
    layers: Any = param.Integer(None, bounds=(1, MAX_LAYERS), **explained("layers"))
    loops: Any = param.Selector(
        objects={"As in the data": "data", "Allowed": "yes", "Forbidden": "no"},
        **explained("self-loops"),
    )
    _given: Source | None = None

    def offer(self, source: Source) -> None:
        """Put a user's own data first among the networks, and choose it."""
        self._given = source
        built_in = {title: key for title, key in self.param.network.names.items() if key != GIVEN}
        self.param.network.objects = {source.title: GIVEN} | built_in
        self.param.update(network=GIVEN)

    @param.depends("network", watch=True)
    def _adopt_its_law(self) -> None:
        own = self.source().data if self.network in (GIVEN, *TINY_FIBERS) else None
        self.param.update(layers=None, loops="data")
        if isinstance(own, Model):
            self.param.update(family=own.family, layers=None if own.family == "ME" else own.layers)

    def applies(self, name: str) -> bool:
        if name == "size":
            return self.network == "heavy-tailed"
        if name == "layers":
            return self.family != "ME"
        if name == "loops":
            return self.network == "heavy-tailed" or self.source().data.kind == "directed"
        return super().applies(name)

    def source(self) -> Source:
        if self._given and self.network == GIVEN:
            return self._given
        return example(self.network, self.size)

    def model(self) -> Model:
        data = self.source().data
        if isinstance(data, Model):
            return data.replace(**self._law())
        return Model.from_network(data, **self._law())

    def model_code(self) -> str:
        source = self.source()
        law = ", ".join(f"{name}={value!r}" for name, value in self._law().items())
        if isinstance(source.data, Model):
            return f"model = {source.code}.replace({law})"
        return f"network = {source.code}\nmodel = fs.Model.from_network(network, {law})"

    def _law(self) -> dict[str, Any]:
        data = self.source().data
        law: dict[str, Any] = {"family": self.family}
        if self.family != "ME":
            law["layers"] = self.layers or (largest_count(data) if self.family == "B" else 1)
        if self.loops != "data" and data.kind == "directed":
            law["self_loops"] = self.loops == "yes"
        return law


def largest_count(data: Any) -> int:
    network = data.observed if isinstance(data, Model) else data
    if network is None:
        return max(1, data.heaviest_possible)
    return int(network.edges.weights.max(initial=1))


class KernelSettings(Settings):
    """A kernel and its parameters. Choosing a kernel brings back its defaults."""

    kernel: Any = param.Selector(objects={"Line": "line", "Unit": "unit"}, **explained("kernel"))
    rho = param.Number(LineKernel.rho, bounds=(0, 1), **explained("ρ", "Bridge share ρ"))
    cap: Any = param.Integer(LineKernel.cap, bounds=(1, MAX_BRIDGE_CAP), **explained("cap"))
    sigma: Any = param.Number(LineKernel.sigma, bounds=(0.5, 100), **explained("σ", "Reach σ"))
    lam = param.Number(UnitKernel.lam, bounds=(0, 100), **explained("λ", "Pull λ"))

    @param.depends("kernel", watch=True)
    def _adopt_its_defaults(self) -> None:
        self.param.update(rho=KERNELS[self.kernel].rho, cap=KERNELS[self.kernel].cap)

    def applies(self, name: str) -> bool:
        if name in ("sigma", "lam"):
            return hasattr(KERNELS[self.kernel], name)
        return super().applies(name)

    def configured_kernel(self) -> Kernel:
        names = filter(self.applies, ("rho", "cap", "sigma", "lam"))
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
