"""A network as it came in, the user's corrections to its reading, and the card that shows both."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from fiberscope.display import WARNING
from fiberscope.errors import AmbiguousError, InputError
from fiberscope.inference.wording import counted
from fiberscope.io import Reading, examine
from fiberscope.io.pairs import pairs_of
from fiberscope.model import Edges, Network
from fiberscope.model.model import require_kept
from fiberscope.model.pairs import by_position, checked_pairs
from fiberscope.ui.app.sources import Source
from fiberscope.ui.components.markup import badge, box, heading, html, join, term
from fiberscope.ui.pages.null_test.batch import Pairs
from fiberscope.ui.pages.null_test.form import Upload, button, hint, line, notice, step

PREVIEW_ROWS, LISTED_COLUMNS = 8, 300
ONCE = " once"  # no column has this name, since labels are trimmed
_YES_NO = {"yes": True, "no": False}
# For each option of `read`: its label, its help, and its values by name. None means typed.
_FIELDS: dict[str, tuple[str, str, Mapping[str, Any] | None]] = {
    "sheet": ("Sheet", "The sheet of the workbook that holds the counts.", {}),
    "kind": (
        "Kind",
        "Bipartite: rows and columns are different things, such as plants and visitors. Directed: "
        "they are the same nodes, as senders and as receivers.",
        {"directed": "directed", "bipartite": "bipartite"},
    ),
    "layout": (
        "Layout",
        "An edge list has a row for each pair or event. A matrix has a cell for each pair.",
        {"edge list": "edges", "matrix": "matrix"},
    ),
    "source": ("Source", "The column that names where each edge begins.", {}),
    "target": ("Target", "The column that names where each edge ends.", {}),
    "weight": ("Weight", "The column or edge attribute that holds the counts.", {}),
    "drop": ("Drop a column", "Leaves out a column that is no node, such as sampling effort.", {}),
    "label": ("Drop by label", "Type the label of a row or node to leave out.", None),
    "nodes": ("Keep as a node", "Type the label of a row or column that was left out.", None),
    "similar_labels": (
        "Similar labels",
        "Whether labels that differ in letter case, accents or dots for spaces are one node.",
        {"merge": "merge", "keep apart": "keep"},
    ),
    "relation": ("Relation", "The name or number of a relation in a Pajek file.", None),
    "header": ("Header", "Whether the first row holds labels.", _YES_NO),
    "row_labels": ("Row labels", "Whether the first column of a matrix holds labels.", _YES_NO),
    "skip": ("Skip", "The number of lines above the table.", None),
    "totals": (
        "Totals",
        "What to do with rows and columns that look like totals.",
        {"keep": False},
    ),
    "missing_as_zero": ("Missing as zero", "Whether empty and NA counts are 0.", {"yes": True}),
    "delimiter": ("Delimiter", "One character, or tab, or whitespace.", None),
    "decimal": ("Decimal mark", "Settles what 1.200 means.", {"point": ".", "comma": ","}),
    "encoding": ("Encoding", "Such as utf-8 or cp1252.", None),
    "format": (
        "Format",
        "The kind of file.",
        {name: name for name in ("text", "xlsx", "pajek", "graphml", "gml", "mtx")},
    ),
}
# These change nothing in a file of pairs, whose network is known.
_NETWORK_ONLY = ("kind", "totals", "similar_labels", "relation")
_FIRST = ("sheet", "kind", "layout", "source", "target", "weight", "drop")
_UNSET = {"totals": "leave out", "missing_as_zero": "no", "drop": "choose…"}
_COLUMNS = ("source", "target", "weight")
_QUOTATION = r"""'[^']*'|"[^"]*\""""
_OPTION = re.compile(
    rf"(?<!\w)(?:{_QUOTATION})|(?P<flag> \(--[a-z, -]+\))"
    rf"|\b(?P<name>[a-z_]+)=(?P<value>{_QUOTATION}|True|False)?"
)


@dataclass(frozen=True)
class Intake:
    """A reading, and the network as a Source if it succeeded. Only an upload can be corrected."""

    title: str
    reading: Reading
    source: Source | None
    upload: Upload | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    slot: str = "network"
    pairs: Pairs | None = None


def read_upload(upload: Upload, options: Mapping[str, Any]) -> Intake:
    reading = examine(upload.content, name=upload.name, **options)
    given = "".join(f", {option}={value!r}" for option, value in options.items())
    source = None
    if reading.network is not None:
        source = Source(upload.name, reading.network, f"fs.read({upload.name!r}{given})")
    return Intake(upload.name, reading, source, upload, options)


