"""A table of words, whichever file or object it came from."""

import re
from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count, islice
from typing import Any

import numpy as np

from fiberscope.limits import require_at_most

MAX_TABLE_CELLS = 50_000_000
MAX_TABLE_COLUMNS = 100_000
COMMENT = re.compile(r"[#%]+(\s|$)|```")


@dataclass(frozen=True)
class Grid:
    """Cells as codes into a list of distinct, trimmed words. Code 0 is the empty cell.

    Labels repeat, so this is compact, and each word is examined only once.

    Attributes
    ----------
    lines : ndarray
        The number that the user knows each row by.
    columns : ndarray or None
        For a sheet, the number of each column, from 0.
    objects : dict
        The Python values behind the words, for input that was not text.
    """

    codes: np.ndarray
    words: list[str]
    lines: np.ndarray
    objects: dict[str, Hashable] = field(default_factory=dict)
    columns: np.ndarray | None = None

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[str]]) -> Grid:
        """Build a grid from rows of any lengths."""
        code_of: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
        flat, lengths, width, remaining = array("i"), array("i"), 0, iter(rows)
        # Batches keep the loop over cells in C.
        while batch := list(islice(remaining, 256)):
            lengths.extend(map(len, batch))
            width = max(width, *lengths[-len(batch) :])
            require_room(len(lengths), width)
            flat.fromlist(list(map(code_of.__getitem__, chain.from_iterable(batch))))
        codes = np.zeros((len(lengths), width), dtype=np.int32)
        codes[np.arange(width) < np.asarray(lengths)[:, None]] = np.asarray(flat)
        return cls.from_codes(codes, list(code_of))

    @classmethod
    def from_codes(cls, codes: np.ndarray, words: list[str]) -> Grid:
        """Build a grid from distinct words that may still be padded. The first one is empty."""
        trimmed = list(map(str.strip, words))
        if trimmed != words:
            merged: dict[str, int] = defaultdict(count().__next__)
            codes = np.array(list(map(merged.__getitem__, trimmed)), dtype=np.int32)[codes]
            words = list(merged)
        return cls(codes, words, np.arange(1, len(codes) + 1))

    def select(self, rows: Any = slice(None), columns: Any = slice(None)) -> Grid:
        """Return some rows and columns."""
        numbers = None if self.columns is None else self.columns[columns]
        codes = self.codes[rows][:, columns]
        return replace(self, codes=codes, lines=self.lines[rows], columns=numbers)

    def place(self, row: int, column: int) -> str:
        """Say where a cell is, as the user's program would."""
        if self.columns is None:
            return f"on line {self.lines[row]:,}"
        letters, number = "", int(self.columns[column]) + 1
        while number:
            number, letter = divmod(number - 1, 26)
            letters = chr(65 + letter) + letters
        return f"in cell {letters}{self.lines[row]}"

    def spell(self, codes: np.ndarray) -> list[str]:
        """Return the words behind a flat array of codes."""
        return list(map(self.words.__getitem__, codes.tolist()))

    def row(self, position: int) -> list[str]:
        return self.spell(self.codes[position])

    def filled(self, position: int) -> list[str]:
        """Return the words of a row, without its empty cells."""
        return list(filter(None, self.row(position)))

    def labels(self, codes: np.ndarray) -> list[Hashable]:
        """Return words as labels: text from a file, the original values from an object."""
        words = self.spell(codes)
        return list(map(self.objects.get, words, words, strict=True))

    def corner(self) -> list[list[str]]:
        """Return the top left cells, for a preview."""
        return [[word[:200] for word in self.spell(row)] for row in self.codes[:10, :12]]


def require_room(n_rows: int, n_columns: int) -> None:
    """Refuse a table too large to hold."""
    remedy = "Save it as an edge list with the three columns source, target and weight."
    require_at_most(n_columns, MAX_TABLE_COLUMNS, "columns", remedy)
    require_at_most(n_rows * max(n_columns, 1), MAX_TABLE_CELLS, "table cells", remedy)


def word_for(value: object) -> str:
    """Spell a cell of a workbook or an object as a text file would."""
    if isinstance(value, float | np.floating):
        return "" if value != value else str(int(value) if value.is_integer() else value)
    return "" if value is None else str(value).strip()


def codes_in(codes: np.ndarray) -> np.ndarray:
    """Return the distinct codes, in increasing order."""
    return np.flatnonzero(np.bincount(codes.ravel(), minlength=1))


def in_order_of_appearance(codes: np.ndarray, n_words: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct codes as they first appear, and each entry's position among them."""
    first = np.full(n_words, codes.size)
    np.minimum.at(first, codes, np.arange(codes.size))
    distinct = codes[np.sort(first[first < codes.size])]
    position = np.zeros(n_words, dtype=np.int64)
    position[distinct] = np.arange(distinct.size)
    return distinct, position[codes]
