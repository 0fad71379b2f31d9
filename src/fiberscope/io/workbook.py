"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from itertools import chain
from typing import Any

from fiberscope.errors import InputError
from fiberscope.io.files import SAVE_AS_ADVICE, require_size
from fiberscope.io.grid import Grid, require_room, word_for
from fiberscope.io.reading import Options, Reading, listed
from fiberscope.io.vocabulary import choose
from fiberscope.limits import require_at_most

MAX_SHEETS = 1000

_CELL_WITH_VALUE = re.compile(rb"""[<:]c\s(?:[^<>]*?\s)?r=["']([A-Z]+)(\d{1,18})[^<>]*(?<!/)>""")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def split_workbook(content: bytes, options: Options, reading: Reading) -> Grid:
    """Return the cells of the sheet asked for, or of the only one that holds a table."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _require_modest(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        reading.sheets = book.sheet_names
        reading.sheet, sheet = _chosen_sheet(book, options, reading)
        rows = sheet.to_python(skip_empty_area=True)
    except InputError:
        raise
    except (CalamineError, *_DAMAGE) as error:
        raise InputError(
            f"The file is damaged or is no xlsx workbook ({error}). {SAVE_AS_ADVICE}"
        ) from None
    above = [()] * (sheet.start[0] if rows else 0)
    return Grid.from_rows(chain(above, (list(map(word_for, row)) for row in rows)))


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
        raise InputError(
            f"The workbook has tables on the sheets {listed(tables)}. Choose one with sheet= "
            "(--sheet)."
        )
    if len(names) > 1:
        reading.notes.append(f"Read the sheet {tables[0]!r}, the only one that holds a table.")
    return tables[0], last


def _require_modest(content: bytes) -> None:
    """Check the sizes that the workbook reader would allocate without asking."""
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
            # A sheet is held densely, so one stray cell far away would take all memory.
            last_row, letters = 0, set()
            for cell in _CELL_WITH_VALUE.finditer(xml):
                letters.add(cell[1])
                last_row = max(last_row, int(cell[2]))
            require_room(last_row, max(map(_column_number, letters), default=0))


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[:8][::-1]))
