"""A run's draws as one long table, in CSV or Parquet, written a few draws at a time."""

from __future__ import annotations

import io
import json
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from fiberscope.errors import InputError
from fiberscope.files import PathLike, atomic_output, node_list_path, output_path, write_errors
from fiberscope.storage.blocks import merged
from fiberscope.storage.labels import encode_labels
from fiberscope.tables import label_array, spreadsheet_text

if TYPE_CHECKING:
    from fiberscope.model import Model
    from fiberscope.storage.run_data import RunData

COLUMNS = ("chain", "draw", "source", "target", "weight")


def export_draws(
    run: RunData, target: PathLike | BinaryIO, overwrite: bool, format: str | None
) -> None:
    """Do the work of `Run.export`."""
    run.kept_blocks()
    if isinstance(target, io.TextIOBase):
        raise InputError("The file is open as text. Open it with the mode 'wb', or pass its name.")
    stream: Any = target
    is_open = hasattr(stream, "write")
    if not is_open:
        output_path(stream, overwrite)
    name = getattr(stream, "name", "The file") if is_open else stream
    suffix = Path(str(name)).suffix.lower().removeprefix(".")
    chosen = format or (suffix if suffix in _WRITERS or not is_open else "csv")
    if chosen not in _WRITERS:
        raise InputError(
            f"Draws cannot be exported as {chosen!r}. Use a name that ends in .csv or .parquet, "
            "or give format='csv' or 'parquet'. run.save() writes NetCDF."
        )
    if is_open:
        with write_errors(name):
            _WRITERS[chosen](run, stream)
        return
    with ExitStack() as outputs:
        if chosen == "csv" and (nodes := node_list_path(stream)):
            outputs.enter_context(atomic_output(nodes, overwrite)).write_bytes(node_list(run.model))
        with atomic_output(stream, overwrite) as temporary, temporary.open("wb") as file:
            _WRITERS[chosen](run, file)


def node_list(model: Model) -> bytes:
    """Return CSV that names every node in order, the empty ones too, as the draws spell them."""
    tables = [
        pa.table(
            {
                "side": pa.repeat("both" if side == "node" else side, len(labels)),
                "label": label_array(labels, spreadsheet_text).cast(pa.string()),
            }
        )
        for side, labels in model.topology.node_sets.items()
    ]
    pyarrow.csv.write_csv(pa.concat_tables(tables), written := io.BytesIO())
    return written.getvalue()


def _write_csv(run: RunData, file: BinaryIO) -> None:
    sides = (run.model.row_labels, run.model.column_labels)
    sources, targets = (label_array(side, spreadsheet_text) for side in sides)
    with pyarrow.csv.CSVWriter(file, _schema(sources, targets)) as writer:
        for table in _tables(run, sources, targets):
            writer.write_table(table)


def _write_parquet(run: RunData, file: BinaryIO) -> None:
    model = run.model
    sides = (model.row_labels, model.column_labels)
    sources, targets = (_as_categories(label_array(side, str)) for side in sides)
    schema = _schema(sources, targets)
    about = {
        "kind": model.kind,
        "row_labels": encode_labels(model.row_labels),
        "column_labels": encode_labels(model.column_labels),
        "seed": str(run.seed),
        "converged": run.converged,
    }
    # Past its page limit Parquet drops a dictionary, and with it the order of the categories.
    with pyarrow.parquet.ParquetWriter(file, schema, dictionary_pagesize_limit=2**30) as writer:
        writer.add_key_value_metadata({"fiberscope": json.dumps(about)})
        for table in _tables(run, sources, targets):
            writer.write_table(table)


_WRITERS = {"csv": _write_csv, "parquet": _write_parquet}


def _schema(sources: pa.Array, targets: pa.Array) -> pa.Schema:
    types = (pa.int32(), pa.int32(), sources.type, targets.type, pa.int64())
    return pa.schema(zip(COLUMNS, types, strict=True))


def _as_categories(labels: pa.Array) -> pa.Array:
    if labels.type != pa.string():
        return labels
    return pa.DictionaryArray.from_arrays(np.arange(len(labels), dtype=np.int32), labels)


def _tables(run: RunData, sources: pa.Array, targets: pa.Array) -> Iterator[pa.Table]:
    """Yield successive draws, each sorted by row and then by column."""
    for chain, blocks in enumerate(run.kept_blocks()):
        done = 0
        for block in merged(blocks):
            draw = np.repeat(np.arange(block.n_draws), np.diff(block.starts))
            order = np.lexsort((block.cells, draw.astype(np.min_scalar_type(block.n_draws))))
            rows, columns, weights = block.edges(run.model).select(order)
            numbers = (np.full(draw.size, chain, np.int32), (done + draw).astype(np.int32))
            yield pa.table([*numbers, sources.take(rows), targets.take(columns), weights], COLUMNS)
            done += block.n_draws
