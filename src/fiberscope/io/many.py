"""Many networks at once: one from each file, from each sheet, or from each value of a column."""

import glob
import os
import warnings
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fiberscope.errors import AmbiguousError, InputError, Remedy, listed, quoted
from fiberscope.io.formats.files import is_file
from fiberscope.io.grid import Grid, codes_in
from fiberscope.io.reader import as_table, examine, read, split_table
from fiberscope.io.reading import Options, Reading
from fiberscope.io.tables.edge_list import read_edge_list
from fiberscope.io.tables.matrix import read_matrix
from fiberscope.io.undirected import remark_on_diagonal
from fiberscope.io.vocabulary import choose
from fiberscope.limits import require_at_most
from fiberscope.model import Network

MAX_NETWORKS = 10_000
BY_SHEET = "sheet"

Inputs = dict[Hashable, tuple[Any, dict[str, Any]]]  # each with its options of `read`
Outcomes = dict[Hashable, Network | InputError]


class NamedNetworks(dict[Hashable, Network]):
    """Networks by name.

    Attributes
    ----------
    failures : dict
        The error of each network that could not be read. A study lists them among its own.
    """

    def __init__(self, outcomes: Mapping[Hashable, Network | InputError]) -> None:
        super().__init__({k: each for k, each in outcomes.items() if isinstance(each, Network)})
        self.failures = {k: each for k, each in outcomes.items() if isinstance(each, InputError)}


def read_many(data: Any, by: Any = None, **options: Any) -> NamedNetworks:
    """Read several networks, and return them by name.

    One that cannot be read gives a warning and is listed in the result's `failures`. If none can
    be read, the first error is raised.

    Parameters
    ----------
    data : list of files, mapping, pattern such as "webs/*.csv", or one table
        A file is named without its folder and ending. A mapping gives your own names to anything
        that `read` takes.
    by : str, int or list of them, optional
        The column whose values name the networks in a table, or several columns. "sheet" takes
        each sheet of a workbook.
    **options
        As in `read`. They hold for every network; a label in `drop` need not occur in each.

    Examples
    --------
    >>> survey = b"site,plant,visitor\\nfen,sage,bee\\nfen,rue,bee\\nmoor,ling,moth\\n"
    >>> read_many(survey, by="site")["fen"]
    <Network: bipartite, 2 × 1, 2 edges, total 2>
    """
    networks = examine_many(data, by, **options)
    for name, error in networks.failures.items():
        warnings.warn(f"{quoted(name)} was left out. {error}", stacklevel=2)
    return networks


def examine_many(data: Any, by: Any = None, **options: Any) -> NamedNetworks:
    """Read as `read_many` does, but leave it to the caller to tell of the failures."""
    checked, inputs = Options.checked(options), _named_inputs(data)
    if inputs is None:
        if by is None:
            raise InputError(
                "One table holds several networks only if a column tells them apart. Name it with ",
                Remedy(by=...),
                ", or give a list of files.",
            )
        outcomes = _divided(data, by, options)
    else:
        outcomes = _of_each({k: (each, options) for k, each in inputs.items()}, by, checked.drop)
    networks = NamedNetworks(outcomes)
    if not networks:
        for name, error in networks.failures.items():
            raise InputError(f"No network could be read. In {quoted(name)}: ", error) from error
        raise InputError("There is no network to read. Give one file at least.")
    return networks


def _named_inputs(data: Any) -> dict[Hashable, Any] | None:
    """Return several inputs by name, or None if this is a single one."""
    if isinstance(data, Mapping):
        return dict(data)
    if _is_pattern(data):
        data = [data]
    elif is_file(data) or hasattr(data, "shape") or not isinstance(data, Iterable):
        return None
    inputs = [each for given in data for each in _matches(given)]
    paths = [getattr(each, "name", None) if hasattr(each, "read") else each for each in inputs]
    names = file_names(
        [str(p) if isinstance(p, str | os.PathLike) else str(k) for k, p in enumerate(paths, 1)]
    )
    return dict(zip(names, inputs, strict=True))


def file_names(paths: list[str]) -> list[str]:
    """Return a short name for each file: without folder and ending, unless two would be alike."""
    for path, times in Counter(map(os.path.normpath, paths)).items():
        if times > 1:
            raise InputError(f"{quoted(path)} is given twice. Give each file once.")
    stems = [Path(path.removesuffix(".gz")).stem for path in paths]
    uses = Counter(stems)
    return [stem if uses[stem] == 1 else path for stem, path in zip(stems, paths, strict=True)]


def _is_pattern(data: Any) -> bool:
    is_path = isinstance(data, str | os.PathLike)
    return is_path and glob.escape(str(data)) != str(data) and not os.path.exists(data)


def _matches(given: Any) -> list[Any]:
    """Expand a pattern, as the shells of Windows do not. Without a match it is a missing file."""
    found = sorted(glob.glob(os.path.expanduser(given))) if _is_pattern(given) else []
    return found or [given]


def _of_each(inputs: Inputs, by: Any, drop: tuple[str, ...]) -> Outcomes:
    require_at_most(len(inputs), MAX_NETWORKS, "networks", "Test them in parts.")
    droppable = {name: _droppable(*each, drop) for name, each in inputs.items()}
    # A label that occurs nowhere is a slip, which the reader explains.
    unknown = [label for label in drop if not any(label in own for own in droppable.values())]
    outcomes: Outcomes = {}
    for name, (data, options) in inputs.items():
        own: dict[str, Any] = options | {"drop": [*droppable[name], *unknown]}
        try:
            if by is None:
                outcomes[name] = read(data, **own)
            else:
                parts = _divided(data, by, own).items()
                outcomes |= {f"{name}, {k}" if len(inputs) > 1 else k: part for k, part in parts}
        except InputError as error:
            outcomes[name] = error.with_traceback(None)
    return outcomes


