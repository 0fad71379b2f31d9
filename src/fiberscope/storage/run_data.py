"""All that a saved run holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from fiberscope import __version__
from fiberscope.diagnostics.convergence import Convergence
from fiberscope.diagnostics.verdicts import Verdicts
from fiberscope.errors import InputError
from fiberscope.kernels import Kernel
from fiberscope.kernels.counters import Counters
from fiberscope.model import Model
from fiberscope.model.labels import Labels
from fiberscope.storage.blocks import Block
from fiberscope.tables import label_texts

Variables = dict[str, tuple[tuple[str, ...], np.ndarray]]  # the dimensions and values of each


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
    entries: dict[str, Labels] = field(default_factory=dict)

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

    def posterior(self) -> tuple[Variables, Variables, dict[str, str]]:
        """Return the observables at the draws, their coordinates and their origin, for NetCDF."""
        values: Variables = {}
        axes: Variables = {k: ((k,), np.arange(getattr(self, f"{k}s"))) for k in ("chain", "draw")}

        def allowed(name: str) -> str:
            name = re.sub(r"^\W|[/\x00-\x1f]|\s$", "_", name)
            while name in ("", *axes, *values):
                name += "_"
            return name

        for name, series in self.trace.items():
            dimensions: tuple[str, ...] = ("chain", "draw")
            if name in self.entries:
                dimensions += (allowed(f"{name}_entry"),)
                axes[dimensions[2]] = dimensions[2:], _coordinate(self.entries[name])
            values[allowed(name)] = dimensions, series[:, self.draw_points]
        origin = {"inference_library": "fiberscope", "inference_library_version": self.version}
        return values, axes, origin


def _coordinate(labels: Labels) -> np.ndarray:
    if all(type(label) is int and abs(label) < 2**63 for label in labels):
        return np.array(labels, np.int64)
    texts = (text.encode(errors="backslashreplace").decode() for text in label_texts(labels))
    return np.array([text.replace("\0", "\\0") for text in texts], object)
