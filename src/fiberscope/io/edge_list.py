"""Tables with one row for each edge, or for each event."""

import numpy as np

from fiberscope.errors import InputError
from fiberscope.io.cells import Cells
from fiberscope.io.grid import Grid, in_order_of_appearance
from fiberscope.io.numerals import is_number, is_text, parse_counts
from fiberscope.io.reading import Options, Reading, listed, quoted
from fiberscope.io.table import SAMPLE_ROWS, names_ends, numeric_columns
from fiberscope.io.totals import total_entries
from fiberscope.io.vocabulary import choose, find, is_no_weight, known_ends, known_weights


def read_edge_list(grid: Grid, options: Options, reading: Reading) -> Cells:
    """Read an edge list. Labels keep the order in which they first appear."""
    options.refuse(["row_labels"], "an edge list")
    body = below_header(grid, options, reading)
    names = reading.columns
    drop_columns = [label for label in options.drop if reading.header and label in names]
    free = [k for k, name in enumerate(names) if name not in drop_columns]
    source, target, weight = choose_columns(body, free, options, reading)
    ends = body.codes[:, [source, target]]
    if drop_nodes := [label for label in options.drop if label not in drop_columns]:
        code_of = {body.words[code]: code for code in np.unique(ends).tolist()}
        for label in set(drop_nodes) - code_of.keys():
            raise InputError(
                f"Cannot drop {quoted(label)}: no column or node has that name. The columns are "
                f"{listed(names)}."
            )
        unwanted = [code_of[label] for label in drop_nodes]
        reading.leave_out(f"{listed(drop_nodes)}, as asked")
    else:
        unwanted = []
    counted = ~np.isin(ends, unwanted).any(axis=1)
    weights = np.zeros(len(ends))
    weights[counted] = weights_of(body.select(counted), (source, target, weight), options, reading)
    if options.totals:
        is_data = np.ones(len(ends), dtype=bool)
        is_data[counted] = ~total_entries(ends[counted], weights[counted], body.words, reading)
        body, ends, weights = body.select(is_data), ends[is_data], weights[is_data]
    require_labels(body, ends)
    (sources, rows), (targets, columns) = (
        in_order_of_appearance(side, len(body.words)) for side in ends.T
    )
    cells = Cells(rows, columns, weights, body.labels(sources), body.labels(targets))
    if unwanted:
        return cells.keeping(~np.isin(sources, unwanted), ~np.isin(targets, unwanted))
    return cells


def weights_of(
    body: Grid, columns: tuple[int, int, int | None], options: Options, reading: Reading
) -> np.ndarray:
    """Return each row's count, 1 without a weight column."""
    source, target, weight = columns
    if weight is None:
        return np.ones(len(body.lines))

    def place(k: int) -> str:
        ends = listed(body.spell(body.codes[k, [source, target]]))
        return f"The count at ({ends}) on line {body.lines[k]:,}"

    return parse_counts(body, body.codes[:, weight], place, options, reading)


def require_labels(body: Grid, ends: np.ndarray) -> None:
    """Refuse a row without a source or a target."""
    for k in np.flatnonzero(~ends.all(axis=1))[:1]:
        raise InputError(
            f"Line {body.lines[k]:,} has no {'target' if ends[k, 0] else 'source'}: it holds "
            f"{listed(filter(None, body.row(k)))}. Fill in the label, or delete the line."
        )


def below_header(grid: Grid, options: Options, reading: Reading) -> Grid:
    """Record the column names, and return the rows of data. Positions name unnamed columns."""
    reading.header = (
        _has_header(grid, options, reading) if options.header is None else options.header
    )
    head = grid.row(0) if reading.header else [""] * grid.codes.shape[1]
    reading.columns = [name or str(k) for k, name in enumerate(head)]
    body = grid.select(slice(int(reading.header), None))
    if reading.header and reading.delimiter:
        repeated = (body.codes == grid.codes[0]).all(axis=1)
        if repeated.any():
            reading.leave_out(f"repeats of the header ({repeated.sum():,})")
            body = body.select(~repeated)
    if not body.codes.size:
        raise InputError("The table has a header but no rows of data. Export it again.")
    # A few rows that run past the others have usually been split inside a label or a number.
    width = int(np.flatnonzero(grid.codes[0])[-1]) + 1
    too_long = body.codes[:, width:].any(axis=1)
    if reading.delimiter and too_long.any() and not options.names_columns and not too_long.all():
        k = int(too_long.argmax())
        raise InputError(
            f"Line {body.lines[k]:,} has more cells than line {grid.lines[0]:,}: "
            f"{listed(filter(None, body.row(k)))}. Give every line the same cells, and put double "
            "quotes around a label or number that contains the delimiter."
        )
    return body


