"""One turn of all the bulk moves."""

from typing import NamedTuple

import numpy as np

from fiberscope.compiling import outlined
from fiberscope.kernels.bulk.core import Core, trade_in_core
from fiberscope.kernels.bulk.events import shuffle_events
from fiberscope.kernels.bulk.rings import Rings, exchange_in_rings
from fiberscope.kernels.state import Extension, State


class Layouts(NamedTuple):
    """The forms that the bulk moves give to a table. They take turns in one piece of memory."""

    cores: tuple[Core, Core]  # of the rows and of the columns
    rings: Rings
    events: np.ndarray  # uint32: scratch, or empty if they are not shuffled


@outlined
def take_bulk_turn(extension: Extension | None, state: State, layouts: Layouts) -> None:
    """Make as many moves as the rung's BULK record says."""
    bulk, first_work = state.walk.bulk, state.walk.work
    if extension is None:
        for side in range(2):
            if bulk.returns[side]:
                core = layouts.cores[side]
                trade_in_core(state, core, side, bulk.returns[side], bulk.most_trades[side])
        if bulk.shuffles:
            shuffle_events(state, layouts.events, layouts.rings.barred, bulk.shuffles)
        if bulk.phases:
            exchange_in_rings(state, layouts.rings, bulk.phases, bulk.tries)
    bulk.work += state.walk.work - first_work
    bulk.steps_left = bulk.period
