"""Which column of a matrix labels its rows, and which rows and columns are no nodes."""

import re
from collections.abc import Sequence

from fiberscope.errors import AmbiguousError, Choice, Message, Remedy, listed, quoted
from fiberscope.io.columns import Column, Table
from fiberscope.io.numerals import counts_up, is_number, whole_numbers
from fiberscope.io.reading import Options, Reading
from fiberscope.io.vocabulary import Role, is_known_effort, roles

_SURELY_NO_NODE = Role.IDENTIFIER | Role.TIME | Role.REMARK
_PERHAPS_NO_NODE = Role.MEASUREMENT | Role.EFFORT | Role.COUNT | Role.GROUP | Role.HEADING


def label_column(table: Table, options: Options) -> Column | None:
    """Return the column that names the rows, or None if they have no names."""
    if options.row_labels is False:
        return None
    first, names = table.columns[0], {each.name for each in table.columns}
    is_headed = table.head is not None and (not first.name or bool(first.roles & Role.HEADING))
    usable = [each for each in table.columns if each.name not in options.drop or each is first]
    text = [each for each in usable if each.holds_text and (each is first or _is_all_text(each))]
    headed = [each for each in usable if each.roles & Role.HEADING and each not in text]
    distinct = [each for each in text + headed[::-1] if each.is_distinct and each.codes.all()]
    naming = [each for each in distinct if not each.roles & (Role.REMARK | Role.TIME)]
    in_order_of_evidence = [
        [each for each in (first, *distinct) if each.is_distinct and set(each.sample) <= names],
        [each for each in naming if each in text and not each.roles & Role.GROUP],
        sorted(naming, key=lambda each: (bool(each.roles & Role.IDENTIFIER), each not in text)),
        [first] * (is_headed and first.is_distinct and first not in table.row_numbers),
        distinct,
        # Labels that repeat are refused, and must not be passed over for the row numbers.
        [each for each in text if each.roles & Role.HEADING or not each.roles][-1:],
        [first] * bool(is_headed or first.holds_text or options.row_labels),
    ]
    if found := next(filter(None, in_order_of_evidence), None):
        return found[0]
    is_square = table.n_rows == len(table.columns)
    if not first.is_distinct or is_number(first.name) or (is_square and first.has_zero):
        return None
    if table.head is None and not (table.n_rows > 3 and counts_up(first.sample)):
        return None
    raise AmbiguousError(
        f"The first column holds distinct numbers: {listed(first.sample, 3)}.",
        [
            Choice("they name the rows", {"row_labels": True}),
            Choice("they are counts", {"row_labels": False}),
        ],
    )


def count_columns(
    table: Table, labels: Column | None, options: Options, reading: Reading
) -> list[Column]:
    """Return the columns that are nodes, those that the user drops included."""
    row_names = set(table.body.spell(labels.distinct)) if labels else set()
    others = [each for each in table.columns if each is not labels]
    has_letters = sum(len(each.name) == 1 for each in others) > 1
    text = [each for each in others if _is_all_text(each) and table.n_rows > 1]
    if len(others) - len(text) < 1:
        return others
    # Counts lie in one block, which starts after the last of the leading columns of text.
    block = (each for each in others if each not in text and not each.roles)
    block_end = max((each.position for each in block), default=0)
    leading = [each for each in (labels, *text) if each and each.position < block_end]
    n_before = max((each.position for each in leading), default=0)
    kept = []
    for column in others:
        name = column.name
        if name in (*options.drop, *options.nodes) or (name in row_names and column not in text):
            kept.append(column)
        elif column in text:
            reading.leave_out(f"the column {quoted(column.key)}, which holds only text")
        elif labels and column in table.row_numbers and column.position < labels.position:
            reading.leave_out("the row numbers")
        elif is_known_effort(name) or column.roles & _SURELY_NO_NODE:
            reading.leave_out(f"the column {column.title}, which holds no counts of a node")
            reading.advice.append(
                Message(f"If {column.title} is a node, give ", Remedy(nodes=name), ".")
            )
        elif name and (
            column.position < n_before
            or (column is others[0] and _dwarfs_the_rest(column, others))
            or (column.roles & _PERHAPS_NO_NODE and not _is_total_or_letter(name, has_letters))
        ):
            raise _node_or_not(name, "column", options)
        else:
            kept.append(column)
    return kept


def effort_rows(rows: Sequence[str], options: Options, reading: Reading) -> list[str]:
    """Return the labels of the rows that hold sampling effort."""
    found = []
    for name in rows:
        if name in (*options.drop, *options.nodes) or not re.search(
            r"(?i)sampl|examin|effort|hours|abundance|frequency", name
        ):
            continue
        if is_known_effort(name):
            reading.leave_out(f"the row {quoted(name)}, which is sampling effort")
            found.append(name)
        elif roles(name) & (Role.EFFORT | Role.COUNT):
            raise _node_or_not(name, "row", options)
    return found


def _dwarfs_the_rest(column: Column, others: list[Column]) -> bool:
    """Whether it holds distinct numbers far above all counts, as a column of identifiers does."""
    numbers = whole_numbers(column.sample)
    if numbers is None or numbers.size < 2 or not column.is_distinct or numbers.min() < 1000:
        return False
    counts = [float(word) for each in others[1:50] for word in each.sample if word.isdecimal()]
    return bool(counts) and numbers.min() > 20 * max(counts)


def _is_total_or_letter(name: str, has_letters: bool) -> bool:
    """Totals are judged by their sums, and N among other letters is one more node."""
    return "total" in name.casefold() or (has_letters and len(name) == 1)


def _node_or_not(name: str, side: str, options: Options) -> AmbiguousError:
    return AmbiguousError(
        f"The {side} {quoted(name)} may describe the table's nodes rather than be one.",
        [
            Choice("it is no node", {"drop": [*options.drop, name]}),
            Choice("it is a node", {"nodes": [*options.nodes, name]}),
        ],
    )


def _is_all_text(column: Column) -> bool:
    """Whether it holds text and not one count, nor a tick that stands for one."""
    return column.holds_text and not any(
        re.fullmatch(r"[-+<>~]?[\d.,\s]+[*?+]?|#.*|[xX+]|(?i:true|false)", word)
        for word in column.body.spell(column.distinct)
    )
