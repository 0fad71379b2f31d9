"""Several files in one folder, under names that are made from users' own."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from fiberscope.errors import InputError
from fiberscope.files import PathLike, output_path, write_bytes, write_errors


def file_stems(names: Iterable[str]) -> list[str]:
    """Return a safe and distinct start of a file's name for each name.

    >>> file_stems(["d_prime", "../W (M = 3)", "w m 3", "=="])
    ['d_prime', 'W-M-3', 'w-m-3-2', 'figure']
    """
    stems: dict[str, str] = {}
    for name in names:
        first = "-".join(re.findall(r"\w+", name))[:60] or "figure"
        stem, copy = first, 1
        while stem.casefold() in stems:
            copy += 1
            stem = f"{first}-{copy}"
        stems[stem.casefold()] = stem
    return list(stems.values())


def write_into(folder: PathLike, files: Mapping[str, bytes], overwrite: bool) -> list[Path]:
    """Write files into a folder, which is made if need be. If one may not be written, none is."""
    if not isinstance(folder, str | os.PathLike):
        raise InputError(f"Expected the name of a folder, not {folder!r:.80}.")
    with write_errors(folder):
        (place := Path(folder).expanduser()).mkdir(exist_ok=True)
    for name in files:
        output_path(place / name, overwrite)
    return [write_bytes(content, place / name, overwrite) for name, content in files.items()]
