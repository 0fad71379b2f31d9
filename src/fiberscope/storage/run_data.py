"""All that a saved run holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fiberscope import __version__
from fiberscope.diagnostics.convergence import Convergence
from fiberscope.diagnostics.verdicts import Verdicts
from fiberscope.errors import InputError
from fiberscope.kernels import Kernel
from fiberscope.kernels.counters import Counters
from fiberscope.model import Model
from fiberscope.storage.blocks import Block


@dataclass(frozen=True, eq=False, repr=False)
class RunData:
    """The fields of a `Run`, which describes them."""

    model: Model
    kernel: Kernel
    seed: int
    warmup: int
    thin: int
    trace: dict[str, np.ndarray]
    draw_points: np.ndarray
    convergence: Convergence
    verdicts: Verdicts
    counters: Counters
    blocks: Sequence[Sequence[Block]] | None  # by chain; None if the draws were not kept
    version: str = __version__

    @property
    def converged(self) -> bool:
        return bool(self.convergence.converged)

    @property
    def chains(self) -> int:
        return self.trace["energy"].shape[0]

    @property
    def draws(self) -> int:
        return self.draw_points.size

    def kept_blocks(self) -> Sequence[Sequence[Block]]:
        """Return `blocks`, or say that the draws were not kept."""
        if self.blocks is None:
            raise InputError("This run did not keep its draws. Sample again with keep=True.")
        return self.blocks

    def posterior(self) -> tuple[dict[str, np.ndarray], dict[str, str]]:
        """Return the observables at the draws, by names that NetCDF allows, and their origin."""
        values: dict[str, np.ndarray] = {}
        for name, series in self.trace.items():
            allowed = re.sub(r"^\W|[/\x00-\x1f]|\s$", "_", name)
            while allowed in ("", "chain", "draw", *values):
                allowed += "_"
            values[allowed] = series[:, self.draw_points]
        origin = {"inference_library": "fiberscope", "inference_library_version": self.version}
        return values, origin
