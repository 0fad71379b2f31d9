"""Open the live sampler in a browser."""

import errno
import gc
import os
import re
import signal
import socket
import threading
from argparse import ArgumentParser, Namespace
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from fiberscope.cli.messages import with_flags
from fiberscope.cli.options import add_degrees_and_costs, given
from fiberscope.cli.output import flag, remark
from fiberscope.cli.reading import (
    add_reading_options,
    file_of,
    naming_the_file,
    reading_options,
    side_options,
)
from fiberscope.errors import InputError

LOOPBACK = "127.0.0.1"
EVERY_ADDRESS = "0.0.0.0"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="a network; default: an example")
    parser.add_argument("--port", type=int, default=5006, help="default: 5006; 0 takes a free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument(
        "--address", default=LOOPBACK, help="where to listen; default: this computer only"
    )
    parser.add_argument(
        "--allow-origin",
        action="append",
        default=[],
        metavar="HOST[:PORT]|URL",
        help="a name or address under which others reach this server; may be repeated",
    )
    add_degrees_and_costs(parser.add_argument_group("the model to begin with"))
    add_reading_options(parser)


def run(arguments: Namespace) -> None:
    address = arguments.address or LOOPBACK
    port = _free_port(address, arguments.port)
    host = "localhost" if address in (LOOPBACK, EVERY_ADDRESS) else address
    origins = allowed_origins(["localhost", LOOPBACK, host, *arguments.allow_origin], port)

    source = _opening(arguments)
    gc.disable()  # imports make many objects and no garbage
    from fiberscope.sampling.tasks import precompile

    threading.Thread(target=precompile, daemon=True).start()
    from fiberscope.ui.app.server import make_server
    from fiberscope.ui.pages import PAGES

    import_module(PAGES[0].module)
    server = make_server(source, address, port, origins)
    gc.freeze()
    gc.enable()
    # There is nothing to save, and an orderly exit would wait for the compiler.
    signal.signal(signal.SIGINT, lambda *_: os._exit(0))
    server.start()
    url = f"http://{host}:{port}/"
    print(f"fiberscope is at {url} (Ctrl-C stops it)", flush=True)
    if not arguments.no_browser:
        import webbrowser

        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    server.io_loop.start()


def allowed_origins(names: list[str], port: int) -> list[str]:
    """Return names as Bokeh wants them. A bare host has our port; a URL keeps its own."""
    origins = []
    for name in names:
        is_url = "://" in name
        try:
            address = urlsplit(name.strip() if is_url else f"//{name.strip()}")
            host, own_port = (address.hostname or "").encode("idna").decode(), address.port
        except ValueError:
            host = ""
        if not re.fullmatch(r"[\w.*-]+", host):
            raise InputError(f"{name!r} is not a host name. Write it as HOST, HOST:PORT or a URL.")
        # A browser leaves out the usual port, and a path can only be a proxy's.
        if own_port == 443 or (own_port is None and (is_url or address.path.strip("/"))):
            origins.append(host)
        else:
            origins.append(f"{host}:{own_port or port}")
    return list(dict.fromkeys(origins))


def _free_port(address: str, port: int) -> int:
    """Try the port before the slow imports, so that a refusal is quick."""
    try:
        with socket.create_server((address, port)) as probe:
            return probe.getsockname()[1]
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use, perhaps by another fiberscope. Stop that program, or "
                "choose another port with --port (0 takes any free one)."
            ) from error
        raise InputError(
            f"Cannot listen on {address}, port {port}: {error}. Check --address and --port."
        ) from error


def _opening(arguments: Namespace) -> Any:
    """Read the files, and return them with the settings that every tab begins with."""
    options = reading_options(arguments)
    sides = {side: side_options(arguments, side) for side in ("cost", "coordinates")}
    side = next(iter(given(arguments, *sides)), None)
    if arguments.gamma is not None and not side:
        raise InputError("--gamma weighs costs. Give --cost or --coordinates too.")
    for name in [*options, *given(arguments, *sides)] if arguments.file is None else ():
        raise InputError(f"{flag(name)} goes with a FILE, but none is given.")
    from fiberscope.ui.app.intake import read_network, read_side_file
    from fiberscope.ui.app.workspace import Opening

    model = {"degrees": "yes"} if arguments.keep else {}
    if arguments.file is None:
        return Opening(None, None, model)
    intake = read_network(_upload(file_of(arguments), arguments.file, options), options)
    if error := intake.reading.error:
        # Costs cannot be matched to a network that is still to be corrected.
        if side or not (intake.reading.choices or intake.reading.preview):
            raise error
        remark(f"{with_flags(error)} The page lets you correct the reading.")
    if not (side and intake.reading.network):
        return Opening(intake, None, model)
    path = getattr(arguments, side)
    with naming_the_file(side):
        upload = _upload(path, path, sides[side])
        costs = read_side_file(upload, sides[side], side, intake.reading.network)
        if costs.reading.error:
            raise costs.reading.error
    gamma = "" if arguments.gamma is None else repr(arguments.gamma)
    return Opening(intake, costs, model | {"costs": "yes", "gamma": gamma})


def _upload(data: Any, name: str, options: dict[str, Any]) -> Any:
    from fiberscope.io.formats.files import load
    from fiberscope.io.reading import Options, Reading
    from fiberscope.ui.app.intake import Upload

    content = load(data, Options.checked(options), Reading())
    path = Path(name).expanduser()
    return Upload(
        path.name, content, "open(0, 'rb')" if name == "-" else repr(str(path.absolute()))
    )
