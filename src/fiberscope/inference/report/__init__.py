"""Results as text, HTML and files. Each `Bare` result gains its displays and `save` here."""

from fiberscope.inference.report.markup import card, page, summary_rows
from fiberscope.inference.report.results import CellTest, NullResult, Reportable
from fiberscope.inference.report.study import Study
from fiberscope.inference.report.text import comparison_blocks, result_blocks

__all__ = [
    "CellTest",
    "NullResult",
    "Reportable",
    "Study",
    "card",
    "comparison_blocks",
    "page",
    "result_blocks",
    "summary_rows",
]
