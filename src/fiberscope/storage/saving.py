"""Writing a run as NetCDF. docs/saving.md defines the format; later releases must still read it."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from fiberscope.errors import InputError
from fiberscope.files import PathLike, atomic_output, output_path
from fiberscope.model import Edges, Model
from fiberscope.model.description import LABELS
from fiberscope.storage.blocks import merged, storage_types
from fiberscope.storage.labels import encode_labels
from fiberscope.storage.run_data import RunData

FORMAT, FORMAT_VERSION = "fiberscope run", 2
EDGE_PARTS = ("row", "column", "weight")
# The variable and the dimension of each margin. Any other array is saved under its field's name.
MARGINS = {"row_sums": ("row_sum", "row"), "column_sums": ("column_sum", "column")}
CHUNK_VALUES = 1 << 15


def netcdf_path(path: PathLike, overwrite: bool) -> Path:
    """Return where a run would be saved, or say why it cannot be."""
    target = output_path(path, overwrite)
    if target.suffix.lower() in (".csv", ".parquet"):
        raise InputError(
            f"A run is saved as NetCDF, not as {target.suffix}. Use a name that ends in .nc; "
            "run.export() writes the draws as CSV or Parquet."
        )
    return target


def save_run(
    run: RunData, path: PathLike, overwrite: bool, gate: Callable[[], None] = lambda: None
) -> None:
    """Write the whole run, a few draws at a time. `gate` may raise to give up."""
    netcdf_path(path, overwrite)
    with atomic_output(path, overwrite) as temporary, temporary.open("w+b", buffering=0) as file:
        guarded = _GuardedFile(file)

        def between_blocks() -> None:
            gate()
            guarded.raise_failure()

        _write(run, guarded, between_blocks)
        guarded.raise_failure()


class _GuardedFile:
    """Holds back a failed write. HDF5 cannot close a file after one, and may crash the process."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._failure: OSError | None = None

    def write(self, data: Any) -> None:
        rest = memoryview(data).cast("B")
        try:
            while rest and not self._failure:
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            self._failure = error

    def truncate(self, size: int) -> None:
        try:
            self._file.truncate(size)
        except OSError as error:
            self._failure = error

    def raise_failure(self) -> None:
        if self._failure:
            raise self._failure

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)


def _write(run: RunData, stream: Any, gate: Callable[[], object]) -> None:
    import h5netcdf

    # From this version of HDF5 on, the file's own structure carries checksums.
    with h5netcdf.File(stream, "w", libver=("v110", "v110")) as file:
        file.attrs["format"] = np.bytes_(FORMAT)
        file.attrs["format_version"] = np.int32(FORMAT_VERSION)
        _write_posterior(file.create_group("posterior"), run)
        group = file.create_group("run")
        text = json.dumps(_describe(run), allow_nan=False).encode()
        _put(group, "description", ("byte",), np.frombuffer(text, np.uint8))
        trace = np.concatenate(
            [np.moveaxis(np.atleast_3d(each), 2, 0) for each in run.trace.values()]
        )
        _put(group, "trace", ("observable", "chain", "point"), trace)
        _put(group, "draw_point", ("draw",), run.draw_points)
        _write_model(file.create_group("model"), run.model)
        if run.blocks is not None:
            _write_networks(file.create_group("networks"), run, gate)


def _describe(run: RunData) -> dict[str, Any]:
    return {
        "version": run.version,
        "seed": str(run.seed),  # other languages would round a long number
        "warmup": int(run.warmup),
        "thin": int(run.thin),
        "kernel": run.kernel.to_dict(),
        "observables": list(run.trace),
        "entries": {name: encode_labels(labels) for name, labels in run.entries.items()},
        "convergence": run.convergence.to_dict(),
        "verdicts": run.verdicts.to_dict(),
        "counters": run.counters.to_dict(),
        "has_networks": run.blocks is not None,
        "model": _describe_model(run.model),
    }


def _describe_model(model: Model) -> dict[str, Any]:
    described = model.description
    return {
        **described.settings,
        **{side: encode_labels(described[side]) for side in LABELS},
        "notes": list(model.nodes.notes),
        "has_observed": model.observed is not None,
    }


def _write_posterior(group: Any, run: RunData) -> None:
    values, axes, attributes = run.posterior()
    group.attrs.update(attributes)
    for name, (dimensions, series) in (axes | values).items():
        _put(group, name, dimensions, series)


def _write_model(group: Any, model: Model) -> None:
    for name, table in model.description.tables.items():
        if isinstance(table, Edges):
            for part, values in zip(EDGE_PARTS, table, strict=True):
                _put(group, f"{name}_{part}", (f"{name}_pair",), values)
        else:
            axes = (f"{name}_{axis}" for axis in range(table.ndim))
            variable, *dimensions = MARGINS.get(name, (name, *axes))
            _put(group, variable, dimensions, table)


def _write_networks(group: Any, run: RunData, gate: Callable[[], object]) -> None:
    model, filled, sizes = run.model, 0, []
    group.dimensions["edge"] = None
    types = (*map(np.min_scalar_type, model.shape), storage_types(model)[1])
    chunk = min(run.chains * run.draws * model.edge_range[1] + 1, CHUNK_VALUES)
    variables = [
        group.create_variable(part, ("edge",), dtype, chunks=(chunk,), fletcher32=True)
        for part, dtype in zip(EDGE_PARTS, types, strict=True)
    ]
    for block in merged(block for chain in run.kept_blocks() for block in chain):
        gate()
        first, filled = filled, filled + block.cells.size
        group.resize_dimension("edge", filled)
        for variable, values in zip(variables, block.edges(model), strict=True):
            variable[first:filled] = values.astype(variable.dtype)
        sizes.append(np.diff(block.starts))
    _put(group, "n_edges", ("chain", "draw"), np.concatenate(sizes).reshape(run.chains, run.draws))


def _put(group: Any, name: str, dimensions: Iterable[str], values: np.ndarray) -> None:
    for dimension, size in zip(dimensions, values.shape, strict=True):
        if dimension not in group.dimensions:
            group.dimensions[dimension] = size
    if values.dtype == object:  # HDF5 has no checksum for text of varying length
        from h5py import string_dtype

        group.create_variable(name, dimensions, string_dtype(), data=values)
    else:
        group.create_variable(name, dimensions, data=values, fletcher32=True)
