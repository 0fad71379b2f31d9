"""The observed network beside the table that a chain is on."""

import math

import panel as pn

from fiberscope.model import Edges, Model
from fiberscope.sampling import Snapshot
from fiberscope.ui.app.sources import numbered
from fiberscope.ui.components.browser import Readout
from fiberscope.ui.components.layout import CARD, ROW_HEIGHT, WIDE, flow, show, stacked
from fiberscope.ui.components.markup import heading, html, join, legend, term
from fiberscope.ui.components.palette import BLUE, ORANGE
from fiberscope.ui.plots.card import FILLS, NOTHING_YET, Throttle
from fiberscope.ui.plots.cells import CountMap
from fiberscope.ui.plots.links import MOST_LINKS, LinkPicture, is_small


class NetworkCard(pn.viewable.Viewer):
    """Two sorted matrices on one scale or, for a small network, two pictures of nodes and links.

    A model that has only margins has no observed side.
    """

    def __init__(self) -> None:
        super().__init__()
        self.head, self.foot = Readout(), Readout()
        self._links = Readout(styles=FILLS)
        self._maps = {"observed": CountMap(), "draw": CountMap()}
        for name, each in self._maps.items():
            each.figure.update(name=name, min_border=0, min_border_top=2, min_border_right=0)
            each.figure.axis.visible = False
        self._panes = [pn.pane.Bokeh(m.figure, margin=0, styles=FILLS) for m in self._maps.values()]
        self._matrices = flow(*self._panes)
        self._matrices.styles = FILLS | {"gap": "14px"}
        parts = self.head, self._matrices, self._links, self.foot
        styles = CARD | WIDE | {"height": ROW_HEIGHT, "gap": "4px"}
        self.layout = stacked(*parts, css_classes=["card-network"], styles=styles)
        show(self._links, False)

    def __panel__(self) -> pn.Column:
        return self.layout

    def begin(self, model: Model, picture: str = "auto") -> None:
        self._model, self.picture, self._throttle = model, picture, Throttle(0.6)
        has_room = (model.n_edges or math.prod(model.shape)) <= MOST_LINKS
        as_links = is_small(model) if picture == "auto" else picture == "links" and has_room
        self._remark = "Too many links to draw. " * (picture == "links" and not has_room)
        self._drawing = LinkPicture(numbered(model)) if as_links else None
        show(self._links, as_links)
        show(self._matrices, not as_links)
        show(self._panes[0], model.observed is not None)
        self._top = 0.0
        self._observed = []
        if self._drawing and model.observed:
            self._observed = [self._drawing.of(model.observed.edges, "The observed network")]
        elif not self._drawing:
            for each in self._maps.values():
                each.begin(model)
            if model.observed:
                self._top = self._maps["observed"].show(model.observed.edges)
        self._write_head("A draw", "")
        self._write_links(html("<div></div>"))
        self.foot.write(NOTHING_YET)

    def draw(self, snapshot: Snapshot) -> None:
        if (latest := snapshot.latest) is None or not self._throttle.allows(snapshot):
            return
        model = self._model
        edges: Edges = latest.edges(model, slice(*latest.starts[-2:]))
        if self._drawing:
            self._write_links(self._drawing.of(edges, "A draw"))
            keys = [("observed link", BLUE), ("new link", ORANGE)] if model.observed else []
            self.foot.write(legend([*keys, ("Width is count. Hover for it.", "none;width:0")]))
        else:
            drawn = self._maps["draw"]
            order = f"{self._remark}Strongest nodes first, at the top left. Hover for names."
            scale = drawn.scale(drawn.show(edges, self._top))
            self.foot.write(html('{}<span class="soft">{}</span>', scale, order))
        aside = f"{edges.weights.size:,} edges"
        if model.observed and edges.weights.size:
            kept = (model.observed.counts_at(edges.rows, edges.columns) > 0).sum()
            aside = f"{edges.weights.size - kept:,} of {aside} new"
        is_draw = snapshot.phase == "sampling"
        self._write_head(term("draw", "A draw") if is_draw else term("warm-up", "Warm-up"), aside)

    def _write_head(self, title: object, aside: str) -> None:
        sides = [(title, aside)]
        if observed := self._model.observed:
            sides.insert(0, ("Observed", f"{observed.n_edges:,} edges"))
        headings = (heading(name, html('<span class="soft">{}</span>', n)) for name, n in sides)
        self.head.write(html('<div class="sides">{}</div>', join(headings)))

    def _write_links(self, drawn: object) -> None:
        self._links.write(html('<div class="sides links">{}</div>', join([*self._observed, drawn])))
