"""Effective draws per CPU second of the default kernel, beside MENoBiS's.

A figure is the smallest bulk ESS among energy, Σt², Σ1/t, Σk² and Σk_row·k_col, over the CPU time
of the steps, after warm-up. MENoBiS's is the unit kernel's ESS per step over its own time per step.
The unit kernel starts from the line kernel's equilibrium, and its figure is given only if the run
held at least 100 effective draws. An observable that freezes counts as none.
"""

import time

import numpy as np
from arviz_stats.base import array_stats
from sets import FAMILIES, MENOBIS_NS, arguments, geometric_mean, model_of, print_header, print_row

import fiberscope as fs
from fiberscope.diagnostics.mixing import is_constant
from fiberscope.kernels.chain import Chain
from fiberscope.kernels.observe import OBSERVABLES
from fiberscope.limits import MAX_STEPS
from fiberscope.sampling.job import plan_job
from fiberscope.sampling.tasks import start_chain
from fiberscope.tuning.tilt import retune, settle, sweep_work

TRUSTED_ESS, ENOUGH_ESS = 100, 600
GENERATED = {
    "heavy-tailed 1,000": {"n_nodes": 1000, "seed": 101},
    "heavy-tailed 300, light": {"n_nodes": 300, "mean_weight": 2, "seed": 102},
    "heavy-tailed 3,000": {"n_nodes": 3000, "mean_weight": 4, "seed": 103},
    "dense bipartite": {"n_nodes": 160, "n_edges": 3000, "kind": "bipartite", "seed": 104},
}
# MENoBiS was timed on a generated network of the first kind; its time stands in for all four.
GENERATED_NS = (1564, 928)


def warmed_up(model: fs.Model, sweeps: int) -> Chain:
    chain = start_chain(plan_job(model, seed=1), 0)
    if chain.problem.holds_degrees:  # θ and ρ follow the chain, as they do in the pilots
        settle(chain, sweeps // 4, sweeps)
    for _ in range(5):
        chain.clear_tally()
        chain.run(MAX_STEPS, work=sweeps / 5 * sweep_work(chain))
        chain.finish_step()
        retune(chain)
    return chain


def measure(chain: Chain, sweeps_apart: float, most_seconds: float) -> tuple[float, int, float]:
    """Run until the ESS is known well or time is up; return it, the steps and their CPU seconds."""
    first = chain.steps
    chain.run(MAX_STEPS, work=10 * sweep_work(chain))
    chain.finish_step()
    thin = max(1, round((chain.steps - first) * sweeps_apart / 10))
    first, seconds, ess, values = chain.steps, 0.0, 0.0, []
    is_left_out = {"energy": chain.problem.model.is_uniform, "projection": True}
    is_left_out["sum_k2"] = chain.problem.holds_degrees
    measured = [k for k, name in enumerate(OBSERVABLES) if not is_left_out.get(name)]
    while seconds < most_seconds and ess < ENOUGH_ESS:
        batches = chain.draw(chain.steps + thin * np.arange(1, 201 + sum(map(len, values)) // 2))
        while seconds < most_seconds:
            began = time.thread_time()
            if (tables := next(batches, None)) is None:
                break
            seconds += time.thread_time() - began
            values.append(chain.problem.observe(tables)[0])
        chain.finish_step()
        series = np.vstack(values).T[measured]
        ess = min(0.0 if is_constant(x) else float(array_stats.ess(x[None])) for x in series)
    return ess, chain.steps - first, seconds


def main() -> None:
    parser = arguments(__doc__, [*MENOBIS_NS, *GENERATED])
    parser.add_argument("--seconds", type=float, default=120, help="most CPU time for one figure")
    parser.add_argument("--families", nargs="+", default=FAMILIES, choices=FAMILIES)
    options, ratios = parser.parse_args(), {False: [], True: []}
    print_header("Set", "Law", "ESS/s", "MENoBiS", "Times MENoBiS")
    for name in options.sets:
        for family in options.families:
            if name in GENERATED:
                model = fs.Model.from_network(fs.examples.heavy_tailed(**GENERATED[name]), family)
            else:
                model = model_of(options.data, name, family)
            chain = warmed_up(model, sweeps=20_000_000 // (model.n_edges + 1000) + 100)
            ess, _, seconds = measure(chain, 2, options.seconds)
            own = ess / seconds if ess >= TRUSTED_ESS else None
            law, baseline = FAMILIES.index(family), None
            if own:
                chain.use(fs.UnitKernel())
                ess, steps, _ = measure(chain, 10, options.seconds)
                if ess >= TRUSTED_ESS:
                    baseline = ess / steps / MENOBIS_NS.get(name, GENERATED_NS)[law] * 1e9
                    ratios[name in GENERATED].append(own / baseline)
            figures = own, baseline, baseline and own / baseline
            print_row(name, family, *(figure or "–" for figure in figures))
    for generated, found in ratios.items():
        if found:
            kind = "generated" if generated else "real"
            print(f"\nOver {len(found)} {kind} cases: {geometric_mean(found):.0f} times MENoBiS.")


if __name__ == "__main__":
    main()
