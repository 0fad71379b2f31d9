"""What the Oracle page asks: which tiny fiber, under which law, from which table."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
import param

from fiberscope.audit.posing import (
    MAX_TYPED,
    counts_text,
    listed_fiber,
    table_text,
    typed_counts,
    typed_table,
)
from fiberscope.errors import LimitError
from fiberscope.kernels import UnitKernel
from fiberscope.limits import MAX_EDGES
from fiberscope.model import Model
from fiberscope.model.pairs import by_position
from fiberscope.oracle import Fiber
from fiberscope.ui.app.sources import (
    NETWORK_CHOICES,
    OWN,
    TINY_CHOICES,
    Source,
    arguments,
    numbered,
)
from fiberscope.ui.pages.choices import KernelSettings, ModelSettings

MAX_PAGE_TABLES = 200_000  # a server may hold many tabs' fibers at once
MAX_PAGE_CELLS = 200  # past this, hardly any network has so few tables
TYPED, FIRST_PRESET = "typed", "three-by-three"
_MARGINS = ("rows", "columns", "edges")


class UnitFirstSettings(KernelSettings):
    """The kernel's settings, beginning with the kernel that the exact matrices describe."""

    kernel: Any = param.Selector(default="unit", objects={"Unit": "unit", "Line": "line"})
    rho = param.Number(UnitKernel.rho)
    cap = param.Integer(UnitKernel.cap, allow_None=True)


