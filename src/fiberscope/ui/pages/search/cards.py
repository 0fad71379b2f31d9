"""What a search has found, as cards of markup."""

import math

from markupsafe import Markup

from fiberscope.optimize import Basin, Findings
from fiberscope.optimize.catalog import MIN_ARRIVALS, SATURATED_LEFTOVER
from fiberscope.oracle import Fiber
from fiberscope.ui.components.markup import (
    badge,
    box,
    compact,
    heading,
    html,
    legend,
    percent,
    soft,
    table,
    term,
)
from fiberscope.ui.plots.search import AttractorKey

LISTED_ATTRACTORS = 6
NOTHING_TO_FIND = ("constant", "forced")
_FROZEN = "R̂ is 0 where the resting walks all have one and the same energy."


def shortfall(found: Findings, fiber: Fiber) -> float:
    """Return how far the lowest energy seen lies above the true minimum."""
    return _excess(found.energy, float(fiber.energies.min()))


def _excess(energy: float, floor: float) -> float:
    """Return a difference of energies, in which rounding counts as 0."""
    return 0.0 if math.isclose(energy, floor, rel_tol=1e-12, abs_tol=1e-9) else energy - floor


def finding_card(found: Findings, fiber: Fiber | None) -> Markup:
    """Return the lowest energy seen, beside the true minimum if the fiber has been listed."""
    title = html("Lowest {} seen", term("energy"))
    if found.best is None:
        return box("finding", heading(title), html('<p class="big">–</p>'))
    # With the true minimum at hand, there is no need to guess whether a better network exists.
    ending = soft(found.sentence if fiber is None else found.reason) if found.stopped else ""
    if found.stopped in NOTHING_TO_FIND:
        return box("finding", heading(title), html('<p class="big">Nothing to find</p>'), ending)
    verdict = truth = html("")
    if fiber is not None:
        gap = shortfall(found, fiber)
        verdict = badge("bad", "Not the minimum") if gap else badge("good", "True minimum")
        truth = html(
            '<p>The {} lists all {:,} tables. The true minimum is <b data-minimum="{}">{:,.4f}</b>'
            "{}.</p>",
            term("oracle"),
            len(fiber),
            *[fiber.energies.min()] * 2,
            f", which is {gap:,.4f} lower" * bool(gap),
        )
    energy = html('<p class="big" data-energy="{0}">{0:,.4f}</p>', found.energy)
    gamma = "" if found.gamma is None else html("<p>With {} = {:.4g}.</p>", term("γ"), found.gamma)
    return box("finding", heading(title, verdict), energy, gamma, truth, ending)


def catalog_card(found: Findings, key: AttractorKey) -> Markup:
    """Return the deepest attractors, and how much may be missing from the list."""
    head = (
        term("attractor", "Name"),
        term("depth", "Depth"),
        term("occupant", "Occupants"),
        term("R̂"),
        term("arrival", "Arrivals"),
    )
    listed = found.attractors[:LISTED_ATTRACTORS]
    count = f"{found.n_attractors:,} found"
    if found.n_attractors > len(listed):
        count = f"the deepest {len(listed)} of {found.n_attractors:,}"
    rows = (_row(basin, listed[0], key) for basin in listed)
    return box(
        "catalog",
        heading("Catalog of attractors", html('<span class="soft">{}</span>', count)),
        html('<div style="white-space:nowrap;overflow-x:auto">{}</div>', table(head, rows)),
        html('<p class="soft">{}</p>', _FROZEN) if any(not b.occupant_rhat for b in listed) else "",
        _leftover(found),
    )


def _row(basin: Basin, deepest: Basin, key: AttractorKey) -> tuple[object, ...]:
    excess = _excess(basin.energy, deepest.energy)
    depth = f"+{compact(excess)}" if excess else "deepest" if basin is deepest else "tied"
    rhat = f"{basin.occupant_rhat:.3f}" if math.isfinite(basin.occupant_rhat) else "∞"
    name = legend([key(basin.label)], "patch")
    return name, depth, basin.occupancy, rhat, f"{basin.arrivals:,}"


def _leftover(found: Findings) -> Markup:
    if found.leftover_mass is None:
        verdict = badge("unknown", "Not known yet")
        reason = f"It needs {MIN_ARRIVALS} arrivals, and there have been {found.arrivals}."
    else:
        word = "saturated" if found.saturated else "not saturated"
        share = percent(found.leftover_mass)
        verdict = badge("good" if found.saturated else "neutral", f"{share}, {word}")
        reason = f"From {found.arrivals:,} arrivals. Saturated is {SATURATED_LEFTOVER:.0%} or less."
    title = heading(term("leftover mass", "Leftover mass"), verdict)
    return html('<div style="margin-top:.7em">{}<div class="soft">{}</div></div>', title, reason)
