"""Time every feature through the library, the command line and a notebook, on fresh inputs.

Library and notebook figures are for the call alone, once its code is loaded. A command's figure is
for its whole process. Compiled code is cached first, by an untimed pass.
"""

import argparse
import secrets
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import nbformat
from nbclient import NotebookClient
from sets import print_header, print_row

import fiberscope as fs


class Size(NamedTuple):
    nodes: int
    edges: int
    margins: list[int]  # for the oracle
    budget: int  # for the search


SIZES = {
    "small": Size(60, 300, [5, 4, 3], 500_000),
    "large": Size(2_000, 10_000, [8, 7, 6, 5], 8_000_000),
}
TINY = Size(12, 40, [2, 2], 10_000)
READ_ONLY_EDGES = 1_000_000

# Each feature as a Python expression and as a command. A notebook also displays the value.
FEATURES = {
    "read": ("(net := fs.read('net.csv'))", None),
    "info": ("examine('net.csv')", "info net.csv"),
    "sample": (
        "(run := fs.sample(fs.Model.from_network(net, 'W'), seed={seed}))",
        "sample net.csv --family W --seed {seed}",
    ),
    "null test": (
        "fs.null_test(net, family='W', seed={seed})",
        "test net.csv --family W --seed {seed}",
    ),
    "search": (
        "fs.search(fs.Model.from_network(net), seed={seed}, budget={budget})",
        "search net.csv --seed {seed} --budget {budget}",
    ),
    "oracle": (
        "fs.enumerate_fiber(fs.Model({margins}, {margins}))",
        "oracle --rows {typed_margins} --draws 0",
    ),
    "save": ("run.save('run.nc', overwrite=True)", None),
    "load": ("fs.load('run.nc')", "info run.nc"),
    "export CSV": ("run.export('draws.csv', overwrite=True)", None),
    "export Parquet": ("run.export('draws.parquet', overwrite=True)", None),
}
SETUP = "import time; import fiberscope as fs; from fiberscope.io import examine"
Calls = dict[str, tuple[str, str | None]]


def write_network(folder: Path, nodes: int, edges: int, seed: int) -> None:
    folder.mkdir()
    network = fs.examples.heavy_tailed(nodes, edges, mean_weight=4, seed=seed)
    network.to_edge_list().to_csv(folder / "net.csv", index=False)


def prepare(folder: Path, size: Size, seed: int) -> Calls:
    """Write an input, and return the calls on it."""
    write_network(folder, size.nodes, size.edges, seed)
    values = size._asdict() | {"seed": seed, "typed_margins": " ".join(map(str, size.margins))}
    return {
        name: (code.format(**values), line and line.format(**values))
        for name, (code, line) in FEATURES.items()
    }


def in_library(calls: Calls) -> dict[str, float]:
    scope: dict = {}
    exec(SETUP, scope)
    seconds = {}
    for name, (code, _) in calls.items():
        start = time.perf_counter()
        exec(code, scope)
        seconds[name] = time.perf_counter() - start
    return seconds


def in_process(*arguments: str) -> float:
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(arguments)} failed: {done.stderr}")
    return time.perf_counter() - start


def in_notebook(jobs: dict[Path, Calls]) -> dict[Path, dict[str, float]]:
    """Run all calls in one kernel, each in a cell that displays its value."""
    timed = "start = time.perf_counter(); display({}); time.perf_counter() - start"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(SETUP)])
    cells: dict[Path, dict] = {}
    for folder, calls in jobs.items():
        cells[folder] = {
            name: nbformat.v4.new_code_cell(timed.format(code)) for name, (code, _) in calls.items()
        }
        notebook.cells.append(nbformat.v4.new_code_cell(f"import os; os.chdir({str(folder)!r})"))
        notebook.cells.extend(cells[folder].values())
    NotebookClient(notebook, kernel_name="python3", timeout=600).execute()

    def seconds(cell: nbformat.NotebookNode) -> float:
        (value,) = (each for each in cell.outputs if each.output_type == "execute_result")
        return float(value.data["text/plain"])

    return {folder: {name: seconds(own[name]) for name in own} for folder, own in cells.items()}


def sweep(root: Path, sizes: dict[str, Size], huge_edges: int, seed: int) -> None:
    warm_up, huge = root / "warm-up", root / "huge"
    jobs = {warm_up: prepare(warm_up, TINY, seed)}
    with chdir(warm_up):
        in_library(jobs[warm_up])
    described = {}
    for name, size in sizes.items():
        jobs[root / name] = prepare(root / name, size, seed)
        described[root / name] = (f"{size.edges:,} edges", f"margins {size.margins}")
    write_network(huge, huge_edges // 10, huge_edges, seed)
    jobs[huge] = {name: FEATURES[name] for name in ("read", "info")}
    described[huge] = (f"{huge_edges:,} edges", "")
    notebook = in_notebook(jobs)

    print_header("Feature", "Input", "Library (s)", "Command (s)", "Notebook (s)")
    print_row("import", "a new process", in_process("-c", "import fiberscope"), "–", "–")
    print_row("--help", "", "–", in_process("-m", "fiberscope", "--help"), "–")
    for folder, (network, fiber) in described.items():
        with chdir(folder):
            library = in_library(jobs[folder])
            for name, (_, line) in jobs[folder].items():
                command = in_process("-m", "fiberscope", *line.split()) if line else "–"
                what = fiber if name == "oracle" else network
                print_row(name, what, library[name], command, notebook[folder][name])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="tiny inputs, to see that it runs")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(2**32))
    arguments = parser.parse_args()
    sizes, huge_edges = ({"tiny": TINY}, 1000) if arguments.quick else (SIZES, READ_ONLY_EDGES)
    print(f"Seed {arguments.seed}. Runs and tests are 1,000 draws under W.")
    with tempfile.TemporaryDirectory() as root:
        sweep(Path(root), sizes, huge_edges, arguments.seed)


if __name__ == "__main__":
    main()
