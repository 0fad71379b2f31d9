"""Listing every table of a fiber, within stated limits."""

from functools import partial

import numpy as np

from fiberscope.errors import LimitError
from fiberscope.limits import whole_number
from fiberscope.model import Model
from fiberscope.oracle.fiber import Fiber
from fiberscope.oracle.free_cells import FreeCells, Search

MAX_TABLES = 3_000_000
MAX_ENTRIES = 64_000_000  # tables × cells: 512 MB
MAX_WORK = 900_000_000
_FIRST_ENTRIES = 500_000
_SHRINK = "Use fewer rows or columns or smaller strengths, or fix or forbid more pairs."


def enumerate_fiber(model: Model, max_tables: int = MAX_TABLES) -> Fiber:
    """List every table of a model's fiber, with its exact probability.

    Parameters
    ----------
    model : Model
    max_tables : int
        Refuse a larger fiber. A smaller value also makes the search give up sooner.

    Returns
    -------
    Fiber
        Of length 0 if no table fits the model; its `message` then lists the possible values of E.
        If γ was left to be fitted, the fiber's `model` has the exact value.

    Raises
    ------
    LimitError
        Past `max_tables`, 10,000 cells a table, 512 MB of tables, or the limit on searching.

    Examples
    --------
    >>> enumerate_fiber(Model([2, 2], [2, 2], n_edges=2)).probabilities
    array([0.5, 0.5])
    """
    max_tables = whole_number("max_tables", max_tables, 1, MAX_ENTRIES)
    budget = min(20_000_000 + 20_000 * max_tables, MAX_WORK * max(1, max_tables // MAX_TABLES))
    tables = _list_tables(FreeCells(model), model.n_edges, max_tables, budget)
    if len(tables):
        return Fiber(model, tables)
    return Fiber(model, tables, why_empty(model, model.n_edges, budget // 2))


def possible_edge_counts(model: Model) -> list[int]:
    """Return each E, fixed pairs included, that some table has. The model's own E is ignored.

    Parameters
    ----------
    model : Model

    Examples
    --------
    >>> possible_edge_counts(Model([2, 2], [2, 2]))
    [2, 4]
    """
    return _edge_counts(FreeCells(model), MAX_WORK)


def _list_tables(free: FreeCells, n_edges: int | None, max_tables: int, budget: int) -> np.ndarray:
    """Return all tables with this many edges, or raise LimitError."""
    size = free.fixed.size
    most = min(max_tables, MAX_ENTRIES // size)
    # A large fiber is first only counted, so that a refusal takes no memory.
    out = np.zeros((min(most, _FIRST_ENTRIES // size), size), dtype=np.int64)
    found, _, search = _search(free, n_edges, out, most, budget)
    if found > most:
        limit = "the limit" if most == max_tables else "what fits the memory limit of 512 MB"
        raise LimitError(f"The fiber has more than {most:,} tables, past {limit}. {_SHRINK}")
    if found > len(out):
        out = np.zeros((found, size), dtype=np.int64)
        search(out, most, budget)
    elif found < len(out):
        out = out[:found].copy()
    if free.n_fixed:
        out += free.fixed.ravel()
    return out.reshape(found, *free.fixed.shape)


def _edge_counts(free: FreeCells, budget: int) -> list[int]:
    """Return each number of edges that some table has, or raise LimitError."""
    nowhere, possible = np.zeros((0, free.fixed.size), dtype=np.int64), []
    if not _search(free, None, nowhere, 0, budget)[0]:
        return []
    for n_edges in free.edge_counts:
        found, work, _ = _search(free, n_edges, nowhere, 0, budget)
        budget -= work
        if found:
            possible.append(n_edges)
    return possible


def _search(
    free: FreeCells, n_edges: int | None, out: np.ndarray, most: int, budget: int
) -> tuple[int, int, Search]:
    """Return the number of tables (at most `most` + 1), the work, and the search that won."""
    spent, free_edges = 0, -1 if n_edges is None else n_edges - free.n_fixed
    for search in (partial(each, free_edges, free.place) for each in free.searches):
        found, work, finished = search(out, most, budget - spent)
        spent += work
        if finished or found > most:
            return found, spent, search
    raise LimitError(f"Searching this fiber takes more steps than the limit allows. {_SHRINK}")


def why_empty(model: Model, n_edges: int | None, budget: int = MAX_WORK) -> str:
    """Say which values of E are possible, given that `n_edges` is not."""
    if model.constraints.holds_degrees:
        return (
            "The fiber is empty: no table has both these strengths and these degrees. Allow more "
            "pairs or self-loops, or leave the degrees free."
        )
    opening = f"The fiber is empty: no table with these strengths has exactly {n_edges} edges."
    free = FreeCells(model)
    try:
        possible = _edge_counts(free, budget)
    except LimitError:
        return f"{opening} It is too large to list the possible values of E; try leaving E free."
    if possible:
        return f"{opening} Possible values of E: {', '.join(map(str, possible))}."
    return (
        "The fiber is empty: no table has these strengths, whatever E is. Allow more pairs or "
        "self-loops, or under B use more layers."
    )
