"""Automatic warm-up and thinning: which stage follows which.

Pilots lengthen until they can estimate the autocorrelation time. A sampling stage that then nearly
passes the check is extended once. One that fails becomes warm-up, and the next is at least twice as
long. Every choice rests on step counts and on the kernels' model of work, never on the clock.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fiberscope.diagnostics.convergence import MIN_POINTS, MIN_ROUND_TRIPS, Convergence
from fiberscope.limits import MAX_STEPS
from fiberscope.tuning import constants as tuned
from fiberscope.tuning.ladder import guess_trip_work
from fiberscope.tuning.stage import Pace, Purpose, Stage


class Request(NamedTuple):
    """The lengths that the user chose; None leaves one to be tuned, or the draws without end."""

    draws: int | None
    warmup: int | None
    thin: int | None
    effort: int


def first_stage(request: Request, pace: Pace, is_forced: bool = False) -> Stage:
    """Return the stage that follows the starts."""
    if is_forced:
        return _sampling(request, pace, request.thin or 1)
    if request.warmup:
        points = min(request.warmup, tuned.WARMUP_POINTS)
        pace = _with_bulk(pace, request.warmup // points).spaced(
            request.thin or request.warmup // points
        )
        return Stage("warmup", pace, points, request.warmup, per_draw=points)
    return _after_given_warmup(request, pace)


def next_stage(request: Request, pace: Pace, stage: Stage, check: Convergence) -> Stage | None:
    """Return the stage to run after this one, or None if the run is over."""
    if stage.purpose == "warmup" or pace.rungs > stage.pace.rungs == 1:
        return _after_given_warmup(request, pace)
    budget = _thin_budget(request, pace)
    tau = _autocorrelation_time(check) * stage.thin / stage.per_draw
    wanted = (
        1 if check.is_still else max(tuned.THIN_PER_TAU * tau, _cell_thin(request, stage, check))
    )

    def sampling(thin: int, pace: Pace = pace) -> Stage:
        pace = _with_bulk(pace, request.thin) if request.thin else pace
        thin, pace = _with_round_trips(request, pace, request.thin or thin, stage, check)
        return _sampling(request, pace, request.thin or min(thin, pace.steps_for(budget)))

    if stage.purpose == "pilot":
        agree = (
            check.max_rhat < tuned.PILOT_RHAT and check.min_ess >= tuned.PILOT_ESS * check.chains
        )
        if check.is_still and check.converged:
            return sampling(stage.thin)
        is_known = agree or stage.retunes  # the first pilot's tables may still be relaxing
        if is_known and _is_starless(request, check) and not request.thin:
            return _brief_trial(request, pace, stage)
        if agree and check.n_attractors == 1:
            return sampling(*_respaced(pace, stage.thin, wanted))
        is_frozen = (
            pace.has_basins and pace.rungs == 1 and check.min_ess < tuned.FROZEN_ESS * check.chains
        )
        if (
            is_frozen
            and not request.thin
            and stage.thin * stage.points > tuned.FROZEN_DRAWS * pace.steps_for(budget)
        ):
            return _brief_trial(request, pace, stage)
        stretch = tuned.AIMED_ESS * check.chains / max(check.min_ess, 1)
        longer, next_pace = _lengthened(
            pace, stage.thin, min(max(stretch, tuned.SHORT_STRETCH), tuned.LONG_STRETCH)
        )
        if tuned.SHORT_STRETCH * longer <= next_pace.steps_for(budget):
            return replace(_pilot(next_pace, longer), retunes=True)
        if request.thin:
            return sampling(request.thin)
        # Where even the longest spacing is hopeless, a short trial supplies the run to attach.
        longest = pace.steps_for(budget)
        return _sampling(
            request, pace, longest if tau < tuned.LONG_STRETCH * longest else stage.thin, "trial"
        )

    independent = (
        check.is_still or check.min_ess >= tuned.INDEPENDENT_SHARE * check.chains * check.points
    )
    room = pace.steps_for(budget) / stage.thin
    may_lengthen = not request.thin and stage.purpose == "sampling" and room >= tuned.SHORT_STRETCH
    # Among basins, chains that stood this far apart would not meet at the longest spacing either.
    is_hopeless = _is_starless(request, check) or (
        pace.has_basins
        and pace.rungs == 1
        and check.min_ess * room < tuned.HOPEFUL_ESS * check.chains
    )
    if may_lengthen and not is_hopeless and not (check.converged and independent):
        factor = min(max(tuned.SHORT_STRETCH, wanted / stage.thin), tuned.LONG_STRETCH, room)
        longer_stage = sampling(*_lengthened(pace, stage.thin, factor))
        return replace(longer_stage, retunes=not check.converged)
    if request.draws is None:
        pace = replace(pace, gamma=stage.pace.gamma)
        return Stage("endless", pace, MAX_STEPS, stage.thin, draws=MAX_STEPS)
    if check.converged and stage.draws < request.draws:
        return _sampling(request, pace, stage.thin)
    return None


def refitting_stage(pace: Pace, stage: Stage, miss: float) -> Stage | None:
    """Return the stage again with the next γ, if its mean cost missed by too many deviations."""
    allowed = {"pilot": tuned.PILOT_MISS, "sampling": tuned.SAMPLING_MISS}.get(stage.purpose)
    if allowed is None or miss <= allowed or pace.refits >= tuned.MOST_REFITS:
        return None
    if pace.rungs != stage.pace.rungs:
        return None
    return replace(stage, pace=replace(stage.pace, gamma=pace.gamma, refits=pace.refits + 1))


def extended_stage(request: Request, stage: Stage, check: Convergence) -> Stage | None:
    """Return the stage at twice its length, if its draws nearly passed the check.

    Even independent draws fail on R̂ now and then. The longer trace includes the draws, and must
    pass the same check.
    """
    is_automatic = request.thin is None and request.draws is not None
    if not is_automatic or stage.purpose != "sampling" or stage.is_extended or check.converged:
        return None
    cells, trips = check.cells, check.round_trips
    is_near = (
        check.n_attractors == 1
        and check.max_rhat < tuned.NEAR_RHAT
        and check.min_ess >= tuned.INDEPENDENT_SHARE * check.chains * check.points
        and not (cells and (cells.frozen or cells.lacks_stars or 2 * cells.ess < cells.needed))
        and (trips is None or 2 * trips >= MIN_ROUND_TRIPS * check.chains)
    )
    return replace(stage, points=2 * stage.points, is_extended=True) if is_near else None


def _is_starless(request: Request, check: Convergence) -> bool:
    """Whether the chains lack so many stars that they would not find them at this effort."""
    shortfall = check.cells.star_shortfall if check.cells else 0
    return request.effort == 1 and shortfall > tuned.HOPELESS_STAR_SHORTFALL


def _brief_trial(request: Request, pace: Pace, stage: Stage) -> Stage:
    """Return a stage that only supplies the run to attach to a refusal."""
    brief, pace = _respaced(pace, stage.thin, stage.thin / tuned.LONG_STRETCH)
    return _sampling(request, pace, brief, "trial")


def _autocorrelation_time(check: Convergence) -> float:
    """Return the slowest observable's τ, in points."""
    least = max(check.min_ess, 1)
    typical = np.median([row.ess for row in check.observables if not row.constant] or [least])
    # The least of several estimates is too low by chance.
    ess = max(least, min(least + tuned.ESS_ERROR * math.sqrt(least), typical))
    # Points that are s apart are worth tanh(s/τ) each, if their correlation falls exponentially.
    return 1 / math.atanh(min(ess / (check.chains * check.points), tuned.TELLING_WORTH))


