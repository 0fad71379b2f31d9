"""Test the statistics and cells of one network, or of many, against a null model."""

from __future__ import annotations

from argparse import SUPPRESS, Action, ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from fiberscope.cli import running
from fiberscope.cli.findings import describe_comparison, describe_result, describe_statistics
from fiberscope.cli.messages import with_flags
from fiberscope.cli.options import add_kernel_options, add_model_options, given, model_options
from fiberscope.cli.output import add_output_options, flag, print_blocks, print_json
from fiberscope.cli.reading import FILE_HELP, add_reading_options, model_files, read_network
from fiberscope.cli.result_files import FILES, check_files, write_files
from fiberscope.cli.study import is_study, run_study
from fiberscope.errors import ConvergenceError, InputError

if TYPE_CHECKING:
    from fiberscope.inference import NullComparison, NullResult

EXAMPLES = (
    "visits.csv",
    "visits.csv --statistics wnodf,modularity,d_prime --compare --report report.html",
    "synapses.csv --family W --keep-degrees --cell-table cells.csv --figures figures",
    "survey.csv --by site --table study.csv",
    "webs/*.csv --report study.html",
)


class _ListStatistics(Action):
    def __call__(self, parser: ArgumentParser, *_: Any) -> None:
        print_blocks(*describe_statistics())
        parser.exit()


class _Files(Action):
    """Keeps the first FILE where every command has its only one."""

    def __call__(self, _: ArgumentParser, arguments: Namespace, paths: Any, *__: Any) -> None:
        arguments.file, *arguments.more_files = paths


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [FILE ...] [options]"
    parser.add_argument("file", metavar="FILE", nargs="+", action=_Files, help=FILE_HELP)
    add = parser.add_argument_group("the test").add_argument
    add("-s", "--statistics", action="append", metavar="NAME,...", help="default: six that suit")
    add("--list-statistics", action=_ListStatistics, nargs=0, default=SUPPRESS, help="name them")
    add(
        "--by",
        action="append",
        metavar="COLUMN",
        help="test one network for each value of this column, or for each `sheet`; may be repeated",
    )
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
    check_files(arguments)
    from fiberscope.inference import compare_nulls, null_test

    options = model_options(arguments) | running.sampling_options(arguments)
    options |= given(arguments, "alpha", "cells", "progress")
    options["statistics"] = arguments.statistics and ",".join(arguments.statistics)
    options |= given(arguments, "nulls")
    if is_study(arguments):
        return run_study(arguments, options)
    network = read_network(arguments)
    options |= model_files(network, arguments)
    with running.workers_of(arguments) as workers:
        if arguments.nulls is not None:
            return _deliver_comparison(compare_nulls(network, **options, **workers), arguments)
        keep_draws = bool(arguments.save or arguments.export)
        try:
            result = null_test(network, keep_draws=keep_draws, **options, **workers)
        except ConvergenceError as error:
            running.write_run(error.run, arguments, export=False)
            if arguments.json:
                print_json(error.run.to_dict() | {"error": with_flags(error)})
            raise
    _deliver_result(result, arguments)


def _refuse_conflicts(arguments: Namespace) -> None:
    for name in given(arguments, "cell_table", "backbone") if not arguments.cells else ():
        raise InputError(f"{flag(name)} needs the cells to be tested. Leave out --no-cells.")
    if arguments.nulls is not None and (arguments.family or arguments.keep == ("strengths",)):
        raise InputError(
            "Each of the compared null models has its own law, so leave out --family and "
            "--strengths-only. Choose among them with --nulls, as in --nulls ME,W."
        )
    if arguments.nulls is None and not is_study(arguments):
        return
    whole, part = ("a study", "network") if is_study(arguments) else ("a comparison", "null model")
    for name in given(arguments, *running.RUN_FILES, "checkpoint"):
        raise InputError(
            f"{flag(name)} holds one run, but {whole} makes several. Test one {part} at a time, "
            "with the same --seed."
        )


def _deliver_result(result: NullResult, arguments: Namespace) -> None:
    try:
        write_files(result, arguments)
        running.write_run(result.run, arguments)
    finally:
        if arguments.json:
            print_json(result.to_dict())
        else:
            print_blocks(*describe_result(result, arguments.methods))


def _deliver_comparison(comparison: NullComparison, arguments: Namespace) -> None:
    from fiberscope.inference.study_result import joined_failure

    for error in comparison.failures.values():
        if isinstance(error, ConvergenceError):
            error.args = (with_flags(error),)
    try:
        if comparison.results:
            write_files(comparison, arguments)
    finally:
        if arguments.json:
            print_json(comparison.to_dict())
        else:
            print_blocks(*describe_comparison(comparison, arguments.methods))
    if comparison.failures:
        raise joined_failure(comparison.failures)
