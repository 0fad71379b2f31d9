"""Files of forbidden and fixed pairs."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from fiberscope.errors import InputError
from fiberscope.io import files
from fiberscope.io.edge_list import below_header, choose_columns, require_labels, weights_of
from fiberscope.io.numerals import is_text
from fiberscope.io.objects import split_frame
from fiberscope.io.reader import split_file
from fiberscope.io.reading import Options, Reading, listed
from fiberscope.io.table import find_table, names_ends, numeric_columns
from fiberscope.limits import MAX_WEIGHT
from fiberscope.model.counts import as_counts


def read_pairs(data: Any, **options: Any) -> list[tuple[Hashable, Hashable, int]]:
    """Read (source, target, count) triples, to pass as `fixed=`.

    Two columns list forbidden pairs, which get the count 0. A third gives the count at which each
    pair is fixed. `data` is a text file, a workbook or a DataFrame, with the options of `read`.

    Examples
    --------
    >>> read_pairs(b"source,target\\nsage,moth\\n")
    [('sage', 'moth', 0)]
    """
    chosen, reading = Options.checked(options), Reading()
    if hasattr(data, "iloc"):
        grid, chosen = split_frame(data, replace(chosen, layout="edges"))
    elif files.is_file(data):
        grid = split_file(files.load(data, chosen, reading), chosen, reading)
        grid = find_table(grid, chosen, reading)
    else:
        raise InputError(f"Cannot read pairs from a {type(data).__name__}. Pass a file.")
    if chosen.header is None:
        # In doubt the first row is a pair: the model refuses unknown labels, so nothing is lost.
        head = grid.row(0)
        counted = len(grid.lines) > 1 and numeric_columns(grid.select(slice(1, None)))[-1]
        is_header = names_ends(head, chosen) or (len(head) > 2 and counted and is_text(head[-1]))
        chosen = replace(chosen, header=is_header)
    body = below_header(grid, chosen, reading)
    source, target, weight = columns = choose_columns(
        body, list(range(len(reading.columns))), chosen, reading
    )
    if weight is None and len(reading.columns) > 2 and chosen.weight is not False:
        raise InputError(
            f"None of the columns {listed(reading.columns)} is clearly the count. Name it with "
            "weight=, or give weight=False if the pairs are all forbidden."
        )
    ends = body.codes[:, [source, target]]
    require_labels(body, ends)
    pairs = list(zip(body.labels(ends[:, 0]), body.labels(ends[:, 1]), strict=True))
    line_of: dict[tuple[Hashable, Hashable], int] = {}
    for pair, line in zip(pairs, body.lines.tolist(), strict=True):
        if line_of.setdefault(pair, line) != line:
            raise InputError(
                f"The pair {pair!r} is given twice, on lines {line_of[pair]:,} and {line:,}. Keep "
                "one count for each pair."
            )
    values = np.zeros(len(pairs)) if weight is None else weights_of(body, columns, chosen, reading)
    counts = as_counts(values, lambda k: f"The fixed pair {pairs[k]!r}", MAX_WEIGHT)
    return [(*pair, count) for pair, count in zip(pairs, counts.tolist(), strict=True)]
