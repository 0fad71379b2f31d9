"""What a visitor may ask of a null test."""

from typing import Any

import param

from fiberscope.errors import InputError
from fiberscope.inference.comparison import NULLS
from fiberscope.inference.report.plots import SHADINGS
from fiberscope.inference.statistics import REGISTRY, available, defaults
from fiberscope.ui.app.sources import OWN
from fiberscope.ui.pages.choices import ChainSettings, ModelSettings, explained
from fiberscope.ui.pages.null_test.batch import MAX_DRAWS_PER_CHAIN, Order
from fiberscope.ui.pages.null_test.many import dividers, many_of

MAX_EFFORT = 10
_BESIDE = {
    "none": (),
    "laws": ("ME", "W"),
    "strengths": ("strengths-only",),
    "all": ("ME", "W", "strengths-only"),
}


class NullSettings(ModelSettings):
    """The network, the statistics, the null models and the run."""

    network: Any = param.Selector(default="pollination", objects=ModelSettings.param.network.names)
    statistics = param.String("", doc="Names, with commas. Empty means the usual six.")
    edges = param.Boolean(True, **explained("strengths only", "Keep the number of edges"))
    by = param.String(
        "",
        label="One network for each",
        doc="Divides your file into networks by the values of a column, and tests them all.",
    )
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
    seed = param.Integer(1, bounds=ChainSettings.param.seed.bounds, **explained("seed"))
    effort = param.Integer(1, bounds=(1, MAX_EFFORT), **explained("effort"))
    picture: Any = param.Selector(objects={"Matrix": "matrix", "Web": "web"}, label="Picture")
    measure: Any = param.Selector(
        objects={"Observed count": "count"} | {title: key for key, (title, _) in SHADINGS.items()},
        label="Shade the cells by",
    )

    def applies(self, name: str) -> bool:
        if name in ("statistics", "by"):
            return bool(getattr(self, name))
        return self.picture == "matrix" if name == "measure" else super().applies(name)

    def dividers(self) -> list[str]:
        """Return what `by` can be for the chosen network."""
        return dividers(self.workspace) if self.network == OWN else []

    def tested(self) -> list[str]:
        """Return the statistics to test in the chosen network."""
        network: Any = self.source().data
        names = self.statistics.split(",")
        chosen = [name for name in available(network.kind) if name in names]
        return chosen or list(defaults(network.kind, False, network))

    def order(self) -> Order:
        """Return all that decides the result."""
        source = self.source()
        if not self.is_observed:
            raise InputError(
                f"{source.title} has margins but no observed network, so there is nothing to "
                "test. Open a file, or choose one of the first examples under Network."
            )
        law = self.law()
        options = {name: getattr(self, name) for name in ("draws", "chains", "seed", "effort")}
        options |= {"self_loops": law.pop("self_loops")} if "self_loops" in law else {}
        many = many_of(self.workspace, self.by) if self.network == OWN else None
        tested = self.tested()
        return Order(source, tested, self._nulls(law), options, self.pairs(), many=many)

    def _nulls(self, law: dict[str, Any]) -> dict[str, dict[str, Any]]:
        """Return the null models by name, the chosen one first."""
        name = self.family
        if self.family == "B" or law.get("layers", 1) > 1:
            name = f"{name} (M = {law['layers']:,})"
        if not self.edges:
            name = "strengths-only" if name == "ME" else f"{name}, strengths-only"
            law |= {"keep": ("strengths",)}
        return {name: law} | {key: NULLS[key] for key in _BESIDE[self.beside] if key != name}

    def _parsed(self, name: str, value: Any) -> Any:
        if name == "by":
            return str(value or "")[:200]
        if name != "statistics":
            return super()._parsed(name, value)
        given = value if isinstance(value, list | tuple) else str(value or "").split(",")
        names = [text for each in given if (text := str(each).strip())]
        for unknown in (each for each in names if each not in REGISTRY):
            raise InputError(f"There is no statistic {unknown[:60]!r}. Use: {', '.join(REGISTRY)}.")
        return ",".join(dict.fromkeys(names))
