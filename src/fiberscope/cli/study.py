"""The `test` command for many networks."""

import glob
import os
from argparse import Namespace
from functools import partial
from typing import Any

from fiberscope.cli import running
from fiberscope.cli.messages import with_flags
from fiberscope.cli.output import print_blocks, print_json, remark
from fiberscope.cli.reading import file_of, model_files, reading_options
from fiberscope.cli.result_files import FILES, write_files
from fiberscope.errors import ConvergenceError, FiberscopeError, InputError, listed
from fiberscope.text import paragraphs


def is_study(arguments: Namespace) -> bool:
    return bool(arguments.by or arguments.more_files or _matches(arguments.file))


def _matches(path: str) -> list[str]:
    """Return the files of a pattern that the shell has left as it is."""
    return [] if os.path.exists(path) else glob.glob(os.path.expanduser(path))


def run_study(arguments: Namespace, options: dict[str, Any]) -> None:
    """Test every network, deliver what there is, and then name those that failed."""
    from fiberscope.inference.report.study import study_blocks
    from fiberscope.inference.study import null_test_many

    networks = _read(arguments)
    options["options_for"] = partial(model_files, arguments=arguments)
    with running.workers_of(arguments) as workers:
        study = null_test_many(networks, **options, **workers)
    for outcome in study.outcomes.values():
        for error in [outcome] if isinstance(outcome, Exception) else outcome.failures.values():
            _reword(error)
    try:
        if study.results:
            write_files(study, arguments)
    finally:
        if arguments.json:
            print_json(study.to_dict())
        else:
            methods = [paragraphs(study.methods)] * arguments.methods
            print_blocks(*study_blocks(study, with_advice=False), *methods)
    if failures := study.failures:
        for name, error in failures.items():
            remark(f"{name}: {error}")
        is_unconverged = all(isinstance(error, ConvergenceError) for error in failures.values())
        raise (ConvergenceError if is_unconverged else FiberscopeError)(
            f"{len(failures):,} of {len(study.outcomes):,} networks gave no result, or not all: "
            f"{listed(failures, 6)}."
        )


def _read(arguments: Namespace) -> Any:
    from fiberscope.io.many import examine_many

    paths = [arguments.file, *arguments.more_files]
    if "-" in paths and len(paths) > 1:
        raise InputError("Standard input (-) cannot be one of several files. Give its name.")
    written = {os.path.realpath(path) for name in FILES if (path := getattr(arguments, name))}
    for path in (each for pattern in paths for each in _matches(pattern)):
        if os.path.realpath(path) in written:
            raise InputError(f"{path} would be both read and written. Choose another name.")
    data = paths if len(paths) > 1 else file_of(arguments)
    by = arguments.by[0] if arguments.by and len(arguments.by) == 1 else arguments.by
    content = data.read() if hasattr(data, "read") else data  # it is looked at more than once
    networks = examine_many(content, by, **reading_options(arguments))
    if arguments.drop_loops:
        networks.update({name: network.without_loops() for name, network in networks.items()})
    return networks


def _reword(error: FiberscopeError) -> None:
    """Spell an error's remedies as flags, wherever it is shown from now on."""
    text = with_flags(error)
    if hasattr(error, "choices"):
        vars(error).update(cause=text, choices=())
    error.args = (text,)
