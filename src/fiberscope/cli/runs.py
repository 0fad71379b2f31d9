"""A run, as the terminal shows it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fiberscope.text import facts, paragraphs, table

if TYPE_CHECKING:
    from fiberscope.sampling import Run


def describe_run(run: Run) -> list[str]:
    """Return the blocks of text that give a run's settings and its convergence check."""
    from fiberscope.inference.wording import digits_to_resolve, figure, fixed

    rows = [
        {
            "Observable": row.name,
            "Mean": figure(row.mean, digits_to_resolve(row.mean, row.sd)),
            "SD": figure(row.sd, 3),
            "R-hat": fixed(row.rhat, ".3f"),
            "ESS": fixed(row.ess, ",.0f"),
            "Check": "constant" if row.constant else "passes" if row.passes else "FAILS",
        }
        for row in run.convergence.observables
    ]
    return [
        facts(run.facts()),
        paragraphs(*run.model.nodes.notes),
        table(rows),
        paragraphs(run.convergence.sentence),
    ]