def _droppable(data: Any, options: dict[str, Any], drop: tuple[str, ...]) -> list[str]:
    """Return those of the labels to drop that one input has."""
    if not drop:
        return []
    try:
        words = split_table(data, Options.checked(options | {"drop": None}), Reading())[0].words
    except InputError:
        if (network := examine(data, **options | {"drop": None}).network) is None:
            return list(drop)
        words = list(map(str, network.row_labels + network.column_labels))
    return [label for label in drop if label in words]


def _divided(data: Any, by: Any, options: dict[str, Any]) -> Outcomes:
    """Return the networks of one table or workbook."""
    is_book = by == BY_SHEET and options.get("sheet") is None
    if is_book and len(sheets := examine(data, **options).sheets) > 1:
        inputs: Inputs = {sheet: (data, options | {"sheet": sheet}) for sheet in sheets}
        return _of_each(inputs, None, Options.checked(options).drop)
    reading, checked = Reading(), Options.checked(options)
    header = True if checked.header is None and _are_names(by) else checked.header
    grid, checked = split_table(data, replace(checked, header=header), reading)
    keys = [choose(each, grid.row(0), "column") for each in _as_list(by)]
    whole = as_table(grid, replace(checked, layout=checked.layout or "edges"), reading)
    checked = _without_columns(replace(checked, header=reading.header), keys, reading.columns)
    parts = dict(_parts(grid, keys, whole.head is not None, reading.columns))
    unknown = tuple(label for label in checked.drop if label not in grid.words)

    def part(name: Hashable, settled: Options) -> tuple[Network, Reading]:
        words = set(parts[name].spell(codes_in(parts[name].codes)))
        drop = [label for label in settled.drop if label in words or label in unknown]
        return _read_part(parts[name], replace(settled, drop=drop), reading)

    # The largest network has the most evidence on how to read them all.
    for name in sorted(parts, key=lambda name: -len(parts[name].lines)):
        try:
            checked = _as_found(checked, part(name, checked)[1])
            break
        except AmbiguousError:
            raise
        except InputError:
            continue
    outcomes: Outcomes = {}
    for name in parts:
        try:
            outcomes[name] = part(name, checked)[0]
        except InputError as error:
            outcomes[name] = error.with_traceback(None)
    return outcomes


def _as_list(by: Any) -> list[Any]:
    if not (columns := list(by) if isinstance(by, list | tuple) else [by]):
        raise InputError(Remedy(by=...), " needs the name of a column.")
    return columns


def _are_names(by: Any) -> bool:
    return any(isinstance(each, str) and not each.isdecimal() for each in _as_list(by))


def _without_columns(options: Options, keys: list[int], names: list[str]) -> Options:
    """Return the options for a table from which the dividing columns have been taken."""
    moved: dict[str, Any] = {}
    for role in ("source", "target", "weight"):
        if (wanted := getattr(options, role)) is not None and wanted is not False:
            if (position := choose(wanted, names, "column")) in keys:
                raise InputError(
                    f"The column {quoted(names[position])} cannot both name the networks and be "
                    f"their {role}. Choose another one."
                )
            moved[role] = position - sum(key < position for key in set(keys))
    return replace(options, **moved)


def _parts(
    grid: Grid, keys: list[int], has_head: bool, names: list[str]
) -> Iterator[tuple[Hashable, Grid]]:
    """Yield each network's name and rows, under the header, in the order of their first rows."""
    head, others = np.arange(int(has_head)), np.delete(np.arange(len(names)), keys)
    if others.size < 2:
        raise InputError(f"The columns are {listed(names)}, which leaves too few for a network.")
    rows = np.arange(head.size, len(grid.lines))
    if has_head:  # tables that were pasted together repeat it
        rows = rows[(grid.codes[rows] != grid.codes[0]).any(axis=1)]
    values = grid.codes[rows][:, keys]
    for row, column in np.argwhere(values == 0)[:1]:
        raise InputError(
            f"{quoted(names[keys[column]])} is empty {grid.place(rows[row], keys[column])}, so "
            "that row belongs to no network. Fill it in, or delete the row."
        )
    distinct, first, group = np.unique(values, return_index=True, return_inverse=True, axis=0)
    require_at_most(len(distinct), MAX_NETWORKS, "networks", "Choose a column with fewer values.")
    group = group.ravel()
    members = np.split(rows[np.argsort(group, kind="stable")], np.cumsum(np.bincount(group)))
    labels = [grid.labels(codes) for codes in distinct]
    joined = [each[0] if len(each) == 1 else ", ".join(map(str, each)) for each in labels]
    are_distinct = len(set(joined)) == len(joined)
    for k in np.argsort(first):
        name = joined[k] if are_distinct else tuple(labels[k])
        yield name, grid.select(np.append(head, members[k]), others)


def _read_part(grid: Grid, options: Options, whole: Reading) -> tuple[Network, Reading]:
    reading = Reading(format=whole.format, delimiter=whole.delimiter, notes=list(whole.notes))
    table = as_table(grid, options, reading)
    if reading.layout == "matrix":
        network = read_matrix(table, options, reading)
        remark_on_diagonal(network, reading)
    else:
        network = read_edge_list(table, None, options, reading)
    reading.network = network.with_notes(*reading.notes)
    return reading.network, reading


def _as_found(options: Options, reading: Reading) -> Options:
    """Return options that read every other part of a table as this one was read."""
    assert reading.network is not None
    options = replace(options, kind=reading.network.kind, layout=reading.layout)
    if reading.layout == "matrix":
        return replace(options, row_labels=reading.row_labels)
    weight = False if reading.weight is None else reading.weight
    return replace(options, source=reading.source, target=reading.target, weight=weight)
