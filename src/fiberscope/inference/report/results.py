"""Results as users get them, which display and save themselves."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fiberscope.display import facts_card
from fiberscope.errors import InputError
from fiberscope.files import PathLike, output_path, write_bytes
from fiberscope.inference.cells import BareCells
from fiberscope.inference.methods import null_name
from fiberscope.inference.report.histogram import histogram
from fiberscope.inference.report.markup import card, page, text_table
from fiberscope.inference.report.text import result_blocks
from fiberscope.inference.result import BareResult
from fiberscope.tables import csv_bytes, write_csv
from fiberscope.text import paragraphs

if TYPE_CHECKING:
    import pandas as pd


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
        return _deliver_csv(self.table, path, overwrite)

    def save(self, path: PathLike, *, overwrite: bool = False, title: str | None = None) -> Path:
        """Write the report (.html), the table (.csv) or `to_dict` (.json), and return the path."""
        output_path(path, overwrite)
        match Path(path).suffix.lower():
            case ".html" | ".htm":
                text = self.to_html(title=title)
            case ".csv":
                return write_csv(self.table, path, overwrite)
            case ".json":
                text = json.dumps(self.to_dict(), indent=2, allow_nan=False)
            case _:
                raise InputError(
                    f"The name {Path(path).name!r} does not say what to write. End it in .html for "
                    "the report, .csv for the table or .json."
                )
        return write_bytes(text.encode(errors="backslashreplace"), path, overwrite)


class CellTest(BareCells):
    """Each cell's observed count against its null distribution."""

    def to_csv(self, path: PathLike | None = None, *, overwrite: bool = False) -> str | None:
        """Write `table` as CSV, with its labels, or return that text if no path is given."""
        return _deliver_csv(self.table, path, overwrite)

    def __repr__(self) -> str:
        return f"<CellTest: {self.sentence}>"

    def _repr_html_(self) -> str:
        return facts_card("Cells", {}, self.sentence, table=text_table(self.shown()))


class NullResult(BareResult, Reportable):
    """A network set against one null model. It exists only for a run that converged.

    Attributes
    ----------
    findings : dict of Finding
        Each statistic's figures, null values and sentence.
    cells : CellTest or None
        None with `cells=False`.
    """

    cells: CellTest | None

    def histogram(self, statistic: str) -> str:
        """Return an SVG histogram of a statistic's null values, with the observed one marked."""
        if statistic not in self.findings:
            raise InputError(
                f"{statistic!r} was not tested. Choose from {', '.join(self.findings)}."
            )
        return histogram(self.findings[statistic])

    def to_html(self, *, title: str | None = None) -> str:
        """Return the report: one page that needs no script and no other file."""
        return page(self.network, {null_name(self.model): self}, {}, title)

    def __repr__(self) -> str:
        cells = [paragraphs(self.cells.sentence)] if self.cells else []
        return "\n\n".join([*result_blocks(self), *cells])

    def _repr_html_(self) -> str:
        return card(self.network, {null_name(self.model): self}, {})


def _deliver_csv(table: pd.DataFrame, path: PathLike | None, overwrite: bool) -> str | None:
    """Write a table to a path; or, as pandas does without one, return the text."""
    if path is None:
        return csv_bytes(table).decode()
    write_csv(table, path, overwrite)
    return None
