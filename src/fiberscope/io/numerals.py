"""Counts and measurements as people write them."""

import re
from collections.abc import Callable

import numpy as np

from fiberscope.errors import AmbiguousError, Choice, InputError, Remedy, quoted
from fiberscope.io.grid import Grid, codes_in
from fiberscope.io.reading import Options, Reading

_MISSING = frozenset({"", "na", "n/a", "nan", "null", "none", "<na>", "?", "."})
_DASHES = frozenset("-–—")
_ERRORS = re.compile(
    r"#(N/A|NV|GETTING_DATA|[A-ZÄ¡¿]+(/0)?[!?]|#{3,})|Err:5\d\d"  # in any language of Excel
)
_NUMBER = re.compile(r"[-+−]?(\d[\d.,'’\s]*|[.,]\d+)([eE][-+]?\d+)?")
_SPACED = re.compile(r"\d{1,3}(['’\s]\d{3})+([.,]\d+)?")
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}
_OTHER = {".": ",", ",": "."}


def is_number(word: str) -> bool:
    return bool(_NUMBER.fullmatch(word))


def is_error(word: str) -> bool:
    """Whether a spreadsheet wrote this in place of a value, as it does #REF!."""
    return bool(_ERRORS.fullmatch(word))


def is_missing(word: str) -> bool:
    return word.casefold() in _MISSING or word in _DASHES


def is_text(word: str) -> bool:
    """Whether a word is neither a number nor a stand-in for one."""
    return not (is_number(word) or is_missing(word) or is_error(word))


def whole_numbers(words: list[str]) -> np.ndarray | None:
    """Return the words as numbers, if every one is a whole number."""
    if words and all(re.fullmatch(r"\d{1,20}(\.0*)?", word) for word in words):
        return np.array(words, dtype=float)
    return None


def counts_up(words: list[str]) -> bool:
    """Whether these look like numbers given in turn: 1, 2, 3 or 2019, 2020, 2021."""
    numbers = whole_numbers(words)
    return numbers is not None and numbers.size > 1 and bool((np.diff(numbers) == 1).all())


def rises(words: list[str]) -> bool:
    """Whether these are three or more whole numbers that only grow, as filtered row numbers do."""
    numbers = whole_numbers(words)
    return numbers is not None and numbers.size > 2 and bool((np.diff(numbers) > 0).all())


def parse_counts(
    grid: Grid,
    codes: np.ndarray,
    place: Callable[[int], str],
    options: Options,
    reading: Reading,
    dash_is_zero: bool = False,
) -> np.ndarray:
    """Return cells as floats, or refuse the first that holds no number.

    `place` names a flat position in `codes`. Spreadsheets often show a matrix's 0 as a dash.
    """
    used = codes_in(codes)
    words = grid.spell(used)
    value_of = np.zeros(len(grid.words))
    if all(map(str.isdecimal, words)):
        value_of[used] = list(map(float, words))
        return value_of[codes]

    def place_of(word: str) -> str:
        return place(int((codes == grid.words.index(word)).argmax()))

    marked = [word for word in words if not word.isdecimal() and is_number(word)]
    decimal = options.decimal or _decimal_mark(marked, len(words), place_of, reading)
    value_of[used] = [_value(word, decimal) for word in words]
    values = value_of[codes]
    unread = used[np.isnan(value_of[used])].tolist()
    for word in grid.spell(np.array(unread, dtype=int)):
        if is_error(word):
            raise InputError(
                f"{place_of(word)} is the spreadsheet error {word}. Mend the formula, or type the "
                "count."
            )
        if not is_missing(word):
            raise InputError(
                f"{place_of(word)} is {quoted(word)}, not a number. Correct it; if its row or "
                "column holds no counts, delete that or leave it out with ",
                Remedy(drop=...),
                ".",
            )
    dashes = np.isin(codes, [code for code in unread if grid.words[code] in _DASHES])
    if dash_is_zero and dashes.any():
        values[dashes] = 0
        reading.notes.append(f"Dashes were read as 0 ({dashes.sum():,} of the cells).")
    missing = np.isnan(values)
    if missing.any() and not options.missing_as_zero:
        first = int(missing.argmax())
        word = grid.words[codes.flat[first]]
        raise AmbiguousError(
            f"{place(first)} is missing{f' ({word!r})' if word else ''}. Write 0 if nothing was "
            "observed there.",
            [Choice("that holds for every such cell", {"missing_as_zero": True})],
        )
    if missing.any():
        values[missing] = 0
        reading.notes.append(f"Missing counts were read as 0 ({missing.sum():,} of the cells).")
    return values


