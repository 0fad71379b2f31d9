"""Automatic warm-up and thinning: which stage follows which.

Pilots lengthen until they can estimate the autocorrelation time. A sampling stage that then fails
the check becomes warm-up, and the next is at least twice as long. Every choice rests on step counts
and on the kernels' model of work, never on the clock.
"""

import math
from dataclasses import dataclass, replace

from fiberscope.diagnostics.convergence import MIN_POINTS, MIN_ROUND_TRIPS, Convergence
from fiberscope.kernels.ladder import guess_trip_work
from fiberscope.limits import MAX_STEPS
from fiberscope.sampling.job import Job
from fiberscope.sampling.stage import Purpose, Stage

PILOT_POINTS = 128
PILOT_ESS, PILOT_RHAT = 20, 1.06  # ESS per chain
THIN_PER_TAU = 1.2
INDEPENDENT_SHARE = 0.5  # of the points, as ESS
EPOCH_WORK, EPOCH_CELLS = 100_000_000, 1 << 22
WARMUP_POINTS = 64
# The hot rungs' work, as a multiple of the coldest's, starts low and grows with the pilots, so
# that a model which mixes by itself pays little for its round trips.
LEAST_HOT_WORK, WORK_PER_EDGE_AT_PARITY = 0.2, 400
SPARE = 1.7  # the margin for round trips and for the ESS of cells, which are both noisy


@dataclass(frozen=True)
class Pace:
    """What the chains have just shown about the cost of a step, and the ladder that they need."""

    step_work: float  # on the coldest rung
    n_edges: int
    is_forced: bool = False  # the chains are on the only table that matters
    rungs: int = 1
    steepest_tilt: float = 0.0
    hot_work: float = 0.0

    def steps_for(self, work: float) -> int:
        return max(1, round(work / (self.step_work * (1 + self.hot_work))))

    def spaced(self, thin: int) -> "Pace":
        """Return the pace with the share of hot work that suits points so far apart."""
        share = thin * self.step_work / (WORK_PER_EDGE_AT_PARITY * max(self.n_edges, 1))
        return replace(self, hot_work=min(max(share, LEAST_HOT_WORK), self.rungs - 1))


