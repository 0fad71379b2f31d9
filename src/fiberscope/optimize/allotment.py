"""How the budget is shared out, epoch by epoch.

On a large network one slow descent goes deeper than many quick ones. So while arrivals keep finding
new attractors, the leading occupant's descent triples from one epoch to the next, and its last
takes all that is left. Where arrivals repeat, quick descents are what builds the evidence.
"""

from typing import NamedTuple

from fiberscope.optimize.steering import HALVING
from fiberscope.optimize.walk import REST_SPAN

QUICK_SWEEPS = 24
LEAST_THIN = 24


class Allotment(NamedTuple):
    """An epoch's lengths, in substeps."""

    quick: int  # an ordinary descent
    lead: int  # the leading occupant's
    thin: int  # between the draws of a rest
    is_last: bool


def allot(left: int, walks: int, sweep: int, rung: int) -> Allotment:
    """Plan an epoch within the `left` substeps, with the lead's descent at this rung."""
    quick, thin = QUICK_SWEEPS * sweep, max(sweep // 32, LEAST_THIN)
    ordinary = walks * (quick + thin * REST_SPAN)
    if left < ordinary:
        quick, thin = quick * left // ordinary, max(thin * left // ordinary, 1)
        return Allotment(quick, quick, thin, is_last=True)
    extra = quick * (HALVING**rung - 1)
    # Two more descents in the time of this one and the next would each be worse than a single one.
    if left < 2 * ordinary + extra * (1 + HALVING + HALVING**2):
        return Allotment(quick, quick + left - ordinary, thin, is_last=True)
    return Allotment(quick, quick + extra, thin, is_last=False)
