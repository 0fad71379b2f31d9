"""Test a network's statistics and cells against a null model."""

from __future__ import annotations

from argparse import SUPPRESS, Action, ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from fiberscope.cli import running
from fiberscope.cli.findings import describe_comparison, describe_result, describe_statistics
from fiberscope.cli.messages import with_flags
from fiberscope.cli.options import add_kernel_options, add_model_options, given, model_options
from fiberscope.cli.output import (
    add_output_options,
    check_outputs,
    flag,
    print_blocks,
    print_json,
    remark,
    write_table,
)
from fiberscope.cli.reading import FILE_HELP, add_reading_options, read_network, read_pairs
from fiberscope.errors import ConvergenceError, FiberscopeError, InputError, Message

if TYPE_CHECKING:
    from fiberscope.inference import NullComparison, NullResult

EXAMPLES = (
    "visits.csv",
    "visits.csv --statistics wnodf,h2 --compare --report report.html",
    "synapses.csv --family W --draws 10000 --cell-table cells.csv",
)
FILES = {
    "report": "write the report as one page (.html)",
    "table": "write the table of statistics (.csv)",
    "cell_table": "write the table of cells (.csv)",
}
ENDINGS = {"report": (".html", ".htm"), "table": (".csv",), "cell_table": (".csv",)}


class _ListStatistics(Action):
    def __call__(self, parser: ArgumentParser, *_: Any) -> None:
        print_blocks(*describe_statistics())
        parser.exit()


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=FILE_HELP)
    add = parser.add_argument_group("the test").add_argument
    add("-s", "--statistics", action="append", metavar="NAME,...", help="default: six that suit")
    add("--list-statistics", action=_ListStatistics, nargs=0, default=SUPPRESS, help="name them")
    add("--nulls", metavar="NULL,...", help="set some of ME, W and strengths-only side by side")
    add("--compare", dest="nulls", action="store_const", const="ME,W,strengths", help="all three")
    add("--alpha", type=float, help="the level, and the cells' false-discovery rate; default: 0.05")
    add("--no-cells", dest="cells", action="store_false", help="do not test each cell")
    add("--methods", action="store_true", help="also print a methods paragraph for a paper")
    add_model_options(parser)
    running.add_sampling_options(parser)
    add_output_options(parser, **FILES, **running.RUN_FILES)
    running.add_worker_options(parser)
    add_kernel_options(parser)
    add_reading_options(parser)


def run(arguments: Namespace) -> None:
    _refuse_conflicts(arguments)
    check_outputs(arguments, **ENDINGS, **running.RUN_ENDINGS)
    from fiberscope.inference import compare_nulls, null_test

    network = read_network(arguments)
    statistics = arguments.statistics and ",".join(arguments.statistics)
    options = model_options(arguments) | running.sampling_options(arguments)
    options["fixed"] = read_pairs(network, arguments)
    options |= given(arguments, "alpha", "cells", "progress")
    with running.workers_of(arguments) as workers:
        if arguments.nulls is not None:
            comparison = compare_nulls(network, statistics, arguments.nulls, **options, **workers)
            _deliver_comparison(comparison, arguments)
            return
        keep_draws = bool(arguments.save or arguments.export)
        try:
            result = null_test(network, statistics, keep_draws=keep_draws, **options, **workers)
        except ConvergenceError as error:
            running.write_run(error.run, arguments, export=False)
            if arguments.json:
                print_json(error.run.to_dict() | {"error": with_flags(error)})
            raise
    _deliver_result(result, arguments)


def _refuse_conflicts(arguments: Namespace) -> None:
    if arguments.cell_table and not arguments.cells:
        raise InputError("--cell-table needs the cells to be tested. Leave out --no-cells.")
    if arguments.nulls is None:
        return
    if arguments.family or arguments.keep:
        raise InputError(
            "Each of the compared null models has its own law, so leave out --family and "
            "--strengths-only. Choose among them with --nulls, as in --nulls ME,W."
        )
    for name in given(arguments, *running.RUN_FILES, "checkpoint"):
        raise InputError(
            f"{flag(name)} holds one run, but a comparison makes several. Test one null model at "
            "a time, with the same --seed."
        )


def _deliver_result(result: NullResult, arguments: Namespace) -> None:
    try:
        _write_tables(result, arguments)
        if arguments.cell_table and result.cells:
            write_table(result.cells.table, arguments.cell_table, arguments.overwrite)
        running.write_run(result.run, arguments)
    finally:
        if arguments.json:
            print_json(result.to_dict())
        else:
            print_blocks(*describe_result(result, arguments.methods))


def _deliver_comparison(comparison: NullComparison, arguments: Namespace) -> None:
    for error in comparison.failures.values():
        if isinstance(error, ConvergenceError):
            error.args = (with_flags(error),)
    try:
        if comparison.results:
            _write_tables(comparison, arguments)
            if arguments.cell_table:
                _write_cells(comparison, arguments)
    finally:
        if arguments.json:
            print_json(comparison.to_dict())
        else:
            print_blocks(*describe_comparison(comparison, arguments.methods))
    if failures := comparison.failures:
        message = Message(" ").join(
            Message(f"Under {name}: ", error) for name, error in failures.items()
        )
        is_unconverged = all(isinstance(error, ConvergenceError) for error in failures.values())
        raise (ConvergenceError if is_unconverged else FiberscopeError)(message)


def _write_tables(outcome: NullResult | NullComparison, arguments: Namespace) -> None:
    for path in given(arguments, "report", "table").values():
        outcome.save(path, overwrite=arguments.overwrite)
        remark(f"Wrote {path}")


def _write_cells(comparison: NullComparison, arguments: Namespace) -> None:
    import pandas as pd

    tables = {name: each.cells.table for name, each in comparison.results.items() if each.cells}
    cells = pd.concat(tables, names=["null"]).droplevel(1)
    write_table(cells, arguments.cell_table, arguments.overwrite)
