"""A finished run: its draws, and the evidence on whether to trust them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from fiberscope.display import facts_card
from fiberscope.files import PathLike
from fiberscope.limits import MAX_DENSE_CELLS, require_at_most, whole_number
from fiberscope.sampling.state import RunState
from fiberscope.storage.blocks import Block
from fiberscope.storage.loading import read_run
from fiberscope.storage.run_data import RunData
from fiberscope.storage.saving import save_run
from fiberscope.storage.stores import Networks

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr


class Run(RunData):
    """What `sample` returns.

    Attributes
    ----------
    seed : int
        The seed that was used, also when none was given.
    draws, warmup, thin : int
        Draws per chain, steps before the first, and steps between them.
    trace : dict of ndarray
        Each observable and statistic by (chain, point). It has at least 250 points per chain.
        A statistic that returns a Series has a third axis, for its entries.
    entries : dict of tuple
        The labels of those entries.
    draw_points : ndarray
        Which points of the trace are the draws.
    counters : Counters
        What became of the proposals after warm-up.

    Examples
    --------
    >>> import fiberscope as fs
    >>> fs.sample(fs.Model([3, 2], [2, 3]), draws=10, seed=1).tables().shape
    (4, 10, 2, 2)
    """

    @classmethod
    def of(cls, state: RunState, blocks: Sequence[Sequence[Block]] | None) -> Run:
        """Return the run that a finished state amounts to."""
        job, stage, record, check = state.job, state.stage, state.record, state.check
        assert check is not None
        return cls(
            state.model,
            job.kernel,
            job.seed,
            state.warmup_steps,
            stage.thin,
            record.trace,
            np.flatnonzero(stage.is_draw(0, stage.points)),
            check,
            record.verdicts(record.labels(), check.converged),
            state.counters,
            blocks,
            entries={name: tuple(labels) for name, labels in state.entries.items()},
        )

    def networks(self, chain: int | None = None) -> Networks:
        """Return the draws as a sequence of Network objects, chain by chain, or one chain's.

        Parameters
        ----------
        chain : int, optional
            The only chain to return, from 0.
        """
        chains = self.kept_blocks()
        if chain is not None:
            chains = [chains[whole_number("chain", chain, 0, self.chains - 1)]]
        return Networks(self.model, *chains)

    def tables(self) -> np.ndarray:
        """Return the draws as one dense array of shape (chains, draws, rows, columns)."""
        n_cells = self.chains * self.draws * self.model.shape[0] * self.model.shape[1]
        require_at_most(n_cells, MAX_DENSE_CELLS, "cells", "Use networks() instead.")
        blocks = [block.tables(self.model) for chain in self.kept_blocks() for block in chain]
        return np.concatenate(blocks).reshape(self.chains, self.draws, *self.model.shape)

    def summary(self) -> pd.DataFrame:
        """Return each observable's mean, sd, Monte Carlo error, R̂ and ESS, over the whole trace."""
        return self.convergence.to_frame()

    def to_arviz(self) -> xr.DataTree:
        """Return the observables at the draws, as the `posterior` group of an ArviZ data tree."""
        import xarray as xr

        posterior = xr.Dataset(*self.posterior())
        return xr.DataTree.from_dict({"posterior": posterior})

    def save(self, path: PathLike, overwrite: bool = False) -> None:
        """Write the whole run as NetCDF, which `fiberscope.load` restores and ArviZ opens.

        Parameters
        ----------
        path : path
        overwrite : bool
            Whether an existing file may be replaced.
        """
        save_run(self, path, overwrite)

    def export(
        self, path: PathLike | BinaryIO, overwrite: bool = False, *, format: str | None = None
    ) -> None:
        """Write the draws as a table with the columns chain, draw, source, target and weight.

        Parameters
        ----------
        path : path or binary file object
        overwrite : bool
            Whether an existing file may be replaced.
        format : {"csv", "parquet"}, optional
            By default the name's ending decides; a file object without one gets CSV.

        Notes
        -----
        Every line is an edge of a draw. Beside `draws.csv`, the file `draws.nodes.csv` lists all
        nodes in order. A Parquet file lists them in its metadata, and text labels are categories.
        """
        from fiberscope.storage.export import export_draws

        export_draws(self, path, overwrite, format)

    def facts(self) -> dict[str, str]:
        """Return the model's and the run's main figures as text, for display."""
        return self.model.facts() | {
            "Kernel": self.kernel.name,
            "Draws": f"{self.chains} × {self.draws:,}",
            "Warm-up": f"{self.warmup:,} steps",
            "Thinning": f"{self.thin:,} steps",
            "Seed": str(self.seed),
        }

    def to_dict(self) -> dict[str, Any]:
        """Return everything but the draws and the trace, as plain values for JSON."""
        return {
            "version": self.version,
            "model": self.model.to_dict(),
            "kernel": self.kernel.to_dict(),
            **{name: getattr(self, name) for name in ("seed", "chains", "draws", "warmup", "thin")},
            "converged": self.converged,
            "convergence": self.convergence.to_dict(),
            "verdicts": self.verdicts.to_dict(),
            "counters": self.counters.to_dict(),
        }

    def __repr__(self) -> str:
        return (
            f"<Run: {self.chains} × {self.draws:,} draws under {self.model.law}, "
            f"{self.model.loop_rule}, seed {self.seed}. {self.convergence.sentence}>"
        )

    def _repr_html_(self) -> str:
        table = self.summary().to_html(float_format="{:,.5g}".format, na_rep="–")
        notes = (self.convergence.sentence, *self.model.nodes.notes)
        return facts_card("Run", self.facts(), *notes, table=table)


def load(path: PathLike) -> Run:
    """Return the run that `Run.save` or `sample(stream=...)` wrote to a file.

    The draws of a file over 64 MB stay on disk, and are read and checked as they are used.

    Parameters
    ----------
    path : path
        A NetCDF file from this release or an earlier one.

    Examples
    --------
    >>> import fiberscope as fs
    >>> draws = fs.load("run.nc").networks()  # doctest: +SKIP
    """
    return Run(**vars(read_run(path)))
