"""Files that say what an event costs on each pair: a matrix, or a list of pairs."""

import math
from typing import Any, NamedTuple

import numpy as np

from fiberscope.errors import AmbiguousError, Choice, InputError, listed, quoted
from fiberscope.io.grid import Grid
from fiberscope.io.node_tables import (
    UNKNOWN,
    Matcher,
    first_repeat,
    naming_most,
    naming_the_reader,
    split_node_table,
)
from fiberscope.io.numerals import is_text, parse_measures
from fiberscope.io.reading import Options, Reading
from fiberscope.io.tables.columns import Column, Table, names_of
from fiberscope.io.tables.ends import choose_ends
from fiberscope.io.vocabulary import Role, choose, named_ends, names_a_cost
from fiberscope.limits import MAX_DENSE_CELLS, require_at_most
from fiberscope.model import Network
from fiberscope.model.labels import Labels, spelling
from fiberscope.model.pairs import pair_name

Sides = tuple[Matcher, Matcher]
_ROUNDING = 1e-6


class Entries(NamedTuple):
    """Where in a grid each cost stands, and the positions of its pair in the network."""

    body: Grid
    lines: np.ndarray
    columns: np.ndarray
    sources: np.ndarray
    targets: np.ndarray


def read_costs(data: Any, network: Network, **options: Any) -> np.ndarray:
    """Read the cost of one event on each pair of a network, to pass as `cost=`.

    Parameters
    ----------
    data : text file, workbook or DataFrame
        A labelled matrix, or a list of source, target and cost. Other nodes are passed over. One
        direction of each pair is enough, unless some pair has two different costs.
    network : Network
    **options
        Those of `read`. `weight` names a list's column of costs.

    Returns
    -------
    ndarray of float
        Of the network's shape and in its order, with NaN where no cost is given.

    Examples
    --------
    >>> from fiberscope import read
    >>> trips = read(b"origin,destination,trips\\nBergen,Oslo,3\\n", "directed")
    >>> read_costs(b"from,to,km\\nOslo,Bergen,305.5\\n", trips).tolist()
    [[nan, 305.5], [305.5, nan]]
    """
    with naming_the_reader("costs"):
        return costs_of(data, network, options, Reading())


def costs_of(data: Any, network: Network, given: dict[str, Any], reading: Reading) -> np.ndarray:
    """Do the work of `read_costs`, and record how the file was understood."""
    grid, options = split_node_table(data, network, given, reading, "costs")
    require_at_most(math.prod(network.shape), MAX_DENSE_CELLS, "costs", "Give coordinates instead.")
    rows = Matcher(network.row_labels, grid)
    sides = rows, rows if network.topology.is_one_mode else Matcher(network.column_labels, grid)
    reading.layout = _layout(grid, sides, options)
    find = _in_a_matrix if reading.layout == "matrix" else _in_a_list
    entries = find(grid, sides, network, options, reading)
    body, lines, columns, sources, targets = entries

    def place(k: int) -> str:
        pair = pair_name(network, sources[k], targets[k])
        return f"The cost of {pair} {body.place(lines[k], columns[k])}"

    if twice := first_repeat(sources * network.shape[1] + targets):
        earlier = body.place(lines[twice[0]], columns[twice[0]])
        raise InputError(f"{place(twice[1])} is also given {earlier}. Keep one for each pair.")
    values = parse_measures(body, body.codes[lines, columns], place, options, reading)
    for k in np.flatnonzero(values < 0)[:1]:
        raise InputError(
            f"{place(k)} is {values[k]:g}, but costs cannot be negative. Correct it, or leave it "
            "empty if it stands for no value."
        )
    costs = np.full(network.shape, np.nan)
    costs[sources, targets] = values
    return _both_ways(costs, network, reading) if network.topology.is_one_mode else costs


def _layout(grid: Grid, sides: Sides, options: Options) -> str:
    """A list names a node on many rows, or has no more than a pair and a cost on each."""
    if options.layout or options.names_columns:
        return options.layout or "edges"
    head, width = grid.codes[0], grid.codes.shape[1]
    if options.row_labels is not None or _is_bare(grid, sides):
        return "matrix"
    table = Table.of(grid, header=True)
    n_text = sum(each.holds_text for each in table.columns)
    n_above = max(side.n_named(head[1:]) for side in sides)
    has_row_labels = any(each.is_distinct for each in table.columns[:2])
    if n_above > 1 and has_row_labels and (n_text == 1 or width > 3 or not head[0]):
        return "matrix"
    is_named = bool(named_ends(grid.row(0))) or any(map(names_a_cost, grid.row(0)))
    is_list = n_text > 1 or is_named or not table.columns[0].is_distinct or width <= 3
    return "edges" if is_list and (width > 2 or n_text > 1) else "matrix"


