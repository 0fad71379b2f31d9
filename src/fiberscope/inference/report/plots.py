"""The figures of results. HoloViews is imported only when one of them is asked for."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from inspect import signature
from itertools import pairwise
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from fiberscope.errors import InputError, listed, quoted
from fiberscope.inference import statistics
from fiberscope.inference.result import BareResult
from fiberscope.inference.study_result import BareStudy

if TYPE_CHECKING:
    import pandas as pd

Results = Mapping[str, BareResult]  # by null model
# Each figure that a result has, by name. Its function takes the options of `plot`.
Gallery = dict[str, Callable[..., Any]]

# These entries have an order of their own, and of the others only so many can be named.
_ALONG_AN_AXIS, _IN_THEIR_ORDER = ("degree",), ("triad",)
MOST_ENTRIES = 100
# What else a matrix can show of each cell, and where its shades change, from the lightest.
SHADINGS = {
    "mean": ("Null mean", (0.1, 0.5, 2, 10, 100)),
    "occupancy": ("Occupancy", (0.05, 0.25, 0.5, 0.75, 0.95)),
    "p_two_sided": ("p two-sided", (0.5, 0.2, 0.05, 0.01)),
}


def gallery_of(results: Results) -> Gallery:
    """Return the figures of one network, under one null model or several."""
    if not results:
        return {}
    first = next(iter(results.values()))
    gallery: Gallery = {"nulls": partial(_distributions, results, list(first.findings))}
    gallery = gallery if first.findings else {}
    gallery |= {figure_name(name): partial(_entries, results, name) for name in first.profiles}
    if first.network.n_edges:
        gallery |= {which: partial(_network, results, which) for which in ("matrix", "web")}
    singles = {figure_name(k): partial(_distributions, results, [k]) for k in first.findings}
    return {**gallery, **singles}


def figure_name(statistic: str) -> str:
    """Return the name of a statistic's own figure. Users may name one like another figure."""
    is_taken = statistic in ("nulls", "matrix", "web", "effects", "spread")
    return f"{statistic} (statistic)" if is_taken else statistic


def gallery_of_study(study: BareStudy) -> Gallery:
    """Return the figures of many networks."""
    table = study.table
    names = table.index[table["ses"].notna()].unique("statistic").tolist()
    if not names:
        return {}
    whole = {"effects": partial(_effects, study, names), "spread": partial(_spread, study, names)}
    return {**whole, **{figure_name(name): partial(_effects, study, [name]) for name in names}}


def choose(gallery: Gallery, which: str | None, options: Mapping[str, Any]) -> Any:
    """Draw one figure of a gallery, by default the first."""
    from fiberscope.figures.panels import ready_to_show

    if not gallery:
        raise InputError("There is nothing to draw, because no test gave an effect or a p-value.")
    which = next(iter(gallery)) if which is None else which
    if not isinstance(which, str) or which not in gallery:
        raise InputError(f"There is no figure {quoted(which)}. Choose from {listed(gallery, 40)}.")
    known = signature(gallery[which]).parameters
    for name in options.keys() - known:
        raise InputError(f"The figure {which!r} has no option {name!r}. It has {listed(known)}.")
    return ready_to_show(gallery[which](**options))


def _distributions(results: Results, names: list[str], width: float | None = None) -> Any:
    from fiberscope.figures.distributions import Distribution, plot_distributions
    from fiberscope.figures.network import in_points

    distributions = []
    for name in names:
        nulls = {null: result.findings[name].null for null, result in results.items()}
        first = next(iter(results.values())).findings[name]
        shown = first.shown()["Observed"]
        distributions.append(Distribution(first.statistic.title, first.observed, shown, nulls))
    return plot_distributions(distributions, in_points(width))