def _cell_thin(request: Request, stage: Stage, check: Convergence) -> float:
    """Return the spacing at which the slowest cell, too, will have the ESS that it needs."""
    if check.cells is None:
        return 0
    steps = check.points * stage.thin / stage.per_draw
    return (
        tuned.SPARE
        * steps
        * check.cells.needed
        / check.cells.ess
        / max(request.draws or 0, MIN_POINTS)
    )


def _respaced(pace: Pace, thin: int, wanted: float) -> tuple[int, Pace]:
    """Return a whole spacing for the one that is wanted. Bulk moves take up the rounding."""
    if not pace.bulk_guess:
        return math.ceil(wanted), pace
    work = wanted * pace.whole_step_work
    pace = pace.costing(work, like=thin * pace.whole_step_work)
    return pace.steps_for(work), pace


def _lengthened(pace: Pace, thin: int, factor: float) -> tuple[int, Pace]:
    """Return a spacing that takes `factor` times the work, of which more may go to hot rungs."""
    work = factor * thin * pace.whole_step_work
    longer, pace = round(factor * thin), pace.costing(work)
    if pace.bulk_guess:
        return pace.steps_for(work), pace
    for _ in range(8):  # the spacing and the hot work each depend on the other
        longer = round(math.sqrt(longer * pace.spaced(longer).steps_for(work)))
    longer = max(longer, thin + (longer <= 1))  # rounding must not keep a stage as it is
    return longer, pace.spaced(longer)


