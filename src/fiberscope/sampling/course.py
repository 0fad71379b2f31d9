"""A run from its starts to its verdict, advanced one round at a time."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fiberscope.diagnostics.convergence import Convergence, Stillness, assess
from fiberscope.diagnostics.mixing import is_constant
from fiberscope.kernels.ladder import enough_rungs, plan_rungs
from fiberscope.kernels.observe import OBSERVABLES
from fiberscope.model.feasibility import is_forced
from fiberscope.sampling.block import Sink
from fiberscope.sampling.cell_check import cells_to_compare, check_cells
from fiberscope.sampling.chain import Chain, Leg, run_leg, start_chain
from fiberscope.sampling.counters import Counters
from fiberscope.sampling.crew import Crew
from fiberscope.sampling.job import Job
from fiberscope.sampling.record import Record
from fiberscope.sampling.schedule import Pace, first_stage, next_stage
from fiberscope.sampling.stage import Stage
from fiberscope.sampling.stillness import FORCED, explain_stillness


class Course:
    """The state of a run. It has no threads of its own, and no notion of time.

    Attributes
    ----------
    position : int
        The points that each chain has recorded in the present stage.
    check : Convergence or None
        The result of the last finished stage.
    """

    stage: Stage
    position: int
    record: Record
    warmup_steps: int

    def __init__(self, job: Job, chains: list[Chain], sinks: Sequence[Sink]) -> None:
        """A course is in no stage until `begin`, or a checkpoint, puts it in one."""
        self.job, self.chains, self.sinks = job, chains, sinks
        self.check: Convergence | None = None
        self.stillness: Stillness | None = None
        self.is_over = False

    @classmethod
    def begin(cls, job: Job, crew: Crew, sinks: Sequence[Sink]) -> "Course":
        """Start the chains."""
        course = cls(job, crew.run(start_chain, job, [(k,) for k in range(job.chains)]), sinks)
        table = course.chains[0].walker.table()
        forced = is_forced(job.problem.residual, job.model.law.ceiling, table)
        if forced:
            course.stillness = FORCED
        course._enter(first_stage(job, course._pace(forced)))
        return course

    @property
    def is_parked(self) -> bool:
        """Whether the chains are at the end of an epoch, where they can be moved or saved."""
        return self.position % self.stage.epoch == 0

    @property
    def n_draws(self) -> int:
        """The draws that each chain has made since warm-up ended."""
        walked = self.chains[0].walker.steps - self.warmup_steps
        return min(walked // self.stage.thin, self.stage.draws)

    @property
    def counters(self) -> Counters:
        """The counts of the present stage."""
        return Counters.of([chain.walker for chain in self.chains])

    def run_round(self, crew: Crew, points: int) -> list[Leg]:
        """Let each chain record at most this many more points. `absorb` takes the result."""
        stage, first = self.stage, self.position
        last = min((first // stage.epoch + 1) * stage.epoch, stage.points)
        if crew.is_local:
            last = min(last, first + points)
        calls = [(chain, stage, self.record.cells, first, last) for chain in self.chains]
        return crew.run(run_leg, self.job, calls)

    def absorb(self, legs: list[Leg]) -> None:
        """Take in a round, and move to the next stage if it ended this one."""
        self.chains = [leg.chain for leg in legs]
        self.record.add(legs)
        self.position += legs[0].steps.size
        for index, leg in enumerate(legs):
            for block in leg.draws:
                for sink in self.sinks:
                    sink.add(index, block)
        if self.position < self.stage.points:
            return
        self.check = self.assess(self.record.labels())
        following = next_stage(self.job, self._pace(before=self.stage), self.stage, self.check)
        if following is None:
            self.is_over = True
        else:
            self._enter(following)

    def _enter(self, stage: Stage) -> None:
        self.stage, self.position = stage, 0
        if stage.purpose == "endless":
            self.record.is_window = True
            return
        cells = cells_to_compare([chain.walker for chain in self.chains])
        self.record = Record(self.job, stage, cells)
        self.warmup_steps = self.chains[0].walker.steps
        for sink in self.sinks:
            sink.restart()

    def assess(self, labels: Sequence[int | None]) -> Convergence:
        """Judge the points of the present stage."""
        if self.stage.purpose == "warmup":
            return Convergence(None, "The warm-up is over; there are no draws to judge yet.")
        record, walkers = self.record, [chain.walker for chain in self.chains]
        is_still = all(is_constant(record.trace[name].ravel()) for name in OBSERVABLES)
        if is_still and self.stillness is not FORCED:
            self.stillness = explain_stillness(self.job.model, walkers[0].network())
        stillness = self.stillness if is_still else None
        trips = self.counters.round_trips if walkers[0].is_tempered else None
        cells = None
        if stillness is None:
            cells = check_cells(record, walkers, None if self.stage.is_warmup else self.job.seed)
        return assess(record.trace, labels, stillness, trips, cells)

    def _pace(self, forced: bool = False, before: Stage | None = None) -> Pace:
        job, walkers = self.job, [chain.walker for chain in self.chains]
        step_work = float(np.mean([chain.step_work for chain in self.chains]))
        pace = Pace(step_work, job.model.n_edges or walkers[0].table().weights.size, forced)
        if before and before.rungs > 1:
            ladder = enough_rungs(walkers), before.steepest_tilt, before.hot_work
            return Pace(step_work, pace.n_edges, forced, *ladder)
        if forced or not job.may_temper or (before and not before.is_warmup):
            return pace
        # θ belongs to a chain's basin, and one steep basin shows that the model has them.
        theta = min(walker.theta for walker in walkers)
        return replace(pace, rungs=plan_rungs(job.model, theta, job.effort), steepest_tilt=theta)
