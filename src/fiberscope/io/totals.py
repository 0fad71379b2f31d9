"""Recognising totals, so that they are never counted as data."""

import re
from collections.abc import Hashable, Sequence

import numpy as np

from fiberscope.errors import AmbiguousError, Choice, Message, Remedy, quoted
from fiberscope.io.grid import codes_in
from fiberscope.io.reading import Options, Reading

_SURELY = re.compile(r"\W*(grand|sub|row|col|column)?[-_. ]?totals?\W*", re.IGNORECASE)
_PERHAPS = re.compile(
    r"^$|total|^(row|col)?sums?$|gesamt|合计|合計|总计|итого"
    r"|\b(sum|all|overall|margins?|summe|somme|suma|soma|summa|totaal|σ)\b",
    re.IGNORECASE,
)
# Each test of a label reads the whole table.
_MOST_SUSPECTS = 50
# Among a few small counts, one line can be the sum of the others by chance.
_BITS_TO_ASK, _BITS_TO_DECIDE = 3, 8


def _adds_up(candidate: np.ndarray, sums: np.ndarray, n_terms: int) -> bool:
    """Whether a line equals the sums of other lines, allowing for cells that were rounded."""
    gaps = np.abs(candidate - sums)
    return bool(sums.any() and gaps.max() <= n_terms / 2 and gaps.sum() <= 0.01 * sums.sum())


def _total_or_node(cause: str, label: Hashable, options: Options) -> AmbiguousError:
    drop = Choice("it holds totals", {"drop": [*options.drop, str(label)]})
    return AmbiguousError(cause, [drop, Choice("it is a node", {"totals": False})])


def _not_the_sum(label: Hashable, side: str, options: Options) -> AmbiguousError:
    cause = f"The {side} {quoted(label)} is named like a total but is not the sum of the others."
    return _total_or_node(cause, label, options)


def total_rows(
    counts: np.ndarray,
    labels: Sequence[Hashable] | None,
    side: str,
    options: Options,
    reading: Reading,
) -> np.ndarray:
    """Mark the rows of a matrix that are totals or subtotals; transpose it for columns."""
    n_rows = len(counts)
    marked = np.zeros(n_rows, dtype=bool)
    names = [str(label) for label in labels or ()]
    suspects = [k for k, name in enumerate(names) if _PERHAPS.search(name)]
    is_plain = np.ones(n_rows, dtype=bool)
    is_plain[suspects] = False
    block_start = 0
    for k in suspects[:_MOST_SUSPECTS]:
        others = np.flatnonzero(~marked & (np.arange(n_rows) != k))
        blocks = (np.flatnonzero(is_plain), others, np.arange(block_start, k))
        if any(_adds_up(counts[k], counts[block].sum(axis=0), block.size) for block in blocks):
            marked[k], block_start = True, k + 1
            reading.leave_out(f"the {side} {quoted(names[k])}, which holds totals")
        elif _SURELY.fullmatch(names[k]):
            raise _not_the_sum(names[k], side, options)
    if n_rows > 2 and not marked.any():
        sums = counts[:-1].sum(axis=0)
        if _adds_up(counts[-1], sums, n_rows - 1):
            last = f"the last {side}" + (f", {quoted(names[-1])}," if names else "")
            bits = np.log2(1 + sums[np.count_nonzero(counts[:-1], axis=0) > 1]).sum()
            if bits >= _BITS_TO_DECIDE:
                marked[-1] = True
                reading.leave_out(f"{last} which is the sum of the others")
                reading.advice.append(
                    Message(f"To keep that {side}, give ", Remedy(totals=False), ".")
                )
            elif bits >= _BITS_TO_ASK:
                cause = f"{last[0].upper()}{last[1:]} is the sum of the others, perhaps by chance."
                raise _total_or_node(cause, names[-1] if names else n_rows - 1, options)
    return marked


def total_entries(
    ends: np.ndarray, weights: np.ndarray, words: list[str], options: Options, reading: Reading
) -> np.ndarray:
    """Mark the rows of an edge list that are totals. `ends` holds two codes for each row."""
    used = codes_in(ends).tolist()
    suspects = [code for code in used if not words[code].isdigit() and _PERHAPS.search(words[code])]
    if not suspects:
        return np.zeros(len(ends), dtype=bool)
    suspect = np.isin(ends, suspects)
    named = suspect & (ends > 0)
    # "Total" beside an empty cell is no edge, whatever it adds up to.
    marked = (named & (ends[:, ::-1] == 0)).any(axis=1)
    plain = ~suspect.any(axis=1)
    strengths = [np.bincount(side, weights[plain], len(words)) for side in ends[plain].T]
    total = strengths[0].sum(keepdims=True)
    for code in sorted(suspects, key=lambda code: len(words[code]))[:_MOST_SUSPECTS]:
        for side in (0, 1):
            rows = (ends[:, side] == code) & ~marked
            if not rows.any():
                continue
            # Either one row of a grand total, or the margin of a table made into a list.
            margin = rows & ~suspect[:, 1 - side]
            claimed = weights[margin if margin.any() else rows].sum(keepdims=True)
            is_sure = _SURELY.fullmatch(words[code])
            by_partner = np.bincount(ends[margin, 1 - side], weights[margin], len(words))
            is_margin = np.array_equal(by_partner, strengths[1 - side])
            if (is_sure or is_margin or not margin.any()) and _adds_up(claimed, total, len(ends)):
                marked |= rows
            elif is_sure:
                raise _not_the_sum(words[code], "node", options)
    if marked.any():
        label = max(words[code] for code in ends[marked.argmax()] if code in suspects)
        reading.leave_out(f"rows of totals ({marked.sum():,}), the first labelled {quoted(label)}")
    return marked


def is_total(label: Hashable) -> bool:
    """Whether a label can only mean a total."""
    return bool(_SURELY.fullmatch(str(label)))
