"""Opening a file on any page, and checking and correcting how it was read."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple, get_args

import panel as pn
from markupsafe import Markup

from fiberscope.display import WARNING
from fiberscope.errors import AmbiguousError
from fiberscope.ui.app.corrections import FIELDS, corrected, offered, state_of
from fiberscope.ui.app.intake import PREVIEW_ROWS, Intake, Upload, describe
from fiberscope.ui.app.sources import OWN
from fiberscope.ui.app.wording import for_the_page
from fiberscope.ui.app.workspace import SIDE_SLOTS, Options, Slot, Workspace
from fiberscope.ui.components.browser import Readout
from fiberscope.ui.components.layout import CARD, WIDE, flow, grid, show, stacked
from fiberscope.ui.components.markup import badge, heading, hint, html, join, notice, soft, term
from fiberscope.ui.components.widgets import button, field, file_input


class _SideFile(NamedTuple):
    slot: Slot
    noun: str
    title: str
    meaning: str


# By the argument of a model that each fills.
_SIDE_FILES = {
    "fixed": _SideFile(
        "pairs",
        "pairs",
        "Forbidden or fixed pairs",
        "A second file. Two columns list pairs that can never have an edge. A third gives the "
        "count at which each pair is held. In a matrix of 0 and 1, the ones are forbidden.",
    ),
    "cost": _SideFile(
        "costs",
        "costs",
        "The cost of each pair",
        "A matrix, or a list of source, target and cost, such as travel time. The null model then "
        "makes dear pairs rarer.",
    ),
    "coordinates": _SideFile(
        "costs",
        "coordinates",
        "Or where each node is",
        "A table of node,x,y or node,lat,lon. The distances between nodes are then the costs.",
    ),
}
_FACTS = ("Layout", "Kind", "Shape", "Edges", "Total", "Self-loops")


class ReadingPanel:
    """`buttons` stand among a view's controls, and `layout` opens above its body.

    `changed` is called when the model has changed without any of its settings changing.
    """

    def __init__(self, settings: Any, changed: Callable[[], None]) -> None:
        self._settings, self._changed = settings, changed
        self._workspace: Workspace = settings.workspace
        self._is_open, self._refusal = False, ""
        self._check = button("Check it", self.open, sizing_mode="stretch_width")
        opener = file_input("Open a file", self._take_network, self._refuse)
        self._more = button("Pairs, costs or coordinates", self.open, sizing_mode="stretch_width")
        self._more.styles = WIDE
        self.buttons = grid(opener, self._check, self._more, columns="3fr 2fr", gap="8px")
        self.buttons.styles = self.buttons.styles | WIDE
        self.layout = stacked(css_classes=["reading"])
        self.layout.styles = CARD | {"margin-bottom": "10px", "gap": "10px"}
        settings.param.watch(lambda _: self._forget_the_refusal(), ["network", "size"])
        self.refresh()

    def open(self) -> None:
        self._is_open = True
        self.refresh()

    def close(self) -> None:
        """Put the panel away, and with it a file that could not be read."""
        self._is_open, self._refusal = False, ""
        if self._failed_file():
            self._workspace.discard("network")
        self.refresh()

    def refresh(self) -> None:
        with pn.io.hold():
            self._refresh()

    def _refresh(self) -> None:
        s, workspace = self._settings, self._workspace
        failed = self._failed_file()
        sides = {slot: workspace.side_file(slot, s.network_key) for slot in SIDE_SLOTS}
        has_faults = any(side and side.reading.error for side in sides.values())
        is_needed = failed or self._refusal or has_faults
        self._is_open = self._is_open or bool(is_needed)
        self._check.disabled = self._more.disabled = not s.is_observed
        show(self.layout, self._is_open)
        if not self._is_open:
            return
        intake = failed or (workspace.files.get("network") if s.network == OWN else None)
        if not intake and s.is_observed:
            intake = describe(s.chosen().title, s.chosen().data)
        self._files["network"].present(intake)
        for slot, side in sides.items():
            self._files[slot].present(None if failed else side)
        news = [notice(self._refusal)] if self._refusal else []
        news += [badge("unknown", "Reading the file")] * workspace.is_reading
        news += [soft("Until it can be read, the page keeps the network below.")] * bool(failed)
        self._news.write(join(news))
        show(self._news, bool(news))
        opened = {side.argument for side in sides.values() if side}
        for argument, row in self._side_rows.items():
            show(row, s.is_observed and not failed)
            show(row.objects[-1], argument in opened)
        if not self.layout.objects:
            self.layout.objects = [self._news, *self._files.values(), self._foot]

    @cached_property
    def _news(self) -> Readout:
        return Readout()

    @cached_property
    def _files(self) -> dict[Slot, FileCard]:
        return {slot: FileCard(slot, self._correct) for slot in get_args(Slot)}

    @cached_property
    def _foot(self) -> pn.Column:
        return stacked(
            *self._side_rows.values(), button("Done", self.close, True), styles={"gap": "8px"}
        )

    @cached_property
    def _side_rows(self) -> dict[str, pn.Row]:
        # A notebook's file button has no label of its own, so each stands beside its title.
        def row(argument: str, file: _SideFile) -> pn.Row:
            take = partial(self._take_side_file, argument)
            return flow(
                Readout(hint(file.title, file.meaning), sizing_mode=None, width=170),
                file_input(f"Open {file.noun}", take, self._refuse, width=190),
                button(f"Remove the {file.noun}", partial(self._remove, file.slot)),
            )

        return {argument: row(argument, file) for argument, file in _SIDE_FILES.items()}

    def _failed_file(self) -> Intake | None:
        intake = self._workspace.files.get("network")
        return intake if intake and intake.reading.error else None

    def _take_network(self, name: str, content: bytes) -> None:
        self._workspace.open_network(Upload(name, content))
        self._refusal = ""
        self.open()

    def _take_side_file(self, argument: str, name: str, content: bytes) -> None:
        s = self._settings
        if s.is_observed:
            target = Upload(name, content), s.network_key, s.chosen().data
            if argument == "fixed":
                self._workspace.open_pairs(*target)
            else:
                self._workspace.open_costs(*target, argument)
            self._changed()
        self._forget_the_refusal()

    def _remove(self, slot: Slot) -> None:
        self._workspace.discard(slot)
        if slot == "costs":
            self._settings.use_costs(False)
        self._changed()
        self.refresh()

    def _correct(self, slot: Slot, change: Callable) -> None:
        self._workspace.correct(slot, change)
        self._forget_the_refusal()

    def _refuse(self, reason: str) -> None:
        self._refusal = reason
        self.refresh()

    def _forget_the_refusal(self) -> None:
        self._refuse("")


class FileCard(pn.viewable.Viewer):
    """How one file was understood, with a button for each likely reading and fields to correct."""

    def __init__(self, slot: Slot, correct: Callable[[Slot, Callable], None]) -> None:
        super().__init__()
        self._correct = partial(correct, slot)
        self._intake: Intake | None = None
        self._shown: dict[str, Any] = {}
        self._widgets: dict[str, Any] = {}
        self._every = False
        self._account, self._choices = Readout(), flow()
        self._fields = flow()
        columns = "repeat(auto-fill, minmax(160px, 1fr))"
        self._fields.styles = {
            "display": "grid",
            "grid-template-columns": columns,
            "gap": "14px 8px",
        }
        self._more = button("More corrections", self._offer_every_field)
        self._undo = button("Undo all corrections", lambda: self._correct(lambda _: {}))
        self._actions = flow(self._more, self._undo)
        parts = self._account, self._choices, self._fields, self._actions
        self._layout = stacked(*parts, css_classes=[f"file-{slot}"])
        self._layout.styles = {"gap": "10px"}

    def __panel__(self) -> pn.Column:
        return self._layout

    def present(self, intake: Intake | None) -> None:
        show(self._layout, intake is not None)
        if intake is None or intake is self._intake:
            return
        self._intake = intake
        self._account.write(_account(intake))
        self._choices.objects = [
            button(meaning[0].upper() + meaning[1:], partial(self._choose, intake, options))
            for meaning, options in intake.reading.choices
        ]
        show(self._choices, bool(intake.reading.choices))
        show(self._undo, bool(intake.options))
        for part in (self._fields, self._actions):
            show(part, intake.upload is not None)
        self._show_fields()

    def _choose(self, asked: Intake, options: Options) -> None:
        if asked is self._intake:  # a second press may arrive when the question has been answered
            self._correct(lambda earlier: {**earlier, **options})

    def _offer_every_field(self) -> None:
        self._every = True
        show(self._more, False)
        self._show_fields()

    def _show_fields(self) -> None:
        if not (self._intake and self._intake.upload):
            return
        names = offered(self._intake, self._every)
        for name in names:
            state = state_of(name, self._intake)
            self._shown[name] = state["value"]
            if name in self._widgets:
                self._widgets[name].param.update(state)
                continue
            label, meaning, values = FIELDS[name]
            kind: Any = "TextInput" if values is None else "Select"
            self._widgets[name] = field(kind, label=label, description=meaning, **state)
            self._widgets[name].param.watch(partial(self._submit, name), "value")
        if (widgets := [self._widgets[name] for name in names]) != self._fields.objects:
            self._fields.objects = widgets

    def _submit(self, name: str, event: Any) -> None:
        if event.new != self._shown[name]:
            self._shown[name] = event.new
            self._correct(partial(corrected, name=name, text=event.new))


def _account(intake: Intake) -> Markup:
    reading, error = intake.reading, intake.reading.error
    if isinstance(error, AmbiguousError):
        told = [notice(error.cause), soft("Press what is true:")]
    else:
        told = [notice(for_the_page(error)) if error else _facts(intake)]
    told += [
        notice(note, "neutral") if note.startswith(WARNING) else soft(note)
        for note in (*reading.notes, *map(for_the_page, reading.advice))
    ]
    side = _SIDE_FILES.get(intake.argument)
    title = f"{side.noun.capitalize()} in {intake.title}" if side else intake.title
    halves = html('<div class="halves"><div>{}</div>{}</div>', join(told), _preview(intake))
    return heading(title, _standing(intake)) + halves


def _standing(intake: Intake) -> Markup:
    if intake.reading.error:
        return badge("bad", "Needs your help")
    if any(note.startswith(WARNING) for note in intake.reading.notes):
        return badge("neutral", "Read, with a warning")
    return badge("good", "Read")


def _facts(intake: Intake) -> Markup:
    if intake.summary:
        return html("<p><b>{}</b></p>", intake.summary)
    facts = intake.reading.facts()
    names = {"Edges": html("Edges, {}", term("E")), "Self-loops": term("self-loops", "Self-loops")}
    entry = '<div><dt>{}</dt><dd data-fact="{}">{}</dd></div>'
    entries = (html(entry, names.get(k, k), k, facts[k]) for k in _FACTS if k in facts)
    return html('<dl class="facts">{}</dl>', join(entries))


def _preview(intake: Intake) -> Markup:
    rows = intake.reading.preview[:PREVIEW_ROWS]
    title = "The first rows of the file"
    if not (rows and intake.upload) and intake.reading.network is not None:
        title, rows = "The first edges", describe("", intake.reading.network).reading.preview
    body = (html("<tr>{}</tr>", join(html("<td>{}</td>", c[:80]) for c in row)) for row in rows)
    frame = '<div>{}<div class="preview scroll"><table>{}</table></div></div>'
    return html(frame, soft(title), join(body)) if rows else Markup()
