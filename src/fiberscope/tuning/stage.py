"""A stretch of a run in which every chain records points at fixed step counts."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from fiberscope.tuning import constants as tuned

Purpose = Literal["warmup", "pilot", "trial", "sampling", "endless"]
BATCHES, ENDLESS_PERIOD = 8, 2048


@dataclass(frozen=True)
class Pace:
    """What the chains have shown about the cost of a step, the ladder that they need, and γ."""

    step_work: float  # on the coldest rung
    n_edges: int
    rungs: int = 1
    steepest_tilt: float = 0.0  # the θ that the ladder was planned for
    has_basins: bool = False
    hot_work: float = 0.0  # of the other rungs, as a multiple of the coldest's
    gamma: float | None = None  # if it is being fitted
    refits: int = 0  # stages that were repeated because it was off
    bulk_guess: float = 0.0  # if bulk moves apply: about the work in which they forget an edge
    bulk_work: float = 0.0  # in those moves, for each step

    @property
    def whole_step_work(self) -> float:
        return self.step_work * (1 + self.hot_work) + self.bulk_work

    def steps_for(self, work: float) -> int:
        return max(1, round(work / self.whole_step_work))

    def costing(self, work: float, like: float | None = None) -> Pace:
        """Return the pace at which a whole number of steps, with bulk moves, take this work.

        Where points need much work, what holds the chains up may be beyond those moves, so their
        share falls. It is that of points which take the work `like`, if that is given.
        """
        if not self.bulk_guess:
            return self
        share = float(np.interp((like or work) / self.n_edges, *tuned.BULK_SHARES))
        steps = max(round((1 - share) * work / self.step_work), 1)
        return replace(self, bulk_work=share * work / steps)

    def spaced(self, thin: int) -> Pace:
        """Return the pace with the share of hot work that suits points so far apart."""
        share = thin * self.step_work / (tuned.WORK_PER_EDGE_AT_PARITY * max(self.n_edges, 1))
        return replace(
            self,
            hot_work=min(max(share, tuned.LEAST_HOT_WORK), tuned.MOST_HOT_WORK, self.rungs - 1),
        )


@dataclass(frozen=True)
class Stage:
    """
    Attributes
    ----------
    purpose
        "warmup" takes the steps that the user asked for, "pilot" measures the autocorrelation,
        "trial" is a last short try before giving up, "sampling" makes the draws, and "endless"
        goes on for a live view.
    points : int
        Points per chain. Every `per_draw`-th is a draw, until there are `draws` of them.
    thin : int
        Steps per draw.
    is_extended : bool
        Whether it was doubled when it ended. The later half adds points to check, and no draws.
    """

    purpose: Purpose
    pace: Pace
    points: int
    thin: int
    draws: int = 0
    per_draw: int = 1
    retunes: bool = False
    is_extended: bool = False

    @property
    def point_work(self) -> int:
        """The expected work for one point."""
        moving = self.thin / self.per_draw * self.pace.whole_step_work
        return round(moving) + self.pace.n_edges + tuned.RECORDING_OVERHEAD

    @property
    def bulk_period(self) -> int:
        """The steps between turns of bulk moves. If possible, all points have equally many."""
        pace, steps = self.pace, self.thin / self.per_draw
        if not pace.bulk_work:
            return 0
        least, most = (
            min(per_edge * pace.n_edges, tuned.LONGEST_TURN) / pace.bulk_work
            for per_edge in tuned.TURNS_PER_EDGE
        )
        return max(round(max(steps / math.ceil(steps / most), least)), 1)

    @property
    def park_every(self) -> int:
        """The points after which chains are parked. They can be moved or saved only there."""
        cells = self.pace.n_edges + tuned.RECORDING_OVERHEAD
        return max(1, min(tuned.PARK_WORK // self.point_work, tuned.PARK_CELLS // cells))

    @property
    def is_warmup(self) -> bool:
        return self.purpose in ("warmup", "pilot")

    def steps_at(self, first: int, last: int) -> np.ndarray:
        """Return the steps from the stage's start to each of the points first … last − 1."""
        whole, part = np.divmod(np.arange(first + 1, last + 1), self.per_draw)
        return whole * self.thin + part * self.thin // self.per_draw

    def batch_of(self, first: int, last: int) -> np.ndarray:
        """Return the batch of each of the points first … last − 1, for the comparison of cells."""
        period = ENDLESS_PERIOD if self.purpose == "endless" else self.points
        return np.arange(first, last) * BATCHES // period % BATCHES

    def is_draw(self, first: int, last: int) -> np.ndarray:
        """Return which of the points first … last − 1 are draws."""
        whole, part = np.divmod(np.arange(first + 1, last + 1), self.per_draw)
        return (part == 0) & (whole <= self.draws)
