"""Which column holds the counts, and what is summed when the others are left out."""

from collections.abc import Iterable

import numpy as np

from fiberscope.errors import AmbiguousError, Choice, Message, Remedy, listed, quoted
from fiberscope.io.numerals import rises
from fiberscope.io.reading import Reading
from fiberscope.io.tables.columns import Column, Table
from fiberscope.io.vocabulary import Role

_DEFAULT_NAMES = ("", "0", "2", "V3", "X3")  # none, and those that pandas and R make up
_VAGUE_NAMES = ("n", "nb", "nbr", "num", "number", "records", "observations", "times", "value")
_MOST_LAYERS = 12


def choose_weight(table: Table, ends: list[Column], others: list[Column]) -> Column | None:
    """Return the column of counts, or None if each row is one event. Ask if that is unclear."""
    named = [each for each in others if each.roles & Role.COUNT]
    if len(named) == 1 and not _belies_its_name(named[0], ends):
        return named[0]
    doubtful = named or [
        each
        for each in others
        if not (each.holds_text or each.roles & Role.NEVER_COUNT) and each.distinct.any()
    ]
    if not doubtful:
        return None
    first, last_end = doubtful[0], max(end.position for end in ends)
    if not named and len(doubtful) == 1 and _is_nameless_count(first, ends):
        return first
    # Counts follow the pair that they count, so what precedes a repeated pair describes an event.
    describe_events = all(
        each.name and (each.roles or each.position < min(end.position for end in ends))
        for each in doubtful
    )
    is_last = last_end == len(table.columns) - 1 and first.position == 0 and not first.roles
    # A pair that is listed once for each site or year has been counted already.
    groups = [each for each in others if each.roles & Role.GROUP]
    if not named and describe_events and not is_last and _n_distinct(ends + groups) < table.n_rows:
        return None
    raise which_counts((each.key for each in doubtful), "column")


def _belies_its_name(column: Column, ends: list[Column]) -> bool:
    """Whether a column with a vague name, such as "Number", holds row numbers or times."""
    if column.name.casefold().rstrip(".") not in _VAGUE_NAMES:
        return False
    leads = column.position < min(end.position for end in ends)
    # A short list that ends in the counts 1, 2, 3, 4 is what people write as an example.
    is_numbering = (
        (rises(column.sample) and column.codes.size > 3)
        if leads
        else (column.is_in_turn and column.codes.size > 5)
    )
    return is_numbering or (column.looks_like_times and column.codes.size > 2)


def _is_nameless_count(column: Column, ends: list[Column]) -> bool:
    """Whether a third column without a name can be nothing but the counts."""
    if column.name not in _DEFAULT_NAMES or column.looks_like_times:
        return False
    n_rows = column.codes.size
    if column.position < ends[0].position or (n_rows > 3 and column.is_in_turn):
        return False
    # A log of events is in order of time. A list sorted by count has each pair once.
    values = [float(word) for word in column.sample if word.isdecimal()]
    is_rising = len(set(values)) > 3 and values == sorted(values)
    return not (is_rising and _n_distinct(ends) < n_rows)


def which_counts(candidates: Iterable[str | int], what: str) -> AmbiguousError:
    """Return the refusal to guess at the counts."""
    names = list(candidates)[:6]
    either = " or ".join(map(quoted, names))
    return AmbiguousError(
        f"It is not clear whether {what} {either} holds the counts: numbers can also be times, "
        "measurements or identifiers.",
        [
            *(Choice(f"{what} {quoted(k)} holds the counts", {"weight": k}) for k in names),
            Choice("each row or edge is one event", {"weight": False}),
        ],
    )


def check_pooling(ends: list[Column], left_out: list[Column], reading: Reading) -> None:
    """Warn of each left-out column that divides the rows into networks."""
    for column in left_out:
        is_group = bool(column.roles & Role.GROUP)
        is_years = not column.name and column.looks_like_times and len(column.sample[0]) == 4
        if is_group or is_years or _holds_layers(column, ends):
            values = [word for word in column.body.spell(column.distinct) if word]
            warn_of_pooling(column.name or f"column {column.position}", values, reading, column.key)


def _holds_layers(column: Column, ends: list[Column]) -> bool:
    """Whatever the name, the sign is a pair that is listed under several of a few words."""
    return (
        column.holds_text
        and not (column.roles & ~Role.RELATION or column.looks_like_times)
        and column.distinct.size <= min(_MOST_LAYERS, column.codes.size - 1)
        and _n_distinct([*ends, column]) > _n_distinct(ends)
    )


def warn_of_pooling(
    name: str, values: list[str], reading: Reading, column: str | int | None = None
) -> None:
    """Say that several networks were summed, if there are several values."""
    advice = f"To test one network, keep only the edges with one value of {quoted(name)}."
    if column is not None:
        each = Remedy(f"fiberscope.read_many with {Remedy(by=column)}", by=column)
        advice = Message(advice, " To test each of them, use ", each, ".")
    if len(values) > 1:
        reading.warn(
            f"{len(values):,} networks were summed into one, one for each value of {quoted(name)} "
            f"({listed(values, 4)}). Differences between them can pass for structure.",
            advice,
        )


def _n_distinct(columns: list[Column]) -> int:
    """Count the different combinations of cells."""
    combined = np.zeros(columns[0].codes.size, dtype=np.int64)
    for k, column in enumerate(columns):
        if k > 1:  # keeps the product within 64 bits
            combined = np.unique(combined, return_inverse=True)[1]
        combined = combined * len(column.body.words) + column.codes
    return int(np.count_nonzero(np.diff(np.sort(combined)))) + 1
