"""A search from its starts to its verdicts, advanced one round at a time."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fiberscope.diagnostics.verdicts import judge_search
from fiberscope.model.feasibility import is_forced
from fiberscope.optimize import cooling
from fiberscope.optimize.allotment import Allotment, allot
from fiberscope.optimize.catalog import Arrival, Catalog
from fiberscope.optimize.history import History
from fiberscope.optimize.minimum import Minimum, lower
from fiberscope.optimize.plan import Plan
from fiberscope.optimize.report import UNPLACED, Event, Findings, Phase, Stop
from fiberscope.optimize.steering import Standing, choose_occupants, dismiss
from fiberscope.optimize.walk import REST_DRAWS, Rest, Walk, cool, rest, start_walk
from fiberscope.sampling.workers import Workers
from fiberscope.tuning.annealing import Level
from fiberscope.tuning.tilt import sweep_work

ROUND_STEPS = 125_000
SUBSTEP_WORK = 35  # a first guess; the walks then measure it
REHEATS = (1.0, 2.5, 6.0, 15.0)  # the chills from which quick descents go down again, in turn
COOLING_SHARE = 0.75  # of an epoch, on the time axis of the traces
PLOTTED_DRAWS = np.linspace(0, REST_DRAWS - 1, 4).astype(int)


@dataclass
class _Member:
    """A walk and its place in the search."""

    walk: Walk
    lineage: int
    afresh: bool  # its next descent gives up its home
    draws: int = 0


class SearchState:
    """The state of a search. It has no threads of its own, and no notion of time.

    In each epoch the walks are heated, cooled and left to rest; then they are catalogued,
    judged, and told what to do next.
    """

    def __init__(self, plan: Plan, workers: Workers) -> None:
        self.plan, self._workers = plan, workers
        self.catalog, self.findings = Catalog(), Findings(gamma=plan.model.gamma)
        self.phase: Phase = "cooling"
        first = workers.run(start_walk, plan, [(0,)])[0]
        self._best: Minimum = first.home
        self._show_best()
        if ending := self._nothing_to_find(first):
            verdicts = judge_search(
                [], [], False, constant_energy=ending == "constant", forced=ending == "forced"
            )
            self.findings = replace(self.findings, verdicts=verdicts, stopped=ending)
            return
        walks = [first, *workers.run(start_walk, plan, [(k,) for k in range(1, plan.walks)])]
        # Walks from one table are clones, until they melt.
        homes = [walk.home.hashes for walk in walks]
        self._members = [_Member(w, homes.index(w.home.hashes), not plan.starts) for w in walks]
        self._lineages = itertools.count(plan.walks)
        self._occupants: list[int] = []
        self._rung, self._has_pruned = 0, False
        self._has_cooled, self._melted = False, [False] * plan.walks
        self._history = History(plan.walks)
        self._rounds = self._epochs()

    @property
    def is_over(self) -> bool:
        return self.findings.stopped is not None

    def run_round(self) -> None:
        next(self._rounds)
        self.findings = replace(
            self.findings, traces=self._history.traces(), substeps=self._substeps()
        )

    def _nothing_to_find(self, walk: Walk) -> Stop | None:
        if is_forced(self.plan.problem.residual, self.plan.model.law.ceiling, walk.home.table):
            return "forced"
        return "constant" if self.plan.energy_is_constant else None

    def _epochs(self) -> Iterator[None]:
        plan = self.plan
        while True:
            sweep = self._sweep()
            share = allot(plan.budget - self._substeps(), plan.walks, sweep, self._rung)
            self.phase = "cooling"
            yield from self._descend(share, sweep)
            self.phase = "resting"
            rests = self._workers.run(rest, plan, [(m.walk, share.thin) for m in self._members])
            standings = self._place(rests)
            self._judge(standings)
            if self.findings.saturated and self.findings.verdicts.dominance.holds:  # type: ignore[union-attr]
                self.findings = replace(self.findings, stopped="dominant")
            elif self._substeps() >= plan.budget or (share.is_last and self._has_cooled):
                self.findings = replace(self.findings, stopped="budget")
            else:
                self._steer(standings)
            yield

    def _descend(self, share: Allotment, sweep: int) -> Iterator[None]:
        members = self._members
        for k, member in enumerate(members):
            # One walk keeps the observed network in reserve, so that the result is never worse.
            gives_up_home = member.afresh and (k > 0 or self.findings.epochs > 0)
            member.walk = replace(member.walk, lowest=None if gives_up_home else member.walk.home)
        schedules = [self._schedule(k, share, sweep) for k in range(len(members))]
        self._has_cooled = any(schedules) or self.findings.epochs > 0
        self._melted = [bool(levels) and levels[0].power == 0 for levels in schedules]
        n_rounds = min(math.ceil(share.lead / ROUND_STEPS) or 1, max(map(len, schedules)))
        for done in range(n_rounds):
            spans = [
                range(len(s) * done // n_rounds, len(s) * (done + 1) // n_rounds) for s in schedules
            ]
            # The longest task goes first, so that the others can share the remaining workers.
            busy = sorted(
                (k for k in range(len(members)) if spans[k]), key=lambda k: -len(spans[k])
            )
            calls = [(members[k].walk, [schedules[k][n] for n in spans[k]], sweep) for k in busy]
            for k, (walk, energies) in zip(
                busy, self._workers.run(cool, self.plan, calls), strict=True
            ):
                members[k].walk, levels = walk, schedules[k]
                times = self.findings.epochs + COOLING_SHARE * (np.array(spans[k]) + 1) / len(
                    levels
                )
                powers = [levels[n].power for n in spans[k]]
                self._history.add(k, zip(times, energies, powers, itertools.repeat(UNPLACED)))
                self._consider(walk.lowest)
            yield

    def _schedule(self, k: int, share: Allotment, sweep: int) -> list[Level]:
        plan, member, epoch = self.plan, self._members[k], self.findings.epochs
        if plan.starts and epoch == 0:
            return []  # first see which attractors the given starts lie on
        steps = share.lead if k == (self._occupants or [0])[0] else share.quick
        reheat = REHEATS[(epoch + k) % len(REHEATS)]
        warm = cooling.WARM if member.afresh or steps > share.quick else reheat
        scale, first_step = member.walk.thermostat.scale, member.walk.chain.steps
        warm, melts = max(warm, plan.hottest * scale), member.afresh and plan.hottest == 0
        if warm >= cooling.COLD:
            return []
        if member.afresh and not melts:
            warm = plan.hottest * scale
        return cooling.schedule(scale, first_step, steps, sweep, melts, (warm, cooling.COLD))

    def _place(self, rests: list[Rest]) -> list[Standing]:
        arrivals, stalls = [], []
        for k, (member, (walk, energies, summary)) in enumerate(
            zip(self._members, rests, strict=True)
        ):
            before = member.walk
            # A walk that never landed falls back on its old home, and so on its old lineage.
            if self._melted[k] and before.lowest:
                member.lineage = next(self._lineages)
            stalls.append(member.draws > 0 and not walk.home.is_below(before.home))
            member.walk, member.afresh, member.draws = walk, False, member.draws + REST_DRAWS
            arrivals.append(Arrival(member.lineage, walk.home, energies, summary))
            self._consider(walk.home)
        standings, power = [], cooling.resting_power(self.plan.model)
        times = self.findings.epochs + np.linspace(COOLING_SHARE, 1, PLOTTED_DRAWS.size + 1)[1:]
        for k, label in enumerate(self.catalog.place(arrivals)):
            lineage, home, energies, _ = arrivals[k]
            draws = self._members[k].draws
            standings.append(Standing(label, lineage, home.energy, energies, draws, stalls[k]))
            points = zip(times, energies[PLOTTED_DRAWS], strict=True)
            self._history.add(k, ((time, energy, power, label) for time, energy in points))
        catalog = self.catalog
        is_rugged = 2 * catalog.singletons > catalog.arrivals
        lead_gained = bool(self._occupants) and not stalls[self._occupants[0]]
        self._rung = self._rung + 1 if is_rugged or lead_gained else 0
        return standings

    def _judge(self, standings: list[Standing]) -> None:
        catalog, basins = self.catalog, self.catalog.basins()
        incumbent = next(standings[basin.chains[0]].label for basin in basins if basin.chains)
        self._occupants = choose_occupants(standings, incumbent, self.plan.seats)
        seated = [k in self._occupants for k in range(len(standings))]
        verdicts = judge_search(
            basins,
            [walk.energies for k, walk in enumerate(standings) if not seated[k]],
            uniquely_deepest=len(self._best.hashes) == 1,
            labels=[walk.label for walk in standings],
            pruned=self._has_pruned,
        )
        self.findings = replace(
            self.findings,
            verdicts=verdicts,
            ties=len(self._best.hashes),
            roles=tuple("occupant" if is_seated else "explorer" for is_seated in seated),
            arrivals=catalog.arrivals,
            n_attractors=catalog.n_found,
            leftover_mass=catalog.leftover_mass,
            epochs=self.findings.epochs + 1,
        )

    def _steer(self, standings: list[Standing]) -> None:
        lead = self._members[self._occupants[0]]
        for k, reason in dismiss(standings, self._occupants).items():
            member, was = self._members[k], standings[k]
            self._history.events.append(
                Event(self.findings.epochs, k, reason, was.label, was.energy)
            )
            self._has_pruned |= reason == "prune"
            member.draws = 0
            if reason == "prune" and len(self._occupants) < self.plan.seats:
                member.walk, member.lineage = member.walk.moved_to(lead.walk.home), lead.lineage
                self._occupants.append(k)
            else:
                member.afresh = True
        self.findings = replace(self.findings, events=tuple(self._history.events))

    def _consider(self, minimum: Minimum | None) -> None:
        if minimum is not None:
            is_deeper, self._best = minimum.is_below(self._best), lower(self._best, minimum)
            if is_deeper:
                self._show_best()

    def _show_best(self) -> None:
        best = self.plan.model.restore(self._best.table)
        self.findings = replace(self.findings, best=best, energy=self._best.energy)

    def _substeps(self) -> int:
        return sum(member.walk.chain.steps for member in self._members)

    def _sweep(self) -> int:
        """Return the substeps in which the kernel touches each edge about once."""
        chains = [member.walk.chain for member in self._members]
        work, substeps = sum(chain.work for chain in chains), self._substeps()
        sample = chains[(self._occupants or [0])[0]]
        return max(int(sweep_work(sample) / (work / substeps if substeps else SUBSTEP_WORK)), 16)
