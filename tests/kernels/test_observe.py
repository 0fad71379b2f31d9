"""What is counted on recorded tables."""

import numpy as np
from oracle_checks import chain_at

import fiberscope as fs
from fiberscope import LineKernel, Model
from fiberscope.kernels.observe import count_cells
from fiberscope.sampling import Block
from fiberscope.sampling.cell_check import cells_to_compare


def test_cells_are_counted_at_and_above_their_weights():
    model = Model.from_network(fs.examples.heavy_tailed(60, 400, 3))
    chain = chain_at(model, model.observed, LineKernel())
    cells, batches = cells_to_compare([chain]), np.arange(12) // 5
    (draws,) = chain.draw(chain.steps + 20 * np.arange(1, 13))
    counts = np.zeros((3, 2, 400), np.int32)
    count_cells(draws, batches, cells, 60, counts)
    found = Block.pack(model, draws).tables(model)[:, cells.rows, cells.columns]
    for batch in range(3):
        assert (counts[batch, 0] == (found == cells.weights)[batches == batch].sum(0)).all()
        assert (counts[batch, 1] == (found > cells.weights)[batches == batch].sum(0)).all()
