"""The fiber as a graph, with the chains moving on it."""

from typing import Any

import numpy as np

from fiberscope.audit import Reading
from fiberscope.ui.components.layout import ROW_HEIGHT
from fiberscope.ui.components.markup import heading, html, legend, term
from fiberscope.ui.components.palette import (
    GREY,
    HEADER,
    INK,
    VERMILION,
    chain_colour,
)
from fiberscope.ui.plots.card import PlotCard
from fiberscope.ui.plots.fiber_layout import Drawing
from fiberscope.ui.plots.figures import clear, empty_source, new_figure, refill, unzoom
from fiberscope.ui.plots.law import table_columns, table_hover
from fiberscope.ui.plots.shown_audit import ShownAudit

CLASS_COLOURS = (
    "#b3dcf5",
    "#f3e58f",
    "#e8c1d7",
    "#9adbc9",
    "#f0bd96",
    "#cfd3d9",
)  # paler than chains
MAX_CAPTIONED = 4  # up to this many tables are written out under their nodes
_ENDS = ("x0", "y0", "x1", "y1")


class FiberGraph(PlotCard):
    """Tables as discs, with area by probability and colour by class; chains as diamonds."""

    _TITLE = html("The {} as a graph", term("fiber"))

    def __init__(self, height: str = ROW_HEIGHT) -> None:
        plot = new_figure("", "", x_range=(-1.3, 1.3), y_range=(-1.25, 1.25))
        super().__init__("graph", plot, heading(self._TITLE), height)
        plot.axis.visible = plot.grid.visible = False
        hovered = ("state", "table", "exact", "group")
        self._nodes = empty_source("x", "y", "size", "colour", "caption", *hovered)
        self._local, self._bridges = empty_source(*_ENDS), empty_source(*_ENDS)
        self._chains = empty_source("x", "y", "colour")
        nodes = plot.scatter(
            "x",
            "y",
            size="size",
            fill_color="colour",
            line_color=INK,
            line_width=0.6,
            source=self._nodes,
        )
        self._lines = plot.segment(*_ENDS, color=GREY, level="underlay", source=self._local)
        dashed: Any = {"line_dash": "dashed", "color": VERMILION, "level": "underlay"}
        self._dashes = plot.segment(*_ENDS, source=self._bridges, **dashed)
        words: Any = {"text_font": {"value": "monospace"}, "text_font_size": "15px", "color": INK}
        plot.text(
            "x", "y", "caption", anchor="top_center", y_offset=30, source=self._nodes, **words
        )
        # On the overlay, the chains move without the graph being painted again.
        moving: Any = {"marker": "diamond", "size": 17, "line_color": HEADER, "level": "overlay"}
        plot.scatter("x", "y", fill_color="colour", source=self._chains, **moving)
        plot.add_tools(table_hover(nodes, "class @group"))
        self._drawing: Drawing | None = None

    def begin(self, audit: ShownAudit) -> None:
        unzoom(self.figure)
        self._drawing = drawing = audit.drawing
        if drawing is None:
            for source in (self._nodes, self._local, self._bridges, self._chains):
                clear(source)
            self.head.write(heading(self._TITLE))
            self.foot.write("The graph needs the exact moves, and this fiber is past their limit.")
            return
        n = len(audit.fiber)
        columns, classes = table_columns(audit.fiber, np.arange(n)), drawing.classes
        few = n <= MAX_CAPTIONED
        points = drawing.points * (0.7, 0.55) + (0, 0.25) if few else drawing.points
        self._points = np.vstack([points, (np.nan, np.nan)])  # state −1 is off the fiber
        widest = np.clip(115 / np.sqrt(n), 4, 52)
        refill(
            self._nodes,
            x=points[:, 0],
            y=points[:, 1],
            size=np.maximum(widest * np.sqrt(columns["exact"] / columns["exact"].max()), 2.5),
            colour=[CLASS_COLOURS[label % len(CLASS_COLOURS)] for label in classes],
            caption=columns["table"] if few else [""] * n,
            group=classes + 1,
            **columns,
        )
        for source, glyph, pairs in (
            (self._local, self._lines.glyph, drawing.local),
            (self._bridges, self._dashes.glyph, drawing.bridges),
        ):
            refill(source, **dict(zip(_ENDS, points[pairs].reshape(-1, 4).T.copy(), strict=True)))
            faint = np.clip(6 / np.sqrt(len(pairs) + 1), 0.25, 0.9 if few else 0.6)
            glyph.update(line_alpha=float(faint), line_width=2.5 if few else 1.2)
        self._place(np.full(audit.job.chains, audit.start_state))

        count = int(classes.max()) + 1
        word = term("class", "class" if count == 1 else "classes")
        self.head.write(
            heading(self._TITLE, html('<b data-classes="{0}">{0}</b> {1}', count, word))
        )
        dashes = f"repeating-linear-gradient(90deg,{VERMILION} 0 4px,transparent 4px 7px)"
        keys = [
            ("local move", GREY),
            (term("bridge", "bridge only"), dashes),
            ("◆ chain", "none;width:0"),
        ]
        notes = ["Area is probability."]
        notes += ["Busiest links only."] * drawing.omitted
        if audit.analysis.trades:
            keys[:2] = [(term("trade"), GREY)]
            notes += ["Classes are those of trades alone."] * (count > 1)
        elif audit.job.kernel.name != "unit":
            notes += ["Links are the unit kernel's."]
        self.foot.write(legend(keys) + html('<span class="soft">{}</span>', " ".join(notes)))

    def draw(self, reading: Reading) -> None:
        if self._drawing is not None:
            self._place(reading.positions)

    def _place(self, positions: np.ndarray) -> None:
        """Put the chains on their tables, side by side where they share one."""
        points = self._points[positions]
        together = positions[:, None] == positions
        points[:, 0] += 0.07 * (np.tril(together, -1).sum(axis=1) - (together.sum(axis=1) - 1) / 2)
        colours = [chain_colour(chain) for chain in range(len(positions))]
        refill(self._chains, x=points[:, 0].copy(), y=points[:, 1].copy(), colour=colours)
