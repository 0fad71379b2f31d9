"""What a user may say about an input, and the record of how it was understood."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any

from fiberscope.display import WARNING, facts_card
from fiberscope.errors import Choice, InputError, Remedy, listed
from fiberscope.limits import whole_number
from fiberscope.model import Network
from fiberscope.model.topology import KINDS, checked_kind, is_one_mode

FORMATS = ("text", "xlsx", "pajek", "graphml", "gml", "mtx")
LAYOUTS = ("edges", "matrix")
DELIMITER_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "whitespace": " "}


@dataclass
class Options:
    """What the user says about an input. None leaves it to the evidence. See `read`."""

    kind: str | None = None
    directions: str | None = None
    source: str | int | None = None
    target: str | int | None = None
    weight: str | int | None = None
    sheet: str | int | None = None
    relation: str | int | None = None
    drop: Any = ()
    nodes: Any = ()
    similar_labels: str | None = None
    layout: str | None = None
    header: bool | None = None
    row_labels: bool | None = None
    skip: int | None = None
    totals: bool = True
    missing_as_zero: bool = False
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    format: str | None = None
    name: str | None = None

    @classmethod
    def checked(cls, given: dict[str, Any]) -> Options:
        """Build the options from keyword arguments, where None stands for the default."""
        known = [option.name for option in fields(cls)]
        for name in given.keys() - known:
            raise InputError(f"There is no option {name!r}. Choose from {', '.join(known)}.")
        return cls(**{name: value for name, value in given.items() if value is not None})

    def __post_init__(self) -> None:
        if self.kind is not None:
            checked_kind(self.kind)
        switches = ("header", "row_labels", "totals", "missing_as_zero")
        allowed: dict[str, tuple[Any, ...]] = dict.fromkeys(switches, (True, False))
        allowed |= {"layout": LAYOUTS, "format": FORMATS, "decimal": (".", ",")}
        allowed |= {"similar_labels": ("merge", "keep"), "directions": ("sum", "same")}
        for name, choices in allowed.items():
            value = getattr(self, name)
            if value is not None and (type(value), value) not in [(type(c), c) for c in choices]:
                raise InputError(f"{name} must be one of {listed(choices)}, not {value!r}.")
        if self.directions is not None:
            self.kind = self.kind or "undirected"
            if not self.is_undirected:
                raise does_not_apply("directions", f"a {self.kind} network")
        if self.skip is not None:
            self.skip = whole_number("skip", self.skip, 0, 10**9)
        if self.delimiter is not None:
            self.delimiter = DELIMITER_NAMES.get(str(self.delimiter), str(self.delimiter))
            if len(self.delimiter) != 1 or self.delimiter in '"\r\n':
                raise InputError(
                    "delimiter must be one character, 'tab' or 'whitespace', not "
                    f"{self.delimiter!r}."
                )
        self.drop, self.nodes = _labels(self.drop), _labels(self.nodes)

    @property
    def names_columns(self) -> bool:
        """Whether the user has named a column of an edge list."""
        return any(column is not None for column in (self.source, self.target, self.weight))

    @property
    def is_two_mode(self) -> bool:
        """Whether the user has said that rows and columns are different nodes."""
        return self.kind is not None and not is_one_mode(self.kind)

    @property
    def is_one_mode(self) -> bool:
        """Whether the user has said that they are the same nodes."""
        return self.kind is not None and is_one_mode(self.kind)

    @property
    def is_undirected(self) -> bool:
        """Whether the user has said that pairs have no direction."""
        return self.kind is not None and KINDS[checked_kind(self.kind)].is_symmetric

    def refuse(self, names: Iterable[str], what: str) -> None:
        """Refuse options that would be ignored for this input."""
        for name in names:
            if getattr(self, name) is not None:
                raise does_not_apply(name, what)


def does_not_apply(name: str, what: str) -> InputError:
    """Return the refusal of an option that this input would ignore."""
    option = Remedy(name, **{name: ...})
    return InputError("The option ", option, f" does not apply to {what}. Leave it out.")


def _labels(given: Any) -> tuple[str, ...]:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return tuple(str(label).strip() for label in (given if several else [given]))


@dataclass
class Reading:
    """How an input was understood, as far as the reading got.

    Attributes
    ----------
    network : Network or None
        None if the input was refused; `error` then says why.
    format : str
        One of `FORMATS`, or "numpy", "scipy", "pandas", "networkx" or "network".
    layout : {"edges", "matrix", "graph"}
    source, target, weight : str or None
        The columns used. An edge list without a weight counts 1 for each row.
    sheets, columns : list of str
        What `sheet` and `source`, `target`, `weight` or `drop` can choose from. For a graph,
        `columns` holds the numeric edge attributes.
    preview : list of list of str
        The top left corner of a table, before anything was left out.
    left_out, notes : list of str
        Sentences. `notes` holds what was inferred as well as everything in `left_out`.
    advice : list of str
        How to change what a note reports. Unlike notes, it stays out of results.
    """

    name: str = ""
    network: Network | None = None
    error: InputError | None = None
    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    layout: str | None = None
    header: bool | None = None
    row_labels: bool | None = None
    source: str | None = None
    target: str | None = None
    weight: str | None = None
    sheets: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    preview: list[list[str]] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)

    @property
    def choices(self) -> tuple[Choice, ...]:
        """The likely readings of an input that was refused as ambiguous."""
        return getattr(self.error, "choices", ())

    def warn(self, note: str, advice: str) -> None:
        """Record something that changes what a result means."""
        self.notes.append(WARNING + note)
        self.advice.append(advice)

    def leave_out(self, what: str) -> None:
        """Record an omission."""
        self.left_out.append(f"Left out {what}.")
        self.notes.append(self.left_out[-1])

    def facts(self) -> dict[str, str]:
        """Return the reading and the network's figures as text, for display."""
        spelled = {mark: name for name, mark in reversed(DELIMITER_NAMES.items())}
        is_list = self.layout == "edges" and self.source is not None
        facts = {
            "File": self.name,
            "Format": self.format,
            "Delimiter": spelled.get(self.delimiter or "", self.delimiter),
            "Sheet": self.sheet,
            "Layout": "edge list" if self.layout == "edges" else self.layout,
            "Header": None if self.header is None else "yes" if self.header else "no",
            "Source": self.source,
            "Target": self.target,
            "Weight": self.weight or ("1 for each row" if is_list else None),
        }
        known = {name: value for name, value in facts.items() if value}
        return known | (self.network.facts() if self.network else {})

    def to_dict(self) -> dict[str, Any]:
        """Return the reading and the network's figures as plain values, for JSON."""
        record = {item.name: getattr(self, item.name) for item in fields(self)}
        network = record.pop("network")
        for figure in ("kind", "shape", "n_edges", "total", "n_loops"):
            record[figure] = getattr(network, figure, None)
        return record | {
            "shape": network and list(network.shape),
            "error": self.error and str(self.error),
            "choices": [choice._asdict() for choice in self.choices],
        }

    def _repr_html_(self) -> str:
        refusal = [str(self.error)] if self.error else []
        return facts_card("Reading", self.facts(), *refusal, *self.notes, *self.advice)
