"""Display in notebooks: whether this is one, and small HTML cards for objects."""

import sys
from collections.abc import Mapping
from html import escape
from typing import Any

# A note that starts so changes what a result means, and is shown prominently.
WARNING = "WARNING: "


def kernel_shell() -> Any:
    """Return the notebook's IPython shell, or None outside a notebook."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


def facts_card(title: str, facts: Mapping[str, object], *paragraphs: str, table: str = "") -> str:
    """Return a titled list of facts. All text is escaped; `table` is ready-made HTML."""
    rows = "".join(
        f'<tr><th style="text-align:left">{escape(name)}</th>'
        f'<td style="text-align:left">{escape(str(value))}</td></tr>'
        for name, value in facts.items()
    )
    text = "".join(
        ("<p><strong>{}</strong></p>" if each.startswith(WARNING) else "<p>{}</p>").format(
            escape(each)
        )
        for each in paragraphs
    )
    # The classes keep MathJax from typesetting labels that contain dollar signs.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<strong>{escape(title)}</strong><table>{rows}</table>{text}{table}</div>"
    )


def time_left(seconds: float) -> str:
    """Return an estimate in words.

    Examples
    --------
    >>> time_left(0.2), time_left(200)
    ('about 1 s left', 'about 3 min left')
    """
    if seconds < 90:
        return f"about {max(round(seconds), 1)} s left"
    return f"about {round(seconds / 60):,} min left"
