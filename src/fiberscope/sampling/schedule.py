"""Automatic warm-up and thinning: which stage follows which.

Pilots lengthen until they can estimate the autocorrelation time. A sampling stage that then fails
the check becomes warm-up, and the next is at least twice as long. Every choice rests on step counts
and on the kernels' model of work, never on the clock.
"""

import math
from dataclasses import dataclass, replace

from fiberscope.diagnostics.convergence import MIN_POINTS, Convergence
from fiberscope.limits import MAX_STEPS
from fiberscope.sampling.job import Job
from fiberscope.sampling.stage import Purpose, Stage

PILOT_POINTS = 128
PILOT_ESS, PILOT_RHAT = 20, 1.06  # ESS per chain
THIN_PER_TAU = 1.2
INDEPENDENT_SHARE = 0.5  # of the points, as ESS
EPOCH_WORK, EPOCH_CELLS = 100_000_000, 1 << 22
WARMUP_POINTS = 64


@dataclass(frozen=True)
class Pace:
    """What the chains have just shown about the cost of a step."""

    step_work: float
    n_edges: int
    is_forced: bool = False  # the chains are on the only table that matters

    def steps_for(self, work: float) -> int:
        return max(1, round(work / self.step_work))


def first_stage(job: Job, pace: Pace) -> Stage:
    """Return the stage that follows the starts."""
    if pace.is_forced:
        return _sampling(job, pace, job.thin or 1)
    if job.warmup:
        points = min(job.warmup, WARMUP_POINTS)
        return _stage("warmup", pace, points, job.warmup, per_draw=points)
    return _after_given_warmup(job, pace)


def next_stage(job: Job, pace: Pace, stage: Stage, check: Convergence) -> Stage | None:
    """Return the stage to run after this one, or None if the run is over."""
    if stage.purpose == "warmup":
        return _after_given_warmup(job, pace)
    longest = pace.steps_for(_thin_budget(job, pace))
    tau = stage.thin * check.chains * check.points / max(check.min_ess, 1) / stage.per_draw
    wanted = math.ceil(THIN_PER_TAU * tau)

    if stage.purpose == "pilot":
        if pace.is_forced or (check.is_still and check.converged):
            return _sampling(job, pace, job.thin or 1)
        agree = check.max_rhat < PILOT_RHAT and check.n_attractors == 1
        if agree and check.min_ess >= PILOT_ESS * check.chains:
            return _sampling(job, pace, job.thin or min(wanted, longest))
        longer = stage.thin * (2 if check.min_ess >= 5 * check.chains else 4)
        if 2 * longer <= longest:
            return _stage("pilot", pace, PILOT_POINTS, longer, retunes=True)
        if job.thin:
            return _sampling(job, pace, job.thin)
        # Where even the longest spacing is hopeless, a short trial supplies the run to attach.
        return _sampling(job, pace, longest if tau < 4 * longest else stage.thin, "trial")

    independent = check.is_still or check.min_ess >= INDEPENDENT_SHARE * check.chains * check.points
    may_lengthen = not job.thin and stage.purpose == "sampling" and 2 * stage.thin <= longest
    if may_lengthen and not (check.converged and independent):
        thin = min(max(2 * stage.thin, min(wanted, 4 * stage.thin)), longest)
        return replace(_sampling(job, pace, thin), retunes=not check.converged)
    if job.draws is None:
        return _stage("endless", pace, MAX_STEPS, stage.thin, draws=MAX_STEPS)
    if check.converged and stage.draws < job.draws:
        return _sampling(job, pace, stage.thin)
    return None


def _thin_budget(job: Job, pace: Pace) -> float:
    """Return the most work to spend on one draw. It sets how soon a hopeless run is given up."""
    modest = min(max(30_000 * pace.n_edges, 400_000), 2_400_000)
    return job.effort * max(modest, 450 * pace.n_edges)


def _after_given_warmup(job: Job, pace: Pace) -> Stage:
    if job.thin and job.warmup is not None:
        return _sampling(job, pace, job.thin)
    return _stage("pilot", pace, PILOT_POINTS, pace.steps_for(8 * pace.n_edges + 1000))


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
    point_work = round(thin / per_draw * pace.step_work) + cells
    epoch = max(1, min(EPOCH_WORK // point_work, EPOCH_CELLS // cells))
    return Stage(purpose, points, thin, epoch, point_work, draws, per_draw, retunes)
