"""What the Oracle page asks: which tiny fiber, under which law, from which table."""

from typing import Any

import numpy as np
import param

from fiberscope.audit.posing import (
    counts_text,
    listed_fiber,
    table_text,
    typed_counts,
    typed_table,
)
from fiberscope.io.examples import TINY_FIBERS
from fiberscope.kernels import UnitKernel
from fiberscope.limits import MAX_EDGES, MAX_LAYERS
from fiberscope.model import Model
from fiberscope.oracle import Fiber
from fiberscope.ui.app.sources import Source, example
from fiberscope.ui.components.settings import Settings
from fiberscope.ui.pages.choices import GIVEN, KernelSettings, explained

MAX_PAGE_TABLES = 200_000  # a server may hold many tabs' fibers at once
TYPED, FIRST_PRESET = "typed", "three-by-three"
_PRESETS = {fiber.title: key for key, fiber in TINY_FIBERS.items()} | {"Your margins": TYPED}
_ADOPTED = ("rows", "columns", "edges", "family", "layers", "loops")


class UnitFirstSettings(KernelSettings):
    """The kernel's settings, beginning with the kernel that the exact matrices describe."""

    kernel: Any = param.Selector(default="unit", objects={"Unit": "unit", "Line": "line"})
    rho = param.Number(UnitKernel.rho)
    cap = param.Integer(UnitKernel.cap, allow_None=True)


class FiberSettings(Settings):
    """A preset fills in the margins, E and the law. An edited table sets the margins and E."""

    preset: Any = param.Selector(default=FIRST_PRESET, objects=_PRESETS, label="Preset")
    rows = param.String(label="Row sums", doc="The strength of each row, as in 5 4 3.")
    columns = param.String(label="Column sums", doc="They must have the same total as the rows.")
    edges: Any = param.Integer(
        None,
        bounds=(0, MAX_EDGES),
        label="Edges E",
        doc="The number of cells that are not zero. Leave it empty to allow any number.",
    )
    family: Any = param.Selector(objects=["ME", "W", "B"], **explained("family"))
    layers: Any = param.Integer(None, bounds=(1, MAX_LAYERS), **explained("layers"))
    loops: Any = param.Selector(
        objects={"Allowed": "yes", "Forbidden": "no"}, **explained("self-loops")
    )
    start: Any = param.Integer(
        None,
        bounds=(0, MAX_PAGE_TABLES),
        label="Start state",
        doc="The table at which every chain starts; hover over a plot for a table's state. Left "
        "empty, it is the table that you edited, or else the most probable one.",
    )
    table = param.String(label="Table")
    _given: Source | None = None

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self._adopt_the_preset()

    def offer(self, source: Source) -> None:
        """Put a user's own data first among the presets, and choose it."""
        self._given = source
        self.param.preset.objects = {source.title: GIVEN} | _PRESETS
        self.preset = GIVEN

    def applies(self, name: str) -> bool:
        if name == "layers":
            return self.family != "ME"
        if name == "loops" and self.preset != TYPED:
            return self._preset_model().kind == "directed"
        if name == "loops":
            return self.rows.count(" ") == self.columns.count(" ")
        if name == "table":
            return bool(self.table)
        return super().applies(name)

    def source(self) -> Source:
        """Return the preset or the typed margins, before E and the law are applied."""
        if self.preset == TYPED:
            margins = typed_counts(self.rows, "Row sums"), typed_counts(self.columns, "Column sums")
            title = f"Rows {self.rows}, columns {self.columns}"
            return Source(title, Model(*margins), "fs.Model({}, {})".format(*margins))
        if self._given and self.preset == GIVEN:
            if isinstance(self._given.data, Model):
                return self._given
            code = f"fs.Model.from_network({self._given.code})"
            return self._given._replace(data=Model.from_network(self._given.data), code=code)
        source = example(self.preset)
        own = _settings_of(TINY_FIBERS[self.preset].model)
        untouched = all(getattr(self, name) == value for name, value in own.items())
        return source if untouched else source._replace(description="")

    def fiber(self) -> Fiber:
        model = self._preset_model().replace(n_edges=None, **self._law())
        return listed_fiber(model, self.edges, MAX_PAGE_TABLES)

    def model_code(self) -> str:
        changes = {"n_edges": self.edges} | self._law()
        arguments = ", ".join(f"{name}={value!r}" for name, value in changes.items())
        return f"model = {self.source().code}.replace({arguments})"

    def start_table(self) -> Any:
        """Return the edited table, a state, or None for the most probable table."""
        return typed_table(self.table) if self.table else self.start

    def _preset_model(self) -> Any:
        return self.source().data

    def _law(self) -> dict[str, Any]:
        model = self._preset_model()
        layers = self.layers if self.family != "ME" else None
        ample = max(1, model.heaviest_possible) if self.family == "B" else 1
        law = {"family": self.family, "layers": layers or ample}
        return law | ({"self_loops": self.loops == "yes"} if model.kind == "directed" else {})

    def _parsed(self, name: str, value: Any) -> Any:
        if name not in ("rows", "columns", "table"):
            return super()._parsed(name, value)
        text = str(value.tolist() if isinstance(value, np.ndarray) else value)
        if name == "table":
            return table_text(typed_table(text)) if text else ""
        if text == getattr(self, name):
            return text  # a user's own margins may be longer than anyone may type
        return counts_text(typed_counts(text, str(self.param[name].label)))

    @param.depends("preset", watch=True)
    def _adopt_the_preset(self) -> None:
        if self.preset != TYPED:
            self.param.update(**_settings_of(self._preset_model()), start=None, table="")

    @param.depends("rows", "columns", watch=True)
    def _leave_the_preset(self) -> None:
        if self.preset == TYPED:
            return
        own = _settings_of(self._preset_model())
        if (self.rows, self.columns) != (own["rows"], own["columns"]):
            # The preset's E would seldom suit other margins.
            kept = self.edges != own["edges"] or self._table_fits()
            self.param.update(preset=TYPED, edges=self.edges if kept else None)

    @param.depends(*_ADOPTED, watch=True)
    def _forget_the_start(self) -> None:
        self.param.update(start=None, table=self.table if self._table_fits() else "")

    @param.depends("start", watch=True)
    def _prefer_the_state(self) -> None:
        if self.start is not None:
            self.table = ""

    @param.depends("table", watch=True)
    def _adopt_the_table(self) -> None:
        if self.table:
            rows, columns, edges = _constraints_of(self.table)
            free = self.edges is None
            self.param.update(rows=rows, columns=columns, edges=None if free else edges, start=None)

    def _table_fits(self) -> bool:
        if not self.table:
            return False
        rows, columns, edges = _constraints_of(self.table)
        return (rows, columns) == (self.rows, self.columns) and self.edges in (None, edges)


def _settings_of(model: Model) -> dict[str, Any]:
    values = (
        counts_text(model.row_sums),
        counts_text(model.column_sums),
        model.n_edges,
        model.family,
        None if model.family == "ME" else model.layers,
        "yes" if model.self_loops else "no",
    )
    return dict(zip(_ADOPTED, values, strict=True))


def _constraints_of(text: str) -> tuple[str, str, int]:
    table = typed_table(text)
    return counts_text(table.sum(1)), counts_text(table.sum(0)), int(np.count_nonzero(table))