def _network(
    results: Results,
    which: str,
    null: str | None = None,
    modules: Any = None,
    shade: str = "count",
    title: str = "",
    width: float | None = None,
) -> Any:
    from fiberscope.figures.network import draw_network

    if null is not None and null not in results:
        raise InputError(f"{quoted(null)} has no result here. Choose from {listed(results)}.")
    result = results[null or next(iter(results))]
    if modules is True or (modules is None and has_modules(result)):
        modules = statistics.modules(result.network)
    links = result.cells.significant() if result.cells else None
    if shade == "count":
        return draw_network(result.network, which, modules, links, title, width)
    if shade not in SHADINGS or which != "matrix" or result.cells is None:
        raise InputError(
            f"The matrix of a test with cells can be shaded by {listed(('count', *SHADINGS))}, "
            f"but this {which} cannot be shaded by {quoted(shade)}."
        )
    return _shaded_matrix(result, modules, links, shade, title, width)


def _shaded_matrix(
    result: Any, modules: Any, links: Any, shade: str, title: str, width: float | None
) -> Any:
    from fiberscope.figures.matrix import BLOCKS_A_SIDE, Shading, plot_matrix
    from fiberscope.figures.network import in_points
    from fiberscope.figures.scene import Scene, located

    scene, (name, limits) = Scene.of(result.network, modules, links), SHADINGS[shade]
    cells = result.cells.among(
        *(side.strongest(BLOCKS_A_SIDE) for side in (scene.rows, scene.columns))
    )
    if cells.empty:
        raise InputError("No cell between the strongest nodes was tested, so none can be shaded.")
    cells = located(result.network, cells).drop_duplicates(["row", "column"])
    cells["shade"] = np.digitize(cells[shade], limits)
    spans = [f"{min(pair):g}–{max(pair):g}" for pair in pairwise(limits)]
    ends = ("under", "from") if limits[0] < limits[-1] else ("from", "under")
    classes = [f"{ends[0]} {limits[0]:g}", *spans, f"{ends[1]} {limits[-1]:g}"]
    return plot_matrix(scene, title, in_points(width), Shading(name, cells, classes))


def has_modules(result: BareResult) -> bool:
    """Whether modularity was tested. Its modules are then shown."""
    return "modularity" in result.findings


def _entries(results: Results, name: str, width: float | None = None) -> Any:
    import pandas as pd

    from fiberscope.figures.effects import plot_curve, plot_effects
    from fiberscope.figures.network import in_points

    profiles = {null: result.profiles[name] for null, result in results.items()}
    statistic = next(iter(profiles.values())).statistic
    table = pd.concat(
        each.table.reset_index(drop=True)
        .assign(name=list(each.table.index), null=null, statistic=statistic.title)
        .reset_index(names="key")
        for null, each in profiles.items()
    ).reset_index(drop=True)
    is_numeric = len(table) and all(isinstance(label, Real) for label in table["name"])
    if statistic.entry in _ALONG_AN_AXIS and is_numeric:
        return plot_curve(table, statistic.entry, in_points(width))
    keys = table.dropna(subset="ses").sort_values("q", kind="stable")["key"].unique()
    note = ""
    if keys.size > MOST_ENTRIES:
        rank = table.assign(size=-table["ses"].abs()).sort_values(["q", "size"])["key"].unique()
        note, keys = f"the {MOST_ENTRIES} most unusual of {keys.size:,}", rank[:MOST_ENTRIES]
    if keys.size and statistic.entry not in _IN_THEIR_ORDER:
        table = table[table["key"].isin(keys)]
    is_sorted = statistic.entry not in _IN_THEIR_ORDER
    return plot_effects(table, note, in_points(width), is_sorted)


def _tidy(study: BareStudy, names: list[str]) -> pd.DataFrame:
    table = study.table.reset_index()
    table = table[table["statistic"].isin(names) & (table["n"] > 0)]
    table = table.sort_values("statistic", key=lambda each: each.map(names.index), kind="stable")
    return table.assign(
        key=table["network"].factorize()[0],
        name=table["network"],
        null=table["null"] if study.nulls else "",
        statistic=[study.statistics[name].title for name in table["statistic"]],
    )


def _effects(study: BareStudy, names: list[str], width: float | None = None) -> Any:
    from fiberscope.figures.effects import plot_effects
    from fiberscope.figures.network import in_points

    return plot_effects(_tidy(study, names), "", in_points(width))


def _spread(study: BareStudy, names: list[str], width: float | None = None) -> Any:
    from fiberscope.figures.effects import plot_spread
    from fiberscope.figures.network import in_points

    return plot_spread(_tidy(study, names), in_points(width))
