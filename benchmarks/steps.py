"""The unit kernel's time per step beside MENoBiS's, and what a second thread adds."""

import time
import warnings

import numpy as np
from sets import FAMILIES, MENOBIS_NS, arguments, geometric_mean, model_of, print_header, print_row

import fiberscope as fs
from fiberscope.kernels.chain import Chain
from fiberscope.kernels.problem import Problem

STEPS = 5_000_000


def nanoseconds_per_step(model: fs.Model) -> float:
    problem = Problem(model)
    chain = Chain(problem, fs.UnitKernel(), problem.observed, np.random.SeedSequence(1))
    chain.run(STEPS)
    began = time.thread_time()
    chain.run(STEPS)
    return (time.thread_time() - began) / STEPS * 1e9


def seconds(model: fs.Model, kernel: str, thin: int, workers: int) -> float:
    """Time a whole call, so that everything which holds the GIL counts."""
    began = time.perf_counter()
    with warnings.catch_warnings(action="ignore", category=fs.ConvergenceWarning):
        fs.sample(
            model,
            seed=1,
            kernel=kernel,
            warmup=20 * thin,
            thin=thin,
            workers=workers,
            progress=False,
        )
    return time.perf_counter() - began


def main() -> None:
    options, ratios = arguments(__doc__).parse_args(), []
    print_header("Set", "Law", "ns per step", "MENoBiS", "Ratio")
    for name in options.sets:
        for family, baseline in zip(FAMILIES, MENOBIS_NS[name], strict=True):
            own = nanoseconds_per_step(model_of(options.data, name, family))
            ratios.append(baseline / own)
            print_row(name, family, own, baseline, ratios[-1])
    print(f"\nGeometric mean: {geometric_mean(ratios):.1f} times MENoBiS.")

    model = model_of(options.data, "celegans", "ME")
    print_header("Kernel", "One thread, s", "Two threads, s", "Gain")
    for kernel, thin in (("unit", 60_000), ("line", 1500)):
        seconds(model, kernel, 1, 2)
        one, two = (min(seconds(model, kernel, thin, n) for _ in range(2)) for n in (1, 2))
        print_row(kernel, one, two, one / two)


if __name__ == "__main__":
    main()