def _with_round_trips(
    request: Request, pace: Pace, thin: int, stage: Stage, check: Convergence
) -> tuple[int, Pace]:
    """Give the hot rungs more work, if need be, so that sampling makes enough round trips."""
    if check.round_trips is None:
        return thin, pace
    steps = check.chains * check.points * stage.thin / stage.per_draw
    spent = steps * stage.pace.step_work * stage.pace.hot_work
    trip_work = spent / (check.round_trips + 1)
    if check.round_trips < MIN_ROUND_TRIPS * check.chains:  # the first trips come too easily
        trip_work = max(trip_work, guess_trip_work(pace.rungs, pace.n_edges))
    per_draw = tuned.SPARE * MIN_ROUND_TRIPS * trip_work / max(request.draws or 0, MIN_POINTS)
    hot_work = min(max(pace.hot_work, per_draw / (thin * pace.step_work)), pace.rungs - 1)
    thin = max(thin, int(per_draw / (hot_work * pace.step_work)))
    return thin, replace(pace, hot_work=hot_work)


def _thin_budget(request: Request, pace: Pace) -> float:
    """Return the most work to spend on one draw. It sets how soon a hopeless run is given up."""
    modest = float(np.clip(tuned.BUDGET_PER_SMALL_EDGE * pace.n_edges, *tuned.MODEST_BUDGETS))
    effort: float = request.effort * (tuned.TEMPERED_BUDGET if pace.rungs > 1 else 1)
    effort *= tuned.BULK_BUDGET if pace.bulk_guess else 1
    return effort * max(modest, tuned.BUDGET_PER_EDGE * pace.n_edges)


def _after_given_warmup(request: Request, pace: Pace) -> Stage:
    if request.thin and request.warmup is not None and pace.gamma is None:
        return _sampling(request, _with_bulk(pace, request.thin).spaced(request.thin), request.thin)
    work = (
        pace.bulk_guess or tuned.SWEEP_WORK_PER_EDGE
    ) * pace.n_edges + tuned.FIRST_PILOT_OVERHEAD
    pace = pace.costing(work)
    thin = replace(pace, hot_work=0).steps_for(work)
    return _pilot(pace.spaced(thin), thin)


def _pilot(pace: Pace, thin: int) -> Stage:
    # Between bulk moves a table changes its layout, which makes close points dear.
    return Stage("pilot", pace, tuned.PILOT_POINTS // (2 if pace.bulk_guess else 1), thin)


def _with_bulk(pace: Pace, thin: int) -> Pace:
    """Add bulk moves to steps whose number the user chose, but no more than a point can use."""
    most = tuned.MOST_BULK_GUESSES * pace.bulk_guess * pace.n_edges / thin
    return replace(pace, bulk_work=min(tuned.GIVEN_BULK_WORK * pace.step_work, most))


def _sampling(request: Request, pace: Pace, thin: int, purpose: Purpose = "sampling") -> Stage:
    draws = request.draws or MIN_POINTS
    if purpose == "trial" and request.warmup is None:  # else it is returned even if it fails
        draws = min(draws, MIN_POINTS)
    # The check needs MIN_POINTS. Few draws very far apart supply them from in between.
    spare = (
        int(
            thin
            * pace.step_work
            // (tuned.POINT_WORK_PER_EDGE * pace.n_edges + tuned.POINT_OVERHEAD)
        )
        if request.thin
        else 1
    )
    per_draw = max(1, min(math.ceil(MIN_POINTS / draws), spare, thin))
    return Stage(purpose, pace, max(draws * per_draw, MIN_POINTS), thin, draws, per_draw)
