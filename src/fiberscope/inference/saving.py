"""Results as files."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fiberscope.errors import InputError
from fiberscope.files import PathLike, atomic_output, output_path, spreadsheet_safe

if TYPE_CHECKING:
    import pandas as pd


def csv_text(frame: pd.DataFrame, index: bool) -> str:
    """Return a table as CSV in which no label can act as a formula."""
    flat = frame.reset_index() if index else frame
    return spreadsheet_safe(flat).to_csv(index=False, lineterminator="\r\n")


def write_text(text: str, path: PathLike, overwrite: bool) -> Path:
    """Write a whole file, and return where it is."""
    target = output_path(path, overwrite)
    with atomic_output(path, overwrite) as temporary:
        temporary.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")
    return target


class Reportable(ABC):
    """Anything with a table and a report, which can then be saved."""

    if TYPE_CHECKING:

        @property
        def table(self) -> pd.DataFrame: ...

    @abstractmethod
    def to_html(self, *, title: str | None = None) -> str:
        """Return the report: one page that needs no script and no other file."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Return plain values for strict JSON."""

    def to_csv(self, path: PathLike | None = None, *, overwrite: bool = False) -> str | None:
        """Write `table` as CSV, or return that text if no path is given."""
        return deliver(csv_text(self.table, index=True), path, overwrite)

    def save(self, path: PathLike, *, overwrite: bool = False, title: str | None = None) -> Path:
        """Write the report (.html), the table (.csv) or `to_dict` (.json), and return the path."""
        output_path(path, overwrite)
        match Path(path).suffix.lower():
            case ".html" | ".htm":
                text = self.to_html(title=title)
            case ".csv":
                text = csv_text(self.table, index=True)
            case ".json":
                text = json.dumps(self.to_dict(), indent=2, allow_nan=False)
            case _:
                raise InputError(
                    f"The name {Path(path).name!r} does not say what to write. End it in .html for "
                    "the report, .csv for the table or .json."
                )
        return write_text(text, path, overwrite)


def deliver(text: str, path: PathLike | None, overwrite: bool) -> str | None:
    """Write the text to a path; or, as pandas does without one, return it."""
    if path is None:
        return text
    write_text(text, path, overwrite)
    return None
