"""A table's columns, and what each one's name and cells show it to be."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np

from fiberscope.errors import InputError, listed, quoted
from fiberscope.io.grid import Grid, codes_in
from fiberscope.io.numerals import counts_up, is_number, is_text, whole_numbers
from fiberscope.io.vocabulary import Role, roles

# What a column holds is judged from this many rows; every row is checked when it is read.
SAMPLE_ROWS = 200
_ZERO = re.compile(r"0([.,]0*)?(e\+00)?|[-–—]|")
# What R, pandas and readr call the row numbers of a table that was saved, read and saved again.
_INDEX_NAMES = re.compile(r"|Unnamed: \d+(\.\d+)?|X(\.\d+)?|\.\.\.\d+|index|#")
_NUMBERING_NAMES = re.compile(r"(?i)(n|no|nr|num|number|row|n°)\.?")


@dataclass(frozen=True, eq=False)
class Column:
    """One column below the header. `name` is empty if it has none."""

    position: int
    name: str
    body: Grid

    @property
    def codes(self) -> np.ndarray:
        return self.body.codes[:, self.position]

    @property
    def key(self) -> str | int:
        """The column as an option names it."""
        return self.name if self.name and not self.name.isdecimal() else self.position

    @property
    def title(self) -> str:
        return quoted(self.name) if self.name else f"column {self.position}"

    @cached_property
    def sample(self) -> list[str]:
        return self.body.spell(self.codes[:SAMPLE_ROWS])

    @cached_property
    def roles(self) -> Role:
        return roles(self.name)

    @cached_property
    def holds_text(self) -> bool:
        """Whether text outweighs numbers."""
        words = set(self.sample)
        if all(map(str.isdecimal, words)):
            return False
        vote = {word: is_text(word) - is_number(word) for word in words}
        return sum(map(vote.__getitem__, self.sample)) > 0

    @property
    def is_plain(self) -> bool:
        """Whether it holds numbers under a name that says nothing, as a node of a matrix does."""
        return not (self.holds_text or self.roles)

    @cached_property
    def distinct(self) -> np.ndarray:
        return codes_in(self.codes)

    @property
    def is_distinct(self) -> bool:
        return len(set(self.sample)) == len(self.sample) and self.distinct.size == self.codes.size

    @cached_property
    def has_zero(self) -> bool:
        """Zeros and gaps are common in a matrix, and rare among the counts of an edge list."""
        return any(map(_ZERO.fullmatch, set(self.sample)))

    @cached_property
    def is_in_turn(self) -> bool:
        """Whether it runs 0, 1, 2… or 1, 2, 3…"""
        return self.sample[0] in ("0", "1") and counts_up(self.sample)

    @cached_property
    def looks_like_times(self) -> bool:
        """Whether it holds years, or long numbers of one size, as timestamps and tags are."""
        if all(re.match(r"\d{4}-\d\d|\d\d?[/.]\d\d?[/.]\d\d|\d\d?:\d\d", w) for w in self.sample):
            return True
        numbers = whole_numbers([word.partition(".")[0] for word in self.sample])
        if numbers is None:
            return False
        low, high = numbers.min(), numbers.max()
        return bool(1800 <= low <= high <= 2100 or (low >= 10**7 and high <= 3 * low))

    def overlap(self, other: Column) -> float:
        """Return the share of the shorter list of labels that both columns have."""
        shared = np.intersect1d(self.distinct, other.distinct, assume_unique=True)
        return shared.size / min(self.distinct.size, other.distinct.size)


def names_of(columns: Iterable[Column]) -> str:
    """List columns for a message."""
    return listed(each.name or each.position for each in columns)


@dataclass(frozen=True)
class Table:
    """Rows of data, and the header above them if there is one."""

    head: np.ndarray | None
    body: Grid
    columns: list[Column]

    @classmethod
    def of(cls, grid: Grid, header: bool) -> Table:
        body = grid.select(slice(int(header), None))
        names = grid.row(0) if header else [""] * grid.codes.shape[1]
        columns = [Column(k, name, body) for k, name in enumerate(names)]
        return cls(grid.codes[0] if header else None, body, columns)

    @property
    def n_rows(self) -> int:
        return len(self.body.lines)

    def require_rows(self) -> None:
        if not self.n_rows:
            raise InputError("The table has a header but no rows of data. Export it again.")

    @cached_property
    def row_numbers(self) -> list[Column]:
        """The leading columns that number the rows. Filtering leaves gaps, and stacking repeats."""
        return list(takewhile(self._numbers_rows, self.columns[:-2]))

    def _numbers_rows(self, column: Column) -> bool:
        if self.head is None:
            return column.is_in_turn and sum(each.holds_text for each in self.columns) > 1
        if _INDEX_NAMES.fullmatch(column.name):
            is_whole = whole_numbers(column.sample) is not None
            return is_whole and (column.name[:1] != "X" or column.is_distinct)
        is_numbering = bool(_NUMBERING_NAMES.fullmatch(column.name)) and column.is_in_turn
        return is_numbering and self.n_rows > 2 and any(each.holds_text for each in self.columns)
