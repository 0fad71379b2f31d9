"""Node labels, and what they say about the kind of a network."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Literal

import numpy as np

from fiberscope.errors import InputError
from fiberscope.limits import MAX_NODES, require_at_most

Kind = Literal["directed", "bipartite"]
Labels = tuple[Hashable, ...]

UNDIRECTED_ADVICE = (
    "Only directed and bipartite networks are modelled, and a directed null model would break the "
    "symmetry of an undirected one. If the two directions really are separate counts, say so with "
    "kind='directed' (--kind directed)."
)


def checked_kind(kind: object) -> Kind:
    """Return a user's `kind`, or refuse it."""
    if kind == "directed":
        return "directed"
    if kind == "bipartite":
        return "bipartite"
    if kind == "undirected":
        raise InputError(f"Undirected networks are not supported. {UNDIRECTED_ADVICE}")
    raise InputError(f"kind must be 'directed' or 'bipartite', not {kind!r}.")


def checked_labels(labels: Iterable[Hashable] | None, size: int, side: str) -> Labels:
    """Return distinct labels as plain Python values; positions stand in for missing ones."""
    require_at_most(size, MAX_NODES, f"{side}s", "Merge or leave out some nodes.")
    if labels is None:
        return tuple(range(size))
    plain = tuple(label.item() if isinstance(label, np.generic) else label for label in labels)
    if len(plain) != size:
        raise InputError(f"There are {size:,} {side}s but {len(plain):,} labels for them.")
    try:
        distinct = set(plain)
    except TypeError as error:
        raise InputError(f"The {side} labels must be text, numbers or tuples ({error}).") from None
    if len(distinct) < size:
        repeated = Counter(plain).most_common(1)[0][0]
        raise InputError(
            f"The {side} label {repeated!r} appears more than once. Rename or merge those {side}s."
        )
    return plain


def guess_kind(row_labels: Labels, column_labels: Labels) -> tuple[Kind, str]:
    """Return the kind that the labels suggest, and a sentence that states the guess."""
    shared = len(set(row_labels) & set(column_labels))
    kind: Kind = "directed" if shared else "bipartite"
    other = "bipartite" if shared else "directed"
    reason = f"{shared:,} of the labels name" if shared else "no label names"
    note = f"Taken as {kind}, because {reason} both a row and a column."
    if all(str(label).lstrip("-").isdigit() for label in (*row_labels, *column_labels)):
        note = (
            f"CHECK THE KIND. {note} All labels are integers, so that may be an accident of "
            f"numbering; if so, give kind='{other}' (--kind {other})."
        )
    return kind, note


def position_of(label: Hashable, positions: dict[Hashable, int], side: str) -> int:
    """Find a label. Files give labels as text, so 7 and '7' find each other."""
    text = str(label)
    for spelling in (label, text, int(text) if text.isdecimal() else text):
        if spelling in positions:
            return positions[spelling]
    examples = ", ".join(repr(known) for known, _ in zip(positions, range(3), strict=False))
    raise InputError(f"No {side} is labelled {label!r}. Labels look like {examples}.")
