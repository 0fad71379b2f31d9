"""Turning what a user asks for into named statistics."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import Any

from fiberscope.errors import InputError
from fiberscope.inference.statistics.paths import MOST_NODES_AT_ONCE
from fiberscope.inference.statistics.registry import ANY_KIND, REGISTRY, Statistic, available
from fiberscope.model import Network
from fiberscope.model.topology import checked_kind

Choice = str | Callable[[Network], Any]
Choices = Choice | Iterable[Choice] | Mapping[str, Choice] | None

DEFAULTS = {
    "bipartite": ("wnodf", "nodf", "h2", "generality", "vulnerability", "niche_overlap"),
    "directed": (
        "weighted_reciprocity",
        "reciprocity",
        "weighted_clustering",
        "disparity",
        "assortativity",
        "mutual_information",
    ),
    "undirected": (
        "weighted_clustering",
        "clustering",
        "rich_club",
        "assortativity",
        "disparity",
        "efficiency",
    ),
}
# In a table of zeros and ones the strengths are the degrees, and they settle most of the above.
_FOR_ZEROS_AND_ONES = {
    "bipartite": ("nodf", "c_score", "niche_overlap", "assortativity"),
    "directed": ("reciprocity", "clustering", "assortativity"),
    "undirected": ("clustering", "assortativity", "efficiency"),
}

# Titles are spellings too. Case, spaces and punctuation never matter.
_OTHER_SPELLINGS = {
    "wnodf": ("nestedness", "weighted nestedness"),
    "nodf": ("binary NODF",),
    "h2": ("H2 prime", "H2fun", "specialisation", "specialization"),
    "entropy": ("H", "Shannon", "Shannon entropy", "Shannon diversity"),
    "mutual_information": ("MI", "mutual info"),
    "niche_overlap": ("niche overlap columns", "niche overlap HL", "Horn"),
    "niche_overlap_rows": ("niche overlap LL",),
    "disparity": ("disparity out", "out-disparity", "Y2"),
    "d_prime": ("d′", "dfun", "d prime columns"),
    "d_prime_rows": ("d′ rows",),
    "c_score": ("checkerboard score", "C-score columns"),
    "modularity": ("Q", "Barber modularity", "computeModules"),
    "degree": ("degrees", "degree columns"),
    "triad_census": ("triads", "motifs"),
    "reciprocity": ("binary reciprocity",),
    "clustering": ("binary clustering",),
    "rich_club": ("weighted rich club",),
}


def defaults(kind: str, holds_degrees: bool = False, network: Network | None = None) -> list[str]:
    """Return the statistics of a test that names none. The null model holds none of them fixed.

    Parameters
    ----------
    kind : {"bipartite", "directed", "undirected"}
    holds_degrees : bool
        Whether the null model keeps the degrees.
    network : Network, optional
        The network under test. A table of zeros and ones has other defaults, and a large one
        leaves out `efficiency`.

    Examples
    --------
    >>> import fiberscope as fs
    >>> list(fs.statistics.defaults("bipartite"))
    ['wnodf', 'nodf', 'h2', 'generality', 'vulnerability', 'niche_overlap']
    """
    names = list(DEFAULTS[kind])
    if holds_degrees and kind == "bipartite":
        names.append("c_score")  # the classic question to ask with the degrees held
    if network and network.total == network.n_edges > 0:
        names = list(_FOR_ZEROS_AND_ONES[kind])
    is_large = network is not None and network.shape[0] > MOST_NODES_AT_ONCE
    return [name for name in names if not (is_large and name == "efficiency")]


def resolve(
    statistics: Choices, kind: str, holds_degrees: bool = False, network: Network | None = None
) -> dict[str, Statistic]:
    """Return the chosen statistics under distinct names, in the order given.

    Parameters
    ----------
    statistics : str, callable, iterable or mapping, or None
        Names of built-in statistics, functions of a `Network`, or a mapping from your own names to
        either. One string may hold several names, with commas. None gives the kind's defaults.
    kind : {"directed", "bipartite", "undirected"}
    holds_degrees, network
        What is known of the test, for `defaults`.

    Examples
    --------
    >>> list(resolve(["Weighted NODF", lambda net: net.n_edges, lambda net: 0], "bipartite"))
    ['wnodf', 'statistic', 'statistic_2']
    """
    kind = checked_kind(kind)
    if statistics is None:
        statistics = defaults(kind, holds_degrees, network)
    if isinstance(statistics, str):
        statistics = [name for name in statistics.split(",") if name.strip()]
    if isinstance(statistics, Mapping):
        found = [_statistic(choice, kind, str(name)) for name, choice in statistics.items()]
    elif isinstance(statistics, Iterable) and not callable(statistics):
        found = [_statistic(choice, kind) for choice in statistics]
        if isinstance(statistics, set | frozenset):  # its own order changes from run to run
            found.sort(key=lambda statistic: statistic.name)
    else:
        found = [_statistic(statistics, kind)]
    if not found:
        raise InputError(f"No statistic was chosen. Choose from {', '.join(available(kind))}.")

    chosen: dict[str, Statistic] = {}
    for statistic in found:
        name, copy = statistic.name, 1
        while name in chosen:
            copy += 1
            name = f"{statistic.name}_{copy}"
        if copy > 1:
            statistic = _custom(statistic.function, name) if _is_custom(statistic) else statistic
        chosen[name] = statistic if name == statistic.name else replace(statistic, name=name)
    return chosen


def _statistic(choice: object, kind: str, name: str | None = None) -> Statistic:
    if isinstance(choice, str):
        statistic = _by_name(choice, kind)
    elif isinstance(choice, Statistic):
        statistic = choice
    elif callable(choice):
        statistic = _by_function(choice) or _custom(choice, name)
        _require_one_argument(choice, statistic.name)
    else:
        raise InputError(
            f"A statistic is a name or a function of a Network, but a {type(choice).__name__} was "
            "given. Pass the function itself, without calling it."
        )
    statistic.require_kind(kind)
    return statistic if name is None else replace(statistic, name=name)


def _plain(spelling: str) -> str:
    return re.sub(r"[\W_]", "", spelling.casefold())


def _by_name(spelling: str, kind: str) -> Statistic:
    known = {
        _plain(other): statistic
        for name, statistic in REGISTRY.items()
        for other in (name, statistic.title, *_OTHER_SPELLINGS.get(name, ()))
    }
    if _plain(spelling) in known:
        return known[_plain(spelling)]
    # Below this likeness, words match by their endings alone, as "centrality" and "generality" do.
    near = [known[each] for each in get_close_matches(_plain(spelling), known, cutoff=0.82)]
    close = dict.fromkeys(each.name for each in near if kind in each.kinds)
    hint = f" Did you mean {' or '.join(map(repr, close))}?" if close else ""
    raise InputError(
        f"There is no statistic {spelling!r}.{hint} For {kind} networks choose from "
        f"{', '.join(available(kind))}; in Python, any function of a Network works too."
    )


def _by_function(function: Callable[..., Any]) -> Statistic | None:
    """Recognise a built-in function, also when `functools.partial` has set its options."""
    for statistic in REGISTRY.values():
        if function is statistic.function:
            return statistic
        if isinstance(function, partial) and function.func is statistic.function:
            options = ", ".join(f"{key}={value}" for key, value in function.keywords.items())
            title = f"{statistic.title} ({options})" if options else statistic.title
            return replace(statistic, function=function, title=title)
    return None


_CUSTOM_MEANING = "A function of the network, given by the user."


def _custom(function: Callable[..., Any], name: str | None) -> Statistic:
    if name is None:
        inner = function.func if isinstance(function, partial) else function
        name = getattr(inner, "__name__", type(inner).__name__).replace("<lambda>", "statistic")
    words = f"higher in {name}", f"lower in {name}"
    return Statistic(name, function, name, ANY_KIND, _CUSTOM_MEANING, *words)


def _is_custom(statistic: Statistic) -> bool:
    return statistic.meaning == _CUSTOM_MEANING


def _require_one_argument(function: Callable[..., Any], name: str) -> None:
    call = function if isinstance(function, partial) else partial(function)
    # A user's decorator may change the arguments; ours does not.
    is_builtin = _by_function(function) is not None
    try:
        inspect.signature(call.func, follow_wrapped=is_builtin).bind(
            *call.args, None, **call.keywords
        )
    except TypeError as error:
        raise InputError(
            f"The statistic {name!r} cannot be called with a network alone: {error}. Set its other "
            "arguments with functools.partial or a lambda."
        ) from None
    except ValueError:
        pass  # some compiled functions publish no signature
