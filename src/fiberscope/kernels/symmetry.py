"""Undirected networks in compiled code.

The table holds the whole symmetric matrix, and the frame mirrors each change. So every move sees
rows and columns as it always does, and need only ask here whether two of its cells are one pair.
"""

from typing import Any

from fiberscope.compiling import inlined
from fiberscope.kernels.state import Extension
from fiberscope.kernels.table import Table


@inlined
def is_symmetric(extension: Extension | None, table: Table) -> bool:
    if extension is None:
        return False
    return table.header.is_symmetric != 0


@inlined
def owner(table: Table, node: Any) -> Any:
    """Return the node of the network that a row or a column stands for."""
    n_rows = table.header.n_rows
    return node - n_rows * (table.header.is_symmetric & (node >= n_rows))


@inlined
def cells_in_pair(extension: Extension | None, table: Table, row: Any, column: Any) -> int:
    """Return 2 if this cell has a mirror image, and otherwise 1."""
    if extension is None:
        return 1
    return 1 + (table.header.is_symmetric & (row + table.header.n_rows != column))
