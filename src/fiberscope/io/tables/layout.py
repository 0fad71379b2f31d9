"""Telling an edge list from a matrix.

Each witness looks at one sort of evidence, and answers "edges", "matrix" or nothing. The first
answer decides. If none answers, the user is asked.
"""

from fiberscope.errors import AmbiguousError, Choice
from fiberscope.io.numerals import is_number
from fiberscope.io.reading import Options
from fiberscope.io.tables.columns import Column, Table
from fiberscope.io.vocabulary import ANIMALS, Role, are_peers, heads_nodes, named_ends, words_of


def find_layout(table: Table, options: Options) -> str:
    """Return "edges" or "matrix", or ask."""
    if options.layout or options.names_columns:
        return options.layout or "edges"
    if options.row_labels is not None:
        return "matrix"
    columns = [each for each in table.columns if each not in table.row_numbers]
    columns = [each for each in columns if each.name not in options.drop] or columns
    for witness in (_square_labels, _column_names, _text_columns, _numbered_rows, _numbers_alone):
        if layout := witness(table, columns):
            return layout
    raise AmbiguousError(
        f"The table of {len(table.columns):,} columns could be an edge list or a matrix.",
        [
            Choice("each row is one pair of nodes, or one event", {"layout": "edges"}),
            Choice("each cell counts the events of its row and column", {"layout": "matrix"}),
        ],
    )


def _square_labels(table: Table, columns: list[Column]) -> str | None:
    """A matrix of one set of nodes has them both above and beside it."""
    if table.head is None or all(each.holds_text for each in columns[1:] or columns):
        return None
    names = {each.name for each in table.columns[1:] if not each.holds_text}
    first = table.columns[0]
    shared = names.intersection(first.sample) if first.is_distinct else set()
    return "matrix" if len(shared) > 1 and 2 * len(shared) > len(names) else None


def _column_names(table: Table, columns: list[Column]) -> str | None:
    """Names of two ends, or of counts, head an edge list, unless they can be names of nodes."""
    numbers = [each for each in columns if not each.holds_text]
    has_count = any(each.roles & Role.COUNT and len(each.name) > 1 for each in numbers)
    has_corner = table.columns[0].holds_text and not table.columns[0].name
    # Among other letters, as in ",u,v,w", a letter is one more node.
    if len(columns) <= 4 and not has_corner:
        has_count |= any(each.name in ("n", "N", "w") for each in numbers[-1:])
    n_plain = sum(not each.roles for each in numbers)
    has_row_labels = len(numbers) == len(columns) - 1 and any(
        each.holds_text and each.is_distinct for each in columns
    )
    for i, j, _ in named_ends([each.name for each in columns]):
        source, target = columns[i], columns[j]
        # "plant, bee, moth" heads a matrix.
        is_animal = target.name.casefold() in ANIMALS and (has_row_labels or not has_count)
        is_node = source.holds_text and not target.holds_text and n_plain > (1 if is_animal else 3)
        # Species may be counted "pre" and "post", or at an "upper" and a "lower" site.
        are_nodes = (
            has_row_labels
            and not (source.holds_text or target.holds_text)
            and source.name.casefold() not in ("source", "from")
            and (has_corner or heads_nodes(columns[0].name))
        )
        if not (is_node or are_nodes):
            return "edges"
    may_be_matrix = n_plain > 2 or (has_row_labels and (has_corner or n_plain == 2))
    return "edges" if has_count and len(columns) > 2 and not may_be_matrix else None


def _text_columns(table: Table, columns: list[Column]) -> str | None:
    """Labels in two columns are the ends of edges; labels in one name the rows of a matrix."""
    text = [each for each in columns if each.holds_text]
    labels = [each for each in text if not each.roles & Role.DESCRIBES]
    labels = labels or [each for each in text if each.is_distinct][:1]
    plain = [each for each in columns if each.is_plain]
    n_sparse = sum(each.has_zero for each in plain)
    if not labels or (labels[0].roles & Role.DESCRIBES and labels[0] is not table.columns[0]):
        return None
    if table.head is not None and len(text) == 1 and text[0] is columns[0] and not text[0].name:
        return "matrix"
    if len(plain) < 2:
        return "edges"
    if not any(each.is_distinct for each in labels):
        if table.head is None and len(columns) == 3:
            return "edges"
        return None if n_sparse or len(labels) == 1 else "edges"
    if sum(not each.roles & Role.GROUP for each in labels) > 1:
        return "matrix" if n_sparse > 1 and len(plain) > 2 else None
    # Two columns of numbers without a zero may be the ends of edges.
    may_be_ends = table.head is None or (
        are_peers(plain[0].name, plain[1].name) and not heads_nodes(labels[0].name)
    )
    return None if len(plain) == 2 and may_be_ends and not n_sparse else "matrix"


def _numbered_rows(table: Table, columns: list[Column]) -> str | None:
    """Under a header, numbers can name the rows of a matrix, or be one end of each edge."""
    headed = [each for each in columns if each.roles & Role.HEADING and not each.holds_text]
    labels = [each for each in (*table.row_numbers, *headed) if each.is_distinct]
    plain = [each for each in columns if each.is_plain]
    if not labels or len(plain) < 2 or table.head is None:
        return None
    is_named = any(heads_nodes(each.name) and not each.roles & Role.TIME for each in labels)
    n_sparse = sum(each.has_zero for each in plain)
    stems = {words_of(each.name)[:-1] for each in plain}
    is_series = len(plain) > 2 and len(stems) == 1 and len("".join(stems.pop())) > 1
    are_labels = all(is_number(each.name) for each in plain) and plain[0].name != "0"
    is_wide = len(plain) > 4
    return "matrix" if is_wide or are_labels or n_sparse + is_named + is_series > 1 else None


def _numbers_alone(table: Table, columns: list[Column]) -> str | None:
    """Without labels, only the shape and the zeros are left."""
    columns = [each for each in columns if not each.roles & Role.DESCRIBES]
    if len(columns) < 2 or any(each.holds_text for each in columns):
        return None
    width, first = len(columns), columns[0]
    is_square = table.n_rows == width and not table.row_numbers
    if table.head is None and width <= 4 and any(each.looks_like_times for each in columns):
        return "edges"
    if is_square and width > 2 and all(c.sample[k] == "0" for k, c in enumerate(columns[:99])):
        return "matrix"
    if any(each.has_zero for each in columns[2:]):
        return "matrix" if width > 4 or is_square else None
    if width > 3 or is_square:
        return "matrix" if is_square and width > 4 else None
    # A first column that never repeats may label a narrow matrix, or number the rows of a list.
    may_label = table.head is not None or (first.is_in_turn and table.n_rows > 3)
    if width == 3:
        return None if table.row_numbers or (first.is_distinct and may_label) else "edges"
    return None if table.row_numbers and first.is_distinct else "edges"
