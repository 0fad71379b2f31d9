"""The networks and the outside figures that several benchmarks share."""

import argparse
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

import fiberscope as fs

# Nanoseconds per step of MENoBiS's (s, E) kernel, under ME and W, on the same hardware.
MENOBIS_NS = {
    "memmott1999": (781, 912),
    "kato1990": (1050, 938),
    "celegans": (1221, 818),
    "bci": (872, 1007),
    "enron": (1252, 800),
    "us_flights_2008": (1165, 960),
    "openflights": (1845, 1414),
    "chicago_sketch": (1721, 1631),
}
FAMILIES = ("ME", "W")


def arguments(description: str | None, sets: Iterable[str] = MENOBIS_NS) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="a folder with NAME.csv for each real set")
    parser.add_argument("--sets", nargs="+", default=list(sets))
    return parser


def model_of(folder: Path, name: str, family: str) -> fs.Model:
    return fs.Model.from_network(fs.read(folder / f"{name}.csv"), family)


def geometric_mean(values: Sequence[float]) -> float:
    return math.exp(sum(map(math.log, values)) / len(values))


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_row(*cells: object) -> None:
    texts = [
        f"{cell:,.0f}"
        if isinstance(cell, float) and cell >= 100
        else f"{cell:.3g}"
        if isinstance(cell, float)
        else str(cell)
        for cell in cells
    ]
    print(f"| {' | '.join(texts)} |", flush=True)
