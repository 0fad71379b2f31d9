"""Writing files without losing any: whole or not at all, and never over another unasked."""

import os
import platform
import re
import secrets
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fiberscope.errors import InputError, Remedy

PathLike = str | os.PathLike[str]

_OVERWRITE = Remedy(
    "ask for it to be replaced (overwrite=True in Python, --overwrite on the command line)",
    overwrite=True,
)
_UNFINISHED = re.compile(r"\.part-(?P<host>[0-9a-f]{8})-(?P<process>\d{1,9})-[0-9a-f]{12}(\..*)?")


def output_path(path: PathLike, overwrite: bool = False) -> Path:
    """Return where a new file would go, or say why it cannot. Call it before long work."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected the name of a file to write, not {path!r:.80}.")
    with write_errors(path):
        target = Path(os.path.realpath(os.path.expanduser(path)))
        if target.exists() and not target.is_file():
            raise InputError(f"{path} is a folder or a device. Give the name of a file.")
        if target.exists() and not overwrite:
            raise InputError(f"{path} already exists. Choose another name, or ", _OVERWRITE, ".")
        if not target.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {target.parent}. Create it.")
    return target


def node_list_path(draws: PathLike) -> Path | None:
    """Return the name of the list of nodes that goes beside draws in CSV."""
    return Path(draws).with_suffix(".nodes.csv") if Path(draws).suffix.lower() == ".csv" else None


@contextmanager
def atomic_output(path: PathLike, overwrite: bool = False) -> Iterator[Path]:
    """Yield a temporary path beside `path`, which takes its place if the block succeeds.

    The temporary file exists, is empty, and ends in the same suffix.
    """
    target = output_path(path, overwrite)
    remove_abandoned(target.parent)
    writer = f"{_host()}-{os.getpid()}"
    temporary = target.with_name(f".part-{writer}-{secrets.token_hex(6)}{target.suffix}")
    try:
        with write_errors(path):
            temporary.touch(exist_ok=False)
            yield temporary
            with temporary.open("r+b") as written:
                os.fsync(written.fileno())
            output_path(path, overwrite)  # another program may have taken the name meanwhile
            if target.exists():
                temporary.chmod(target.stat().st_mode)
            temporary.replace(target)
    finally:
        with suppress(OSError):
            temporary.unlink()


def remove_abandoned(folder: Path) -> None:
    """Remove the unfinished files of writers that were killed. Those of live ones stay."""
    for path in folder.glob(".part-*"):
        # A process number says nothing about another computer that shares the folder.
        if (name := _UNFINISHED.fullmatch(path.name)) and name["host"] == _host():
            with suppress(OSError):
                if not _is_running(int(name["process"])):
                    path.unlink()


def _is_running(process: int) -> bool:
    import psutil

    try:
        return psutil.Process(process).status() != psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return not isinstance(error, psutil.NoSuchProcess)


def _host() -> str:
    return f"{zlib.crc32(platform.node().encode()):08x}"


def write_bytes(content: bytes, path: PathLike, overwrite: bool) -> Path:
    """Write a whole file, and return where it is."""
    with atomic_output(path, overwrite) as temporary:
        temporary.write_bytes(content)
    return output_path(path, overwrite=True)


@contextmanager
def write_errors(path: PathLike) -> Iterator[None]:
    """Turn the system's refusal to write, such as a full disk, into a clear error."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise InputError(
            f"Cannot write {path}: {cause}. Choose a writable folder that has room."
        ) from error
