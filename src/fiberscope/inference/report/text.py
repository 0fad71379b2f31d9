"""Results as plain text, for `print` and for the command line."""

from fiberscope.display import WARNING
from fiberscope.inference.methods import null_name
from fiberscope.inference.report.markup import Outcomes, summary_rows
from fiberscope.inference.result import BareComparison, BareResult, failure_status, network_line
from fiberscope.model import Network
from fiberscope.text import paragraphs, table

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
        ),
        _summary({name: result}),
        paragraphs(*result.sentences.values()),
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
        ),
    ]
    if results:
        blocks += [_summary(comparison.outcomes), paragraphs(*comparison.sentences.values())]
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
