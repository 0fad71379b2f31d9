"""Writing files without losing any: whole or not at all, and never over another unasked."""

from __future__ import annotations

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fiberscope.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]
_FORMULA_SIGNS = ("=", "+", "-", "@")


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


def spreadsheet_text(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    is_formula = isinstance(value, str) and (
        value.lstrip().startswith(_FORMULA_SIGNS) or value.startswith(("\t", "\r"))
    )
    return f"'{value}" if is_formula else value


def spreadsheet_safe(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a copy whose text, in cells, index and header, stays text in a spreadsheet.

    Examples
    --------
    >>> import pandas as pd
    >>> spreadsheet_safe(pd.DataFrame({"node": ["=1+1", "bee"], "z": [-2, 1]})).values.tolist()
    [["'=1+1", -2], ['bee', 1]]
    """
    safe = frame.rename(index=spreadsheet_text, columns=spreadsheet_text)
    safe = safe.rename_axis(index=spreadsheet_text, columns=spreadsheet_text)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind in "OU":
            cells = frame.iloc[:, position].astype(object)
            safe.isetitem(position, cells.map(spreadsheet_text).to_numpy())
    return safe