def parse_measures(
    grid: Grid, codes: np.ndarray, place: Callable[[int], str], options: Options, reading: Reading
) -> np.ndarray:
    """Return cells that may be fractions, with NaN for a gap. `place` is as for counts."""
    used = codes_in(codes)
    words = grid.spell(used)

    def place_of(word: str) -> str:
        return place(int((codes == grid.words.index(word)).argmax()))

    marked = [word for word in words if not word.isdecimal() and is_number(word)]
    decimal = options.decimal or _fraction_mark(marked, place_of, reading)
    value_of = np.zeros(len(grid.words))
    value_of[used] = [_value(word, decimal) for word in words]
    for word in grid.spell(used[np.isnan(value_of[used])]):
        if not is_missing(word):
            raise InputError(
                f"{place_of(word)} is {quoted(word)}, not a number. Write a plain decimal number, "
                "without a unit."
            )
    return value_of[codes]


def _fraction_mark(marked: list[str], place_of: Callable[[str], str], reading: Reading) -> str:
    """Decide the decimal mark of measurements, among which 1.234 is an ordinary fraction."""
    if evident := _evident_mark(marked):
        return evident
    usual = "," if reading.delimiter == ";" else "."
    for word in (word for word in marked if _OTHER[usual] in word):
        raise _which_mark(f"{place_of(word)} is {word!r}.", word, _OTHER[usual])
    return usual


def _evident_mark(marked: list[str]) -> str | None:
    """Return the decimal mark, if some number can be read in only one way."""
    for word in (word for word in marked if "." in word or "," in word):
        mark = max(".,", key=word.rfind)
        if not _GROUPED[mark].fullmatch(word):
            return mark
        if word.count(mark) > 1:
            return _OTHER[mark]
    return None


def _which_mark(cause: str, word: str, mark: str) -> AmbiguousError:
    return AmbiguousError(
        cause,
        [
            Choice(f"it means {word.replace(mark, '')}", {"decimal": _OTHER[mark]}),
            Choice(f"{mark!r} is the decimal mark", {"decimal": mark}),
        ],
    )


def _decimal_mark(
    marked: list[str], n_words: int, place_of: Callable[[str], str], reading: Reading
) -> str:
    """Decide which of point and comma is the decimal mark, from the numbers that have either."""
    # Workbooks and objects hold real numbers, unless someone has typed 2.000 as text.
    if reading.delimiter is None and not any(word.endswith(".000") for word in marked):
        return "."
    if evident := _evident_mark(marked):
        return evident
    last_marks = [(word, mark) for word in marked for mark in ".," if mark in word]
    if not last_marks:
        return "."
    # What remains looks like 1,234 or 1.234. Semicolons betray a locale with decimal commas.
    word, mark = last_marks[0]
    if reading.delimiter != ";":
        padded = sum(word.endswith(f"{mark}000") for word in marked) == n_words
        if padded and mark == ".":
            return "."
        if all(mark == "," for _, mark in last_marks) and (reading.delimiter == "," or not padded):
            reading.notes.append(f"Commas, as in {word!r}, were read as thousands separators.")
            return "."
    raise _which_mark(f"{place_of(word)} is {word!r}. Counts must be whole numbers.", word, mark)


def _value(word: str, decimal: str) -> float:
    if not is_number(word):
        return np.nan
    if _SPACED.fullmatch(word):
        word = re.sub(r"['’\s]", "", word)
    whole, mark, fraction = word.replace("−", "-").partition(decimal)
    if _GROUPED[_OTHER[decimal]].fullmatch(whole):
        whole = whole.replace(_OTHER[decimal], "")
    try:
        return np.nan if "." in whole else float(f"{whole}.{fraction}" if mark else whole)
    except ValueError:
        return np.nan