def first_stage(job: Job, pace: Pace) -> Stage:
    """Return the stage that follows the starts."""
    if pace.is_forced:
        return _sampling(job, pace, job.thin or 1)
    if job.warmup:
        points = min(job.warmup, WARMUP_POINTS)
        pace = pace.spaced(job.thin or job.warmup // points)
        return _stage("warmup", pace, points, job.warmup, per_draw=points)
    return _after_given_warmup(job, pace)


def next_stage(job: Job, pace: Pace, stage: Stage, check: Convergence) -> Stage | None:
    """Return the stage to run after this one, or None if the run is over."""
    if stage.purpose == "warmup" or pace.rungs > stage.rungs == 1:
        return _after_given_warmup(job, pace)
    budget = _thin_budget(job, pace)
    tau = stage.thin * check.chains * check.points / max(check.min_ess, 1) / stage.per_draw
    wanted = (
        1 if check.is_still else math.ceil(max(THIN_PER_TAU * tau, _cell_thin(job, stage, check)))
    )

    def sampling(thin: int, pace: Pace = pace) -> Stage:
        thin, pace = _with_round_trips(job, pace, job.thin or thin, stage, check)
        return _sampling(job, pace, job.thin or min(thin, pace.steps_for(budget)))

    if stage.purpose == "pilot":
        agree = check.max_rhat < PILOT_RHAT and check.min_ess >= PILOT_ESS * check.chains
        if check.is_still and check.converged:
            return sampling(stage.thin)
        if agree and check.n_attractors == 1:
            return sampling(wanted)
        is_close = check.min_ess >= 5 * check.chains
        longer, next_pace = _lengthened(pace, stage.thin, 2 if is_close else 4)
        if 2 * longer <= next_pace.steps_for(budget):
            return _stage("pilot", next_pace, PILOT_POINTS, longer, retunes=True)
        if job.thin:
            return sampling(job.thin)
        # Where even the longest spacing is hopeless, a short trial supplies the run to attach.
        longest = pace.steps_for(budget)
        return _sampling(job, pace, longest if tau < 4 * longest else stage.thin, "trial")

    independent = check.is_still or check.min_ess >= INDEPENDENT_SHARE * check.chains * check.points
    room = pace.steps_for(budget) / stage.thin
    may_lengthen = not job.thin and stage.purpose == "sampling" and room >= 2
    if may_lengthen and not (check.converged and independent):
        factor = min(max(2, wanted / stage.thin), 4, room)
        longer_stage = sampling(*_lengthened(pace, stage.thin, factor))
        return replace(longer_stage, retunes=not check.converged)
    if job.draws is None:
        return _stage("endless", pace, MAX_STEPS, stage.thin, draws=MAX_STEPS)
    if check.converged and stage.draws < job.draws:
        return _sampling(job, pace, stage.thin)
    return None


def _cell_thin(job: Job, stage: Stage, check: Convergence) -> float:
    """Return the spacing at which the slowest cell, too, will have the ESS that it needs."""
    if check.cells is None:
        return 0
    steps = check.points * stage.thin / stage.per_draw
    return SPARE * steps * check.cells.needed / check.cells.ess / max(job.draws or 0, MIN_POINTS)


def _lengthened(pace: Pace, thin: int, factor: float) -> tuple[int, Pace]:
    """Return a spacing that takes `factor` times the work, of which more may go to hot rungs."""
    work = factor * thin * pace.step_work * (1 + pace.hot_work)
    longer = round(factor * thin)
    for _ in range(8):  # the spacing and the hot work each depend on the other
        longer = round(math.sqrt(longer * pace.spaced(longer).steps_for(work)))
    return longer, pace.spaced(longer)


def _with_round_trips(
    job: Job, pace: Pace, thin: int, stage: Stage, check: Convergence
) -> tuple[int, Pace]:
    """Give the hot rungs more work, if need be, so that sampling makes enough round trips."""
    if check.round_trips is None:
        return thin, pace
    steps = check.chains * check.points * stage.thin / stage.per_draw
    spent = steps * stage.step_work * stage.hot_work
    trip_work = spent / (check.round_trips + 1)
    if check.round_trips < MIN_ROUND_TRIPS * check.chains:  # the first trips come too easily
        trip_work = max(trip_work, guess_trip_work(pace.rungs, pace.n_edges))
    per_draw = SPARE * MIN_ROUND_TRIPS * trip_work / max(job.draws or 0, MIN_POINTS)
    hot_work = min(max(pace.hot_work, per_draw / (thin * pace.step_work)), pace.rungs - 1)
    thin = max(thin, int(per_draw / (hot_work * pace.step_work)))
    return thin, replace(pace, hot_work=hot_work)


def _thin_budget(job: Job, pace: Pace) -> float:
    """Return the most work to spend on one draw. It sets how soon a hopeless run is given up."""
    modest = min(max(30_000 * pace.n_edges, 400_000), 2_400_000)
    return job.effort * max(modest, 450 * pace.n_edges)


def _after_given_warmup(job: Job, pace: Pace) -> Stage:
    if job.thin and job.warmup is not None:
        return _sampling(job, pace.spaced(job.thin), job.thin)
    thin = replace(pace, hot_work=0).steps_for(8 * pace.n_edges + 1000)
    return _stage("pilot", pace.spaced(thin), PILOT_POINTS, thin)


def _sampling(job: Job, pace: Pace, thin: int, purpose: Purpose = "sampling") -> Stage:
    draws = job.draws or MIN_POINTS
    if purpose == "trial":
        draws = min(draws, MIN_POINTS)
    # The check needs MIN_POINTS. Few draws very far apart supply them from in between.
    spare = int(thin * pace.step_work // (200 * pace.n_edges + 100_000)) if job.thin else 1
    per_draw = max(1, min(math.ceil(MIN_POINTS / draws), spare, thin))
    return _stage(purpose, pace, max(draws * per_draw, MIN_POINTS), thin, draws, per_draw)


def _stage(
    purpose: Purpose,
    pace: Pace,
    points: int,
    thin: int,
    draws: int = 0,
    per_draw: int = 1,
    retunes: bool = False,
) -> Stage:
    cells = pace.n_edges + 64
    point_work = round(thin / per_draw * pace.step_work * (1 + pace.hot_work)) + cells
    epoch = max(1, min(EPOCH_WORK // point_work, EPOCH_CELLS // cells))
    ladder = pace.rungs, pace.steepest_tilt, pace.step_work, pace.hot_work
    return Stage(purpose, points, thin, epoch, point_work, draws, per_draw, retunes, *ladder)
