"""The further tables of a result, a comparison or a study, each as one tidy sheet."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from fiberscope.inference import statistics
from fiberscope.inference.result import BareResult
from fiberscope.inference.study_result import stacked

if TYPE_CHECKING:
    import pandas as pd


def _entries(result: BareResult) -> pd.DataFrame | None:
    tables = []
    for name, table in result.tables.items():
        flat = table.set_axis(table.index.to_flat_index()).rename_axis("label")
        tables.append(({"statistic": name}, flat))
    return stacked(tables) if tables else None


def _modules(result: BareResult) -> pd.DataFrame:
    return statistics.modules(result.network)


def _backbone(result: BareResult) -> pd.DataFrame | None:
    return result.cells.backbone().to_edge_list() if result.cells else None


SHEETS: dict[str, Callable[[Any], pd.DataFrame | None]] = {
    "cells": lambda result: result.cells and result.cells.table,
    "links": lambda result: result.cells and result.cells.significant(),
    "backbone": _backbone,
    "entries": _entries,
    "modules": _modules,
}
