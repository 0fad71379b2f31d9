"""The paragraph that says how a study was made, ready for a paper."""

import re
from collections.abc import Sequence

from fiberscope.inference.methods import describe_null
from fiberscope.inference.result import BareResult
from fiberscope.inference.wording import counted


def describe_study(results: Sequence[BareResult], n_networks: int, n_failed: int) -> str:
    """Return what holds for all the networks, and the range of what was tuned for each."""
    if not results:
        return f"None of the {counted(n_networks, 'network')} gave a result."
    runs = [result.run for result in results]
    # Each network has its own numbers of edges and of fixed pairs, which stand in brackets.
    general = (re.sub(r" \([^()]*\)", "", describe_null(result.model)) for result in results)
    run, nulls = runs[0], dict.fromkeys(general)
    sentences = [
        f"Each of {counted(n_networks, 'network')} was compared with {run.chains * run.draws:,} "
        f"random networks drawn by Markov chain Monte Carlo with fiberscope {run.version} (seed "
        f"{run.seed}).",
        *nulls,
        *dict.fromkeys(result.assumption for result in results),
        f"Each of {run.chains} chains of the {run.kernel.name} kernel gave "
        f"{counted(run.draws, 'draw')}, {_span([each.thin for each in runs])} steps apart, after "
        f"{_span([each.warmup for each in runs])} steps of warm-up.",
        *_shared_ending(results),
        "For each statistic, the two-sided p-values were also adjusted over the networks by the "
        "method of Benjamini and Hochberg (1995).",
    ]
    if n_failed:
        sentences.append(
            f"For {counted(n_failed, 'network')} a test could not be made or did not converge, and "
            "no p-value is given for it."
        )
    return " ".join(sentences)


def _span(values: list[int]) -> str:
    low, high = min(values), max(values)
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def _shared_ending(results: Sequence[BareResult]) -> list[str]:
    """Return what every test's own paragraph says after its warm-up: its checks and p-values."""
    endings = [
        result.methods.partition("of warm-up. ")[2].replace(result.run.convergence.sentence, "")
        for result in results
    ]
    sentences = re.split(r"(?<=\.)\s+(?=[A-Z])", endings[0])
    return [each for each in sentences if all(each in ending for ending in endings)]