def _is_bare(grid: Grid, sides: Sides) -> bool:
    """Whether the cells are a number for each pair, and nothing else."""
    if grid.codes.shape != tuple(len(side.labels) for side in sides):
        return False
    # Three pairs of three numbered nodes have that shape too, but no empty diagonal.
    is_list = grid.codes.shape[1] == 3 and len(set(grid.codes.diagonal())) > 1
    is_list = is_list and all(
        (side.positions(grid.codes[:, k]) != UNKNOWN).all() for k, side in enumerate(sides)
    )
    return not (is_list or any(map(is_text, grid.row(0) + grid.spell(grid.codes[:, 0]))))


def _in_a_matrix(
    grid: Grid, sides: Sides, network: Network, options: Options, reading: Reading
) -> Entries:
    options.refuse(("source", "target", "weight"), "a matrix")
    has_header = options.header
    if has_header is None:
        # Labels down the side alone make a square table one column wider than it is long.
        is_wider = grid.codes.shape == (network.shape[0], network.shape[1] + 1)
        starts_with_costs = is_wider and not any(map(is_text, grid.row(0)[1:]))
        has_header = not (starts_with_costs or _is_bare(grid, sides))
    table = Table.of(grid, has_header)
    table.require_rows()
    reading.header, labels = has_header, _row_labels(table, sides, options)
    reading.row_labels = labels is not None
    positions = np.array([each.position for each in table.columns if each is not labels], int)
    beside = labels.codes if labels else None
    above = None if table.head is None else table.head[positions]

    def n_named(first: Matcher, second: Matcher) -> int:
        named = (first, beside), (second, above)
        return sum(side.n_named(codes) for side, codes in named if codes is not None)

    way = -1 if n_named(*sides[::-1]) > n_named(*sides) else 1
    if network.topology.is_one_mode and table.n_rows == positions.size:
        # One side's labels serve for both, as where R has headed the columns V1, V2 and so on.
        named = [each for each in (beside, above) if each is not None and sides[0].n_named(each)]
        beside, above = named * 2 if len(named) == 1 else (beside, above)
    labelled = [beside, above]
    if network.topology.is_one_mode and beside is not None and above is not None:
        # A triangle may lack the first node's row and the last node's column, but not misspell it.
        both = np.concatenate([beside, above])
        labelled = [c if UNKNOWN in sides[0].positions(c) else both for c in (beside, above)]
    _require_nodes(sides, network, *labelled[::way])
    of_lines, of_columns = (
        _by_position(side.labels, size, options) if codes is None else side.positions(codes)
        for side, codes, size in zip(
            sides[::way], (beside, above), (table.n_rows, positions.size), strict=True
        )
    )
    lines, columns = np.nonzero(np.outer(of_lines != UNKNOWN, of_columns != UNKNOWN))
    ends = (of_lines[lines], of_columns[columns])[::way]
    return Entries(table.body, lines, positions[columns], *ends)


def _row_labels(table: Table, sides: Sides, options: Options) -> Column | None:
    leading = [each for each in table.columns if each.position < 3 or each.holds_text]
    if options.row_labels is not None:
        return leading[0] if options.row_labels else None
    if table.head is None:
        is_spare = len(table.columns) > len(sides[1].labels)
        return leading[0] if leading[0].holds_text or is_spare else None
    # A column that a node heads holds costs.
    free = [c for c in leading if not any(s.n_named(table.head[[c.position]]) for s in sides)]
    free = [each for each in free if each.holds_text or each.position == 0 or each.roles]
    n_named = {each: max(side.n_named(each.codes) for side in sides) for each in free}
    best = naming_most(table, n_named)
    return next((each for each in best if each.holds_text), best[0] if best else None)


def _by_position(labels: Labels, size: int, options: Options) -> np.ndarray:
    """Place rows or columns without labels: by number if the nodes are numbered."""
    if size != len(labels):
        raise InputError(
            f"The matrix has {size:,} rows or columns without labels where the network has "
            f"{len(labels):,}. Label both sides with the network's nodes."
        )
    position = {spelling(label): k for k, label in enumerate(labels)}
    for first in (0, 1):
        if all(str(first + k) in position for k in range(size)):
            return np.array([position[str(first + k)] for k in range(size)])
    if options.row_labels is None:
        order = Choice(
            f"they are in the network's order ({listed(labels, 3)})",
            {"header": False, "row_labels": False},
        )
        raise AmbiguousError(
            "The matrix has no labels, so it is not clear which node each row and column is.",
            [order],
        )
    return np.arange(size)


