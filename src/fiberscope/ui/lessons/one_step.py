"""Lesson 2: the real unit kernel, one proposal at a time."""

from typing import Any, ClassVar

import numpy as np
import param

from fiberscope.kernels.settings import UnitKernel
from fiberscope.model import Network
from fiberscope.ui.components.browser import Readout, asset
from fiberscope.ui.components.layout import ROW_HEIGHT
from fiberscope.ui.components.markup import badge, box, heading, html, legend, term
from fiberscope.ui.components.palette import ORANGE, SKY
from fiberscope.ui.components.settings import Settings
from fiberscope.ui.lessons.frame import Lesson
from fiberscope.ui.lessons.narrator import Narrator, Scene, opening
from fiberscope.ui.lessons.step_pictures import network_picture, path_picture, table_picture
from fiberscope.ui.lessons.step_words import commentary, ratio_card
from fiberscope.ui.pages.choices import ChainSettings, explained

START = [[3, 2, 0, 0], [0, 2, 2, 1], [2, 0, 0, 3]]
EDGES = int(np.count_nonzero(START))
BEAT_SECONDS = {"slow": 3.0, "steady": 1.4, "fast": 0.3}
_LOOKS = asset("one_step.css")


class OneStepSettings(Settings):
    """Bridges are frequent and short here, and the seed opens with one that reaches a new table."""

    rho = param.Number(0.5, bounds=(0, 1), **explained("ρ", "Bridge share ρ"))
    cap = param.Integer(4, bounds=(1, 100), **explained("cap"))
    lam = param.Number(UnitKernel.lam, bounds=(0, 10), **explained("λ", "Pull λ"))
    seed = param.Integer(8, bounds=ChainSettings.param.seed.bounds, **explained("seed"))
    pace: Any = param.Selector(
        default="steady", objects={k.capitalize(): k for k in BEAT_SECONDS}, **explained("pace")
    )


class OneStepLesson(Lesson):
    """The rectangle move, its acceptance ratio, and a bridge."""

    slug = "one-step"
    settings_type = OneStepSettings
    sections: ClassVar = {"Run": ("seed",)}
    cosmetic = ("pace",)
    autostart = False
    samplers = 0  # it sleeps between beats, so a whole class may run it at once
    text = (
        "Two events trade columns around a rectangle, so no {strength} changes. A local move must "
        "also keep {E}, the number of edges.",
        "A {bridge} may break that rule for a while. If it gets back to the {fiber} within the "
        "{cap}, it is one {step}. If not, all of it is undone. These are the unit {kernel}'s own "
        "moves.",
    )
    try_this = (
        "Press Step, read the ratio, and guess before you press again. Then set the cap to 1, and "
        "no bridge returns."
    )
    knobs = ("cap", "rho", "lam", "pace")

    def body(self) -> Any:
        # On a phone the buttons lie below the commentary, and must not move with its length.
        self._point.styles = {"min-height": "92px"}
        self._stage = Readout(stylesheets=[_LOOKS])
        self._show(opening(np.array(START)), self._kernel())
        return self._stage

    def build(self) -> Narrator:
        s, start = self.settings, Network.from_matrix(START, "bipartite")
        return Narrator(start, self._kernel(), s.seed, BEAT_SECONDS[s.pace])

    def introduce(self) -> None:
        self.offer_python(
            "from itertools import islice\nfrom fiberscope.kernels.narration import narrate\n\n"
            f'start = fs.Network.from_matrix({START}, "bipartite")\n'
            f"model, kernel = fs.Model.from_network(start), fs.{self.engine.kernel!r}\n"
            f"substeps = narrate(model, start, kernel, seed={self.settings.seed})\n"
            "for substep in islice(substeps, 20):\n"
            "    print(substep.corners, substep.acceptance, substep.outcome, substep.bridge)"
        )

    def draw(self, scene: Scene) -> None:
        self.engine.seconds = BEAT_SECONDS[self.settings.pace]
        self._show(scene, self.engine.kernel)

    def describe(self, scene: Scene) -> object:
        number = scene.tally["substeps"] + (scene.beat == "proposed")
        return html("{} <b>{:,}</b>, {}", term("substep", "Substep"), number, scene.beat)

    def _kernel(self) -> UnitKernel:
        return UnitKernel(self.settings.rho, self.settings.cap, self.settings.lam)

    def _show(self, scene: Scene, kernel: UnitKernel) -> None:
        edges, tally = np.count_nonzero(scene.table), scene.tally
        place = ("good", "on") if edges == EDGES else ("bad", "off")
        standing = badge(place[0], f"{edges} edges: {place[1]} the fiber")
        key = legend([("gives an event", ORANGE), ("takes one", SKY)], "patch")
        endings = html(
            "✓ <b>{}</b> returned · ✕ <b>{}</b> undone", tally["returned"], tally["undone"]
        )
        cards = (
            box("table", heading("The table", key), table_picture(scene)),
            box("network", heading("The network", standing), network_picture(scene)),
            ratio_card(scene, kernel, EDGES),
            box("path", heading(term("bridge", "Bridges"), endings), path_picture(scene, EDGES)),
        )
        stage = '<div class="stage {}" style="--row:{}">{}{}{}{}</div>'
        self._stage.write(html(stage, self.settings.pace, ROW_HEIGHT, *cards))
        self.say(
            *commentary(scene, kernel, EDGES),
            beat=scene.beat,
            round=scene.rounds,
            edges=edges,
            returned=tally["returned"],
            undone=tally["undone"],
        )
