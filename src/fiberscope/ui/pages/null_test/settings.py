"""What a visitor may ask of a null test."""

from typing import Any

import param

from fiberscope.errors import InputError
from fiberscope.inference.comparison import NULLS
from fiberscope.inference.statistics import DEFAULTS, REGISTRY, available
from fiberscope.model import Network
from fiberscope.ui.components.settings import Settings
from fiberscope.ui.pages.choices import GIVEN, ModelSettings, explained, largest_count

EXAMPLES = {"pollination": "Pollination web (synthetic)", "air-routes": "US air routes"}
MAX_DRAWS_PER_CHAIN = 25_000
MAX_EFFORT = 10
_BESIDE = {
    "none": (),
    "laws": ("ME", "W"),
    "strengths": ("strengths-only",),
    "all": ("ME", "W", "strengths-only"),
}


class NullSettings(Settings):
    """The network, the statistics, the null models and the run."""

    network: Any = param.Selector(objects=[GIVEN, *EXAMPLES], label="Network")
    statistics = param.String("", doc="Names, with commas. Empty means the usual six.")
    family: Any = param.Selector(objects=["ME", "W", "B"], **explained("family"))
    layers: Any = param.Integer(
        None, bounds=ModelSettings.param.layers.bounds, **explained("layers")
    )
    edges = param.Boolean(True, **explained("strengths only", "Keep the number of edges"))
    loops: Any = param.Selector(objects=ModelSettings.param.loops.names, **explained("self-loops"))
    beside: Any = param.Selector(
        objects={
            "No other null": "none",
            "ME and W": "laws",
            "Strengths only": "strengths",
            "ME, W and strengths only": "all",
        },
        label="Side by side",
        doc="Runs other null models too, since the law can change the answer.",
    )
    draws = param.Integer(
        250, bounds=(10, MAX_DRAWS_PER_CHAIN), **explained("draw", "Draws per chain")
    )
    chains = param.Integer(4, bounds=(2, 8), **explained("chain", "Chains"))
    seed = param.Integer(1, bounds=(0, 2**32), **explained("seed"))
    effort = param.Integer(1, bounds=(1, MAX_EFFORT), **explained("effort"))

    _has_loops = True

    def suit(self, kind: str) -> None:
        """Offer the rule on self-loops for a directed network only."""
        if self._has_loops != (kind == "directed"):
            self._has_loops = not self._has_loops
            self.param.trigger("loops")

    def applies(self, name: str) -> bool:
        if name == "loops":
            return self._has_loops
        if name == "layers":
            return self.family != "ME"
        return name != "statistics" or bool(self.statistics)

    def chosen(self, kind: str) -> list[str]:
        """Return the statistics to test in a network of this kind."""
        names = self.statistics.split(",")
        return [name for name in available(kind) if name in names] or list(DEFAULTS[kind])

    def nulls(self, network: Network) -> dict[str, dict[str, Any]]:
        """Return the null models by name, the chosen one first."""
        name, own = self.family, {"family": self.family}
        if self.family != "ME":
            layers = self.layers or (largest_count(network) if self.family == "B" else 1)
            if layers > 1 or self.family == "B":
                name, own = f"{name} (M = {layers:,})", own | {"layers": layers}
        if not self.edges:
            name = "strengths-only" if name == "ME" else f"{name}, strengths-only"
            own |= {"keep": ("strengths",)}
        return {name: own} | {key: NULLS[key] for key in _BESIDE[self.beside] if key != name}

    def options(self, kind: str) -> dict[str, Any]:
        """Return the options that all the null models share."""
        options = {name: getattr(self, name) for name in ("draws", "chains", "seed", "effort")}
        if kind == "directed" and self.loops != "data":
            options["self_loops"] = self.loops == "yes"
        return options

    def _parsed(self, name: str, value: Any) -> Any:
        if name != "statistics":
            return super()._parsed(name, value)
        given = value if isinstance(value, list | tuple) else str(value or "").split(",")
        names = [text for each in given if (text := str(each).strip())]
        for unknown in (each for each in names if each not in REGISTRY):
            raise InputError(f"There is no statistic {unknown[:60]!r}. Use: {', '.join(REGISTRY)}.")
        return ",".join(dict.fromkeys(names))