def _in_a_list(
    grid: Grid, sides: Sides, network: Network, options: Options, reading: Reading
) -> Entries:
    options.refuse(["row_labels"], "a list of costs")
    has_header = options.header
    if has_header is None:
        # A row of data has a cost, and pandas counts the columns that have no names.
        words = grid.filled(0)
        is_counted = words == ["0", "1", "2"] and is_text(grid.row(-1)[-2])
        has_header = is_counted or (
            all(map(is_text, words)) and len(words) >= min(3, len(grid.row(0)))
        )
    table = Table.of(grid, has_header)
    table.require_rows()
    reading.header = has_header
    reading.columns = [each.name or str(each.position) for each in table.columns]
    source, target, cost = _list_columns(table, options, reading)
    if sum(map(Matcher.n_named, sides, (target.codes, source.codes), strict=True)) > sum(
        map(Matcher.n_named, sides, (source.codes, target.codes), strict=True)
    ):
        source, target = target, source
    reading.source, reading.target, reading.weight = (
        reading.columns[each.position] for each in (source, target, cost)
    )
    reading.notes.append(f"Costs were taken from {cost.title}.")
    ends = source.codes, target.codes
    _require_nodes(sides, network, *[np.concatenate(ends)] * 2 if sides[0] is sides[1] else ends)
    sources, targets = map(Matcher.positions, sides, ends, strict=True)
    lines = np.flatnonzero((sources != UNKNOWN) & (targets != UNKNOWN))
    if lines.size < table.n_rows:
        stranger = np.concatenate(ends)[np.concatenate([sources, targets]).argmin()]
        reading.leave_out(
            f"rows for nodes that the network lacks ({table.n_rows - lines.size:,}), such as "
            f"{quoted(grid.words[stranger])}"
        )
    columns = np.full(lines.size, cost.position)
    return Entries(table.body, lines, columns, sources[lines], targets[lines])


def _list_columns(table: Table, options: Options, reading: Reading) -> tuple[Column, ...]:
    """Return the columns of the sources, the targets and the costs."""
    source, target, cost = chosen = [
        None if wanted is None else table.columns[choose(wanted, reading.columns, "column")]
        for wanted in (options.source, options.target, options.weight)
    ]
    free = [c for c in table.columns if c not in (*chosen, *table.row_numbers)]
    free = [each for each in free if each.name not in options.drop]
    named = [each for each in free if names_a_cost(each.name) and not each.holds_text]
    unnamed = [each for each in free if each not in named]
    if len(free) + sum(map(bool, chosen)) < 3:
        raise InputError(
            f"The columns are {names_of(table.columns)}, but a list needs three: a source, a "
            "target and a cost."
        )
    if not (cost or named or source or target) and len(free) == 3:
        named = [next((each for each in free[::-1] if not each.holds_text), free[-1])]
        unnamed.remove(named[0])
    source, target, _ = choose_ends(table, unnamed, source, target)
    numbers = [each for each in unnamed if each not in (source, target) and not each.holds_text]
    numbers = named or [each for each in numbers if not each.roles & Role.IDENTIFIER]
    if cost or len(numbers) == 1:
        return source, target, cost or numbers[0]
    raise AmbiguousError(
        f"It is not clear which of the columns {names_of(table.columns)} holds the costs.",
        (Choice(f"{each.title} does", {"weight": each.key}) for each in numbers[:6]),
    )


def _require_nodes(sides: Sides, network: Network, *cells: np.ndarray | None) -> None:
    """Every node that has events must be named, wherever the table has labels."""
    wanted = [network.row_sums > 0, network.column_sums > 0]
    for side, nodes, codes in zip(sides, wanted, cells, strict=True):
        if codes is not None:
            side.require(nodes, codes, "There is no cost for {}.".format)


def _both_ways(costs: np.ndarray, network: Network, reading: Reading) -> np.ndarray:
    """Give a pair the cost of its reverse, if nothing shows that the two differ."""
    is_pair = ~np.eye(len(costs), dtype=bool)
    is_twice = is_pair & ~np.isnan(costs + costs.T)
    if reading.layout == "matrix" and not (costs * costs.T)[is_twice].any():
        # A triangle, with zeros in the other half.
        costs = np.where(is_twice, np.maximum(costs, costs.T), costs)
    differs = is_twice & ~np.isclose(costs, costs.T, rtol=_ROUNDING, atol=0)
    if differs.any() and network.topology.is_symmetric:
        row, column = np.argwhere(differs)[0]
        raise InputError(
            f"The cost of {pair_name(network, row, column)} is {costs[row, column]:g} one way and "
            f"{costs[column, row]:g} the other, but an undirected pair has one. Average the two."
        )
    is_mirrored = np.isnan(costs) & ~np.isnan(costs.T)
    if differs.any() or not is_mirrored.any():
        return costs
    if not network.topology.is_symmetric:
        reading.notes.append("Where one direction of a pair has a cost, both were given it.")
    return np.where(is_mirrored, costs.T, costs)
