"""Reading a saved run. Nothing in the file is executed, and everything is checked."""

import json
import os
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from fiberscope.diagnostics.convergence import Convergence
from fiberscope.diagnostics.verdicts import Verdicts
from fiberscope.errors import InputError, Remedy
from fiberscope.files import PathLike
from fiberscope.kernels import as_kernel
from fiberscope.kernels.counters import Counters
from fiberscope.limits import LARGEST_SEED, MAX_EDGES, MAX_STEPS, whole_number
from fiberscope.model import Edges, Model, Network
from fiberscope.model.description import LABELS, field_names
from fiberscope.storage.blocks import BATCH_CELLS, Block
from fiberscope.storage.checks import (
    FileRefused,
    checked_block,
    damage_errors,
    integers,
    require,
)
from fiberscope.storage.labels import decode_labels
from fiberscope.storage.run_data import RunData
from fiberscope.storage.saving import EDGE_PARTS, FORMAT, FORMAT_VERSION, MARGINS
from fiberscope.storage.stores import LazyBlocks

EAGER_BYTES = 64 * 2**20
HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_IN_EVERY_VERSION = {"kind", "n_edges", "family", "layers", "self_loops", "fixed", *LABELS}
_REMEDY = "Restore it from a copy, or sample again."


def read_run(path: PathLike) -> RunData:
    """Do the work of `fiberscope.load`."""
    import h5py

    path = _existing_hdf5(path)
    with ExitStack() as closing, damage_errors(path, _REMEDY):
        file = closing.enter_context(h5py.File(path, "r"))
        _require_known_format(file, path)
        is_lazy = os.path.getsize(path) > EAGER_BYTES
        run = _read_run(file, path, is_lazy)
        if is_lazy:
            closing.pop_all()  # h5py closes the file when the run is dropped
        return run


def _existing_hdf5(path: PathLike) -> str:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected the name of a saved run, not {path!r:.80}.")
    path = os.path.expanduser(path)
    try:
        with open(path, "rb") as file:
            signature = file.read(len(HDF5_SIGNATURE))
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(f"Cannot open {path}: {cause}. Check the path.") from None
    if signature != HDF5_SIGNATURE:
        raise _foreign(path)
    return path


def _foreign(path: str) -> FileRefused:
    return FileRefused(
        f"{path} is not a saved run. load() opens what run.save() or ",
        Remedy(stream=...),
        " wrote. Open a table of counts with read(), and resume a checkpoint by repeating the call "
        "that made it.",
    )


def _require_known_format(file: Any, path: str) -> None:
    if "format" not in file.attrs or file.attrs["format"] not in (FORMAT, FORMAT.encode()):
        raise _foreign(path)
    version = np.asarray(file.attrs["format_version"]).item()
    if version > FORMAT_VERSION:
        raise FileRefused(
            f"{path} has format version {version}, which is newer than this release can read "
            f"({FORMAT_VERSION}). Upgrade fiberscope."
        )


def _variable(file: Any, name: str) -> Any:
    variable = file[name]
    is_inside = variable.file == file and not (variable.external or variable.is_virtual)
    require(is_inside and variable.dtype.kind in "iuf", f"{name} is not an array of numbers")
    # A sparse file could claim any size. Compression by other tools gains far less than this.
    require(variable.nbytes <= 1000 * variable.id.get_storage_size(), f"{name} was never written")
    return variable


def _read_run(file: Any, path: str, is_lazy: bool) -> RunData:
    saved = json.loads(_variable(file, "run/description")[:].tobytes())
    model = _read_model(file, saved["model"])
    trace = _variable(file, "run/trace")[:].astype(float, copy=False)
    _, chains, points = trace.shape
    draw_points = integers(_variable(file, "run/draw_point")[:], 0, points - 1, "the draw points")
    require("energy" in saved["observables"] and draw_points.ndim == 1, "the trace is malformed")
    entries = {name: decode_labels(labels) for name, labels in saved.get("entries", {}).items()}
    ends = np.cumsum([len(entries.get(name, [name])) for name in saved["observables"]])
    require(ends[-1] == len(trace) and "energy" not in entries, "the trace is malformed")
    parts = zip(saved["observables"], np.split(trace, ends[:-1]), strict=True)
    blocks: Sequence[Sequence[Block]] | None = None
    if saved["has_networks"]:
        blocks = _stored_draws(file, path, model, (chains, draw_points.size))
        blocks = blocks if is_lazy else [list(chain) for chain in blocks]
    return RunData(
        model,
        as_kernel(saved["kernel"]),
        whole_number("seed", int(saved["seed"]), 0, LARGEST_SEED),
        whole_number("warmup", saved["warmup"], 0, 2**63),
        whole_number("thin", saved["thin"], 1, MAX_STEPS),
        {name: np.moveaxis(part, 0, 2) if name in entries else part[0] for name, part in parts},
        draw_points,
        Convergence.from_dict(saved["convergence"]),
        Verdicts.from_dict(saved["verdicts"]),
        Counters.from_dict(saved["counters"]),
        blocks,
        str(saved["version"]),
        entries,
    )


def _read_model(file: Any, saved: dict[str, Any]) -> Model:
    """A field that is newer than the file keeps its default."""
    fields: dict[str, Any] = {}
    for name in field_names(Model):
        variable = f"model/{MARGINS[name][0] if name in MARGINS else name}"
        if name in saved:
            fields[name] = decode_labels(saved[name]) if name in LABELS else saved[name]
        elif variable in file:
            fields[name] = _variable(file, variable)[:]
        elif f"{variable}_weight" in file:
            fields[name] = Edges(*(_variable(file, f"{variable}_{part}")[:] for part in EDGE_PARTS))
    require(fields.keys() >= _IN_EVERY_VERSION, "part of the model is missing")
    require(saved["has_observed"] == ("observed" in fields), "the observed network is missing")
    if saved["has_observed"]:
        nodes = {name: fields[name] for name in ("kind", *LABELS)}
        observed = Network.from_cells(*fields["observed"], **nodes)
        fields["observed"] = observed.with_notes(*map(str, saved["notes"]))
    return Model(**fields)


def _stored_draws(file: Any, path: str, model: Model, shape: tuple[int, int]) -> list[LazyBlocks]:
    parts = [_variable(file, f"networks/{part}") for part in EDGE_PARTS]
    sizes = integers(_variable(file, "networks/n_edges")[:], 0, 2 * MAX_EDGES, "the edge counts")
    matched = sizes.shape == shape and all(part.shape == (sizes.sum(),) for part in parts)
    require(matched, "draws are missing")
    sizes = sizes.ravel()
    starts = np.append(0, sizes.cumsum())

    def read(first: int, last: int) -> Block:
        with damage_errors(path, _REMEDY):
            edges = Edges(*(part[starts[first] : starts[last]] for part in parts))
            return checked_block(model, edges, sizes[first:last])

    chains, draws = shape
    per_block = max(1, BATCH_CELLS // (int(sizes.max()) + sum(model.shape)))
    stored = [LazyBlocks() for _ in range(chains)]
    for chain, blocks in enumerate(stored):
        end = (chain + 1) * draws
        for first, last in pairwise([*range(chain * draws, end, per_block), end]):
            blocks.append(partial(read, first, last), last - first)
    return stored
