"""The `fiberscope` command.

Each subcommand is a module with `add_arguments(parser)`, `run(arguments)` and perhaps `EXAMPLES`,
whose docstring is its help. They import nothing heavy at the top, so that `--help` is instant.
"""

import argparse
import gc
import os
import sys
import threading
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import fiberscope
from fiberscope.cli import output
from fiberscope.cli.messages import with_flags
from fiberscope.errors import ConvergenceError, FiberscopeError, InputError

COMMANDS = ("app", "info", "sample", "test", "plot", "search", "oracle")
EXIT_STATUSES = "exit status: 0 done, 1 failed, 2 bad input, 3 not converged, 130 interrupted"
CLEAN_UP_SECONDS = 3


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        output.remark(f"fiberscope: {message}. See `{self.prog} --help`.")
        self.exit(output.BAD_INPUT)


def build_parser() -> argparse.ArgumentParser:
    """Return the parser of all commands."""
    parser = _Parser(prog="fiberscope", description=fiberscope.__doc__, epilog=EXIT_STATUSES)
    parser.add_argument("--version", action="version", version=fiberscope.__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command")
    for name in COMMANDS:
        module = import_module(f"{__name__}.{name}")
        examples = [f"  fiberscope {name} {each}" for each in getattr(module, "EXAMPLES", ())]
        command = commands.add_parser(
            name,
            usage=f"%(prog)s {'[FILE]' if name in ('app', 'oracle') else 'FILE'} [options]",
            prog=f"fiberscope {name}",
            help=module.__doc__,
            description=module.__doc__,
            epilog="\n".join(["examples:", *examples]) if examples else None,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. Without `argv` it takes the process as its own."""
    if argv is None:
        # Imports make a million objects and no garbage; collecting among them, now or at exit,
        # would be a good part of a short run.
        gc.set_threshold(200_000, 50, 100)
        output.set_encoding(sys.stdout)
        output.set_encoding(sys.stderr)
    try:
        try:
            return _run(argv)
        finally:
            print(end="", flush=True)
    except KeyboardInterrupt:
        return _interrupted(owns_process=argv is None)
    except FiberscopeError as error:
        output.remark(f"fiberscope: {with_flags(error)}")
        if isinstance(error, ConvergenceError):
            return output.NOT_CONVERGED
        return output.BAD_INPUT if isinstance(error, InputError) else output.FAILED
    except MemoryError:
        output.remark("fiberscope: Out of memory. Use a smaller network, or fewer draws or chains.")
        return output.FAILED
    except OSError as error:
        if argv is None:  # or Python would try to flush once more at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        if isinstance(error, BrokenPipeError):
            return output.BROKEN_PIPE
        output.remark(f"fiberscope: {error}")
        return output.FAILED
    finally:
        if argv is None:
            gc.freeze()


def _run(argv: Sequence[str] | None) -> int:
    parser = build_parser()
    arguments = parser.parse_args(argv)
    if arguments.command is None:
        parser.print_help(sys.stderr)
        return output.BAD_INPUT
    return arguments.run(arguments) or 0


def _interrupted(owns_process: bool) -> int:
    output.remark("fiberscope: Interrupted.")
    if not owns_process:
        return output.INTERRUPTED
    try:
        # A closed sampler removes its unfinished files. An orderly exit would wait for a compiler.
        for thread in threading.enumerate():
            if thread.name.startswith("fiberscope"):
                thread.join(CLEAN_UP_SECONDS)
    finally:
        os._exit(output.INTERRUPTED)
