"""Held degrees beside netneurotools, undirected networks, and costs.

ESS/s is measured as in effective_draws.py. A run's time is that of the whole default call on all
cores. `--only peer` needs netneurotools, which the project does not install.
"""

import time
from functools import partial

import numpy as np
from effective_draws import measure, warmed_up
from sets import FAMILIES, arguments, print_header, print_row

import fiberscope as fs
from fiberscope.sampling.tasks import precompile

DEGREES = ("strengths", "degrees")
UNDIRECTED = ("sparrows", "macaques", "dolphins", "ants")


def timed_run(model: fs.Model, seed: int = 1) -> tuple[float, fs.Run]:
    precompile(model)
    began = time.perf_counter()
    try:
        run = fs.sample(model, seed=seed, keep=False, progress=False)
    except fs.ConvergenceError as error:
        run = error.run
    return time.perf_counter() - began, run


def ess_per_second(model: fs.Model) -> float:
    ess, _, seconds = measure(warmed_up(model, 3_000_000 // (model.n_edges + 1000)), 2, 20)
    return ess / seconds


def degrees(options) -> None:
    print_header("Set", *(f"ESS/s, {family}" for family in FAMILIES))
    for name in options.sets:
        model = partial(fs.Model.from_network, fs.read(options.data / f"{name}.csv"), keep=DEGREES)
        print_row(name, *(ess_per_second(model(family)) for family in FAMILIES))


def peer(options) -> None:
    from netneurotools.networks import strength_preserving_rand_sa, strength_preserving_rand_sa_dir

    print_header("Set", "netneurotools, s a draw", "ESS/s, ME", "Times")
    for name, network, draw in (
        ("Les Misérables", fs.examples.les_miserables(), strength_preserving_rand_sa),
        ("celegans", fs.read(options.data / "celegans.csv"), strength_preserving_rand_sa_dir),
    ):
        began = time.thread_time()
        draw(network.to_numpy().astype(float), seed=1)
        seconds = time.thread_time() - began
        own = ess_per_second(fs.Model.from_network(network, keep=DEGREES))
        print_row(name, seconds, own, own * seconds)


def undirected(options) -> None:
    networks = {
        "karate club": fs.examples.karate_club(),
        "Les Misérables": fs.examples.les_miserables(),
    }
    for name in UNDIRECTED:
        networks[name] = fs.read(options.data / "undirected" / f"{name}.csv", kind="undirected")
    cases = [(family, held) for held in ("edges", "degrees") for family in FAMILIES]
    print_header("Set", *(f"{family}, {held} (s)" for family, held in cases))
    for name, network in networks.items():
        models = (
            fs.Model.from_network(network, law, keep=("strengths", held)) for law, held in cases
        )
        print_row(
            name,
            *(seconds if run.converged else "refused" for seconds, run in map(timed_run, models)),
        )


def costs(options) -> None:
    network = fs.read(options.data / "chicago_sketch.csv")
    places = options.data / "chicago_sketch_nodes.csv"
    print_header("Held", "Costs", "Seconds", "Converged", "γ")
    for keep, coordinates in (
        (("strengths",), places),
        (("strengths", "edges"), places),
        (("strengths", "edges"), None),
    ):
        seconds, run = timed_run(fs.Model.from_network(network, keep=keep, coordinates=coordinates))
        gamma = np.nan if run.model.gamma is None else run.model.gamma
        print_row(
            keep[-1], str(coordinates is not None), seconds, str(run.converged), f"{gamma:.4g}"
        )


def main() -> None:
    parts = {part.__name__: part for part in (degrees, peer, undirected, costs)}
    parser = arguments(__doc__, ["memmott1999", "kato1990", "celegans", "bci"])
    parser.add_argument(
        "--only", nargs="+", default=["degrees", "undirected", "costs"], choices=parts
    )
    options = parser.parse_args()
    for name in options.only:
        parts[name](options)


if __name__ == "__main__":
    main()