def read_pairs(upload: Upload, options: Mapping[str, Any], network: Network) -> Intake:
    """Read forbidden and fixed pairs, and check them against the network."""
    reading, pairs = Reading(), None
    try:
        triples = pairs_of(upload.content, network, {"name": upload.name, **options}, reading)
        require_kept(network, checked_pairs(by_position(triples, network), network))
        pairs = Pairs(upload.name, triples, options)
    except InputError as error:
        reading.error = error
    return Intake(upload.name, reading, None, upload, options, "pairs", pairs)


def read_source(source: Source) -> Intake:
    network: Any = source.data
    first = network.with_edges(Edges(*(part[:PREVIEW_ROWS] for part in network.edges)))
    frame = first.to_edge_list().astype(str)
    preview = [list(frame.columns), *frame.to_numpy().tolist()]
    reading = Reading(network=network, preview=preview, notes=list(source.notes))
    return Intake(source.title, reading, source)


def corrected(options: Mapping[str, Any], name: str, text: str) -> dict[str, Any]:
    """Return the options after a field was set to this text. Empty text unsets it."""
    if name in ("drop", "label", "restore"):
        kept = [label for label in options.get("drop", ()) if label != text.strip()]
        value: Any = kept + [text.strip()] * (name != "restore" and bool(text.strip())) or None
        name = "drop"
    elif name == "nodes":
        value = [*options.get("nodes", ()), text.strip()] if text.strip() else None
    elif name == "weight" and text == ONCE:
        value = False
    elif name == "skip" and text.strip().isdecimal():
        value = int(text)
    else:
        value = (_FIELDS[name][2] or {}).get(text, text.strip() or text or None)
    # What was said of one table's columns does not hold for another's.
    outdated = {"sheet": (*_COLUMNS, "drop", "skip"), "layout": _COLUMNS}.get(name, ())
    changed = {key: old for key, old in options.items() if key not in outdated} | {name: value}
    return {key: value for key, value in changed.items() if value is not None}


def reading_card(intake: Intake, is_busy: bool) -> Markup:
    """Return how the network was understood, with a field to correct each part of that."""
    title = heading(step(2, "Check the reading"), _standing(intake.reading, is_busy))
    return box("reading", title, _account(intake))


def pairs_card(intake: Intake, is_busy: bool) -> Markup:
    """Return the same for a file of pairs."""
    remove = button("Remove the pairs ✕", "unpair", looks="chip")
    title = heading(f"Pairs in {intake.title}", line(remove, _standing(intake.reading, is_busy)))
    return box("pairs", title, _account(intake))


def _standing(reading: Reading, is_busy: bool) -> Markup:
    if is_busy:
        return badge("unknown", "Reading")
    if reading.error:
        return badge("bad", "Needs your help")
    if any(note.startswith(WARNING) for note in reading.notes):
        return badge("neutral", "Read, with a warning")
    return badge("good", "Read")


def _account(intake: Intake) -> Markup:
    reading, error = intake.reading, intake.reading.error
    if isinstance(error, AmbiguousError):
        answers = (
            button(f"{meaning[0].upper()}{meaning[1:]}", f"choose:{intake.slot}", k, looks="chip")
            for k, (meaning, _) in enumerate(error.choices)
        )
        told = [
            notice(error.cause),
            html('<p class="soft">Press what is true:</p>'),
            line(*answers),
        ]
    else:
        told = [notice(_for_the_page(str(error))) if error else _facts(intake)]
    told += [
        notice(note, "neutral")
        if note.startswith(WARNING)
        else html('<p class="soft">{}</p>', note)
        for note in (*reading.notes, *map(_for_the_page, reading.advice))
    ]
    halves = html('<div class="halves"><div>{}</div>{}</div>', join(told), _preview(intake))
    return halves + _corrections(intake) if intake.upload else halves


def _for_the_page(message: str) -> str:
    """Name the page's fields where a message names the options of `read`. Quotations stay."""

    def reworded(found: re.Match) -> str:
        name, value = found["name"], found["value"]
        if name not in _FIELDS:
            return "" if found["flag"] else found[0]
        label, _, values = _FIELDS[name]
        if not value or name == "drop":
            return f"the {'Drop fields' if name == 'drop' else f'{label} field'}"
        titles = {repr(each): title for title, each in (values or {}).items()}
        titles |= {"False": "1 for each row"} if name == "weight" else {}
        return f"{label} “{titles.get(value, value)}”"

    return _OPTION.sub(reworded, message)


