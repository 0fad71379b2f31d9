"""Weighted NODF of one web under fiberscope's null models, and under those of R.

It needs Rscript with bipartite and vegan. R only draws the tables: one function scores them all.
"""

import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from sets import arguments, print_header, print_row

import fiberscope as fs

DRAWS = 1000
OWN_NULLS = {
    "ME, strengths only": {"family": "ME", "keep": ("strengths",)},
    "ME": {"family": "ME"},
    "ME, degrees held": {"family": "ME", "keep": ("strengths", "degrees")},
    "W": {"family": "W"},
}
R_NULLS = {
    "r2dtable": "r2dtable(n, rowSums(web), colSums(web))",
    "vaznull": "bipartite::vaznull(n, web)",
    "swap.web": "bipartite::swap.web(n, web)",
    "quasiswap_count": "simulate(vegan::nullmodel(web, 'quasiswap_count'), nsim = n)",
}


def drawn_in_r(web: fs.Network, call: str) -> list[fs.Network]:
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "web"), web.to_numpy(), "%d")
        program = (
            f"web <- as.matrix(read.table('web')); n <- {DRAWS}; set.seed(1); "
            f"writeBin(as.double(unlist({call})), 'draws')"
        )
        subprocess.run(["Rscript", "-e", program], cwd=folder, check=True)
        cells = np.fromfile(Path(folder, "draws"))
    # R lists a matrix column by column.
    tables = cells.reshape(DRAWS, *web.shape[::-1]).transpose(0, 2, 1)
    return [fs.Network.from_matrix(table, "bipartite") for table in tables]


def print_null(name: str, web: fs.Network, draws: Iterable[fs.Network]) -> None:
    scores = [
        (
            fs.statistics.wnodf(draw),
            draw.n_edges,
            np.array_equal(draw.row_sums, web.row_sums)
            and np.array_equal(draw.column_sums, web.column_sums),
        )
        for draw in draws
    ]
    values, edges, keeps_totals = np.array(scores).T
    mean, sd = values.mean(), values.std(ddof=1)
    effect = (fs.statistics.wnodf(web) - mean) / sd
    figures = (f"{mean:.1f}", f"{sd:.1f}", f"{effect:+.1f}", f"{edges.mean():.0f}")
    print_row(name, *figures, f"{keeps_totals.mean():.0%}")


def main() -> None:
    options = arguments(__doc__, ["memmott1999"]).parse_args()
    for name in options.sets:
        web = fs.read(options.data / f"{name}.csv")
        print(f"{name}: weighted NODF {fs.statistics.wnodf(web):.1f}, {web.n_edges} links")
        print_header("Null model", "Mean", "SD", "SES", "Mean links", "Totals kept")
        for null, settings in OWN_NULLS.items():
            result = fs.null_test(
                web, "wnodf", draws=DRAWS // 4, seed=1, cells=False, keep_draws=True, **settings
            )
            print_null(null, web, result.run.networks())
        for null, call in R_NULLS.items():
            print_null(null, web, drawn_in_r(web, call))


if __name__ == "__main__":
    main()
