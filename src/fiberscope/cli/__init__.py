"""The `fiberscope` command.

Each subcommand is a module with `add_arguments(parser)` and `run(arguments)`, whose docstring is
its help. Those modules import nothing heavy at the top, so that `--help` is instant.
"""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

import fiberscope
from fiberscope.errors import FiberscopeError

COMMANDS = ("app",)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status: 2 for an error, 130 after Ctrl-C."""
    parser = argparse.ArgumentParser(prog="fiberscope", description=fiberscope.__doc__)
    parser.add_argument("--version", action="version", version=fiberscope.__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = import_module(f"{__name__}.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    arguments = parser.parse_args(argv)
    try:
        return arguments.run(arguments) or 0
    except FiberscopeError as error:
        print(f"fiberscope: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
