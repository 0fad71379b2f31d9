"""The names that people give to columns, and finding the column that a user means."""

import re
from collections.abc import Container, Sequence
from numbers import Integral

from fiberscope.errors import InputError
from fiberscope.io.reading import listed, quoted

# Each line gives words for a source column, then words for the target column that goes with it.
_ENDS = [
    ("source src from origin orig start tail", "target tgt dst dest destination to end head"),
    ("sender", "receiver recipient"),
    ("pre presynaptic", "post postsynaptic"),
    ("row", "col column"),
    ("plant flower", "pollinator visitor insect animal bee disperser frugivore herbivore"),
    ("host", "parasite parasitoid"),
    ("resource prey lower", "consumer predator higher"),
    ("winner dominant actor", "loser subordinate recipient"),
    ("site plot sample", "species taxon"),
    ("exporter", "importer"),
    ("citing", "cited"),
    ("ego", "alter"),
    ("node1 id1", "node2 id2"),
]
# In a wide table these are more likely to be the labels of nodes.
_LETTERS = [("u", "v"), ("i", "j")]
_GENERIC = ("source", "src", "from", "orig", "sender", "node1")
_WEIGHTS = re.compile(
    r"(edge)?weights?|w|counts?|n|freq(uency)?|values?|abundance|visits|trips|flows?|flights"
    r"|synapses|interactions|(n|nb|nbr|num|number)(of\w+)?"
)
_NOT_WEIGHTS = re.compile(
    r"id|index|year|month|week|day|hour|date|time|timestamp|datetime|(note|comment|remark)s?"
)
_HEADINGS = re.compile(
    r"(source|from|origin|sender|row|plant|host|site|plot|sample|species|zone|node|station|year"
    r"|name|label|id)s?(id|name|code|no|to|target|destination)?"
)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def known_ends(names: Sequence[str]) -> tuple[int, int] | None:
    """Return the positions of a source and a target column, if their names say so."""
    stems = [re.sub(r"(?<=..)(node)?(id|name|code|species|node)?s?$", "", _plain(n)) for n in names]
    for spellings in ([_plain(name) for name in names], stems):
        for sources, targets in _ENDS + _LETTERS * (len(names) <= 4):
            source, target = (
                next((k for k, name in enumerate(spellings) if name in words), None)
                for words in (set(sources.split()), set(targets.split()))
            )
            if source is not None and target is not None:
                return source, target
    return None


def known_weights(names: Sequence[str]) -> list[int]:
    """Return the positions of the names that mean a count; "weight" itself beats the others."""
    plain = [_plain(name) for name in names]
    exact = [k for k, name in enumerate(plain) if name == "weight"]
    return exact or [k for k, name in enumerate(plain) if _WEIGHTS.fullmatch(name)]


def names_edge_list(names: Sequence[str], row_labels: Container[object]) -> bool:
    """Whether the names alone make an edge list of what otherwise looks like a matrix.

    "plant, bee, moth" heads a matrix, and so do names that also label rows.
    """
    ends = known_ends(names)
    if ends is None or names[ends[1]] in row_labels:
        return False
    return _plain(names[ends[0]]).startswith(_GENERIC) or bool(known_weights(names))


def is_heading(name: str) -> bool:
    """Whether a word is what people write above a column of row labels."""
    return bool(_HEADINGS.fullmatch(_plain(name)))


def is_no_weight(name: str) -> bool:
    """Whether a column's name says that it dates, numbers or annotates the rows."""
    return bool(_NOT_WEIGHTS.fullmatch(_plain(name)))


def find(wanted: object, names: Sequence[str]) -> int | None:
    """Find a name, ignoring letter case unless that matters."""
    text = str(wanted).strip()
    for same in (text.__eq__, lambda name: name.strip().casefold() == text.casefold()):
        if found := [k for k, name in enumerate(names) if same(name)]:
            return found[0]
    return None


def choose(wanted: object, names: Sequence[str], what: str) -> int:
    """Return the position of a column or sheet given by name, or by position counted from 0."""
    found = None if isinstance(wanted, Integral) else find(wanted, names)
    if found is None and re.fullmatch(r"\d{1,9}", str(wanted)) and int(str(wanted)) < len(names):
        found = int(str(wanted))
    if found is None:
        raise InputError(f"There is no {what} {quoted(wanted)}. Choose from {listed(names)}.")
    return found
