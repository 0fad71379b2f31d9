"""Node labels, and which spellings of one are the same node."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from difflib import get_close_matches
from functools import cached_property
from typing import Literal
from unicodedata import normalize

import numpy as np

from fiberscope.errors import InputError, Remedy, listed, quoted
from fiberscope.limits import MAX_NODES, require_at_most

Kind = Literal["directed", "bipartite"]
Labels = tuple[Hashable, ...]

NO_UNDIRECTED = (
    "Only directed and bipartite networks are modelled, and a directed null model gives false "
    "findings for an undirected one."
)

_IRREGULAR = re.compile(r"[^ -~]|  |[.,]0+$|[eE]\+")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_WHOLE = re.compile(r"(-?\d+)[.,]0+|(\d(\.\d+)?[eE]\+(0?\d|1[0-4]))")
_ACCENTS = re.compile("[\u0300-\u036f]")
_LOOKALIKES = str.maketrans("‘’‐‑–—", "''----")


def checked_kind(kind: object) -> Kind:
    """Return a user's `kind`, or refuse it."""
    if kind == "directed":
        return "directed"
    if kind == "bipartite":
        return "bipartite"
    if kind == "undirected":
        raise InputError(
            f"Undirected networks are not supported. {NO_UNDIRECTED} If the two directions really "
            "are separate counts, give ",
            Remedy(kind="directed"),
            ".",
        )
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


def spelling(label: Hashable) -> str:
    """Return the text shared by labels that look the same, or that are the same whole number.

    Examples
    --------
    >>> [spelling(label) for label in ("2.0", "1e+05", "2.10", "Salvia\\xa0 alba")]
    ['2', '100000', '2.10', 'Salvia alba']
    """
    text = str(label)
    if text.isdecimal() or not _IRREGULAR.search(text):
        return text
    text = " ".join(normalize("NFC", _INVISIBLE.sub("", text)).split())
    whole = _WHOLE.fullmatch(text)
    return (whole[1] or f"{float(whole[2]):.15g}") if whole else text


def loose_spelling(text: str) -> str:
    """Return what is left of a `spelling` without letter case, accents and R's dots for spaces."""
    if not text.isascii():
        text = _ACCENTS.sub("", normalize("NFKD", text)).translate(_LOOKALIKES)
    return text.casefold().replace(".", " ").replace("_", " ").replace("-", " ").rstrip()


class LabelIndex:
    """Finds the labels of one side from their spelling in another file."""

    def __init__(self, labels: Labels, side: str) -> None:
        self._labels, self._side = labels, side
        self._positions = {label: k for k, label in enumerate(labels)}

    @cached_property
    def _by_spelling(self) -> list[dict[str, list[int]]]:
        exact: dict[str, list[int]] = {}
        loose: dict[str, list[int]] = {}
        for k, text in enumerate(map(spelling, self._labels)):
            exact.setdefault(text, []).append(k)
            loose.setdefault(loose_spelling(text), []).append(k)
        return [exact, loose]

    def find(self, label: Hashable) -> int | None:
        """Return the position of the one node that a label can mean."""
        if label in self._positions:
            return self._positions[label]
        (exact, loose), text = self._by_spelling, spelling(label)
        found = exact.get(text) or loose.get(loose_spelling(text), [])
        return found[0] if len(found) == 1 else None

    def position(self, label: Hashable) -> int:
        """Find a label, or refuse it and name the closest."""
        if (found := self.find(label)) is not None:
            return found
        close = get_close_matches(str(label)[:100], map(str, self._labels[:10_000]))
        hint = (
            f"Close are {listed(close)}"
            if close
            else f"Labels look like {listed(self._labels[:3])}"
        )
        raise InputError(f"No {self._side} is labelled {quoted(label)}. {hint}.")
