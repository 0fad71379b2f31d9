"""Several null models side by side, since the law can change the answer."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fiberscope.errors import FiberscopeError, InputError, Message, Remedy
from fiberscope.inference.findings import COLUMNS
from fiberscope.inference.procedure import NullTest, as_network, as_pairs, reading_options
from fiberscope.inference.result import NullResult, failure_status
from fiberscope.inference.saving import Reportable
from fiberscope.inference.statistics import Choices, resolve
from fiberscope.inference.wording import in_words
from fiberscope.sampling.job import checked_seed

if TYPE_CHECKING:
    import pandas as pd

NULLS: dict[str, dict[str, Any]] = {
    "ME": {"family": "ME", "keep": ("strengths", "edges")},
    "W": {"family": "W", "keep": ("strengths", "edges")},
    "strengths-only": {"family": "ME", "keep": ("strengths",)},
}
Nulls = str | Iterable[str] | Mapping[str, Mapping[str, Any]] | None


def compare_nulls(
    net: Any,
    statistics: Choices = None,
    nulls: Nulls = None,
    *,
    progress: bool | None = None,
    **options: Any,
) -> NullComparison:
    """Test a network against several null models. One that fails does not cost the others.

    Parameters
    ----------
    net, statistics, progress, **options
        As in `null_test`. They hold for every null model.
    nulls : names or mapping, optional
        Some of "ME", "W" and "strengths-only" (all three by default), or a mapping from your own
        names to options of `null_test`, such as {"W, 3 layers": {"family": "W", "layers": 3}}.
    """
    return NullComparison(plan_nulls(net, statistics, nulls, **options), progress)


def plan_nulls(
    net: Any, statistics: Choices = None, nulls: Nulls = None, **options: Any
) -> dict[str, NullTest]:
    """Check and set up the tests of `compare_nulls`, and start none of them."""
    chosen = _chosen_nulls(nulls)
    for name in options:
        if all(name in own for own in chosen.values()):
            raise InputError(
                f"{name}= would have no effect, because each null model sets its own. Choose them "
                "with nulls=, as in nulls={'W': {'family': 'W', 'keep': ('strengths',)}}."
            )
    for file in ("stream", "checkpoint"):
        if options.get(file) is not None and len(chosen) > 1:
            raise InputError(
                f"One {file} file cannot hold several runs. Give each its own, in nulls=."
            )
    reading = {name: options.pop(name) for name in reading_options() & options.keys()}
    network = as_network(net, reading)
    resolved = resolve(statistics, network.kind)
    options["seed"] = checked_seed(options.get("seed"))
    options["fixed"] = as_pairs(options.get("fixed"), network)
    return {name: NullTest(network, resolved, **{**options, **own}) for name, own in chosen.items()}


def _chosen_nulls(nulls: Nulls) -> Mapping[str, Mapping[str, Any]]:
    if nulls is None:
        return NULLS
    own_names = Remedy(", or map your own names to options of null_test", nulls={})
    advice = Message(f"Choose from {', '.join(NULLS)}", own_names, ".")
    if isinstance(nulls, Mapping):
        chosen = {str(name): own for name, own in nulls.items()}
        for name, own in chosen.items():
            if not isinstance(own, Mapping) or own.keys() & reading_options():
                raise InputError(f"The null model {name!r} cannot be {own!r}. ", advice)
    else:
        known = {name.casefold(): name for name in NULLS} | {"strengths": "strengths-only"}
        is_list = isinstance(nulls, Iterable) and not isinstance(nulls, str)
        chosen = {}
        for spelling in nulls if is_list else str(nulls).split(","):
            if not (preset := known.get(str(spelling).strip().casefold())):
                raise InputError(f"There is no null model {spelling!r}. ", advice)
            chosen[preset] = NULLS[preset]
    if not chosen:
        raise InputError("No null model was chosen. ", advice)
    return chosen


class NullComparison(Reportable):
    """The outcomes of the tests from `plan_nulls`. Any that have not been run are run now.

    Attributes
    ----------
    outcomes : dict
        For each null model, its NullResult or the error that it ended in.
    """

    def __init__(self, tests: Mapping[str, NullTest], progress: bool | None = None) -> None:
        first = next(iter(tests.values()))
        self.network, self.statistics = first.network, first.statistics
        self._observed = first.observed
        self.outcomes: dict[str, NullResult | FiberscopeError] = {}
        for name, test in tests.items():
            try:
                ended = test.sampler.snapshot().status == "failed"
                self.outcomes[name] = test.result() if ended else test.run(progress)
            except FiberscopeError as error:
                self.outcomes[name] = error.with_traceback(None)

    @property
    def results(self) -> dict[str, NullResult]:
        """The null models that converged."""
        return {name: each for name, each in self.outcomes.items() if isinstance(each, NullResult)}

    @property
    def failures(self) -> dict[str, FiberscopeError]:
        """The null models that did not, each with the reason and advice."""
        return {name: each for name, each in self.outcomes.items() if isinstance(each, Exception)}

    @cached_property
    def table(self) -> pd.DataFrame:
        """The columns of `NullResult.table`, by statistic and null model."""
        import pandas as pd

        rows = {
            (statistic, null): outcome.findings[statistic].row()
            if isinstance(outcome, NullResult)
            else {"observed": observed, "n": 0, "status": failure_status(outcome)}
            for statistic, observed in self._observed.items()
            for null, outcome in self.outcomes.items()
        }
        index = pd.MultiIndex.from_tuples(rows, names=["statistic", "null"])
        return pd.DataFrame(list(rows.values()), index, list(COLUMNS))

    @property
    def sentences(self) -> dict[str, str]:
        """For each statistic, whether the null models agree, and on what."""
        return {name: self._sentence(name) for name in self.statistics}

    def _sentence(self, name: str) -> str:
        statistic = self.statistics[name]
        claims = {
            "higher": f"the network is {statistic.higher} than expected",
            "lower": f"the network is {statistic.lower} than expected",
            "consistent": "there is no significant difference",
            "constant": "it is constant",
            "undefined": "it is undefined",
        }
        nulls_by_status: dict[str, list[str]] = {}
        for null, result in self.results.items():
            nulls_by_status.setdefault(result.findings[name].status, []).append(null)
        parts = [
            f"under {in_words(nulls)}, {claims[status]}"
            for status, nulls in nulls_by_status.items()
        ]
        verdict = " depends on the null model" if len(parts) > 1 else ""
        if self.failures:
            parts.append(f"{in_words(self.failures)} gave no result")
        return f"{statistic.title}{verdict}: {'; '.join(parts)}."

    def to_html(self, *, title: str | None = None) -> str:
        """Return the report: one page that needs no script and no other file."""
        from fiberscope.inference.report import page

        return page(self.network, self.outcomes, self.sentences, title)

    def to_dict(self) -> dict[str, Any]:
        """Return each null model's result, or why there is none, for strict JSON."""
        nulls = {
            name: outcome.to_dict()
            if isinstance(outcome, NullResult)
            else {"converged": False, "error": str(outcome)}
            for name, outcome in self.outcomes.items()
        }
        return {"nulls": nulls, "sentences": self.sentences}

    def __repr__(self) -> str:
        from fiberscope.inference.printing import comparison_blocks

        return "\n\n".join(comparison_blocks(self, with_advice=True))

    def _repr_html_(self) -> str:
        from fiberscope.inference.report import card

        return card(self.network, self.outcomes, self.sentences)
