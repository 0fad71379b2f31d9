"""The verdict on a sample, the exact checks and the bridge's record, as cards of markup."""

from markupsafe import Markup

from fiberscope.audit import Audit
from fiberscope.audit.running import LINE_NOTE
from fiberscope.oracle.transitions import why_no_matrices
from fiberscope.ui.components.markup import (
    MARKS,
    badge,
    box,
    heading,
    html,
    join,
    soft,
    table,
    term,
)
from fiberscope.ui.components.palette import chain_colour

TONES = {"agrees": "good", "disagrees": "bad", "too early to tell": "unknown"}


def agreement_card(audit: Audit) -> Markup:
    """Return the verdict on the pool, and on each chain alone."""
    title = term("agreement", "Sample and law")
    if (reading := audit.reading) is None:
        return box(
            "agreement", heading(title, _outcome("too early to tell")), soft("No draws yet.")
        )
    chains = (
        (
            html('<span style="color:{}">◆</span> {}', chain_colour(k), k + 1),
            f"{verdict.distance:.3f}",
            f"{reading.chain_noise_floor:.3f}",
            html("{} {}", _mark(TONES[verdict.outcome]), verdict.outcome),
        )
        for k, verdict in enumerate(reading.chain_verdicts)
    )
    distances = term("total variation", "Distance"), term("noise floor", "Floor")
    head = term("chain", "Chain"), *distances, "Judged alone"
    return box(
        "agreement",
        heading(title, _outcome(reading.verdict.outcome)),
        table(head, chains),
        soft(reading.verdict.reason),
    )


def checks_card(audit: Audit) -> Markup:
    """Return the pass/fail list, or the limit that stands in its way."""
    analysis = audit.analysis
    title = html("Exact checks of the unit {}", term("kernel"))
    if (exact := analysis.transitions) is None:
        is_moot = bool(why_no_matrices(analysis.model))
        standing = badge("neutral", "Do not apply") if is_moot else badge("unknown", "Too large")
        return box("checks", heading(title, standing), soft(analysis.message))
    item = (
        '<li><span class="mark {}" role="img" aria-label="{}">{}</span><span class="term" '
        'tabindex="0" data-help="{}">{}</span></li>'
    )
    items = (
        html(item, *(("good", "passes", "✓") if passed else ("bad", "fails", "✕")), detail, name)
        for name, passed, detail in analysis.checks
    )
    error = max(max(errors) for errors in analysis.residuals.values())
    figures = html(
        "<p>Largest error <b>{:.0e}</b> · {} <b>{:.3g}</b> · smallest {} <b>{}</b></p>",
        error,
        term("spectral gap"),
        exact.spectral_gap,
        term("cap"),
        exact.smallest_cap or "none",
    )
    return box(
        "checks",
        heading(title, badge("good", "Pass") if analysis.passed else badge("bad", "Fail")),
        html('<ul class="conditions">{}</ul>', join(items)),
        soft(analysis.checks[-1].detail),
        figures,
        html("<p><b>{}</b></p>", LINE_NOTE) if audit.job.kernel.name != "unit" else "",
    )


def bridge_card(audit: Audit) -> Markup:
    """Return the predicted and the measured fates of bridge attempts."""
    title = heading(html("{} success", term("bridge", "Bridge")))
    if audit.fiber.model.n_edges is None:
        return box("bridge", title, soft("E is free, so there is no fiber to leave."))
    rows = (
        (fate.capitalize(), *("–" if share is None else f"{share:.2%}" for share in shares))
        for fate, *shares in audit.bridge_shares()
    )
    off = "" if audit.job.kernel.rho else soft("At ρ = 0 no bridge is tried.")
    return box("bridge", title, table(("An attempt…", "Predicted", "Measured"), rows), off)


def _outcome(outcome: str) -> Markup:
    shown = badge(TONES[outcome], outcome.capitalize())
    return html('<span data-verdict="{}">{}</span>', outcome, shown)


def _mark(tone: str) -> Markup:
    return html('<span class="mark {}" aria-hidden="true">{}</span>', tone, MARKS[tone])
