"""The files that a result can be taken away as."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from fiberscope.inference.report import NullResult, Reportable
from fiberscope.inference.report.plots import has_modules
from fiberscope.tables import csv_bytes
from fiberscope.ui.components.widgets import file_name
from fiberscope.ui.pages.null_test.batch import MAX_KEPT_EDGES

# Those of the whole comparison or study, those of one null model, and those that need its draws.
SHARED = {
    "report.html": "Report (HTML)",
    "statistics.csv": "Statistics (CSV)",
    "entries.csv": "Node statistics (CSV)",
    "modules.csv": "Modules (CSV)",
    "links.csv": "Significant links (CSV)",
    "figures.zip": "Figures (SVG and PDF)",
}
OWN = {"cells.csv": "Cells (CSV)", "backbone.csv": "Backbone (CSV)", "run.nc": "Saved run (NetCDF)"}
DRAWS = {
    "draws.csv": "Draws (CSV)",
    "draws.parquet": "Draws (Parquet)",
    "draws.nodes.csv": "Nodes (CSV)",
}
NO_DRAWS = (
    f"The draws held more than {MAX_KEPT_EDGES:,} edges in all, so only their statistics were "
    "kept. Ask for fewer draws, or use stream= in Python."
)


def is_offered(which: str, owner: Reportable | None) -> bool:
    """Whether a comparison, a study or one null model's result has this file."""
    results = [result for _, result in owner.keyed_results()] if owner else []
    if which in DRAWS:
        return any(result.run.blocks is not None for result in results)
    if which == "entries.csv":
        return any(result.profiles for result in results)
    return any(map(has_modules, results)) if which == "modules.csv" else bool(results)


def prepare(title: str, owner: Any, which: str, null: str = "") -> tuple[str, IO[bytes]]:
    """Return a download's name, and its content in an open file that has no name on disk."""
    file = TemporaryFile()  # noqa: SIM115
    if which == "report.html":
        page = owner.to_html(title=f"Null-model test of {title}")
        file.write(page.encode(errors="backslashreplace"))
    elif which == "figures.zip":
        with ZipFile(file, "w", ZIP_DEFLATED) as archive:
            for name, content in owner.figure_files():
                archive.writestr(name, content)
    elif which in DRAWS or which == "run.nc":
        _write_run(owner, which, file)
    else:
        sheet = which.removesuffix(".csv")
        file.write(csv_bytes(owner.main_table if sheet == "statistics" else owner.sheet(sheet)))
    file.seek(0)
    return file_name(title, which, null), file


def _write_run(result: NullResult, which: str, file: Any) -> None:
    if which == "draws.nodes.csv":
        from fiberscope.storage.export import node_list

        file.write(node_list(result.model))
    elif which in DRAWS:
        result.run.export(file, format=which.split(".")[1])
    else:
        with TemporaryDirectory() as folder:
            result.run.save(path := Path(folder, "run.nc"))
            with path.open("rb") as saved:
                shutil.copyfileobj(saved, file)
