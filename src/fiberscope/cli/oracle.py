"""List a tiny fiber exactly, check the kernel on it, and set a sample beside the law."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from fiberscope.cli import output
from fiberscope.cli.options import (
    add_kernel_options,
    add_model_options,
    given,
    kernel_of,
    model_options,
    whole,
)
from fiberscope.cli.reading import (
    SIDE_FILES,
    add_reading_options,
    model_of,
    read_network,
    reading_options,
)
from fiberscope.errors import InputError
from fiberscope.limits import whole_number
from fiberscope.text import facts, paragraphs, table

if TYPE_CHECKING:
    from fiberscope.audit import Audit, Reading
    from fiberscope.model import Model

EXAMPLES = (
    "--rows 5 4 3 --columns 5 4 3 --edges 7",
    "--preset two-islands --rho 0",
    "--kind undirected --rows 4 3 3 2 2 --degrees 3 2 2 2 1 --no-self-loops",
    "small.csv --family W --kernel line --json",
)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the fiber: a FILE, a preset or margins").add_argument
    add("file", nargs="?", metavar="FILE", help="a small network; the chains start at it")
    add("--preset", metavar="NAME", help="a built-in fiber, such as two-islands or three-by-three")
    add("--rows", nargs="+", metavar="SUM", help="the row sums, as in 5 4 3 or 5,4,3")
    add("--columns", nargs="+", metavar="SUM", help="the column sums; default: as the rows")
    add("--edges", type=whole, metavar="E", help="default: that of FILE or the preset, else free")
    add("--degrees", nargs="+", metavar="K", help="with --rows: the degree of each row")
    add("--column-degrees", nargs="+", metavar="K", help="default: as the rows'")
    add_model_options(parser)
    add_kernel_options(parser, default="unit where it applies, and otherwise line")
    add = parser.add_argument_group("the sample").add_argument
    add("--draws", type=whole, metavar="N", help="per chain; 0 for the exact side alone")
    add("--chains", type=whole, metavar="N", help="default: 4")
    add("--thin", type=whole, metavar="N", help="steps per draw; default: the relaxation time")
    add("--seed", type=whole, metavar="N", help="default: a fresh one, which is printed")
    add("--start", type=whole, metavar="STATE", help="default: FILE, or the likeliest table")
    add("--top", type=whole, default=20, metavar="N", help="tables to list; default: 20")
    add_reading_options(parser)
    output.add_output_options(parser)


def run(arguments: Namespace) -> None:
    from fiberscope.audit import Audit
    from fiberscope.audit.posing import listed_fiber
    from fiberscope.audit.running import default_kernel

    top = whole_number("--top", arguments.top, 0, 10**7)
    model, own_edges = _model(arguments)
    kernel = kernel_of(arguments, default_kernel(model))
    if arguments.edges is not None and model.constraints.holds_degrees:
        raise InputError("The degrees settle E, so leave out --edges.")
    if arguments.keep and arguments.edges is not None:
        raise InputError("--strengths-only leaves E free, but --edges fixes it. Give one of them.")
    n_edges = own_edges if arguments.edges is None and not arguments.keep else arguments.edges
    if n_edges is not None:
        whole_number("--edges", n_edges, 0, 10**9)
    fiber = listed_fiber(model, n_edges)
    options = given(arguments, "chains", "thin", "seed", "start")
    if model.observed is not None and not fiber.model.violation(model.observed):
        options.setdefault("start", model.observed)
    audit = Audit(fiber, kernel, draws=arguments.draws or "enough", **options)
    reading = None if arguments.draws == 0 else audit.finish()
    if arguments.json:
        output.print_json(_record(audit, reading, top))
    else:
        _print(audit, reading, top)


def _model(arguments: Namespace) -> tuple[Model, int | None]:
    """Return the model, and the E that its source comes with."""
    from fiberscope.audit.posing import typed_counts
    from fiberscope.io.examples import TINY_FIBERS
    from fiberscope.model import Model

    presets = ", ".join(TINY_FIBERS)
    margins = arguments.rows or arguments.columns
    n_sources = len(given(arguments, "file", "preset")) + bool(margins)
    if n_sources != 1 or (margins and not arguments.rows):
        raise InputError(
            f"Give exactly one of FILE, --rows (with --columns) and --preset. Presets: {presets}."
        )
    degrees = given(arguments, "degrees", "column_degrees")
    if degrees and not (margins and arguments.degrees and arguments.keep != ("strengths",)):
        raise InputError(
            "--degrees goes with --rows, and --column-degrees with both. For the degrees of a "
            "FILE, give --keep-degrees."
        )
    if arguments.file is not None:
        model = model_of(read_network(arguments), arguments)
        return model, model.n_edges
    for name in (
        *reading_options(arguments).keys() - {"kind" if margins else None},
        *given(arguments, *SIDE_FILES),
        *["drop_loops"] * arguments.drop_loops,
    ):
        raise InputError(f"{output.flag(name)} goes with a FILE, but none is given.")
    law = model_options(arguments)
    keep = law.pop("keep", None)

    def typed(name: str, otherwise: str) -> list[int] | None:
        words = getattr(arguments, name) or getattr(arguments, otherwise)
        return words and typed_counts(" ".join(words), output.flag(name))

    if margins:
        if keep and "degrees" in keep and not degrees:
            raise InputError("--keep-degrees takes them from a FILE. With --rows, give --degrees.")
        law |= {"kind": arguments.kind, "row_degrees": typed("degrees", "degrees")}
        law |= {"column_degrees": typed("column_degrees", "degrees")}
        return Model(typed("rows", "rows") or [], typed("columns", "rows"), **law), None
    if arguments.preset not in TINY_FIBERS:
        raise InputError(f"There is no preset {arguments.preset!r}. Use one of: {presets}.")
    model = TINY_FIBERS[arguments.preset].model
    if keep == ("strengths",):
        law |= {"row_degrees": None, "column_degrees": None}
    elif keep and not model.constraints.holds_degrees:
        raise InputError(f"The preset {arguments.preset} has no degrees. Leave out --keep-degrees.")
    if law.get("family", model.family) != model.family:
        law.setdefault("layers", 1)
    return model.replace(n_edges=None, **law), model.n_edges


def _record(audit: Audit, reading: Reading | None, top: int) -> dict[str, Any]:
    record = audit.analysis.to_dict(top) | {"sample": None}
    if reading:
        estimate = reading.estimate._asdict().items()
        record["sample"] = {
            "kernel": audit.job.kernel.to_dict(),
            "seed": audit.job.seed,
            "start": audit.start_state,
            "thin": audit.thin,
            **reading.verdict._asdict(),
            "noise_floor": reading.noise_floor,
            "chains": [verdict._asdict() for verdict in reading.chain_verdicts],
            **{name: values[record["states"]].tolist() for name, values in estimate},
            "bridge": [share._asdict() for share in audit.bridge_shares()],
        }
    return record


def _print(audit: Audit, reading: Reading | None, top: int) -> None:
    from fiberscope.audit.running import LINE_NOTE

    analysis, n_tables = audit.analysis, len(audit.fiber)
    checks = list(map(str, analysis.checks))
    notes = [LINE_NOTE] * (audit.job.kernel.name != "unit" and bool(checks))
    output.print_blocks(
        facts(analysis.facts()),
        paragraphs(*audit.fiber.model.nodes.notes),
        table(_table_rows(audit, reading, top), names=2),
        f"These are the {top:,} likeliest of {n_tables:,} tables; --top lists more."
        * (0 < top < n_tables),
        paragraphs(*(checks or [analysis.message]), *notes),
        *(_sample_blocks(audit, reading) if reading else ()),
    )


def _table_rows(audit: Audit, reading: Reading | None, top: int) -> list[dict[str, object]]:
    from fiberscope.audit.posing import table_text

    fiber, rows = audit.fiber, []
    for state in (-fiber.probabilities).argsort(kind="stable")[:top]:
        row = {"State": state, "Table": table_text(fiber.tables[state])}
        row["Exact"] = f"{fiber.probabilities[state]:#.4g}"
        if reading:
            sampled, low, high = (f"{values[state]:#.4g}" for values in reading.estimate)
            row |= {"Sampled": sampled, "95% band": f"{low} to {high}"}
        rows.append(row)
    return rows


def _sample_blocks(audit: Audit, reading: Reading) -> list[str]:
    job, verdict = audit.job, reading.verdict
    bridges = [
        {"A bridge attempt": fate, "Predicted": _share(predicted), "Measured": _share(measured)}
        for fate, predicted, measured in audit.bridge_shares()
        if measured is not None
    ]
    chains = [
        {"Chain": k, "Judged alone": alone.outcome, "Distance": f"{alone.distance:.4f}"}
        for k, alone in enumerate(reading.chain_verdicts, 1)
    ]
    summary = paragraphs(
        f"Sample: {job.request.draws:,} draws per chain of the {job.kernel.name} kernel, from "
        f"state {audit.start_state}, with --thin {audit.thin} --seed {job.seed}.",
        f"Total-variation distance: {verdict.distance:.4f}; a perfect sampler would have about "
        f"{reading.noise_floor:.4f}.",
        f"Verdict: {verdict.outcome}. {verdict.reason}",
    )
    return [table(bridges), table(chains, names=2), summary]


def _share(share: float | None) -> str:
    return "–" if share is None else f"{share:.4f}"
