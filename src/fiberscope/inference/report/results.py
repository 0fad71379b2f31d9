"""Results as users get them, which display and save themselves."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fiberscope.display import facts_card
from fiberscope.errors import InputError, listed, quoted
from fiberscope.files import PathLike, output_path, write_bytes
from fiberscope.inference.cells import BareCells
from fiberscope.inference.methods import null_name
from fiberscope.inference.report.folders import file_stems, write_into
from fiberscope.inference.report.markup import card, histogram_words, page, still, text_table
from fiberscope.inference.report.plots import Gallery, Results, choose, figure_name, gallery_of
from fiberscope.inference.report.sheets import SHEETS
from fiberscope.inference.report.text import result_blocks
from fiberscope.inference.result import BareResult
from fiberscope.inference.study_result import stacked
from fiberscope.tables import csv_bytes, write_csv
from fiberscope.text import paragraphs

if TYPE_CHECKING:
    import pandas as pd


class Reportable(ABC):
    """Anything with a table, figures and a report, which can then be saved."""

    if TYPE_CHECKING:

        @property
        def table(self) -> pd.DataFrame: ...

        @property
        def tables(self) -> dict[str, pd.DataFrame]: ...

    @property
    def gallery(self) -> Gallery:
        """The figures that `plot` can draw, by name."""
        return gallery_of(self._by_null)

    @property
    def _by_null(self) -> Results:
        return getattr(self, "results", {})

    def plot(self, which: str | None = None, **options: Any) -> Any:
        """Return a figure as a HoloViews object, which `fiberscope.figures.save` can write.

        Parameters
        ----------
        which : str, optional
            For one network: "nulls" (the default), "matrix", "web" or the name of a statistic. For
            a study: "effects" (the default), "spread" or the name of a statistic.
        width : float, optional
            The most that the printed figure may take, in millimetres; by default 180.
        modules : bool, optional
            Whether the matrix or the web shows modules. It does if modularity was tested.
        shade : {"count", "mean", "occupancy", "p_two_sided"}, optional
            What the matrix shows of each cell.
        null, title : str, optional
            The null model whose significant links they mark, and their title.
        """
        return choose(self.gallery, which, options)

    def figure_files(self) -> Iterator[tuple[str, bytes]]:
        """Yield the name and the content of each figure, as SVG and as PDF."""
        from fiberscope.figures.still import in_formats

        drawings = {}
        for which in self.gallery:
            is_marked = which in ("matrix", "web") and len(self._by_null) > 1
            for null in self._by_null if is_marked else [None]:
                drawings[f"{which} {null}" if null else which] = (
                    which,
                    {"null": null} if null else {},
                )
        for stem, (which, options) in zip(file_stems(drawings), drawings.values(), strict=True):
            figure = self.gallery[which](**options)
            for ending, content in in_formats(figure, ("svg", "pdf")).items():
                yield f"{stem}.{ending}", content

    def save_figures(self, folder: PathLike, *, overwrite: bool = False) -> list[Path]:
        """Write every figure into a folder as SVG and as PDF, and return the paths.

        Parameters
        ----------
        folder : path
        overwrite : bool
            Whether existing files may be replaced.
        """
        return write_into(folder, dict(self.figure_files()), overwrite)

    def keyed_results(self) -> Iterator[tuple[dict[str, Hashable], Any]]:
        """Yield each result, after the columns that tell it from the others in a table."""
        is_one = isinstance(self, BareResult)
        return (({} if is_one else {"null": k}, each) for k, each in self._by_null.items())

    def sheet(self, name: str) -> pd.DataFrame:
        """Return one tidy table over all networks and null models.

        Parameters
        ----------
        name : {"cells", "links", "backbone", "entries", "modules"}
            Every cell; the significant ones; the links that are heavier than chance; the entries of
            each statistic that returns a Series; or each node's module.
        """
        if not isinstance(name, str) or name not in SHEETS:
            raise InputError(f"There is no sheet {quoted(name)}. Choose from {listed(SHEETS)}.")
        keyed = list(self.keyed_results())
        if name == "modules":  # they are the same under every null model
            once = {keys.get("network"): (keys, result) for keys, result in keyed}.values()
            keyed = [({k: v for k, v in keys.items() if k != "null"}, each) for keys, each in once]
        return stacked((keys, SHEETS[name](result)) for keys, result in keyed)

    @property
    def main_table(self) -> pd.DataFrame:
        """`table` or, if every statistic returns a Series, the sheet of their entries."""
        return self.table if len(self.table) or not self.tables else self.sheet("entries")

    @abstractmethod
    def to_html(self, *, title: str | None = None) -> str:
        """Return the report: one page that needs no script and no other file."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Return plain values for strict JSON."""

    def to_csv(self, path: PathLike | None = None, *, overwrite: bool = False) -> str | None:
        """Write `main_table` as CSV, or return that text if no path is given.

        Parameters
        ----------
        path : path, optional
        overwrite : bool
            Whether an existing file may be replaced.
        """
        return _deliver_csv(self.main_table, path, overwrite)

    def save(self, path: PathLike, *, overwrite: bool = False, title: str | None = None) -> Path:
        """Write the report (.html), the table (.csv) or `to_dict` (.json), and return the path.

        Parameters
        ----------
        path : path
            Its ending decides what is written.
        overwrite : bool
            Whether an existing file may be replaced.
        title : str, optional
            The heading of the report.
        """
        output_path(path, overwrite)
        match Path(path).suffix.lower():
            case ".html" | ".htm":
                text = self.to_html(title=title)
            case ".csv":
                return write_csv(self.main_table, path, overwrite)
            case ".json":
                text = json.dumps(self.to_dict(), indent=2, allow_nan=False)
            case _:
                raise InputError(
                    f"The name {Path(path).name!r} does not say what to write. End it in .html for "
                    "the report, .csv for the table or .json."
                )
        return write_bytes(text.encode(errors="backslashreplace"), path, overwrite)


