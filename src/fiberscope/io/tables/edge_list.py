"""Tables with one row for each edge, or for each event."""

from typing import NamedTuple

import numpy as np

from fiberscope.errors import InputError, Message, Remedy, listed, quoted
from fiberscope.io.cells import Cells, build, with_declared_direction
from fiberscope.io.grid import Grid, codes_in, in_order_of_appearance
from fiberscope.io.numerals import parse_counts
from fiberscope.io.reading import Options, Reading
from fiberscope.io.spellings import one_spelling_each
from fiberscope.io.tables.columns import Column, Table, names_of
from fiberscope.io.tables.ends import choose_ends
from fiberscope.io.tables.totals import total_entries
from fiberscope.io.tables.weights import check_pooling, choose_weight
from fiberscope.io.vocabulary import Says, are_peers, choose, is_known_effort
from fiberscope.model import Kind, Network
from fiberscope.model.direction import maybe_undirected
from fiberscope.model.network import of_evident_kind

# Whether an edge is directed: Gephi's types, and the values of a column named "directed".
_EDGE_TYPES = {"directed": True, "undirected": False, "mutual": False}
_TRUTH_VALUES = {"true": True, "false": False}
_MISSING_LABELS = frozenset({"NA", "N/A", "n/a", "NaN", "nan", "<NA>", "NULL"})


class EdgeList(NamedTuple):
    """A table whose columns have been given their parts."""

    body: Grid
    source: Column
    target: Column
    weight: Column | None
    says: Says
    others: list[Column]


def read_edge_list(
    table: Table, declared: str | None, options: Options, reading: Reading
) -> Network:
    """Read an edge list. Labels keep the order in which they first appear."""
    edges = find_edge_list(table, options, reading)
    types = next(filter(_holds_edge_types, edges.others), None)
    others = [each for each in edges.others if each is not types]
    check_pooling([edges.source, edges.target], others, reading)
    cells, kept_rows = listed_cells(edges, options, reading)
    undirected = np.full(cells.rows.size, declared == "undirected")
    if types:
        is_directed = _EDGE_TYPES | _TRUTH_VALUES
        directed = [k for k in types.distinct if is_directed.get(edges.body.words[k].casefold())]
        undirected, declared = ~np.isin(types.codes[kept_rows], directed), "directed"
    kind = options.kind or declared or (edges.says if edges.says == "bipartite" else None)
    cells = one_spelling_each(cells, kind, options, reading)
    for label in sorted(_MISSING_LABELS.intersection([*cells.row_labels, *cells.column_labels])):
        reading.warn(
            f"{label!r} was read as the label of a node, though it may mark missing ones.",
            Message("To leave those rows out, give ", Remedy(drop=label), "."),
        )
    if undirected.any() and not options.is_two_mode:
        cells, declared = with_declared_direction(cells, undirected, options, reading)
    if options.kind or declared:
        return build(cells, declared or "", options, reading)
    return _of_evident_kind(cells, edges)


def _of_evident_kind(cells: Cells, edges: EdgeList) -> Network:
    source, target = edges.source, edges.target
    guess: tuple[Kind, str] | None = None
    if edges.says == "bipartite":
        reason = f"because the columns are {source.title} and {target.title}"
        guess = "bipartite", f"Taken as bipartite, {reason}."
    sides = tuple(cells.row_labels), tuple(cells.column_labels)
    network = of_evident_kind(cells[:3], *sides, guess, is_named=edges.says == "directed")
    # In a log of meetings, either of the two may have been written down first.
    is_log = are_peers(source.name, target.name) and network.n_edges < cells.rows.size
    if is_log and network.topology.is_one_mode and not network.topology.is_symmetric:
        raise maybe_undirected(f"The names {source.title} and {target.title} give no direction.")
    return network


def _holds_edge_types(column: Column) -> bool:
    words = set(map(str.casefold, column.sample))
    if column.name.casefold() == "directed" and words <= _TRUTH_VALUES.keys():
        return True
    # Gaps alone say nothing, but they do not undo what other rows declare.
    return words <= _EDGE_TYPES.keys() or words - {"", "directed"} == {"undirected"}


def find_edge_list(table: Table, options: Options, reading: Reading) -> EdgeList:
    """Choose and record the source, target and weight columns."""
    options.refuse(["row_labels"], "an edge list")
    table = _regular_rows(table, options, reading)
    source, target, weight = chosen = [
        None
        if wanted is None or wanted is False
        else table.columns[choose(wanted, reading.columns, "column")]
        for wanted in (options.source, options.target, options.weight)
    ]
    given = list(filter(None, chosen))
    if len(set(given)) < len(given):
        raise InputError("source, target and weight must be three different columns.")
    unused = [each for each in table.columns if each not in given]
    free = [c for c in unused if c not in table.row_numbers and c.name not in options.drop]
    source, target, says = choose_ends(table, free, source, target)
    if options.weight is None:
        rest = [each for each in free if each not in (source, target)]
        weight = choose_weight(table, [source, target], rest)
    others = [each for each in unused if each not in (source, target, weight)]
    edges = EdgeList(table.body, source, target, weight, says, others)
    _record(edges, reading)
    return edges


