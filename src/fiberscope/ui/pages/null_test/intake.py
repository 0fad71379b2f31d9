"""A network as it came in, the user's corrections to its reading, and the card that shows both."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from fiberscope.io import Reading, examine
from fiberscope.model import Edges
from fiberscope.ui.markup import badge, box, heading, html, join, term
from fiberscope.ui.pages.null_test.form import Upload, button, hint, line, notice, step
from fiberscope.ui.sources import Source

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


def read_upload(upload: Upload, options: Mapping[str, Any]) -> Intake:
    reading = examine(upload.content, name=upload.name, **options)
    given = "".join(f", {option}={value!r}" for option, value in options.items())
    source = None
    if reading.network is not None:
        source = Source(upload.name, reading.network, f"fs.read({upload.name!r}{given})")
    return Intake(upload.name, reading, source, upload, options)


def read_source(source: Source) -> Intake:
    network: Any = source.data
    first = network.with_edges(Edges(*(part[:PREVIEW_ROWS] for part in network.edges)))
    frame = first.to_edge_list().astype(str)
    preview = [list(frame.columns), *frame.to_numpy().tolist()]
    reading = Reading(network=network, preview=preview, notes=list(source.notes))
    return Intake(source.title, reading, source)


def corrected(options: Mapping[str, Any], name: str, text: str) -> dict[str, Any]:
    """Return the options after a field was set to this text. Empty text means "guess"."""
    if name in ("drop", "label", "restore"):
        kept = [label for label in options.get("drop", ()) if label != text.strip()]
        value: Any = kept + [text.strip()] * (name != "restore" and bool(text.strip())) or None
        name = "drop"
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
    """Return how the network was understood, with a field to correct each guess."""
    reading = intake.reading
    standing = badge("bad", "Needs your help") if reading.error else badge("good", "Read")
    told = [notice(_for_the_page(str(reading.error)))] if reading.error else [_facts(reading)]
    for note in map(_for_the_page, reading.notes):
        if note.startswith("CHECK"):
            told.append(notice(note, "neutral"))
            standing = standing if reading.error else badge("neutral", "Read, with a doubt")
        else:
            told.append(html('<p class="soft">{}</p>', note))
    return box(
        "reading",
        heading(step(2, "Check the reading"), badge("unknown", "Reading") if is_busy else standing),
        html('<div class="halves"><div>{}</div>{}</div>', join(told), _preview(intake)),
        _corrections(intake) if intake.upload else "",
    )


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


def _facts(reading: Reading) -> Markup:
    facts = reading.facts()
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
    doubts = [note for note in intake.reading.notes if note.startswith("CHECK")]
    error = " ".join([str(intake.reading.error or ""), *doubts])
    names = [name for name in _FIELDS if name in intake.options or _applies(name, intake.reading)]
    asked = [name for name in names if re.search(rf"\b{name}=", error)]
    first = [name for name in names if name in (*_FIRST, *asked, *intake.options)]
    fields = {name: _field(name, intake, name in asked) for name in names}
    dropped = intake.options.get("drop", ())
    undo = [button(f"Dropped: {label} ✕", "restore", label, looks="chip") for label in dropped]
    undo += [button("Undo all corrections", "guess", looks="chip")] * bool(intake.options)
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
    if name in _COLUMNS:
        suits = reading.layout != "matrix" and (name == "weight" or reading.layout != "graph")
        return suits and bool(reading.columns)
    if name == "drop":
        return reading.layout not in ("graph", "edges") and bool(reading.columns)
    return reading.layout != "graph" or name in ("kind", "label", "encoding", "format")


def _field(name: str, intake: Intake, is_asked: bool) -> Markup:
    label, meaning, values = _FIELDS[name]
    reading, value = intake.reading, None if name == "drop" else intake.options.get(name)
    guess = getattr(reading.network if name == "kind" else reading, name, None)
    if name == "weight" and guess is None and reading.network is not None:
        guess = False
    if values is None:
        control = html(
            '<input type="text" data-change="correct" name="{}" value="{}" placeholder="{}">',
            *(name, "" if value is None else value, repr(guess)[1:-1] if guess else ""),
        )
    else:
        if not values:
            listed = reading.sheets if name == "sheet" else reading.columns[:LISTED_COLUMNS]
            values = {text: text for text in listed if text}
            values |= {ONCE: False} if name == "weight" else {}
        titles = {text: "1 for each row" if text == ONCE else text for text in values}
        guessed = [titles[text] for text in values if values[text] == guess and value is None]
        unset = (
            f"{guessed[0]} (guess)"
            if guessed
            else _UNSET.get(name, "choose…" if is_asked else "guess")
        )
        option = '<option value="{}"{}>{}</option>'
        options = (html(option, t, " selected" * (values[t] == value), titles[t]) for t in values)
        control = html(
            '<select data-change="correct" name="{}">{}{}</select>',
            *(name, html(option, "", " selected" * (value is None), unset), join(options)),
        )
    return html('<label class="{}">{}{}</label>', "asked" * is_asked, hint(label, meaning), control)
