"""Which columns of an edge list hold the two ends of an edge."""

from itertools import combinations

from fiberscope.errors import AmbiguousError, Choice, InputError, Remedy, listed
from fiberscope.io.columns import Column, Table
from fiberscope.io.vocabulary import Role, Says, are_peers, named_ends, words_of

_MOST_CHOICES = 6

Pair = tuple[Column, Column, Says]


def choose_ends(
    table: Table, free: list[Column], source: Column | None, target: Column | None
) -> Pair:
    """Return the source, the target and what their names say. The user may have named either."""
    given = [each for each in (source, target) if each]
    columns = sorted(free + given, key=lambda each: each.position)
    named = [pair for pair in _named_pairs(columns) if set(given) <= set(pair[:2])]
    if source and target:
        return source, target, named[0][2] if named else "nothing"
    candidates = [each for each in columns if each in given or not each.roles & Role.COUNT]
    if len(candidates) < 2:
        raise InputError(
            f"The columns are {listed(each.name or each.position for each in table.columns)}, but "
            "counts need both a source and a target. Add the missing column, or name the two with ",
            Remedy(source=...),
            " and ",
            Remedy(target=...),
            ".",
        )
    has_count = len(candidates) < len(columns) or len(columns) < len(table.columns) - len(
        table.row_numbers
    )
    candidates = _likely_labels(candidates, given)
    pairs = named or _unnamed_pairs(candidates, has_count)
    pairs = [pair for pair in pairs if set(given) <= set(pair[:2])]
    if len(pairs) != 1:
        raise _which_ends(pairs or [(*two, "nothing") for two in _by_overlap(candidates)], table)
    first, second, says = pairs[0]
    for end in (first, second):
        _require_whole_names(end, columns, pairs[0])
    return (second, first, says) if source is second or target is first else pairs[0]


def _named_pairs(columns: list[Column]) -> list[Pair]:
    pairs = [(columns[i], columns[j], says) for i, j, says in named_ends([c.name for c in columns])]
    # "from" and "to" can be dates, and a site or a row can be where the pair was seen.
    pairs = [p for p in pairs if not (p[0].holds_text and p[0].looks_like_times)]
    n_text = sum(each.holds_text and not each.roles & Role.DESCRIBES for each in columns)
    pairs = [
        (first, second, says)
        for first, second, says in pairs
        if not (says == "little" and not first.holds_text and n_text > 1)
        and not (first.roles & Role.GROUP and n_text > 1 + first.holds_text)
    ]
    exact = [p for p in pairs if (p[0].name.lower(), p[1].name.lower()) == ("source", "target")]
    return exact or pairs


def _likely_labels(candidates: list[Column], given: list[Column]) -> list[Column]:
    """Set aside what plainly holds no labels, as long as two columns remain."""
    for is_unlikely in (
        lambda each: each.roles & Role.DESCRIBES or (each.holds_text and each.looks_like_times),
        lambda each: each.roles & Role.IDENTIFIER and each.is_distinct and each.codes.size > 2,
        lambda each: each.name and each.distinct.size == 1 < each.codes.size and each.roles,
    ):
        kept = [each for each in candidates if each in given or not is_unlikely(each)]
        candidates = kept if len(kept) > 1 else candidates
    return candidates


def _unnamed_pairs(candidates: list[Column], has_count: bool) -> list[Pair]:
    text = [each for each in candidates if each.holds_text]
    numbers = [each for each in candidates if not each.holds_text]
    twos = list(combinations(candidates[:20], 2))
    peers = [(a, b) for a, b in twos if are_peers(a.name, b.name)]
    if len(candidates) == 2 or peers:
        found = peers or twos
    elif len(text) > 2:
        found = [(a, b) for a, b in twos if a.holds_text and b.holds_text and a.overlap(b) >= 0.5]
    elif len(text) == 2:
        # Numbers beside them may be the real labels, unless they can only be counts or measures.
        is_spare = len(numbers) == 1 and not has_count and not numbers[0].roles & Role.HEADING
        follow = not has_count and numbers[0].position > text[1].position
        found = [(text[0], text[1])] * (is_spare or follow or text[0].overlap(text[1]) >= 0.5)
    else:
        first, second, third = candidates[:3]
        # In "time, i, j" it is the last two columns that share their labels.
        is_shifted = first.overlap(second) < 0.1 and second.overlap(third) > 0.9
        is_shifted &= third.distinct.size >= 0.8 * second.distinct.size and not first.holds_text
        is_shifted |= first.looks_like_times and not second.looks_like_times
        is_plain = not (has_count or is_shifted or first.roles & Role.GROUP)
        found = [(first, second)] * (is_plain and set(text) <= {first, second})
    return [(first, second, "nothing") for first, second in found]


def _by_overlap(candidates: list[Column]) -> list[tuple[Column, Column]]:
    """Rank pairs of columns as ends: text first, then shared labels, and groups last."""

    def unlikeliness(two: tuple[Column, Column]) -> tuple[int, int, float]:
        n_groups = sum(bool(each.roles & Role.GROUP) for each in two)
        return n_groups, -sum(each.holds_text for each in two), -two[0].overlap(two[1])

    return sorted(combinations(candidates[:8], 2), key=unlikeliness)


def _which_ends(pairs: list[Pair], table: Table) -> AmbiguousError:
    names = listed(each.name or each.position for each in table.columns)
    choices = [_choice(source, target) for source, target, _ in pairs[:_MOST_CHOICES]]
    if sum(not each.holds_text for each in table.columns) > 1:
        choices.append(Choice("the table is a matrix", {"layout": "matrix"}))
    return AmbiguousError(
        f"It is not clear which of the columns {names} hold the two ends of an edge.", choices
    )


def _choice(source: Column, target: Column) -> Choice:
    return Choice(
        f"edges run from {source.title} to {target.title}",
        {"source": source.key, "target": target.key},
    )


def _require_whole_names(end: Column, columns: list[Column], pair: Pair) -> None:
    """Refuse species epithets beside a column of genera: "alba" may be several species."""
    stem = set(words_of(end.name)) - {"species", "sp"}
    genera = [each for each in columns if set(words_of(each.name)) == stem | {"genus"}]
    if genera and all(word.islower() and " " not in word for word in end.sample):
        raise AmbiguousError(
            f"The column {end.title} seems to hold only the second half of each name, beside "
            f"{genera[0].title}. Join the two in one column.",
            [_choice(*pair[:2])._replace(meaning=f"{end.title} alone tells the species apart")],
        )