def _facts(intake: Intake) -> Markup:
    if intake.pairs:
        n_fixed = sum(count > 0 for *_, count in intake.pairs.triples)
        forbidden = counted(len(intake.pairs.triples) - n_fixed, "pair")
        return html("<p><b>{} forbidden, {:,} fixed</b></p>", forbidden, n_fixed)
    facts = intake.reading.facts()
    names = {"Edges": html("Edges, {}", term("E")), "Self-loops": term("self-loops", "Self-loops")}
    shown = ("Layout", "Kind", "Shape", "Edges", "Total", "Self-loops")
    entry = '<div><dt>{}</dt><dd data-fact="{}">{}</dd></div>'
    entries = (html(entry, names.get(k, k), k, facts[k]) for k in shown if k in facts)
    return html('<dl class="facts">{}</dl>', join(entries))


def _preview(intake: Intake) -> Markup:
    rows = intake.reading.preview[:PREVIEW_ROWS]
    title = "The first rows of the file"
    if not (rows and intake.upload):
        title = "The first edges"
        rows = read_source(intake.source).reading.preview if intake.source else []
    body = (html("<tr>{}</tr>", join(html("<td>{}</td>", c[:80]) for c in row)) for row in rows)
    frame = '<div><p class="soft">{}</p><div class="preview scroll"><table>{}</table></div></div>'
    return html(frame, title, join(body)) if rows else Markup()


def _corrections(intake: Intake) -> Markup:
    reading, slot = intake.reading, intake.slot
    names = [name for name in _FIELDS if name in intake.options or _applies(name, reading)]
    names = [name for name in names if slot == "network" or name not in _NETWORK_ONLY]
    asked = [name for name in names if re.search(rf"\b{name}=", str(reading.error or ""))]
    first = [name for name in names if name in (*_FIRST, *asked, *intake.options)]
    fields = {name: _field(name, intake, name in asked) for name in names}
    dropped = intake.options.get("drop", ())
    undo = [
        button(f"Dropped: {label} ✕", f"restore:{slot}", label, looks="chip") for label in dropped
    ]
    undo += [button("Undo all corrections", f"undo:{slot}", looks="chip")] * bool(intake.options)
    return html(
        '<div class="fields">{}</div><details><summary>More corrections</summary>'
        '<div class="fields">{}</div></details>{}',
        join(fields[name] for name in first),
        join(fields[name] for name in names if name not in first),
        line(*undo),
    )


def _applies(name: str, reading: Reading) -> bool:
    if name == "sheet":
        return len(reading.sheets) > 1
    if name == "relation":
        return reading.format == "pajek"
    if name in _COLUMNS:
        suits = reading.layout != "matrix" and (name == "weight" or reading.layout != "graph")
        return suits and bool(reading.columns)
    if name == "drop":
        return reading.layout not in ("graph", "edges") and bool(reading.columns)
    return reading.layout != "graph" or name in ("kind", "label", "encoding", "format")


def _field(name: str, intake: Intake, is_asked: bool) -> Markup:
    label, meaning, values = _FIELDS[name]
    reading, value = intake.reading, None if name == "drop" else intake.options.get(name)
    action = f"correct:{intake.slot}"
    found = getattr(reading.network if name == "kind" else reading, name, None)
    if name == "weight" and found is None and not reading.error:
        found = False
    if values is None:
        control = html(
            '<input type="text" data-change="{}" name="{}" value="{}" placeholder="{}">',
            *(action, name, "" if value is None or name == "nodes" else value),
            repr(found)[1:-1] if found else "",
        )
    else:
        if not values:
            listed = reading.sheets if name == "sheet" else reading.columns[:LISTED_COLUMNS]
            values = {text: text for text in listed if text}
            values |= {ONCE: False} if name == "weight" else {}
        if name in _COLUMNS and type(value) is int and value < len(reading.columns):
            value = reading.columns[value]
        once = "none: forbidden" if intake.slot == "pairs" else "1 for each row"
        titles = {text: once if text == ONCE else text for text in values}
        matching = [titles[text] for text in values if values[text] == found and value is None]
        unset = (
            f"{matching[0]} (auto)"
            if matching
            else _UNSET.get(name, "choose…" if is_asked else "auto")
        )
        option = '<option value="{}"{}>{}</option>'
        options = (html(option, t, " selected" * (values[t] == value), titles[t]) for t in values)
        control = html(
            '<select data-change="{}" name="{}">{}{}</select>',
            *(action, name, html(option, "", " selected" * (value is None), unset), join(options)),
        )
    return html('<label class="{}">{}{}</label>', "asked" * is_asked, hint(label, meaning), control)
