"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from dataclasses import replace
from typing import Any

import numpy as np

from fiberscope.errors import AmbiguousError, Choice, InputError, listed
from fiberscope.io.formats.files import require_size
from fiberscope.io.formats.foreign import SAVE_AS_ADVICE
from fiberscope.io.grid import Grid, require_room, word_for
from fiberscope.io.reading import Options, Reading
from fiberscope.io.vocabulary import choose
from fiberscope.limits import require_at_most

MAX_SHEETS = 1000

_CELL_WITH_VALUE = re.compile(rb"""[<:]c\s(?:[^<>]*?\s)?r=["']([A-Z]+)(\d{1,18})[^<>]*(?<!/)>""")
_UNCALCULATED = re.compile(
    rb'<c r="(\w+)"(?![^<>]*t="str")[^<>]*><f[^<>]*>[^<>]*</f>(<v ?/>|<v></v>)?</c>'
)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def split_workbook(content: bytes, options: Options, reading: Reading) -> Grid:
    """Return the cells of the sheet asked for, or of the only one that holds a table."""
    from python_calamine import CalamineError, CalamineWorkbook, CellError

    try:
        _check_parts(content, options)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        reading.sheets = book.sheet_names
        reading.sheet, sheet = _chosen_sheet(book, options, reading)
        rows = sheet.to_python(skip_empty_area=True, preserve_errors=True)
    except InputError:
        raise
    except (CalamineError, *_DAMAGE) as error:
        raise InputError(
            f"The file is damaged or is no xlsx workbook ({error}). {SAVE_AS_ADVICE}"
        ) from None
    grid = Grid.from_rows(
        [cell.value if type(cell) is CellError else word_for(cell) for cell in row] for row in rows
    )
    top, left = sheet.start or (0, 0)
    return replace(grid, lines=grid.lines + top, columns=left + np.arange(grid.codes.shape[1]))


def _chosen_sheet(book: Any, options: Options, reading: Reading) -> tuple[str, Any]:
    names = reading.sheets
    if options.sheet is not None:
        name = names[choose(options.sheet, names, "sheet")]
        return name, book.get_sheet_by_name(name, load_merged_cells=False)
    tables, last = [], None
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.width > 1:
            tables.append(name)
            last = sheet
    if not tables:
        raise InputError("No sheet of the workbook holds a table of two columns or more.")
    if len(tables) > 1:
        raise AmbiguousError(
            f"The workbook has tables on the sheets {listed(tables)}.",
            (Choice(f"the counts are on {name!r}", {"sheet": name}) for name in tables[:12]),
        )
    if len(names) > 1:
        reading.notes.append(f"Read the sheet {tables[0]!r}, the only one that holds a table.")
    return tables[0], last


def _check_parts(content: bytes, options: Options) -> None:
    """Check what the workbook reader would allocate, or pass off as empty, without asking."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = archive.infolist()
        require_size(sum(part.file_size for part in parts), "Unpacked, the workbook")
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(f"The file is a zip archive but no xlsx workbook. {SAVE_AS_ADVICE}")
        sheets = [part for part in parts if part.filename.startswith("xl/worksheets/sheet")]
        require_at_most(len(sheets), MAX_SHEETS, "sheets", "Save the one you need on its own.")
        for part in parts:
            with archive.open(part) as file:
                xml = file.read(part.file_size)
            if options.missing_as_zero and (formula := _UNCALCULATED.search(xml)):
                raise InputError(
                    f"The formula in cell {formula[1].decode()} was never calculated, so it would "
                    "be read as 0. Open the workbook in a spreadsheet program and save it again."
                )
            # A sheet is held densely, so one stray cell far away would take all memory.
            last_row, letters = 0, set()
            for cell in _CELL_WITH_VALUE.finditer(xml):
                letters.add(cell[1])
                last_row = max(last_row, int(cell[2]))
            require_room(last_row, max(map(_column_number, letters), default=0))


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[:8][::-1]))