class CellTest(BareCells):
    """Each cell's observed count against its null distribution.

    Examples
    --------
    >>> import fiberscope as fs
    >>> result = fs.null_test(fs.examples.pollination_web(), ["wnodf"], seed=1)
    >>> result.cells.n_allowed
    480
    >>> strongest = result.cells.significant(limit=10)
    >>> heavy_links = result.cells.backbone()
    """

    def to_csv(self, path: PathLike | None = None, *, overwrite: bool = False) -> str | None:
        """Write `table` as CSV, with its labels, or return that text if no path is given.

        Parameters
        ----------
        path : path, optional
        overwrite : bool
            Whether an existing file may be replaced.
        """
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

    Examples
    --------
    >>> import fiberscope as fs
    >>> result = fs.null_test(fs.examples.pollination_web(), ["wnodf"], seed=1)
    >>> result.findings["wnodf"].status
    'higher'
    >>> figure = result.plot("wnodf")
    >>> links = result.sheet("links")
    >>> result.save("report.html")  # doctest: +SKIP
    """

    cells: CellTest | None

    def histogram(self, statistic: str) -> str:
        """Return an SVG histogram of a statistic's null values, with the observed one marked.

        Parameters
        ----------
        statistic : str
            The name of a tested statistic.
        """
        if statistic not in self.findings:
            raise InputError(
                f"{statistic!r} was not tested. Choose from {', '.join(self.findings)}."
            )
        return still(
            self.gallery, figure_name(statistic), histogram_words(statistic, self._by_null)
        )

    @property
    def _by_null(self) -> Results:
        return {null_name(self.model): self}

    def to_html(self, *, title: str | None = None) -> str:
        """Return the report: one page that needs no script and no other file."""
        return page(self.network, self._by_null, self.sentences, title)

    def __repr__(self) -> str:
        cells = [paragraphs(self.cells.sentence)] if self.cells else []
        return "\n\n".join([*result_blocks(self), *cells])

    def _repr_html_(self) -> str:
        return card(self.network, self._by_null, self.sentences)


def _deliver_csv(table: pd.DataFrame, path: PathLike | None, overwrite: bool) -> str | None:
    """Write a table to a path; or, as pandas does without one, return the text."""
    if path is None:
        return csv_bytes(table).decode()
    write_csv(table, path, overwrite)
    return None