class FiberSettings(ModelSettings):
    """A network fills in the margins and E, and so does an edited table."""

    aliases: ClassVar = {"preset": "network"}
    network: Any = param.Selector(
        default=FIRST_PRESET, objects=TINY_CHOICES | {"Your margins": TYPED} | NETWORK_CHOICES
    )
    rows = param.String(label="Row sums", doc="The strength of each row, as in 5 4 3.")
    columns = param.String(label="Column sums", doc="They must have the same total as the rows.")
    edges: Any = param.Integer(
        None,
        bounds=(0, MAX_EDGES),
        label="Edges E",
        doc="The number of cells that are not zero. Leave it empty to allow any number.",
    )
    start: Any = param.Integer(
        None,
        bounds=(0, MAX_PAGE_TABLES),
        label="Start state",
        doc="The table at which every chain starts; hover over a plot for a table's state. Left "
        "empty, it is the table that you edited, or else the most probable one.",
    )
    table = param.String(label="Table")
    remark = ""  # what happened to the last network, if this one took its place unasked

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self._adopt_its_law()

    @property
    def is_too_large(self) -> bool:
        if self.network == OWN:
            shape = self.chosen().data.shape
            return math.prod(shape) > MAX_PAGE_CELLS or max(shape) > MAX_TYPED
        return self.network in NETWORK_CHOICES.values()

    @property
    def is_plain(self) -> bool:
        """Whether two margins and E say all that is held, so that they can be typed or edited."""
        if self.network == TYPED or self.is_too_large:
            return True
        is_symmetric = self.chosen().data.topology.is_symmetric
        return not (is_symmetric or self.is_on("degrees") or self.is_on("costs"))

    def adopt(self, model: Mapping[str, str]) -> None:
        super().adopt(model)
        if self.is_too_large:
            title = next(t for t, key in self.param.network.names.items() if key == self.network)
            self.network = FIRST_PRESET
            self.remark = f"{title} is too large to list, so a tiny fiber stands in on this page."

    def shared(self) -> dict[str, str] | None:
        return None if self.network == TYPED or self.remark else super().shared()

    def applies(self, name: str) -> bool:
        if name in ("degrees", "costs") and self.network == TYPED:
            return False
        if name in (*_MARGINS, "start") and self.is_too_large:
            return False
        if name in ("rows", "columns"):
            return self.is_plain
        if name == "edges":
            return not self.is_on("degrees")
        if name == "loops" and self.network == TYPED:
            return self.rows.count(" ") == self.columns.count(" ")
        if name == "table":
            return bool(self.table)
        return super().applies(name)

    def source(self) -> Source:
        """Return the network or the typed margins as a Model, before E and the law are applied."""
        if self.is_too_large:
            raise LimitError(
                "This network is too large to list its tables. It is open on the other pages; "
                "here, choose a tiny fiber."
            )
        margins = typed_counts(self.rows, "Row sums"), typed_counts(self.columns, "Column sums")
        title = f"Rows {self.rows}, columns {self.columns}"
        if self.network == TYPED:
            return Source(title, numbered(Model(*margins)), "fs.Model({}, {})".format(*margins))
        source, own = self._as_model(), self._own_margins()
        if self.is_plain and (self.rows, self.columns) != (own["rows"], own["columns"]):
            edited = {"row_sums": margins[0], "column_sums": margins[1], "n_edges": None}
            model: Any = source.data
            edited |= {"observed": None, **self.held_changes(model)}
            code = f"{source.code}.replace({arguments(**edited)})"
            return Source(title, model.replace(**edited), code)
        is_untouched = all(getattr(self, k) == value for k, value in self.own_law().items())
        return source if is_untouched else source._replace(description="")

    def fiber(self) -> Fiber:
        model: Any = self.source().data
        changes = self.changes(model) | {"n_edges": None}
        return listed_fiber(model.replace(**changes), self._held_edges(), MAX_PAGE_TABLES)

    def model_code(self) -> str:
        source = self.source()
        first = [self.chosen().assignment("network")] if self.is_observed else []
        changes = arguments(n_edges=self._held_edges(), **self.changes(source.data))  # type: ignore[arg-type]
        return "\n".join([*first, f"model = {source.code}.replace({changes})"])

    def start_table(self) -> Any:
        """Return the edited table, a state, or None for the most probable table."""
        return typed_table(self.table) if self.table else self.start

    def fixed_cells(self) -> list[tuple[int, int]]:
        return [] if self.network == TYPED or self.is_too_large else self._fixed_pairs()

    def own_law(self) -> dict[str, Any]:
        if self.network == TYPED:
            return {}
        return super().own_law() | ({} if self.is_too_large else self._own_margins())

    def _as_model(self) -> Source:
        source = self.chosen()
        if isinstance(source.data, Model):
            return source._replace(data=numbered(source.data, observed_too=True))
        model = numbered(self.observed_model(source.data), observed_too=True)
        return source._replace(data=model, code=self.observed_code())

    def _fixed_pairs(self) -> list[tuple[int, int]]:
        """Return the fixed pairs by position; none while their file cannot be read."""
        data = self.chosen().data
        if isinstance(data, Model):
            return list(data.fixed)
        intake = self.workspace.side_file("pairs", self.network_key)
        triples = intake.pairs.triples if intake and intake.pairs else None
        return [(row, column) for row, column, _ in by_position(triples, data)]

    def _held_edges(self) -> int | None:
        return self.edges if self.applies("edges") else None

    def _own_margins(self) -> dict[str, Any]:
        data = self.chosen().data
        margins = counts_text(data.row_sums), counts_text(data.column_sums), data.n_edges
        return dict(zip(_MARGINS, margins, strict=True))

    def _parsed(self, name: str, value: Any) -> Any:
        if name not in ("rows", "columns", "table"):
            return super()._parsed(name, value)
        text = str(value.tolist() if isinstance(value, np.ndarray) else value)
        if name == "table":
            return table_text(typed_table(text)) if text else ""
        return counts_text(typed_counts(text, str(self.param[name].label)))

    @param.depends("network", watch=True)
    def _start_afresh(self) -> None:
        if self.network != TYPED:
            self.remark = ""
            self.param.update(start=None, table="")

    @param.depends("rows", "columns", watch=True)
    def _leave_the_network(self) -> None:
        if self.network == TYPED:
            return
        own = self._own_margins()
        if (self.rows, self.columns) == (own["rows"], own["columns"]):
            return
        # The network's E would seldom suit other margins.
        edges = self.edges if self.edges != own["edges"] or self._table_fits() else None
        data, has_pairs = self.chosen().data, bool(self._fixed_pairs())
        shape = self.rows.count(" ") + 1, self.columns.count(" ") + 1
        if has_pairs and shape == data.shape:  # the pairs stay, and so the network does too
            self.edges = edges
            return
        self.remark = "The fixed pairs were left out: they fit another shape." * has_pairs
        has_loops = data.self_loops if isinstance(data, Model) else data.n_loops > 0
        bans_loops = self.loops == "data" and data.topology.is_one_mode and not has_loops
        loops = "no" if bans_loops else self.loops
        self.param.update(network=TYPED, edges=edges, loops=loops)

    @param.depends(*_MARGINS, "family", "layers", "loops", "degrees", "costs", watch=True)
    def _forget_the_start(self) -> None:
        is_usable = self._table_fits() and self.is_plain
        self.param.update(start=None, table=self.table if is_usable else "")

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


def _constraints_of(text: str) -> tuple[str, str, int]:
    table = typed_table(text)
    return counts_text(table.sum(1)), counts_text(table.sum(0)), int(np.count_nonzero(table))
