"""What a visitor may ask of a null test."""

from typing import Any

import param

from fiberscope.errors import InputError
from fiberscope.inference.comparison import NULLS
from fiberscope.inference.report.plots import SHADINGS
from fiberscope.inference.statistics import REGISTRY, available, defaults
from fiberscope.ui.app.sources import OWN
from fiberscope.ui.app.workspace import SIDE_SLOTS
from fiberscope.ui.pages.choices import ChainSettings, ModelSettings, explained
from fiberscope.ui.pages.null_test.batch import MAX_DRAWS_PER_CHAIN, Order
from fiberscope.ui.pages.null_test.many import dividers, many_of

MAX_EFFORT = 10
ONLY = "strengths-only"
_BESIDE = {
    "none": (),
    "laws": ("ME", "W"),
    "strengths": (ONLY,),
    "all": ("ME", "W", ONLY),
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
        if name == "edges":
            return not self.is_on("degrees")
        return self.picture == "matrix" if name == "measure" else super().applies(name)

    def dividers(self) -> list[str]:
        """Return what `by` can be for the chosen network."""
        return dividers(self.workspace) if self.network == OWN else []

    def tested(self) -> list[str]:
        """Return the statistics to test in the chosen network."""
        network: Any = self.source().data
        names = self.statistics.split(",")
        chosen = [name for name in available(network.kind) if name in names]
        return chosen or list(defaults(network.kind, self.is_on("degrees"), network))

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
        options |= {name: value for name, value in self.held().items() if name != "keep"}
        pairs, costs, many = self.pairs(), self.cost_table(), None
        if self.network == OWN:
            used = [slot for slot, file in zip(SIDE_SLOTS, (pairs, costs), strict=True) if file]
            many = many_of(self.workspace, self.by, used)
        return Order(source, self.tested(), self._nulls(law), options, pairs, costs, many)

    def _nulls(self, law: dict[str, Any]) -> dict[str, dict[str, Any]]:
        """Return the null models by name, the chosen one first. Held degrees go to all laws."""
        name, keep = self.family, self.held().get("keep")
        if self.family == "B" or law.get("layers", 1) > 1:
            name = f"{name} (M = {law['layers']:,})"
        if not (self.edges or keep):
            name = ONLY if name == "ME" else f"{name}, {ONLY}"
            law |= {"keep": ("strengths",)}
        nulls = {name: law} | {key: NULLS[key] for key in _BESIDE[self.beside] if key != name}
        held = {f"{k}, degrees held": v | {"keep": keep} for k, v in nulls.items() if k != ONLY}
        return held | {k: v for k, v in nulls.items() if k == ONLY} if keep else nulls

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
