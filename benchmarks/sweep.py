"""Time every feature through the library, the commands, the app and a notebook, on fresh inputs.

Library and notebook figures are for the call alone, once its code is loaded; a notebook also
displays the value. A command's figure is for its whole process. The app's runs from the click, or
from the request for the page. Compiled code is cached first, by an untimed pass.
"""

import argparse
import secrets
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import nbformat
import numpy as np
import pandas as pd
from nbclient import NotebookClient
from sets import print_header, print_row
from sweep_browser import Stopwatch, first_plots_in_jupyter, in_app

import fiberscope as fs


class Size(NamedTuple):
    kind: str
    nodes: int
    edges: int
    margins: list[int]  # for the oracle
    budget: int  # for the search


SIZES = {
    "small": Size("bipartite", 80, 400, [5, 4, 3], 800_000),
    "large": Size("directed", 1_200, 10_000, [8, 7, 6, 5], 10_000_000),
    "huge": Size("directed", 100_000, 1_000_000, [], 0),
}
WARM_UPS = [Size(kind, 14, 40, [2, 2], 10_000) for kind in ("bipartite", "directed")]
HUGE_FEATURES = ("read", "first plots")

# Each feature as a Python expression and as a command.
FEATURES = {
    "read": ("(net := fs.read('net.csv'))", "info net.csv"),
    "first plots": ("first_round(fs.Model.from_network(net), {seed})", None),
    "sample": (
        "(run := fs.sample(fs.Model.from_network(net), seed={seed}))",
        "sample net.csv --seed {seed}",
    ),
    "stream and checkpoint": (
        "fs.sample(run.model, seed={seed}, stream=fresh('.nc'), checkpoint=fresh('.checkpoint'))",
        "sample net.csv --seed {seed} --stream streamed.nc --checkpoint run.checkpoint",
    ),
    "networks": ("sum(draw.n_edges for draw in run.networks())", None),
    "save": ("run.save('run.nc', overwrite=True)", None),
    "load": ("fs.load('run.nc')", "info run.nc"),
    "export CSV": ("run.export('draws.csv', overwrite=True)", None),
    "export Parquet": ("run.export('draws.parquet', overwrite=True)", None),
    "null test": ("(result := fs.null_test(net, seed={seed}))", "test net.csv --seed {seed}"),
    "report": ("result.save('report.html', overwrite=True)", None),
    "figure files": ("result.save_figures('figures', overwrite=True)", None),
    "cell table": ("result.cells.to_csv('cells.csv', overwrite=True)", None),
    "three nulls": ("fs.compare_nulls(net, seed={seed})", "test net.csv --compare --seed {seed}"),
    "figure": (
        "fs.figures.save(net.plot(), 'matrix.pdf', overwrite=True)",
        "plot net.csv --matrix matrix.pdf --overwrite",
    ),
    "modularity": (
        "fs.null_test(net, ['modularity'], seed={seed})",
        "test net.csv -s modularity --seed {seed}",
    ),
    "ten networks": (
        "fs.null_test_many(fs.read_many('sites.csv', by='site', kind='bipartite'), seed={seed})",
        "test sites.csv --by site --kind bipartite --seed {seed}",
    ),
    "degrees held": (
        "fs.null_test(net, keep=('strengths', 'degrees'), seed={seed})",
        "test net.csv --keep-degrees --seed {seed}",
    ),
    "distances": (
        "fs.null_test(net, coordinates='places.csv', seed={seed})",
        "test net.csv --coordinates places.csv --seed {seed}",
    ),
    "undirected": (
        "fs.null_test('mutual.csv', kind='undirected', seed={seed})",
        "test mutual.csv --kind undirected --seed {seed}",
    ),
    "search": (
        "fs.search(run.model, seed={seed}, budget={budget})",
        "search net.csv --seed {seed} --budget {budget}",
    ),
    "oracle": (
        "Audit(fs.Model({margins}, {margins}), seed={seed}).finish().verdict",
        "oracle --rows {typed_margins} --seed {seed}",
    ),
}
SETUP = """
import secrets, time
import fiberscope as fs
from fiberscope.audit import Audit

def fresh(suffix):
    return secrets.token_hex() + suffix

def first_round(model, seed):
    with fs.Sampler(model, draws=None, seed=seed) as sampler:
        sampler.step()
        sampler.wait()
"""
Calls = dict[str, tuple[str, str | None]]


