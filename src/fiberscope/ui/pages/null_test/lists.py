"""Whole tables that sort by any column at a click. The browser draws only the rows in view."""

from typing import Any

import pandas as pd
from bokeh.models import ColumnDataSource
from bokeh.models.widgets.tables import (
    DataTable,
    NumberFormatter,
    ScientificFormatter,
    StringFormatter,
    TableColumn,
)

from fiberscope.figures.style import label_text

ROW_HEIGHT, ROWS_IN_VIEW, LONGEST_TEXT = 24, 12, 200
# The columns that are shown, where a table has them, and how their numbers are written.
COLUMNS = {
    "network": ("Network", None),
    "statistic": ("Statistic", None),
    "label": ("Label", None),
    "source": ("Source", None),
    "target": ("Target", None),
    "null": ("Null", None),
    "direction": ("Direction", None),
    "status": ("Result", None),
    "observed": ("Observed", ""),
    "mean": ("Null mean", ""),
    "sd": ("Null sd", ""),
    "ses": ("SES", "+0.00"),
    "p_two_sided": ("p two-sided", ""),
    "q": ("q", ""),
}
_LOOKS = """
:host { font: 400 var(--fs-text, 12.5px) Roboto, system-ui, sans-serif; color: inherit;
  --line: color-mix(in srgb, currentColor 14%, transparent); }
.bk-data-table, .slick-header, .slick-header-columns, .slick-header-column, .slick-row,
.slick-cell { background: none !important; color: inherit !important; font: inherit !important; }
.slick-header, .slick-header-columns, .slick-header-column, .slick-cell {
  border-color: transparent transparent var(--line) !important; border-style: solid !important; }
.slick-header-column { cursor: pointer; font-weight: 700 !important; }
.slick-header-column:hover, .slick-row:hover { background: var(--line) !important; }
"""


def sortable_list(table: pd.DataFrame, name: str) -> DataTable:
    """Return the known columns of a table. Bokeh shows text as text, and never as HTML."""
    data: dict[str, Any] = {}
    columns = []
    for column in (each for each in COLUMNS if each in table):
        (title, layout), values = COLUMNS[column], table[column]
        formatter: Any
        if layout is None:
            data[column] = [label_text(label, LONGEST_TEXT) for label in values]
            formatter = StringFormatter()
        else:
            data[column] = values.to_numpy(float)
            layout = "0,0" if values.dtype.kind in "iu" else layout
            formatter = (
                NumberFormatter(format=layout, nan_format="–")
                if layout
                else ScientificFormatter(precision=4, power_limit_low=-4, nan_format="–")
            )
        is_name = layout is None and column not in ("null", "direction", "status")
        width = 200 if is_name else 95
        columns.append(TableColumn(field=column, title=title, formatter=formatter, width=width))
    return DataTable(
        source=ColumnDataSource(data, syncable=False),
        columns=columns,
        name=name,
        index_position=None,
        selectable=False,
        reorderable=False,
        row_height=ROW_HEIGHT,
        height=ROW_HEIGHT * min(len(table), ROWS_IN_VIEW) + 34,
        sizing_mode="stretch_width",
        min_width=72 * len(columns),
        stylesheets=[_LOOKS],
    )
