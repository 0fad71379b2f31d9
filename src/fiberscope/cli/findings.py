"""The results of null-model tests, as the terminal shows them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fiberscope.cli.output import paragraphs, table

if TYPE_CHECKING:
    from fiberscope.inference import NullComparison, NullResult

SHOWN_CELLS = 10
# They would not fit a terminal; --table and --json have them.
_LEFT_OUT = ("Middle 95%", "p lower", "p upper")


def describe_result(result: NullResult, methods: bool) -> list[str]:
    """Return the blocks of text for one null model."""
    from fiberscope.inference.methods import null_name
    from fiberscope.inference.result import network_line

    network, name = result.network, null_name(result.model)
    return [
        paragraphs(
            f"Null-model test of {network_line(network)}.",
            *network.notes,
            f"Null model {name}: {result.setting}",
        ),
        _summary({name: result}),
        paragraphs(*result.sentences.values()),
        *_cells("Cells", result),
        paragraphs(result.methods) if methods else "",
    ]


def describe_comparison(comparison: NullComparison, methods: bool) -> list[str]:
    """Return the blocks of text for null models side by side."""
    from fiberscope.inference.result import failure_status, network_line

    network, results = comparison.network, comparison.results
    blocks = [
        paragraphs(
            f"Null-model tests of {network_line(network)}.",
            *network.notes,
            *(f"{name}: {result.setting}" for name, result in results.items()),
            *(f"{name}: {failure_status(error)}." for name, error in comparison.failures.items()),
        )
    ]
    if results:
        blocks += [_summary(comparison.outcomes), paragraphs(*comparison.sentences.values())]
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


def _summary(outcomes: dict) -> str:
    from fiberscope.inference.report import summary_rows

    rows = [
        {heading.replace("R̂", "R-hat"): row[heading] for heading in row if heading not in _LEFT_OUT}
        for row in summary_rows(outcomes, titled=False)
    ]
    for position, row in enumerate(rows):
        if position % len(outcomes):
            row["Statistic"] = ""
    return table(rows, names=2 + (len(outcomes) > 1))


def _cells(title: str, result: NullResult) -> list[str]:
    if result.cells is None:
        return []
    blocks = [paragraphs(f"{title}: {result.cells.sentence}")]
    if n_significant := result.cells.n_significant:
        blocks.append(table(result.cells.shown(SHOWN_CELLS), names=2))
    if n_significant > SHOWN_CELLS:
        blocks[-1] += f"\nand {n_significant - SHOWN_CELLS:,} more; --cell-table writes them all."
    return blocks
