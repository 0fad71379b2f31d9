"""A run from its starts to its verdict, advanced one round at a time."""

from collections.abc import Sequence

import numpy as np

from fiberscope.diagnostics.convergence import Convergence, Stillness, assess
from fiberscope.model.feasibility import is_forced
from fiberscope.sampling.block import Sink
from fiberscope.sampling.chain import Chain, Leg, run_leg, start_chain
from fiberscope.sampling.counters import Counters
from fiberscope.sampling.crew import Crew
from fiberscope.sampling.job import Job
from fiberscope.sampling.launch import is_rugged
from fiberscope.sampling.record import Record
from fiberscope.sampling.schedule import Pace, first_stage, next_stage
from fiberscope.sampling.stage import Stage
from fiberscope.sampling.stillness import FORCED, dominant_table, explain_stillness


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
        return Counters.of(chain.walker.tally for chain in self.chains)

    def run_round(self, crew: Crew, points: int) -> list[Leg]:
        """Let each chain record at most this many more points. `absorb` takes the result."""
        stage, first = self.stage, self.position
        last = min((first // stage.epoch + 1) * stage.epoch, stage.points)
        if crew.is_local:
            last = min(last, first + points)
        return crew.run(run_leg, self.job, [(chain, stage, first, last) for chain in self.chains])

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
        self.check = self._assess()
        pace = self._pace(forced=self._gather_on_dominant_table(self.check))
        following = next_stage(self.job, pace, self.stage, self.check)
        if following is None:
            self.is_over = True
        else:
            self._enter(following)

    def _enter(self, stage: Stage) -> None:
        self.stage, self.position = stage, 0
        if stage.purpose == "endless":
            self.record.is_window = True
            return
        self.record = Record(self.job, stage)
        self.warmup_steps = self.chains[0].walker.steps
        for sink in self.sinks:
            sink.restart()

    def _assess(self) -> Convergence:
        if self.stage.purpose == "warmup":
            return Convergence(None, "The warm-up is over; there are no draws to judge yet.")
        trace, labels = self.record.trace, self.record.labels()
        check = assess(trace, labels, self.stillness if self.stillness is FORCED else None)
        if check.is_still and self.stillness is not FORCED:
            self.stillness = explain_stillness(self.job.model, self.chains[0].walker.network())
            return assess(trace, labels, self.stillness)
        return check

    def _gather_on_dominant_table(self, check: Convergence) -> bool:
        """Move chains that are stuck in shallow basins to a table that is nearly the whole law."""
        job, is_stuck = self.job, check.n_attractors > 1 or (check.is_still and not check.converged)
        if self.stage.purpose != "pilot" or not is_stuck or job.starts or not is_rugged(job.model):
            return False
        table = dominant_table(job.model)
        if table is None:
            return False
        for chain in self.chains:
            chain.walker.load(job.model.residual.free_part(table))
        return True

    def _pace(self, forced: bool = False) -> Pace:
        step_work = float(np.mean([chain.step_work for chain in self.chains]))
        n_edges = self.job.model.n_edges or self.chains[0].walker.table().weights.size
        return Pace(step_work, n_edges, forced)
