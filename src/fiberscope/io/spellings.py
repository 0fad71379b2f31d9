"""Labels that are spelled in more than one way."""

import re
from collections.abc import Hashable, Sequence

import numpy as np

from fiberscope.errors import AmbiguousError, Choice, InputError, listed, quoted
from fiberscope.io.cells import Cells
from fiberscope.io.numerals import is_error, is_number
from fiberscope.io.reading import Options, Reading
from fiberscope.model.labels import loose_spelling, spelling
from fiberscope.model.topology import is_one_mode

Renaming = dict[Hashable, Hashable]
# What spreadsheets and R write for an identifier with more digits than a float holds.
_ROUNDED = re.compile(r"\d[.,]\d+[eE]\+(1[5-9]|[2-9]\d)")


def one_spelling_each(cells: Cells, kind: str | None, options: Options, reading: Reading) -> Cells:
    """Merge the spellings of each node. The two sides of a bipartite network are judged apart."""
    rows, columns = cells.row_labels, cells.column_labels
    if kind and not is_one_mode(kind):
        of_rows, of_columns = (_renaming(side, options, reading) for side in (rows, columns))
    else:
        of_rows = of_columns = _renaming(list(dict.fromkeys([*rows, *columns])), options, reading)
    if not (of_rows or of_columns):
        return cells
    (i, rows), (j, columns) = _renamed(rows, of_rows), _renamed(columns, of_columns)
    return Cells(i[cells.rows], j[cells.columns], cells.weights, rows, columns)


def _renaming(labels: Sequence[Hashable], options: Options, reading: Reading) -> Renaming:
    texts = list(map(spelling, labels))
    for text in texts:
        if text[:1] in "#E" and is_error(text):
            raise InputError(f"A label is the spreadsheet error {text}. Mend the cell's formula.")
        if "+" in text and _ROUNDED.fullmatch(text):
            raise InputError(
                f"The label {text} is a long number that was rounded, so different nodes may share "
                "it. Export the table again, with the labels as text."
            )
    same = _groups(labels, texts)
    # The plainest spelling stands for the others.
    renaming = _to_first([sorted(g, key=lambda k: str(k) != spelling(k)) for g in same])
    if same:
        reading.notes.append(
            f"Labels that differ only in form were read as one node, as {_shown(same[0])} were."
        )
    if reading.format in ("text", "xlsx") and texts != labels:
        # Among words, "1.0" is a name. Among whole numbers it is how a program wrote 1.
        are_numbers = all(map(str.isdecimal, texts))
        odd = {k: text for k, text in zip(labels, texts, strict=True) if k != text}
        plain = {k: text for k, text in odd.items() if are_numbers or not is_number(text)}
        renaming = {k: plain.get(first, first) for k, first in renaming.items()} | plain
    if options.similar_labels == "keep":
        return renaming
    loose = list(map(loose_spelling, texts))
    groups = [
        list(dict.fromkeys(renaming.get(k, k) for k in group)) for group in _groups(labels, loose)
    ]
    similar = [group for group in groups if len(group) > 1]
    if similar and options.similar_labels is None:
        more = f", as are {len(similar) - 1:,} more sets of labels" * (len(similar) > 1)
        raise AmbiguousError(
            f"The labels {listed(similar[0], 4)} are nearly the same{more}.",
            [
                Choice("such labels name one node", {"similar_labels": "merge"}),
                Choice("they name different nodes", {"similar_labels": "keep"}),
            ],
        )
    if similar:
        reading.notes.append(f"Similar labels were merged, as {listed(similar[0], 4)} were.")
    merged = _to_first(similar)
    return {label: merged.get(plain, plain) for label, plain in renaming.items()} | merged


def _groups(labels: Sequence[Hashable], keys: list[str]) -> list[list[Hashable]]:
    if len(set(keys)) == len(keys):
        return []
    groups: dict[str, list[Hashable]] = {}
    for label, key in zip(labels, keys, strict=True):
        groups.setdefault(key, []).append(label)
    return [group for group in groups.values() if len(group) > 1]


def _to_first(groups: list[list[Hashable]]) -> Renaming:
    return {label: group[0] for group in groups for label in group[1:]}


def _shown(group: list[Hashable]) -> str:
    texts = set(map(quoted, group))
    return " and ".join(sorted(texts)[:2]) if len(texts) > 1 else f"the forms of {texts.pop()}"


def _renamed(labels: Sequence[Hashable], renaming: Renaming) -> tuple[np.ndarray, list[Hashable]]:
    position: dict[Hashable, int] = {}
    moved = [position.setdefault(renaming.get(k, k), len(position)) for k in labels]
    return np.array(moved, dtype=np.int64), list(position)


def as_r_names(label: Hashable) -> str:
    """Return what R's make.names turns a label into when it becomes the name of a column."""
    name = re.sub(r"[^\w.]", ".", spelling(label))
    return name if re.match(r"[^\W\d_]|\.(?!\d)", spelling(label)) else f"X{name}"
