"""The files that a test can write, be it of one network or of many."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from fiberscope.cli import running
from fiberscope.cli.options import given
from fiberscope.cli.output import check_outputs, flag, remark, write_table
from fiberscope.errors import InputError
from fiberscope.files import output_path

if TYPE_CHECKING:
    from fiberscope.inference.report import Reportable

FILES = {
    "report": "write the report as one page (.html)",
    "table": "write the table of statistics (.csv)",
    "node_table": "write the entries of statistics that have one for each node, or the like (.csv)",
    "cell_table": "write the table of cells (.csv)",
    "backbone": "write the links that are heavier than chance, as an edge list (.csv)",
    "module_table": "write each node's module (.csv)",
    "figures": "write every figure into this folder, as SVG and as PDF",
}
_SHEETS = {
    "node_table": "entries",
    "cell_table": "cells",
    "backbone": "backbone",
    "module_table": "modules",
}


def check_files(arguments: Namespace) -> None:
    """Refuse, before the long work, what could not be written after it."""
    endings = {"report": (".html", ".htm"), **dict.fromkeys(("table", *_SHEETS), (".csv",))}
    check_outputs(arguments, **endings, **running.RUN_ENDINGS)
    if arguments.node_table and not arguments.statistics:
        raise InputError("--node-table needs a statistic of nodes, as in --statistics degree.")
    if arguments.figures is None:
        return
    folder = Path(arguments.figures).expanduser()
    if folder.is_dir():
        for path in (*folder.glob("*.svg"), *folder.glob("*.pdf")):
            output_path(path, arguments.overwrite)
    elif folder.exists() or folder.suffix.lower() in (".svg", ".pdf", ".png"):
        raise InputError(f"--figures needs the name of a folder, not of a file: {folder}")
    else:
        output_path(folder)


def write_files(outcome: Reportable, arguments: Namespace) -> None:
    """Write the files of `FILES` that were asked for, the quickest first."""
    for name, path in given(arguments, "table", *_SHEETS, "report").items():
        if name not in _SHEETS:
            outcome.save(path, overwrite=arguments.overwrite)
            remark(f"Wrote {path}")
        elif (sheet := outcome.sheet(_SHEETS[name])).columns.size:
            write_table(sheet, path, arguments.overwrite)
        else:
            remark(f"No tested statistic has a value for each node, so {flag(name)} wrote nothing.")
    if arguments.figures is not None:
        paths = outcome.save_figures(arguments.figures, overwrite=arguments.overwrite)
        remark(f"Wrote {len(paths)} files into {arguments.figures}")
