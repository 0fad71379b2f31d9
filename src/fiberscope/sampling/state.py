"""A run from its starts to its verdict, advanced one round at a time."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fiberscope.diagnostics.convergence import MIN_POINTS, Convergence, Stillness, assess
from fiberscope.diagnostics.mixing import is_constant
from fiberscope.kernels.chain import Chain
from fiberscope.kernels.counters import Counters
from fiberscope.kernels.observe import OBSERVABLES
from fiberscope.kernels.problem import MEAN_COST
from fiberscope.model import Model
from fiberscope.model.feasibility import is_forced
from fiberscope.sampling.cell_check import cells_to_compare, check_cells
from fiberscope.sampling.job import Job
from fiberscope.sampling.measuring import Entries
from fiberscope.sampling.memory import ENTRY_COPIES, require_memory
from fiberscope.sampling.stillness import FORCED, explain_stillness
from fiberscope.sampling.tasks import Segment, find_entries, first_gamma, run_segment, start_chain
from fiberscope.sampling.trace import ENDLESS_WINDOW, StageTrace
from fiberscope.sampling.workers import Workers
from fiberscope.storage.blocks import Sink
from fiberscope.tuning.constants import DENSE_BASINS, SAMPLING_MISS
from fiberscope.tuning.gamma import Fit, refit
from fiberscope.tuning.ladder import enough_rungs, has_basins, plan_rungs, steepest_tilt
from fiberscope.tuning.schedule import extended_stage, first_stage, next_stage, refitting_stage
from fiberscope.tuning.stage import Pace, Stage
from fiberscope.tuning.starts import bulk_guess


def planned_entries(job: Job, workers: Workers, first: Chain | None = None) -> Entries:
    """Return the labels of the statistics that are Series, if there is room for their trace."""
    if not job.statistics:
        return {}
    (entries,) = workers.run(find_entries, job, [(first,)])
    if n_entries := sum(map(len, entries.values())):
        n_points = job.chains * max(job.request.draws or ENDLESS_WINDOW, MIN_POINTS)
        require_memory(job.model, n_points, ENTRY_COPIES * n_entries, keep=False)
    return entries


class RunState:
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
    record: StageTrace
    warmup_steps: int

    def __init__(
        self, job: Job, chains: list[Chain], sinks: Sequence[Sink], entries: Entries
    ) -> None:
        """A state is in no stage until `begin`, or a checkpoint, puts it in one."""
        self.job, self.chains, self.sinks, self.entries = job, chains, sinks, entries
        self.check: Convergence | None = None
        self.stillness: Stillness | None = None
        self.is_over = False

    @classmethod
    def begin(cls, job: Job, workers: Workers, sinks: Sequence[Sink]) -> RunState:
        """Start the chains."""
        (gamma,) = workers.run(first_gamma, job, [()]) if job.model.needs_gamma else [None]
        chains = workers.run(start_chain, job, [(k, gamma) for k in range(job.chains)])
        state = cls(job, chains, sinks, planned_entries(job, workers, chains[0]))
        table = state.chains[0].table()
        forced = is_forced(job.problem.residual, job.model.law.ceiling, table)
        if forced:
            state.stillness = FORCED
        state._enter(first_stage(job.request, state._pace(gamma, forced), forced))
        return state

    @property
    def gamma(self) -> float | None:
        return self.stage.pace.gamma if self.job.model.needs_gamma else self.job.model.gamma

    @property
    def model(self) -> Model:
        """The model that the present stage samples."""
        model = self.job.model
        return model.replace(gamma=self.gamma) if model.needs_gamma else model

    @property
    def is_parked(self) -> bool:
        """Whether the chains are at the points where they can be moved or saved."""
        return self.position % self.stage.park_every == 0

    @property
    def n_draws(self) -> int:
        """The draws that each chain has made since warm-up ended."""
        walked = self.chains[0].steps - self.warmup_steps
        return min(walked // self.stage.thin, self.stage.draws)

    @property
    def counters(self) -> Counters:
        """The counts of the present stage."""
        return Counters.of(self.chains)

    def run_round(self, workers: Workers, points: int) -> list[Segment]:
        """Let each chain record at most this many more points. `absorb` takes the result."""
        stage, first = self.stage, self.position
        last = min((first // stage.park_every + 1) * stage.park_every, stage.points)
        if workers.is_local:
            last = min(last, first + points)
        calls = [
            (chain, stage, self.record.cells, first, last, self.entries) for chain in self.chains
        ]
        return workers.run(run_segment, self.job, calls)

    def absorb(self, segments: list[Segment]) -> None:
        """Take in a round, and move to the next stage if it ended this one."""
        self.chains = [segment.chain for segment in segments]
        self.record.add(segments)
        self.position += segments[0].steps.size
        for index, segment in enumerate(segments):
            for block in segment.draws:
                for sink in self.sinks:
                    sink.add(index, block)
        if self.position < self.stage.points:
            return
        self.check = self.assess(self.record.labels())
        fit = self._fit()
        pace = self._pace(fit and fit.gamma, before=self.stage)
        following = fit and refitting_stage(pace, self.stage, fit.miss)
        if not following and (longer := extended_stage(self.job.request, self.stage, self.check)):
            self.stage = longer
            return self.record.make_room()
        following = following or next_stage(self.job.request, pace, self.stage, self.check)
        if following is None:
            self.is_over = True
        else:
            self._enter(following)

    def _enter(self, stage: Stage) -> None:
        self.stage, self.position = stage, 0
        if stage.purpose == "endless":
            self.record.is_window = True
            return
        cells = cells_to_compare(self.chains)
        self.record = StageTrace(self.job, stage, cells, self.entries)
        self.warmup_steps = self.chains[0].steps
        for sink in self.sinks:
            sink.restart()

    def assess(self, labels: Sequence[int | None]) -> Convergence:
        """Judge the points of the present stage."""
        if self.stage.purpose == "warmup":
            return Convergence(None, "The warm-up is over; there are no draws to judge yet.")
        record, chains = self.record, self.chains
        is_still = all(is_constant(record.trace[name].ravel()) for name in OBSERVABLES)
        if is_still and self.stillness is not FORCED:
            self.stillness = explain_stillness(self.model, chains[0].network())
        stillness = self.stillness if is_still else None
        trips = self.counters.round_trips if chains[0].is_tempered else None
        cells = None
        if stillness is None:
            cells = check_cells(record, chains, None if self.stage.is_warmup else self.job.seed)
        check, fit = assess(record.trace, labels, stillness, trips, cells), self._fit()
        if check.converged and fit and fit.miss > SAMPLING_MISS:
            sentence = (
                "Not converged: no γ was found under which the mean cost is the observed one."
            )
            return replace(check, converged=False, sentence=sentence)
        return check

    def _fit(self) -> Fit | None:
        """Return what the stage says of γ. An endless one goes on with a γ that has passed."""
        gamma = self.stage.pace.gamma
        if gamma is None or self.stage.purpose == "endless":
            return None
        return refit(self.job.model, gamma, self.record.trace[MEAN_COST])

    def _pace(self, gamma: float | None, forced: bool = False, before: Stage | None = None) -> Pace:
        job, chains = self.job, self.chains
        step_work = float(np.mean([chain.step_work for chain in self.chains]))
        n_edges = job.model.n_edges or chains[0].table().weights.size
        pace = Pace(step_work, n_edges, gamma=gamma)
        if before:
            pace = replace(before.pace, step_work=step_work, n_edges=n_edges, gamma=gamma)
        elif not forced:
            pace = replace(pace, bulk_guess=bulk_guess(chains[0]))
        if pace.rungs > 1:
            return replace(pace, rungs=enough_rungs(chains))
        if forced or not job.may_temper or (before and not before.is_warmup):
            return pace
        theta = steepest_tilt(job.model, [chain.theta for chain in chains])
        rungs, basins = (
            plan_rungs(job.model, theta, job.request.effort),
            has_basins(job.model, theta),
        )
        if rungs > 1 or (basins and chains[0].selection.situation.density > DENSE_BASINS):
            pace = replace(pace, bulk_guess=0, bulk_work=0)
        return replace(pace, rungs=rungs, steepest_tilt=theta, has_basins=basins)
