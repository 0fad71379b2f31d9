"""Small tables, and the forms in which other programs write them."""

import io

import openpyxl
import pandas as pd

import fiberscope as fs

FIGHTS = pd.DataFrame(
    map(str.split, "bob ann,ann cy,cy dee,bob ann,ann bob,dee bob,cy ann,dee cy".split(",")),  # noqa: SIM905
    columns=["winner", "loser"],
)
VISITS = pd.DataFrame(
    {
        "plant": ["sage", "sage", "thyme", "thyme", "vetch", "vetch"],
        "visitor": ["bee", "fly", "fly", "moth", "bee", "moth"],
        "visits": [7, 2, 3, 1, 1, 6],
    }
)
_CITIES = ["New York", "St. Paul", "29 Palms", "Boston"]
FLOWS = pd.DataFrame([[0, 8, 2, 1], [3, 0, 0, 6], [4, 1, 0, 2], [1, 0, 5, 0]], _CITIES, _CITIES)


def matrix_of(edges):
    source, target, weight = edges.columns
    table = edges.pivot_table(weight, source, target, "sum", fill_value=0)
    return table.rename_axis(columns=None)


def as_r_writes(frame, separator=",", corner=True):
    """As write.csv does; without a corner, as write.table does. R numbers rows from 1."""

    def spelled(value):
        if isinstance(value, bool):
            return str(value).upper()
        return f'"{value}"' if isinstance(value, str) else str(value)

    names = frame.index + 1 if frame.index.dtype.kind == "i" else frame.index
    lines = [[""] * corner + list(map(str, frame.columns))]
    lines += [[str(name), *row] for name, row in zip(names, frame.values.tolist(), strict=True)]
    return "".join(separator.join(map(spelled, line)) + "\n" for line in lines)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def read(data, **options):
    return fs.read(data.encode() if isinstance(data, str) else data, **options)


def cells(network):
    rows, columns = network.row_labels, network.column_labels
    return {(rows[i], columns[j]): t for i, j, t in zip(*network.edges, strict=True)}
