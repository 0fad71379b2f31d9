"""`fs.sample` with its defaults on each real set, and its means beside a reference.

The reference is reference_means.csv in the data folder, with the columns data, family, observable,
mean and standard_error.
"""

import time

import numpy as np
import pandas as pd
from sets import FAMILIES, arguments, model_of, print_header, print_row

import fiberscope as fs


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--margins-only", action="store_true", help="forget the observed network")
    options = parser.parse_args()
    reference = pd.read_csv(options.data / "reference_means.csv")
    fs.sample(fs.Model([2, 2], [2, 2]), seed=1)
    print_header(
        "Set", "Law", "Converged", "Seconds", "Largest R̂", "Least ESS", "Largest gap, s.e."
    )
    for name in options.sets:
        for family in FAMILIES:
            model = model_of(options.data, name, family)
            if options.margins_only:
                model = model.replace(observed=None)
            began = time.perf_counter()
            try:
                run = fs.sample(model, seed=options.seed, progress=False)
            except fs.ConvergenceError as error:
                run = error.run
            seconds = time.perf_counter() - began
            known = reference.query("data == @name and family == @family").set_index("observable")
            own = run.summary().loc[known.index]
            gaps = abs(own["mean"] - known["mean"]) / np.hypot(own["mcse"], known["standard_error"])
            check, verdict = run.convergence, "yes" if run.converged else "ConvergenceError"
            gap = f"{gaps.max():.1f}" if len(gaps) else "–"
            print_row(name, family, verdict, seconds, f"{check.max_rhat:.3f}", check.min_ess, gap)


if __name__ == "__main__":
    main()
