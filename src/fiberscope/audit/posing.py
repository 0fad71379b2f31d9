"""From margins and tables as people type them to a listed fiber, and back to text."""

import re
import reprlib
from collections.abc import Iterable

import numpy as np

from fiberscope.errors import InfeasibleError, InputError
from fiberscope.model import Model
from fiberscope.oracle import MAX_TABLES, Fiber, enumerate_fiber
from fiberscope.oracle.enumeration import why_empty

MAX_TYPED = 100  # numbers in one margin, or in one row
_SHOWN_SIDE = 12


def typed_counts(text: str, what: str) -> list[int]:
    """Return the whole numbers in "5 4 3", "5,4,3" or "[5, 4, 3]".

    Examples
    --------
    >>> typed_counts("[5, 4, 3]", "Row sums")
    [5, 4, 3]
    """
    words = re.findall(r"[^\s,;()\[\]]+", text)
    shown = reprlib.repr(text)
    if not words or not all(re.fullmatch(r"[0-9]{1,15}", word) for word in words):
        raise InputError(f"{what} must be whole numbers of 0 or more, as in 5 4 3, not {shown}.")
    if re.search(r"\d,0\d\d", text) or (re.search(r"\d,\d{3}", text) and re.search(r"\s\d", text)):
        raise InputError(
            f"{what}: a comma in {shown} could mark thousands or start a new number. Write the "
            "numbers without commas, with spaces between them."
        )
    if len(words) > MAX_TYPED:
        raise InputError(f"{what}: {len(words):,} numbers are too many. Give up to {MAX_TYPED}.")
    return [int(word) for word in words]


def typed_table(text: str) -> np.ndarray:
    """Return the table in "2 0; 0 2" or "[[2, 0], [0, 2]]"."""
    lines = [line for line in re.split(r"[;\n\]]", text) if line.strip(", \t\r")]
    rows = [typed_counts(line, "The table's cells") for line in lines[: MAX_TYPED + 1]]
    if len(set(map(len, rows))) != 1 or len(rows) > MAX_TYPED:
        raise InputError(
            f"A table needs up to {MAX_TYPED} rows of one length, as in 2 0; 0 2, not "
            f"{reprlib.repr(text)}."
        )
    return np.array(rows)


def counts_text(counts: Iterable[int]) -> str:
    return " ".join(map(str, counts))


def table_text(table: np.ndarray) -> str:
    """Return a table on one line, as `typed_table` reads it."""
    return "; ".join(map(counts_text, table.tolist()))


def table_block(table: np.ndarray) -> str:
    """Return a table in aligned lines. A large one is cut short."""
    corner = table[:_SHOWN_SIDE, :_SHOWN_SIDE]
    width, more = len(str(corner.max())), " …" * (table.shape[1] > _SHOWN_SIDE)
    lines = [" ".join(f"{n:{width}}" for n in row) + more for row in corner.tolist()]
    return "\n".join(lines + ["⋮"] * (len(table) > _SHOWN_SIDE))


def listed_fiber(model: Model, n_edges: int | None, max_tables: int = MAX_TABLES) -> Fiber:
    """Return the model's fiber at this E, or refuse an empty one with the possible values of E."""
    try:
        model = model.replace(n_edges=n_edges)
    except InfeasibleError:
        raise InfeasibleError(why_empty(model, n_edges)) from None
    fiber = enumerate_fiber(model, max_tables)
    fiber.require_tables()
    return fiber
