"""Writing files without losing any: whole or not at all, and never over another unasked."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fiberscope.errors import InputError

PathLike = str | os.PathLike[str]


def output_path(path: PathLike, overwrite: bool = False) -> Path:
    """Return where a new file would go, or say why it cannot. Call it before long work."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected the name of a file to write, not {path!r:.80}.")
    with write_errors(path):
        target = Path(os.path.realpath(os.path.expanduser(path)))
        if target.exists() and not target.is_file():
            raise InputError(f"{path} is a folder or a device. Give the name of a file.")
        if target.exists() and not overwrite:
            raise InputError(
                f"{path} already exists. Choose another name, or ask for it to be replaced "
                "(overwrite=True in Python, --overwrite on the command line)."
            )
        if not target.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {target.parent}. Create it.")
    return target


@contextmanager
def atomic_output(path: PathLike, overwrite: bool = False) -> Iterator[Path]:
    """Yield a temporary path beside `path`, which takes its place if the block succeeds.

    The temporary file exists, is empty, and ends in the same suffix.
    """
    target = output_path(path, overwrite)
    temporary = target.with_name(f".part-{secrets.token_hex(6)}{target.suffix}")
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
