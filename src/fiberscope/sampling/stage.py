"""A stretch of a run in which every chain records points at fixed step counts."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Purpose = Literal["warmup", "pilot", "trial", "sampling", "endless"]
BATCHES, ENDLESS_PERIOD = 8, 2048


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
    epoch : int
        Chains are parked after this many points. They can be moved or saved only there.
    point_work : int
        The expected work for one point.
    rungs, steepest_tilt
        The size of each chain's ladder, and the θ that it was planned for.
    step_work, hot_work : float
        The expected work of a step on the coldest rung, and the hot rungs' as a multiple of that.
    """

    purpose: Purpose
    points: int
    thin: int
    epoch: int
    point_work: int
    draws: int = 0
    per_draw: int = 1
    retunes: bool = False
    rungs: int = 1
    steepest_tilt: float = 0.0
    step_work: float = 1.0
    hot_work: float = 0.0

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
