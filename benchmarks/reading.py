"""Time `fiberscope.read` from a fresh interpreter, imports included.

Usage: python benchmarks/reading.py [FOLDER_OF_CSV_FILES] [--rows N]
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import networkx as nx
from scipy.io import mmwrite

from fiberscope.io.examples import heavy_tailed, pollination_web

TIMED = """
import sys, time
start = time.perf_counter()
import fiberscope
print(fiberscope.read(sys.argv[1]).n_edges, time.perf_counter() - start)
"""


def write_samples(folder: Path, n_rows: int) -> Iterator[tuple[str, Path]]:
    """Write one file of each form, and yield its description and path."""
    large, medium = heavy_tailed(n_rows // 10, n_rows), heavy_tailed(n_rows // 100, n_rows // 10)
    edges = large.to_edge_list()
    named = edges.assign(**{end: "node " + edges[end].astype(str) for end in ("source", "target")})
    heavy = heavy_tailed(n_rows // 10, n_rows, mean_weight=1e6).to_edge_list()
    side = round(n_rows**0.5)
    writers = {
        "Small matrix.csv": pollination_web().to_pandas().to_csv,
        "Edge list, integer labels.csv": lambda path: edges.to_csv(path, index=False),
        "Edge list, text labels.csv": lambda path: named.to_csv(path, index=False),
        "Edge list, mostly distinct weights.csv": lambda path: heavy.to_csv(path, index=False),
        "Edge list, whitespace.txt": lambda path: edges.to_csv(
            path, sep=" ", index=False, header=False
        ),
        f"Matrix of {side:,} rows.csv": heavy_tailed(side).to_pandas().to_csv,
        "Matrix Market.mtx": lambda path: mmwrite(path, large.to_scipy()),
        "Workbook.xlsx": lambda path: medium.to_edge_list().to_excel(path, index=False),
        "GraphML.graphml": lambda path: nx.write_graphml(medium.to_networkx(), path),
    }
    for name, write in writers.items():
        write(folder / name)
        yield Path(name).stem, folder / name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="also time these CSV files")
    parser.add_argument("--rows", type=int, default=1_000_000)
    arguments = parser.parse_args()
    outside = sorted(arguments.folder.glob("*.csv")) if arguments.folder else []
    print("| Input | MB | Edges | Seconds, best of 3 |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        samples = [*write_samples(Path(folder), arguments.rows), *((p.name, p) for p in outside)]
        for name, path in samples:
            command = [sys.executable, "-c", TIMED, str(path)]
            runs = [subprocess.run(command, capture_output=True, text=True) for _ in range(3)]
            if runs[0].returncode:
                print(f"| {name} | | refused | |")
                continue
            n_edges = int(runs[0].stdout.split()[0])
            seconds = min(float(run.stdout.split()[1]) for run in runs)
            print(f"| {name} | {path.stat().st_size / 1e6:.2f} | {n_edges:,} | {seconds:.2f} |")


if __name__ == "__main__":
    main()
