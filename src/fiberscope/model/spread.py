"""How many edges a table, or a node, is likely to have where nothing holds that number."""

import numpy as np

from fiberscope.model.model import Model
from fiberscope.model.residual import Residual

DEGREE_POWER = 0.7  # of the strength, which is how degrees grow in real networks


def spread_edges(model: Model) -> int:
    """Return Σ min(r·c/T, 1): under ME a cell's mean is r·c/T, and bounds its occupancy."""
    fewest, most = model.edge_range
    if not model.total:
        return most
    shares = np.sort(model.column_sums) / model.column_sums.sum()
    rows = model.row_sums[model.row_sums > 0]
    n_light = np.searchsorted(shares, 1 / rows)
    bound = (rows * np.append(0, shares.cumsum())[n_light] + shares.size - n_light).sum()
    return int(np.clip(np.ceil(bound / (1 + model.topology.is_symmetric)), fewest, most))


def likely_degrees(residual: Residual, side: int, n_cells: float) -> np.ndarray:
    """Guess the degrees of one side's nodes, if so many cells of the matrix are occupied."""
    sums = residual.strengths[side]
    reach = sums**DEGREE_POWER if residual.degrees is None else residual.degrees[side]
    return np.minimum(n_cells * reach / reach.sum(), residual.shape[1 - side])
