"""A scene in words: what is happening, and the acceptance ratio term by term."""

import math

import numpy as np
from markupsafe import Markup

from fiberscope.kernels.narration import Substep
from fiberscope.kernels.settings import UnitKernel
from fiberscope.ui.components.markup import badge, box, compact, heading, html, join, percent, term
from fiberscope.ui.lessons.narrator import Scene, reached
from fiberscope.ui.lessons.step_pictures import COLUMN_NAMES, ROW_NAMES

_TERM = '<div class="factor"><span>{}</span><b data-factor="{}">{}</b><small>{}</small></div>'
_ENDINGS = {
    "stayed": ("neutral", "No departure."),
    "departed": ("neutral", "A bridge leaves the fiber."),
    "away": ("neutral", "Still off the fiber."),
    "returned": ("good", "The bridge has returned."),
    "undone": ("bad", "The cap is reached."),
}


def commentary(scene: Scene, kernel: UnitKernel, target: int) -> tuple[Markup, str]:
    """Return what this beat shows, and its tone."""
    substep, line = scene.substep, "<b>{}</b> {}"
    if substep is None:
        return html("Press Step to see the first proposal."), "unknown"
    if scene.beat == "undone":
        story = "The chain is back where this step began, and that table counts again."
        return html(line, "Undone.", story), "bad" if substep.bridge == "undone" else "neutral"
    if scene.beat == "proposed":
        kind = "A local move."
        if substep.bridge:
            kind = f"A bridge, substep {substep.length} of at most {kernel.cap}."
        return html(line, kind, _proposal(substep)), "neutral"
    edges = np.count_nonzero(reached(substep))
    if substep.bridge is None:
        stays = "The table stays, and counts again."
        tone, story = {
            "accepted": ("good", f"A new table, with the same strengths and {target} edges."),
            "vetoed": ("bad", f"A local move must keep {target} edges. {stays}"),
        }.get(substep.outcome, ("bad", stays))
        return html(line, f"{substep.outcome.capitalize()}.", story), tone
    story = {
        "stayed": "A bridge must leave the fiber with its first move, or the step ends unchanged.",
        "returned": f"There are {target} edges again. Its {substep.length} substeps are one step.",
        "undone": f"There are still {edges} edges, not {target}, so the bridge must be undone.",
    }.get(substep.bridge, f"With {edges} edges instead of {target}, this table is never kept.")
    tone, title = _ENDINGS[substep.bridge]
    return html(line, f"{substep.outcome.capitalize()}. {title}", story), tone


def ratio_card(scene: Scene, kernel: UnitKernel, target: int) -> Markup:
    """Return the three factors that the kernel recorded, their product, and its decision."""
    substep, verdict = scene.substep, badge("unknown", "Undecided")
    ratios, workings, chance = [math.nan] * 3, ["", "", ""], 0.0
    remark = "A move is accepted with this product as its chance, or always if it is 1 or more."
    if substep and scene.beat != "proposed":
        tone = "good" if substep.outcome == "accepted" else "bad"
        verdict = badge(tone, substep.outcome.capitalize())
    if substep and math.isnan(substep.weight_ratio):
        remark = "No ratio is needed: there is no such move."
        if substep.outcome == "vetoed":
            remark = "No ratio is needed: a local move that changes the number of edges is vetoed."
    elif substep:
        ratios = [substep.weight_ratio, substep.proposal_ratio, substep.potential_ratio]
        workings = [_weights(substep), "back ÷ forth", _pull(substep, kernel.lam, target)]
        chance = substep.acceptance
    names = term("weight ratio", "Weight"), term("proposal ratio", "Proposal"), term("λ", "Pull")
    factors = (
        html(_TERM, name, ratio, compact(ratio), working)
        for name, ratio, working in zip(names, ratios, workings, strict=True)
    )
    product = html(_TERM, "Ratio", math.prod(ratios), compact(math.prod(ratios)), "")
    return box(
        "ratio",
        heading("The acceptance ratio", verdict),
        html('<div class="product">{}<i>=</i>{}</div>', join(factors, html("<i>×</i>")), product),
        html(
            '<div class="chance"><span>Chance</span><div class="bar"><i style="width:{:.1%}"></i>'
            '</div><b>{}</b></div><p class="soft">{}</p>',
            chance,
            percent(chance) if substep else "–",
            remark,
        ),
    )


def _proposal(substep: Substep) -> str:
    if substep.corners is None:
        return "No two edges span a rectangle."
    a, b, c, d = substep.corners
    ab, ad, cd, cb = (
        f"{ROW_NAMES[i]}{COLUMN_NAMES[j]}" for i, j in ((a, b), (a, d), (c, d), (c, b))
    )
    now, then = (np.count_nonzero(table) for table in (substep.before, substep.proposed))
    effect = f"keep {now} edges" if now == then else f"turn {now} edges into {then}"
    return f"One event would go from {ab} to {ad}, and one from {cd} to {cb}. That would {effect}."


def _weights(substep: Substep) -> str:
    """Under ME: the counts that give, over the counts that the others would reach."""
    change = substep.proposed - substep.before
    gives, takes = substep.before[change < 0], substep.proposed[change > 0]
    return "({}·{}) ÷ ({}·{})".format(*gives, *takes)


def _pull(substep: Substep, lam: float, target: int) -> str:
    now, then = (abs(np.count_nonzero(t) - target) for t in (substep.before, substep.proposed))
    if now == then:
        return "no further" if now else "on the fiber"
    return f"exp({'−' if then > now else '+'}{lam:g}·{abs(then - now)})"
