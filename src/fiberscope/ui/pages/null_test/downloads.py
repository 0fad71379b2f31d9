"""The files that a result can be taken away as."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from fiberscope.inference.comparison import NullComparison
from fiberscope.tables import csv_bytes
from fiberscope.ui.components.widgets import file_name
from fiberscope.ui.pages.null_test.batch import MAX_KEPT_EDGES

# Those of the whole comparison, those of one null model, and those that need its draws.
SHARED = {"report.html": "Report (HTML)", "statistics.csv": "Statistics (CSV)"}
OWN = {"cells.csv": "Cells (CSV)", "run.nc": "Saved run (NetCDF)"}
DRAWS = {
    "draws.csv": "Draws (CSV)",
    "draws.parquet": "Draws (Parquet)",
    "draws.nodes.csv": "Nodes (CSV)",
}
FILES = SHARED | OWN | DRAWS
NO_DRAWS = (
    f"The draws held more than {MAX_KEPT_EDGES:,} edges in all, so only their statistics were "
    "kept. Ask for fewer draws, or use stream= in Python."
)


def prepare(title: str, outcome: NullComparison, null: str, which: str) -> tuple[str, IO[bytes]]:
    """Return a download's name, and its content in an open file that has no name on disk."""
    file = TemporaryFile()  # noqa: SIM115
    if which == "report.html":
        page = outcome.to_html(title=f"Null-model test of {title}")
        file.write(page.encode(errors="backslashreplace"))
    elif which in ("statistics.csv", "cells.csv"):
        owner = outcome if which in SHARED else outcome.results[null].cells
        assert owner is not None
        file.write(csv_bytes(owner.table))
    elif which == "draws.nodes.csv":
        from fiberscope.storage.export import node_list

        file.write(node_list(outcome.results[null].model))
    elif which in DRAWS:
        outcome.results[null].run.export(file, format=which.split(".")[1])
    else:
        with TemporaryDirectory() as folder:
            outcome.results[null].run.save(path := Path(folder, "run.nc"))
            with path.open("rb") as saved:
                shutil.copyfileobj(saved, file)
    return file_name(title, which, "" if which in SHARED else null), file