def _has_header(grid: Grid, options: Options, reading: Reading) -> bool:
    head, body = grid.row(0), grid.select(slice(1, None))
    labels = [code for code, word in zip(grid.codes[0], head, strict=True) if is_text(word)]
    recurs = np.isin(body.codes, labels).any()
    if names_ends(head, options) and not any(map(is_number, head)):
        return not (recurs and max(map(len, head)) == 1)
    if isinstance(options.weight, str) and find(options.weight, head) is not None:
        return not is_number(options.weight)
    if not body.codes.size:
        return len(head) > 3 and all(map(is_text, head))
    numeric = numeric_columns(body)
    over_numbers = [word for word, holds in zip(head, numeric, strict=True) if holds]
    if any(map(is_text, over_numbers)):
        is_repeated = (body.codes == grid.codes[0]).all(axis=1).any()
        return bool(not recurs or is_repeated or known_weights(head))
    if recurs or any(map(is_number, head)):
        return False
    # Names of columns occur once, which stands out only if the labels of most rows recur.
    occurrences = np.bincount(body.codes.ravel())
    header = bool((occurrences[body.codes[:SAMPLE_ROWS]] > 1).any(axis=1).mean() > 0.5)
    reading.notes.append(
        f"CHECK: the first row, {listed(head)}, was read as {'a header' if header else 'an edge'}. "
        f"If it is not, give header={not header}."
    )
    return header


def choose_columns(
    body: Grid, free: list[int], options: Options, reading: Reading
) -> tuple[int, int, int | None]:
    """Return and record the positions of the source, target and weight columns."""
    names, numeric = reading.columns, numeric_columns(body)
    source, target, weight = (
        None if wanted is None or wanted is False else choose(wanted, names, "column")
        for wanted in (options.source, options.target, options.weight)
    )
    given = [k for k in (source, target, weight) if k is not None]
    if len(set(given)) < len(given):
        raise InputError("source, target and weight must be three different columns.")
    free = [k for k in free if k not in given]
    is_numbering = reading.header and names[0] == "0" and len(names) > 2 and numeric[0]
    free = [k for k in free if k or not is_numbering]
    if weight is None and options.weight is not False:
        named = [free[k] for k in known_weights([names[k] for k in free])]
        if len(named) > 1:
            raise _ask_for_weight([names[k] for k in named])
        if named and len(free) + len(given) < 3:
            raise InputError(
                f"The columns are {listed(names)}, but counts need both a source and a target. Add "
                "the missing column, or give weight=False if these hold labels."
            )
        if named:
            weight = named[0]
            free.remove(weight)
    source, target = _choose_ends(source, target, free, numeric, names)
    free = [k for k in free if k not in (source, target)]
    if weight is None and options.weight is not False:
        weight = _unnamed_weight(body, (source, target), free, numeric, reading)
    reading.source, reading.target = names[source], names[target]
    reading.weight = None if weight is None else names[weight]
    if unused := [name for k, name in enumerate(names) if k not in (source, target, weight)]:
        reading.leave_out(f"the column{'s' * (len(unused) > 1)} {listed(unused)}")
    return source, target, weight


def _choose_ends(
    source: int | None, target: int | None, free: list[int], numeric: list[bool], names: list[str]
) -> tuple[int, int]:
    if source is not None and target is not None:
        return source, target
    given = [k for k in (source, target) if k is not None]
    candidates = sorted(free + given)
    plausible = [k for k in candidates if k in given or not is_no_weight(names[k])]
    candidates = plausible if len(plausible) > 1 else candidates
    text = [k for k in candidates if not numeric[k]]
    known = known_ends([names[k] for k in candidates])
    ends: list[int] = []
    if known:
        ends = [candidates[k] for k in known]
    elif len(text) == 2:
        ends = text
    elif len(text) < 2 and set(text) <= set(candidates[:2]):
        ends = candidates[:2]
    if len(ends) < 2 or not set(given) <= set(ends):
        raise InputError(
            f"It is not clear which of the columns {listed(names)} hold the two ends of an edge. "
            "Name them with source= and target= (--source, --target). If the table is a matrix, "
            "give layout='matrix'."
        )
    return (ends[1], ends[0]) if source == ends[1] or target == ends[0] else (ends[0], ends[1])


def _unnamed_weight(
    body: Grid, ends: tuple[int, int], free: list[int], numeric: list[bool], reading: Reading
) -> int | None:
    names = reading.columns
    free = [k for k in free if not is_no_weight(names[k])]
    candidates = [k for k in free if numeric[k]]
    if not candidates:
        return None
    if len(free) == 1:
        return candidates[0]
    pairs = body.codes[:, ends[0]].astype(np.int64) * len(body.words) + body.codes[:, ends[1]]
    if reading.header and np.unique(pairs).size < pairs.size:
        reading.notes.append(
            "CHECK: pairs repeat and no column is named like a count, so each row was read as one "
            f"event. To use {listed(names[k] for k in candidates)} instead, give weight=."
        )
        return None
    raise _ask_for_weight([names[k] for k in candidates])


def _ask_for_weight(candidates: list[str]) -> InputError:
    return InputError(
        f"The counts could be in {listed(candidates)}. Name the column with weight= (--weight), or "
        "give weight=False to count each row once. If the table is a matrix, give layout='matrix'."
    )
