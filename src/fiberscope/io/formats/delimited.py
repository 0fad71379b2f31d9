"""Text with one row per line: CSV, TSV and whitespace."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from fiberscope.errors import AmbiguousError, Choice, InputError, quoted
from fiberscope.io.formats.foreign import SAVE_AS_ADVICE
from fiberscope.io.grid import COMMENT, MAX_TABLE_COLUMNS, Grid, require_room
from fiberscope.io.reading import Options, Reading
from fiberscope.limits import require_at_most

_QUOTED = re.compile(r'"[^"]*"')
_QUOTED_OR_BARE = re.compile(r'"([^"]*)"|(\S+)')
_WORTH_ARROW = 2 * 2**20  # bytes; below this, importing it takes longer than it saves
_LONGEST_LINE = 100 * MAX_TABLE_COLUMNS


def split_text(text: str, options: Options, reading: Reading) -> Grid:
    """Split text into cells."""
    declared = re.match(r'"?sep=([^"\n])[^\n]*', text)
    if declared:
        text = text[declared.end() :]
    reading.delimiter = options.delimiter or (declared and declared[1]) or _delimiter_of(text)
    content = text.encode(errors="replace")
    longest = max(map(len, io.BytesIO(content)), default=0)
    require_at_most(longest, _LONGEST_LINE, "characters on one line", SAVE_AS_ADVICE)
    grid = _split_regular(content, reading.delimiter) or _split_ragged(content, reading.delimiter)
    return _without_line_breaks(grid, reading.delimiter) if '"' in text else grid


def _split_ragged(content: bytes, delimiter: str) -> Grid:
    lines = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="\n")
    if delimiter == " ":
        return Grid.from_rows(map(split_words if b'"' in content else str.split, lines))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        return Grid.from_rows(reader)
    except csv.Error:
        raise InputError(
            f"A cell that ends near line {reader.line_num:,} is too long. Look for a quotation "
            "mark that is never closed."
        ) from None


def _split_regular(content: bytes, delimiter: str) -> Grid | None:
    """Split a long file with Arrow, which is several times faster but needs rows of one length."""
    # Arrow takes a quotation mark after a space as text, and every space as a separator.
    spaced = [b"\t", b"  ", b"\n ", b" \n"] if delimiter == " " else [b'\n "']
    irregular = [f'{delimiter} "'.encode(), *spaced]
    if (
        len(content) < _WORTH_ARROW
        or not delimiter.isascii()
        or any(map(content.__contains__, irregular))
    ):
        return None
    width = len(_split_ragged(io.BytesIO(content).readline(), delimiter).row(0))
    require_room(content.count(b"\n"), width)
    if not 0 < width <= 100:
        return None
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    names = [str(k) for k in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(content),
            arrow_csv.ReadOptions(column_names=names, use_threads=False),
            arrow_csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    # Built from buffers, because Arrow's converters would import pandas.
    empty = pa.StringArray.from_buffers(1, pa.py_buffer(bytes(8)), pa.py_buffer(b""))
    chunks = [chunk for column in table.columns for chunk in column.chunks]
    encoded = pa.concat_arrays([empty, *chunks]).dictionary_encode()
    codes = np.frombuffer(encoded.indices.buffers()[1], np.int32, len(encoded))[1:]
    return Grid.from_codes(codes.reshape(width, -1).T.copy(), encoded.dictionary.to_pylist())


def split_words(line: str) -> list[str]:
    """Split at whitespace, except within double quotes."""
    return [inside or bare for inside, bare in _QUOTED_OR_BARE.findall(line)]


def _sample(text: str) -> Iterator[str]:
    for line in re.finditer(r"[^\n]+", text[:1_000_000]):
        if line[0].strip() and not COMMENT.match(line[0]):
            yield line[0][:2000]


def _delimiter_of(text: str) -> str:
    # The later lines of the sample lie below any titles.
    sample = list(islice(_sample(text), 60))[-30:]
    bare = [_QUOTED.sub("x", line).strip(" ") for line in sample]
    bare = bare[len(bare) // 3 :]
    # KONECT and SNAP mix tabs and spaces. Between numbers a space can only group thousands.
    numbers = "\n".join(bare)
    if re.fullmatch(r"[\d\s.+-]*", numbers) and (
        text.startswith("% ") or re.search(r"\d (?!\d{3}\b)\d", numbers)
    ):
        return " "
    marks = [mark for mark in ",;\t|" if 2 * sum(mark in line for line in bare) > len(bare)]
    if len(marks) < 2:
        return marks[0] if marks else " "
    import clevercsv  # slow to import, and needed only when several marks could separate

    dialect = clevercsv.Detector().detect("\n".join(sample), delimiters=marks)
    if dialect is None or not dialect.delimiter:
        raise AmbiguousError(
            "It is not clear what separates the cells.",
            (Choice(f"{mark!r} does", {"delimiter": mark}) for mark in marks),
        )
    return dialect.delimiter


def _without_line_breaks(grid: Grid, delimiter: str) -> Grid:
    """Refuse a cell that has swallowed rows, and number rows by line past a wrapped label."""
    breaks = np.array([word.count("\n") for word in grid.words], dtype=np.int32)
    if not breaks.any():
        return grid
    per_row = breaks[grid.codes].sum(axis=1)
    lines = grid.lines + np.cumsum(per_row) - per_row
    for code in np.flatnonzero(breaks).tolist():
        if delimiter in grid.words[code].partition("\n")[0]:
            line = lines[(grid.codes == code).any(axis=1).argmax()]
            raise InputError(
                f"The quotation mark before {quoted(grid.words[code])} on line {line:,} is not "
                "closed on that line. Close or remove it."
            )
    return replace(grid, lines=lines)
