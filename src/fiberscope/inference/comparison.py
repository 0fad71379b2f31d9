"""Several null models side by side, since the law can change the answer."""

from collections.abc import Iterable, Mapping
from typing import Any

from fiberscope.errors import FiberscopeError, InputError, Message, Remedy
from fiberscope.inference.procedure import NullTest, as_network, as_pairs, reading_options
from fiberscope.inference.report import NullResult, Reportable, card, comparison_blocks, page
from fiberscope.inference.result import BareComparison
from fiberscope.inference.statistics import Choices, resolve
from fiberscope.sampling.job import checked_seed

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
        As in `null_test`. They hold for every null model that does not set its own.
        `keep` holds for the named null models "ME" and "W" too.
    nulls : names or mapping, optional
        Some of "ME", "W" and "strengths-only" (all three by default), or a mapping from your own
        names to options of `null_test`, such as {"W, 3 layers": {"family": "W", "layers": 3}}.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = [[9, 3, 0, 0], [2, 8, 1, 0], [0, 0, 7, 2], [0, 1, 2, 9]]
    >>> both = fs.compare_nulls(web, ["h2"], nulls=["ME", "W"], kind="bipartite", seed=1)
    >>> list(both.results)
    ['ME', 'W']
    """
    return NullComparison(plan_nulls(net, statistics, nulls, **options), progress)


def plan_nulls(
    net: Any, statistics: Choices = None, nulls: Nulls = None, **options: Any
) -> dict[str, NullTest]:
    """Check and set up the tests of `compare_nulls`, and start none of them.

    Parameters
    ----------
    net, statistics, nulls, **options
        As in `compare_nulls`.

    Examples
    --------
    >>> import fiberscope as fs
    >>> from fiberscope.inference import plan_nulls
    >>> list(plan_nulls(fs.examples.pollination_web(), ["h2"]))
    ['ME', 'W', 'strengths-only']
    """
    chosen = chosen_nulls(nulls)
    if "keep" in options and not isinstance(nulls, Mapping) and chosen.keys() & {"ME", "W"}:
        held = {"keep": options.pop("keep")}
        chosen = {k: {**own, **held} if k in ("ME", "W") else own for k, own in chosen.items()}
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
    kept = [(options | dict(own)).get("keep") for own in chosen.values()]
    resolved = resolve(statistics, network.kind, "degrees" in str(kept), network)
    options["seed"] = checked_seed(options.get("seed"))
    options["fixed"] = as_pairs(options.get("fixed"), network)
    return {name: NullTest(network, resolved, **{**options, **own}) for name, own in chosen.items()}


def chosen_nulls(nulls: Nulls) -> Mapping[str, Mapping[str, Any]]:
    """Return the options of each null model that `nulls` names."""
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


class NullComparison(BareComparison[NullResult], Reportable):
    """The outcomes of the tests from `plan_nulls`. Any that have not been run are run now.

    Attributes
    ----------
    outcomes : dict
        For each null model, its NullResult or the error that it ended in.
    """

    def __init__(self, tests: Mapping[str, NullTest], progress: bool | None = None) -> None:
        outcomes: dict[str, NullResult | FiberscopeError] = {}
        for name, test in tests.items():
            try:
                ended = test.sampler.snapshot().status == "failed"
                outcomes[name] = test.result() if ended else test.run(progress)
            except FiberscopeError as error:
                outcomes[name] = error.with_traceback(None)
        first = next(iter(tests.values()))
        super().__init__(first.network, first.statistics, first.observed, outcomes)

    def to_html(self, *, title: str | None = None) -> str:
        """Return the report: one page that needs no script and no other file."""
        return page(self.network, self.outcomes, self.sentences, title, self.disagreement)

    def __repr__(self) -> str:
        return "\n\n".join(comparison_blocks(self, with_advice=True))

    def _repr_html_(self) -> str:
        return card(self.network, self.outcomes, self.sentences, self.disagreement)