def _record(edges: EdgeList, reading: Reading) -> None:
    _, source, target, weight, _, others = edges
    names = reading.columns
    reading.source, reading.target = names[source.position], names[target.position]
    reading.weight = names[weight.position] if weight else None
    used = [each.name.lower() for each in (source, target, weight) if each]
    if used != ["source", "target", "weight"]:
        counted = f"with counts in {weight.title}" if weight else "each row counting 1"
        reading.notes.append(
            f"Read as an edge list{'' if reading.header else ' without a header'}, from "
            f"{source.title} to {target.title}, {counted}."
        )
    if others:
        reading.leave_out(f"the column{'s' * (len(others) > 1)} {names_of(others)}")


def _regular_rows(table: Table, options: Options, reading: Reading) -> Table:
    """Leave out repeats of the header, and refuse rows that run past the others."""
    body, head = table.body, table.head
    if head is not None and reading.delimiter:
        repeated = body.codes[:, -1] == head[-1]
        repeated[repeated] = (body.codes[repeated] == head).all(axis=1)
        if repeated.any():
            reading.warn(
                f"{repeated.sum() + 1:,} tables with the same header were summed into one network.",
                "To test one of them, save it as a file of its own.",
            )
            body = body.select(~repeated)
            table = Table(head, body, [Column(c.position, c.name, body) for c in table.columns])
            table.require_rows()
    # A few rows that run past the others have usually been split inside a label or a number.
    width = int(np.flatnonzero(body.codes[0] if head is None else head).max(initial=0)) + 1
    too_long = body.codes[:, width:].any(axis=1)
    if reading.delimiter and too_long.any() and not options.names_columns and not too_long.all():
        k = int(too_long.argmax())
        raise InputError(
            f"Line {body.lines[k]:,} has more cells than the first: "
            f"{listed(body.filled(k))}. Give every line the same cells, and put double "
            "quotes around a label or number that contains the delimiter."
        )
    return table


def listed_cells(edges: EdgeList, options: Options, reading: Reading) -> tuple[Cells, np.ndarray]:
    """Return a cell for each row that is an edge, and the positions of those rows."""
    body = edges.body
    ends = body.codes[:, [edges.source.position, edges.target.position]]
    unwanted = _unwanted_nodes(edges, ends, options, reading)
    counted = ~np.isin(ends, unwanted).any(axis=1)
    weights = np.zeros(len(ends))
    weights[counted] = _weights(edges, np.flatnonzero(counted), options, reading)
    is_data = np.ones(len(ends), dtype=bool)
    if options.totals:
        totals = total_entries(ends[counted], weights[counted], body.words, options, reading)
        is_data[counted] = ~totals
    for k in np.flatnonzero(is_data & ~ends.all(axis=1))[:1]:
        raise InputError(
            f"Line {body.lines[k]:,} has no {'target' if ends[k, 0] else 'source'}: it holds "
            f"{listed(body.filled(k))}. Fill in the label, or delete the line."
        )
    (sources, rows), (targets, columns) = (
        in_order_of_appearance(side, len(body.words)) for side in ends[is_data].T
    )
    cells = Cells(rows, columns, weights[is_data], body.labels(sources), body.labels(targets))
    if unwanted:
        cells = cells.keeping(~np.isin(sources, unwanted), ~np.isin(targets, unwanted))
    return cells, np.flatnonzero(is_data & counted)


def _unwanted_nodes(
    edges: EdgeList, ends: np.ndarray, options: Options, reading: Reading
) -> list[int]:
    """Return the codes of the nodes that the user drops, and of a melted column of effort."""
    used = codes_in(ends)
    code_of = dict(zip(edges.body.spell(used), used.tolist(), strict=True))
    columns = {each.name for each in edges.others}
    dropped = [label for label in options.drop if label not in columns]
    for label in set(dropped) - code_of.keys():
        raise InputError(
            f"Cannot drop {quoted(label)}: no node or unused column has that name. The columns are "
            f"{listed(reading.columns)}."
        )
    if dropped:
        reading.leave_out(f"{listed(dropped)}, as asked")
    suspects = (word for word in code_of if word.endswith(("sampled", "examined", "ffort")))
    effort = [w for w in suspects if is_known_effort(w) and w not in (*options.nodes, *dropped)]
    if effort:
        reading.leave_out(f"{listed(effort)}, which is sampling effort")
    return [code_of[label] for label in dropped + effort]


def _weights(edges: EdgeList, rows: np.ndarray, options: Options, reading: Reading) -> np.ndarray:
    """Return the counts of these rows, 1 without a weight column."""
    body, source, target, weight, *_ = edges
    if weight is None:
        return np.ones(rows.size)

    def place(k: int) -> str:
        ends = listed(body.words[end.codes[rows[k]]] for end in (source, target))
        return f"The count at ({ends}) {body.place(rows[k], weight.position)}"

    return parse_counts(body, weight.codes[rows], place, options, reading)
