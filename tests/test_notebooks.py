"""The notebooks run from top to bottom."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
# Each notebook ends with a live view. This stops it, and leaves the next notebook no names.
CLEAR = "_.close()\n%reset -f"


def code_cells(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def test_the_notebooks_are_stored_without_outputs():
    assert NOTEBOOKS
    for path in NOTEBOOKS:
        assert not any(cell.outputs or cell.execution_count for cell in code_cells(path)), path.name


@pytest.mark.slow
def test_the_notebooks_run(tmp_path):
    """They share one kernel, because importing the plotting libraries is most of their cost."""
    texts = [text for path in NOTEBOOKS for text in [*(c.source for c in code_cells(path)), CLEAR]]
    cells = list(map(nbformat.v4.new_code_cell, texts))
    joined = nbformat.v4.new_notebook(cells=cells)
    NotebookClient(joined, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    assert all(cell.execution_count for cell in cells)
    printed = "".join(output.get("text", "") for cell in cells for output in cell.outputs)
    assert "Warning" not in printed
