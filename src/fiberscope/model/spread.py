"""How many edges a table gets when their number is free."""

import numpy as np

from fiberscope.model.model import Model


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
