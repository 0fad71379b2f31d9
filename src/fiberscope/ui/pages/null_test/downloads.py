"""The files that a result can be taken away as."""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from fiberscope.inference.comparison import NullComparison
from fiberscope.tables import csv_bytes

# Those of the whole comparison, those of one null model, and those that need its draws.
SHARED = {"report.html": "Report (HTML)", "statistics.csv": "Statistics (CSV)"}
OWN = {"cells.csv": "Cells (CSV)", "run.nc": "Saved run (NetCDF)"}
DRAWS = {
    "draws.csv": "Draws (CSV)",
    "draws.parquet": "Draws (Parquet)",
    "draws.nodes.csv": "Nodes (CSV)",
}
FILES = SHARED | OWN | DRAWS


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
    stem = f"{title.rsplit('.', 1)[0][:60]} {'' if which in SHARED else null}"
    return "-".join([*re.findall(r"\w+", stem), which]), file
