"""The results of null-model tests, as the terminal shows them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fiberscope.text import paragraphs, table

if TYPE_CHECKING:
    from fiberscope.inference import NullComparison, NullResult

SHOWN_CELLS = 10


def describe_result(result: NullResult, methods: bool) -> list[str]:
    """Return the blocks of text for one null model."""
    from fiberscope.inference.report import result_blocks

    blocks = [*result_blocks(result), *_cells("Cells", result)]
    return blocks + [paragraphs(result.methods)] * methods


def describe_comparison(comparison: NullComparison, methods: bool) -> list[str]:
    """Return the blocks of text for null models side by side."""
    from fiberscope.inference.report import comparison_blocks

    blocks, results = comparison_blocks(comparison, with_advice=False), comparison.results
    for name, result in results.items():
        blocks += _cells(f"Cells under {name}", result)
    return blocks + [paragraphs(result.methods) for result in results.values() if methods]


def describe_statistics() -> list[str]:
    """Return a table of the built-in statistics for each kind of network."""
    from fiberscope.inference.statistics import DEFAULTS, available

    return [
        table(
            [
                {
                    f"For {kind} networks": name,
                    "Default": "yes" * (name in defaults),
                    "Meaning": statistic.meaning,
                }
                for name, statistic in available(kind).items()
            ],
            names=3,
        )
        for kind, defaults in DEFAULTS.items()
    ]


def _cells(title: str, result: NullResult) -> list[str]:
    if result.cells is None:
        return []
    blocks = [paragraphs(f"{title}: {result.cells.sentence}")]
    if n_significant := result.cells.n_significant:
        blocks.append(table(result.cells.shown(SHOWN_CELLS), names=2))
    if n_significant > SHOWN_CELLS:
        blocks[-1] += f"\nand {n_significant - SHOWN_CELLS:,} more; --cell-table writes them all."
    return blocks
