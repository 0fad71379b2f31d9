"""What the chains have recorded in the present stage."""

import numpy as np

from fiberscope.diagnostics.attractors import SKETCH_SIZE, AttractorCatalog
from fiberscope.diagnostics.verdicts import Verdicts, judge
from fiberscope.model import Edges
from fiberscope.sampling.job import Job
from fiberscope.sampling.measuring import Entries
from fiberscope.sampling.tasks import SKETCH_WINDOW, Segment
from fiberscope.tuning.stage import BATCHES, Stage

ENDLESS_WINDOW = 2048  # long enough that R̂ does not flicker around its threshold


class StageTrace:
    """The trace, recent sketches, lowest energy and counts by cell of each chain.

    An endless stage keeps only a window of its trace. Rows below `filled` never change, so arrays
    that have been handed out stay valid.
    """

    def __init__(self, job: Job, stage: Stage, cells: Edges, entries: Entries) -> None:
        self._places: dict[str, int | slice] = {}
        width = 0
        for name in job.problem.observables if stage.is_warmup else job.columns:
            size = entries[name].size if name in entries else 1
            self._places[name] = slice(width, width + size) if name in entries else width
            width += size
        self.values = np.empty((job.chains, stage.points, width))
        self.filled = 0
        self.sketches = np.empty((job.chains, 0, SKETCH_SIZE), np.float32)
        self.lowest = np.full(job.chains, np.inf)
        self.is_window = False
        self.cells, self.batch_sizes = cells, np.zeros(BATCHES, np.int64)
        self.cell_counts = np.zeros((job.chains, BATCHES, 2, cells.weights.size), np.int32)

    def add(self, segments: list[Segment]) -> None:
        """Take in one segment of each chain."""
        self.extend(np.stack([segment.values for segment in segments]))
        self.batch_sizes += segments[0].batch_sizes
        for counts, segment in zip(self.cell_counts, segments, strict=True):
            counts += segment.cell_counts
        sketches = np.stack([segment.sketches for segment in segments])
        self.sketches = np.hstack([self.sketches, sketches])[:, -SKETCH_WINDOW:]

    def make_room(self) -> None:
        """Prepare for as many points again. Batches are then twice as long."""
        self.values = np.hstack([self.values, np.empty_like(self.values)])
        for counts in (self.batch_sizes, self.cell_counts.swapaxes(0, 1)):
            counts[: BATCHES // 2] = counts[::2] + counts[1::2]
            counts[BATCHES // 2 :] = 0

    def extend(self, values: np.ndarray) -> None:
        """Add to the trace, given by (chain, point, observable)."""
        if self.is_window:
            self.values = np.hstack([self.values, values])[:, -ENDLESS_WINDOW:]
            self.filled = self.values.shape[1]
        else:
            self.values[:, self.filled : self.filled + values.shape[1]] = values
            self.filled += values.shape[1]
        self.lowest = np.minimum(self.lowest, values[:, :, 0].min(axis=1, initial=np.inf))

    @property
    def trace(self) -> dict[str, np.ndarray]:
        """Each observable, by (chain, point), or by (chain, point, entry) if it is a Series."""
        return self.by_name(self.values[:, : self.filled])

    def by_name(self, values: np.ndarray) -> dict[str, np.ndarray]:
        """Split the last axis of some values of the trace into its observables."""
        return {name: values[..., place] for name, place in self._places.items()}

    def labels(self, catalog: AttractorCatalog | None = None) -> tuple[int | None, ...]:
        """Return each chain's attractor."""
        return (AttractorCatalog() if catalog is None else catalog).assign(list(self.sketches))

    def verdicts(self, labels: tuple[int | None, ...], converged: bool | None) -> Verdicts:
        return judge(list(self.trace["energy"]), labels, converged, lowest=self.lowest.tolist())
