"""Draw random networks with the strengths, and the edge count or the degrees, of a file's."""

from argparse import ArgumentParser, Namespace

from fiberscope.cli import running
from fiberscope.cli.messages import with_flags
from fiberscope.cli.options import add_kernel_options, add_model_options
from fiberscope.cli.output import (
    add_output_options,
    check_outputs,
    print_blocks,
    print_json,
)
from fiberscope.cli.reading import FILE_HELP, add_reading_options, model_of, read_network
from fiberscope.cli.runs import describe_run
from fiberscope.errors import ConvergenceError, InputError
from fiberscope.text import paragraphs

EXAMPLES = (
    "visits.csv --seed 1 --export draws.csv",
    "contacts.csv --kind undirected --keep-degrees",
    "trips.csv --coordinates zones.csv",
    "trips.csv --family W --draws 10000 --stream run.nc --checkpoint run.checkpoint",
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=FILE_HELP)
    add_model_options(parser)
    add = running.add_sampling_options(parser).add_argument
    add("--start", action="append", metavar="NETWORK", help="a file; give one, or one per chain")
    add("--no-draws", action="store_true", help="leave the networks out of --save and --checkpoint")
    add_output_options(parser, **running.RUN_FILES)
    running.add_worker_options(parser)
    add_kernel_options(parser)
    add_reading_options(parser)


def run(arguments: Namespace) -> None:
    check_outputs(arguments, **running.RUN_ENDINGS)
    if arguments.no_draws and (arguments.export or arguments.stream):
        raise InputError("--export and --stream write the draws. Leave out --no-draws.")
    from fiberscope.sampling import Sampler
    from fiberscope.sampling.advice import advice_for
    from fiberscope.sampling.sample import run_to_end

    network = read_network(arguments)
    model, start = model_of(network, arguments), running.starts_of(arguments, network)
    has_files = any((arguments.save, arguments.stream, arguments.export, arguments.checkpoint))
    options = running.sampling_options(arguments)
    options["keep"] = has_files and not arguments.no_draws
    with running.workers_of(arguments) as workers:
        sampler = Sampler(model, start=start, **options, **workers)
        drawn = run_to_end(sampler, arguments.progress)

    # A saved run carries its verdict, but a bare table of draws would pass for a good one.
    is_exported = drawn.converged or not sampler.job.is_automatic
    advice = None if drawn.converged else with_flags(advice_for(drawn, sampler.job.is_automatic))
    if arguments.export and not is_exported:
        advice = f"{advice} {arguments.export} was not written."
    try:
        running.write_run(drawn, arguments, is_exported)
    finally:
        if arguments.json:
            print_json(drawn.to_dict() | {"error": advice})
        else:
            hint = "To keep the draws, give --export draws.csv or --save run.nc."
            print_blocks(*describe_run(drawn), "" if has_files or advice else paragraphs(hint))
    if advice:
        raise ConvergenceError(advice, drawn)
