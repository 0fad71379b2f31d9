"""The options that say how long chains run and where, and what is kept of them."""

from __future__ import annotations

import logging
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from fiberscope.cli.options import given, kernel_of, whole
from fiberscope.cli.output import remark
from fiberscope.errors import FiberscopeError, InputError
from fiberscope.files import node_list_path

if TYPE_CHECKING:
    from fiberscope.model import Network
    from fiberscope.sampling import Run

CONNECT_SECONDS = 5
SEED_HELP = "fixes the result; default: a fresh one, which is reported"
RUN_FILES = {
    "save": "write the run as NetCDF (.nc), for fiberscope.load and ArviZ",
    "stream": "as --save, but the draws go to disk as they are made",
    "export": "write the draws as one table (.parquet, or .csv with a .nodes.csv beside it)",
}
RUN_ENDINGS = {"save": (".nc",), "stream": (".nc",), "export": (".csv", ".parquet")}


def add_sampling_options(parser: ArgumentParser) -> Any:
    """Add the options of a run's length, and return their group."""
    group = parser.add_argument_group("sampling")
    for name, text in {
        "--draws": "draws per chain; default: 250",
        "--chains": "default: 4",
        "--seed": SEED_HELP,
        "--warmup": "steps before the first draw; default: tuned",
        "--thin": "steps between draws; default: tuned",
        "--effort": "multiplies the steps that tuning may spend; default: 1",
    }.items():
        group.add_argument(name, type=whole, metavar="N", help=text)
    group.add_argument(
        "--checkpoint", metavar="PATH", help="save progress; the same command resumes"
    )
    return group


def sampling_options(arguments: Namespace) -> dict[str, Any]:
    """Return the options that were given, as arguments of `sample` or `null_test`."""
    names = ("draws", "chains", "seed", "warmup", "thin", "effort")
    files = ("stream", "overwrite", "checkpoint")
    return given(arguments, *names, *files) | {"kernel": kernel_of(arguments)}


def starts_of(arguments: Namespace, network: Network) -> Any:
    """Return the networks that --start names, as `start=` takes them."""
    from fiberscope.io import read

    try:
        starts = [read(path, network.kind) for path in arguments.start or ()]
    except InputError as error:
        raise InputError("In --start, which is read without FILE's options: ", error) from error
    return starts[0] if len(starts) == 1 else starts or None


def write_run(run: Run, arguments: Namespace, export: bool = True) -> None:
    """Write the files of `RUN_FILES` that were asked for."""
    if arguments.stream:
        remark(f"Wrote {arguments.stream}")
    if arguments.save:
        run.save(arguments.save, arguments.overwrite)
        remark(f"Wrote {arguments.save}")
    if arguments.export and export:
        run.export(arguments.export, arguments.overwrite)
        remark(f"Wrote {arguments.export}")
        if nodes := node_list_path(arguments.export):
            remark(f"Wrote {nodes}")


def add_worker_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("where it runs", "None of these changes the result.")
    add = group.add_mutually_exclusive_group().add_argument
    add("--workers", type=whole, metavar="N", help="threads; default: one per core")
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler, such as tcp://127.0.0.1:8786")
    group.add_argument(
        "--progress", action=BooleanOptionalAction, help="default: in a terminal, after a second"
    )


@contextmanager
def workers_of(arguments: Namespace) -> Iterator[dict[str, Any]]:
    """Yield `workers=` or `executor=`, and stay connected to the cluster meanwhile."""
    if arguments.scheduler is None:
        yield given(arguments, "workers")
        return
    with _without_logs(), _connect(arguments.scheduler) as client:
        if not client.nthreads():
            remark("The scheduler has no workers yet. Waiting for one; Ctrl-C gives up.")
        yield {"executor": client}


@contextmanager
def _without_logs() -> Iterator[None]:
    """Dask logs tracebacks when it loses a scheduler, which the run reports by itself."""
    logging.disable(logging.ERROR)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise InputError(
            "--scheduler needs Dask, which is not installed. Install the extra fiberscope[dask], "
            "or leave out --scheduler to use this computer's cores."
        ) from None
    try:
        host, port = get_address_host_port(address)
    except ValueError, NotImplementedError:
        host, port = "", 0
    if not host or not 0 < port < 2**16:
        raise InputError(f"{address!r} is no scheduler's address. Write it as tcp://HOST:PORT.")
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except Exception as error:
        raise FiberscopeError(
            f"No Dask scheduler answers at {address} ({error}). Check the address that "
            "`dask scheduler` printed, or leave out --scheduler to use this computer's cores."
        ) from error