def prepare(folder: Path, size: Size, seed: int) -> Calls:
    """Write an input, and return the calls on it."""
    folder.mkdir()
    network = fs.examples.heavy_tailed(size.nodes, size.edges, 4, seed, size.kind)
    network.to_edge_list().to_csv(folder / "net.csv", index=False)
    if size.margins:
        write_side_files(folder, network, size, seed)
    values = size._asdict() | {"seed": seed, "typed_margins": " ".join(map(str, size.margins))}
    return {
        name: (code.format(**values), line and line.format(**values))
        for name, (code, line) in FEATURES.items()
        if size.margins or name in HUGE_FEATURES
    }


def write_side_files(folder: Path, network: fs.Network, size: Size, seed: int) -> None:
    """Write places for the nodes, an undirected network of the same size, and ten small webs."""
    nodes = list(dict.fromkeys([*network.row_labels, *network.column_labels]))
    x, y = np.random.default_rng(seed).random((2, len(nodes)))
    pd.DataFrame({"node": nodes, "x": x, "y": y}).to_csv(folder / "places.csv", index=False)
    mutual = fs.examples.heavy_tailed(size.nodes, size.edges, 4, seed, "undirected")
    mutual.to_edge_list().to_csv(folder / "mutual.csv", index=False)
    webs = [fs.examples.heavy_tailed(40, 100, 4, seed + k, "bipartite") for k in range(10)]
    (folder / "sites").mkdir()
    for k, web in enumerate(webs):
        web.to_edge_list().to_csv(folder / "sites" / f"{k}.csv", index=False)
    sites = pd.concat(web.to_edge_list().assign(site=f"site {k}") for k, web in enumerate(webs))
    sites.to_csv(folder / "sites.csv", index=False)


def in_library(calls: Calls) -> Stopwatch:
    watch, scope = Stopwatch(), {}
    exec(SETUP, scope)
    for name, (code, _) in calls.items():
        with watch.timing(name):
            exec(code, scope)
    return watch


def in_processes(lines: dict[str, str]) -> Stopwatch:
    watch = Stopwatch()
    for name, line in lines.items():
        with watch.timing(name):
            done = subprocess.run([sys.executable, *line.split()], capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{line} failed: {done.stderr}")
    return watch


def in_notebook(jobs: dict[Path, Calls]) -> dict[str, float]:
    """Run the calls in one kernel, and return the times of the last job's."""
    timed = "start = time.perf_counter(); display({}); time.perf_counter() - start"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(SETUP)])
    for folder, calls in jobs.items():
        cells = {name: nbformat.v4.new_code_cell(timed.format(calls[name][0])) for name in calls}
        notebook.cells.append(nbformat.v4.new_code_cell(f"import os; os.chdir({str(folder)!r})"))
        notebook.cells.extend(cells.values())
    NotebookClient(notebook, kernel_name="python3", timeout=900).execute()
    return {
        name: float(output.data["text/plain"])
        for name, cell in cells.items()
        for output in cell.outputs
        if output.output_type == "execute_result"
    }


def sweep(root: Path, sizes: list[str], seed: int) -> None:
    warm_ups = {root / size.kind: prepare(root / size.kind, size, 1) for size in WARM_UPS}
    for folder, calls in warm_ups.items():
        with chdir(folder):
            in_library(calls)
    print_header("Feature", "Input", "Library", "Command", "App", "Notebook")
    starts = in_processes({"import": "-c __import__('fiberscope')", "help": "-m fiberscope --help"})
    print_row("import, `--help`", "", starts["import"], starts["help"], "–", "–")
    for name in sizes:
        folder, size = root / name, SIZES[name]
        calls, file = prepare(folder, size, seed), folder / "net.csv"
        lines = {feature: f"-m fiberscope {line}" for feature, (_, line) in calls.items() if line}
        with chdir(folder):
            times = [
                in_library(calls),
                in_processes(lines),
                in_app(file, seed, size.margins, size.budget, only_live=not size.margins),
                in_notebook(warm_ups | {folder: calls}),
            ]
        times[-1]["first plots"] = first_plots_in_jupyter(file, seed)
        for feature in calls:
            print_row(feature, name, *(seconds.get(feature, "–") for seconds in times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", default=list(SIZES), choices=SIZES)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(2**32))
    arguments = parser.parse_args()
    print(f"Seed {arguments.seed}. Times are in seconds; runs and tests are 1,000 draws under ME.")
    with tempfile.TemporaryDirectory() as root:
        sweep(Path(root), arguments.sizes, arguments.seed)


if __name__ == "__main__":
    main()
