"""The fields that correct a reading, and the options of `read` that they stand for."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from fiberscope.errors import Message
from fiberscope.io import Reading
from fiberscope.io.reading import FORMATS
from fiberscope.model.topology import KINDS
from fiberscope.ui.app.intake import Intake

LISTED_COLUMNS = 300
AUTOMATIC, ONCE = " auto", " once"  # no column has these names, since labels are trimmed
_YES_NO = {"yes": True, "no": False}
_COLUMNS = ("source", "target", "weight")
_USUAL = ("sheet", "kind", "layout", *_COLUMNS, "drop")
# These change nothing in a side file, whose network is known.
_NETWORK_ONLY = ("kind", "directions", "totals", "similar_labels", "relation")
_NOT_FOR_COSTS = (*_NETWORK_ONLY, "label", "nodes", "missing_as_zero")
_NOT_FOR = {
    "fixed": _NETWORK_ONLY,
    "cost": _NOT_FOR_COSTS,
    "coordinates": (*_NOT_FOR_COSTS, "layout", "target", "weight", "header", "row_labels"),
}
_WITHOUT_WEIGHT = {"network": "1 for each row", "fixed": "none: forbidden"}
_UNSET = {"totals": "leave out", "missing_as_zero": "no", "drop": "choose…"}


class Field(NamedTuple):
    """`values` are by name. If there are none the file supplies them, and None means typed."""

    label: str
    meaning: str
    values: Mapping[str, Any] | None


FIELDS = {
    "sheet": Field("Sheet", "The sheet of the workbook that holds the counts.", {}),
    "kind": Field(
        "Kind",
        "Bipartite: rows and columns are different things, such as plants and visitors. Directed: "
        "they are the same nodes, as senders and as receivers. Undirected: a pair has one count, "
        "as when two animals meet.",
        {kind: kind for kind in KINDS},
    ),
    "directions": Field(
        "Both ways",
        "Whether an undirected pair that is listed both ways has two counts to add, or one twice.",
        {"add up": "sum", "count once": "same"},
    ),
    "layout": Field(
        "Layout",
        "An edge list has a row for each pair or event. A matrix has a cell for each pair.",
        {"edge list": "edges", "matrix": "matrix"},
    ),
    "source": Field("Source", "The column that names where each edge begins, or each node.", {}),
    "target": Field("Target", "The column that names where each edge ends.", {}),
    "weight": Field("Weight", "The column or edge attribute that holds the counts or costs.", {}),
    "drop": Field("Drop a column", "Leaves out a column that is no node, such as effort.", {}),
    "label": Field("Drop by label", "Type the label of a row or node to leave out.", None),
    "nodes": Field("Keep as a node", "Type the label of a row or column that was left out.", None),
    "similar_labels": Field(
        "Similar labels",
        "Whether labels that differ in letter case, accents or dots for spaces are one node.",
        {"merge": "merge", "keep apart": "keep"},
    ),
    "relation": Field("Relation", "The name or number of a relation in a Pajek file.", None),
    "header": Field("Header", "Whether the first row holds labels.", _YES_NO),
    "row_labels": Field("Row labels", "Whether a matrix's first column holds labels.", _YES_NO),
    "skip": Field("Skip", "The number of lines above the table.", None),
    "totals": Field("Totals", "What to do with lines that look like totals.", {"keep": False}),
    "missing_as_zero": Field("Missing as zero", "Whether empty and NA are 0.", {"yes": True}),
    "delimiter": Field("Delimiter", "One character, or tab, or whitespace.", None),
    "decimal": Field("Decimal mark", "Settles what 1.200 means.", {"point": ".", "comma": ","}),
    "encoding": Field("Encoding", "Such as utf-8 or cp1252.", None),
    "format": Field("Format", "The kind of file.", {name: name for name in FORMATS}),
}


def corrected(options: Mapping[str, Any], name: str, text: str) -> dict[str, Any]:
    """Return the options after a field was set to this text. Empty text unsets it."""
    text = "" if text == AUTOMATIC else text
    value: Any
    if name in ("drop", "label", "nodes"):
        name = "nodes" if name == "nodes" else "drop"
        labels = [*options.get(name, ()), text.strip()]
        value = list(dict.fromkeys(filter(None, labels))) or None
    elif name == "weight" and text == ONCE:
        value = False
    elif name == "skip" and text.strip().isdecimal():
        value = int(text)
    else:
        value = (FIELDS[name].values or {}).get(text, text.strip() or text or None)
    # What was said of one table's columns does not hold for another's.
    outdated = {"sheet": (*_COLUMNS, "drop", "skip"), "layout": _COLUMNS}.get(name, ())
    outdated = ("directions",) if name == "kind" else outdated
    changed = {key: old for key, old in options.items() if key not in outdated} | {name: value}
    return {key: value for key, value in changed.items() if value is not None}


def offered(intake: Intake, every: bool) -> list[str]:
    """Return the fields that suit a file: `every` one, or those most likely to be needed."""
    reading = intake.reading
    advice = Message(reading.error or "", *reading.advice)
    named = {*intake.options, *(name for each in advice.remedies for name in each.options)}
    named |= {"label"} if "drop" in named else set()
    return [
        name
        for name in FIELDS
        if (name in named and name != "drop")
        or (_suits(name, reading) and (every or name in _USUAL))
        if name not in _NOT_FOR.get(intake.argument, ())
    ]


def _suits(name: str, reading: Reading) -> bool:
    if name == "sheet":
        return len(reading.sheets) > 1
    if name == "directions":
        return bool(reading.network and reading.network.topology.is_symmetric)
    if name == "relation":
        return reading.format == "pajek"
    if name in _COLUMNS:
        suits = reading.layout != "matrix" and (name == "weight" or reading.layout != "graph")
        return suits and bool(reading.columns)
    if name == "drop":
        return reading.layout not in ("graph", "edges") and bool(reading.columns)
    return reading.layout != "graph" or name in ("kind", "label", "encoding", "format")


def state_of(name: str, intake: Intake) -> dict[str, Any]:
    """Return the parameters with which a field's widget shows an intake."""
    reading, values = intake.reading, FIELDS[name].values
    given = None if name in ("drop", "nodes") else intake.options.get(name)
    found = getattr(reading.network if name == "kind" else reading, name, None)
    if values is None:
        value = "" if given is None else str(given)
        return {"value": value, "placeholder": repr(found)[1:-1] if found else ""}
    if not values:
        listed = reading.sheets if name == "sheet" else reading.columns[:LISTED_COLUMNS]
        values = {text: text for text in listed if text}
    once = _WITHOUT_WEIGHT.get(intake.argument, "")
    if name == "weight" and once:
        values = {**values, ONCE: False}
        found = False if found is None and not reading.error else found
    if name in _COLUMNS and type(given) is int and given < len(reading.columns):
        given = reading.columns[given]
    titles = {text: once if text == ONCE else text for text in values}
    automatic = (f"{titles[text]} (auto)" for text in values if values[text] == found)
    unset = next(automatic, _UNSET.get(name, "auto")) if given is None else "auto"
    chosen = next((text for text in values if values[text] == given), AUTOMATIC)
    return {
        "options": {unset: AUTOMATIC} | {t: text for text, t in titles.items()},
        "value": chosen,
    }
