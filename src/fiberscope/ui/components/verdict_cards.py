"""The convergence check and the two verdicts, as cards of markup."""

import math

from markupsafe import Markup

from fiberscope.diagnostics.convergence import Convergence, Diagnosis
from fiberscope.diagnostics.verdicts import Verdict, Verdicts
from fiberscope.ui.components.glossary import OBSERVABLE_TERMS
from fiberscope.ui.components.markup import MARKS, badge, box, heading, html, join, table, term

_STANDING = {
    True: ("good", "Converged"),
    False: ("bad", "Not converged"),
    None: ("unknown", "Not judged yet"),
}


def stack(*cards: Markup) -> Markup:
    """Return cards one above another, or side by side where there is room."""
    return html('<div class="stack">{}</div>', join(cards))


def convergence_card(check: Convergence, title: str = "Convergence") -> Markup:
    """Return the check's finding, with R̂ and ESS of each observable."""
    head = (term("observable", "Observable"), term("R̂"), term("ESS"), "")
    rows = (_diagnosis_row(row, check.converged is not None) for row in check.observables)
    return box(
        title.lower(),
        heading(term("convergence", title), badge(*_STANDING[check.converged])),
        table(head, rows) if check.observables else "",
        html('<p class="soft">{}</p>', _in_the_apps_terms(check.sentence)),
    )


def verdict_cards(verdicts: Verdicts | None) -> Markup:
    """Return the cards for dominance and collapse."""
    if verdicts is not None:
        return verdict_card(verdicts.dominance) + verdict_card(verdicts.collapse)
    waiting = "The chains have not reported yet."
    titles = ("Dominance", "Collapse")
    return join(verdict_card(Verdict(t, None, math.inf, (), "unknown", waiting)) for t in titles)


def verdict_card(verdict: Verdict) -> Markup:
    """Return one verdict with its R̂, its conditions and its sentence."""
    name, answer = verdict.title.lower(), verdict.answer
    conditions = (
        html("<li>{}{}</li>", _mark(met, verdict.holds is not None), text)
        for text, met in verdict.conditions
    )
    return box(
        name,
        heading(term(name, verdict.title), badge(verdict.tone, answer[0].upper() + answer[1:])),
        html('<ul class="conditions">{}</ul>', join(conditions)),
        html('<p class="soft">{}</p>', verdict.sentence),
    )


def _mark(met: bool, is_judged: bool = True) -> Markup:
    tone, word = ("good", "met") if met else ("bad", "not met")
    if not is_judged:
        tone, word = "unknown", "not known yet"
    return html(
        '<span class="mark {}" role="img" aria-label="{}">{}</span>', tone, word, MARKS[tone]
    )


def _diagnosis_row(row: Diagnosis, judged: bool) -> tuple[object, ...]:
    name = term(OBSERVABLE_TERMS[row.name]) if row.name in OBSERVABLE_TERMS else row.name
    if row.constant:
        return name, "constant", "–", ""
    rhat = f"{row.rhat:.3f}" if math.isfinite(row.rhat) else "∞"
    return name, rhat, f"{row.ess:,.0f}", _mark(row.passes) if judged else ""


def _in_the_apps_terms(sentence: str) -> str:
    for name, shown in OBSERVABLE_TERMS.items():
        sentence = sentence.replace(f" {name} ", f" {shown} ")
    return sentence
