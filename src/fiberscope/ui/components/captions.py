"""The lines of text that say what a view is sampling, and how far it has come."""

from markupsafe import Markup

from fiberscope.model import Model
from fiberscope.sampling import Snapshot
from fiberscope.ui.app.intake import Pairs
from fiberscope.ui.app.sources import Source
from fiberscope.ui.components.markup import compact, html, term

_CAPTION = '<b>{}</b> · {}<div class="soft">{}</div>'


def model_caption(source: Source, model: Model, remark: str = "") -> Markup:
    """Return a model's name and defining facts, and the notes on how it was read."""
    facts = model.facts()
    parts = ["{Kind}, {Shape}".format(**facts)]
    parts += ["any number of edges" if model.n_edges is None else f"{facts['Edges']} edges"]
    parts += ["degrees held"] * model.constraints.holds_degrees
    parts += [f"total {facts['Total']}", facts["Law"]]
    parts += [model.loop_rule] * model.topology.is_one_mode
    parts += [f"pairs: {facts['Pairs']}"] if "Pairs" in facts else []
    if model.costs:
        parts.append(f"{model.costs}, with γ fitted" if model.needs_gamma else facts["Cost"])
    return html(_CAPTION, source.title, " · ".join(parts), " ".join((remark, *source.notes)))


def network_caption(source: Source, pairs: Pairs | None) -> Markup:
    """Return the same for an observed network, which a test sets against several models."""
    facts = "{Kind}, {Shape} · {Edges} edges · total {Total}".format(**source.data.facts())
    held = f" · {len(pairs.triples):,} forbidden or fixed" if pairs else ""
    return html(_CAPTION, source.title, facts + held, " ".join(source.notes))


def progress_line(snapshot: Snapshot) -> Markup:
    """Return the steps and draws of each chain."""
    steps = html(
        '<b data-steps="{}">{}</b> {}',
        snapshot.steps,
        compact(snapshot.steps),
        term("step", "steps"),
    )
    if snapshot.phase == "warm-up":
        line = html("{} per chain, all {}", steps, term("warm-up"))
    else:
        line = html("{} and <b>{:,}</b> {} per chain", steps, snapshot.draws, term("draw", "draws"))
    if snapshot.gamma is None:
        return line
    return html('{} · {} = <b data-gamma="{}">{:.3g}</b>', line, term("γ"), *[snapshot.gamma] * 2)
