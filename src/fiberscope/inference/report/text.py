"""Results as plain text, for `print` and for the command line."""

from collections.abc import Mapping

from fiberscope.display import WARNING
from fiberscope.inference.methods import null_name
from fiberscope.inference.report.markup import Outcomes, null_notes, summary_rows
from fiberscope.inference.result import BareComparison, BareResult, failure_status, network_line
from fiberscope.model import Network
from fiberscope.text import paragraphs, table

SHOWN_ENTRIES = 10
# They would not fit a terminal.
_LEFT_OUT = ("Middle 95%", "p lower", "p upper")


def result_blocks(result: BareResult) -> list[str]:
    """Return the setting, the table and the sentences of one null model."""
    network, name = result.network, null_name(result.model)
    return [
        *_warnings(network),
        paragraphs(
            f"Null-model test of {network_line(network)}.",
            *_plain_notes(network),
            f"Null model {name}: {result.setting}",
            *null_notes({name: result}),
        ),
        *([_summary({name: result})] if result.findings else []),
        paragraphs(*result.sentences.values()),
        *_entries({name: result}),
    ]


def comparison_blocks(comparison: BareComparison, with_advice: bool) -> list[str]:
    """Return the same for null models side by side, with or without advice on those that failed."""
    network, results = comparison.network, comparison.results
    failures = (
        f"{name}: {error}" if with_advice else f"{name}: {failure_status(error)}."
        for name, error in comparison.failures.items()
    )
    blocks = [
        *_warnings(network),
        paragraphs(
            f"Null-model tests of {network_line(network)}.",
            *_plain_notes(network),
            *(f"{name}: {result.setting}" for name, result in results.items()),
            *failures,
            *null_notes(results),
        ),
    ]
    if results:
        blocks += [_summary(comparison.outcomes), paragraphs(*comparison.sentences.values())]
        blocks += [paragraphs(comparison.disagreement or ""), *_entries(results)]
    return [block for block in blocks if block]


def _entries(results: Mapping[str, BareResult]) -> list[str]:
    """Return the most significant entries of each statistic that has several."""
    blocks = []
    for null, result in results.items():
        for profile in result.profiles.values():
            if rows := profile.shown(SHOWN_ENTRIES):
                title = profile.statistic.title + f" under {null}" * (len(results) > 1)
                rest = profile.n_significant - len(rows)
                more = f"\nand {rest:,} more significant ones." * (rest > 0)
                blocks.append(f"{paragraphs(f'{title}:')}\n{table(rows, names=2)}{more}")
    return blocks


def _warnings(network: Network) -> list[str]:
    return [paragraphs(note) for note in network.notes if note.startswith(WARNING)]


def _plain_notes(network: Network) -> list[str]:
    return [note for note in network.notes if not note.startswith(WARNING)]


def _summary(outcomes: Outcomes) -> str:
    rows = [
        {heading.replace("R̂", "R-hat"): row[heading] for heading in row if heading not in _LEFT_OUT}
        for row in summary_rows(outcomes, titled=False)
    ]
    for position, row in enumerate(rows):
        if position % len(outcomes):
            row["Statistic"] = ""
    return table(rows, names=2 + (len(outcomes) > 1))
