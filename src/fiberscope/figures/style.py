"""The sizes and colours of figures. Lengths are in points, as they are printed."""

from collections.abc import Hashable

from fiberscope.text import printable

PAGE_WIDTH = 510  # 180 mm, a journal's two columns
PAGE_HEIGHT = 640
TITLE_SIZE, TEXT_SIZE, SMALLEST_TEXT = 8, 7, 5
PIXELS_PER_POINT = 1.75  # on a screen
LONGEST_LABEL = 28

# The hues are Okabe and Ito's. Shapes repeat what they say, for a printer without colour.
BLUE, ORANGE, GREEN, PINK = "#1585cc", "#e69f00", "#009e73", "#cc79a7"
SKY, VERMILION, OLIVE, GREY = "#56b4e9", "#d55e00", "#b5a90f", "#8b93a1"
INK = "#1b2430"  # in a web page it gives way to the colour of the text around the figure
SCREEN_INK = "#7b8494"  # for live figures, whose background may be light or dark
# A matrix lies on its own pale plate, so that darker means heavier in a dark theme too.
PLATE, ON_PLATE = "#f4f6f9", "#111111"
SHADES = ("#c3d0de", "#9db1c7", "#7691ae", "#527093", "#324f73", "#172b47")

NULL_COLOURS = (BLUE, ORANGE, GREEN, PINK, OLIVE, SKY)
NULL_MARKERS = ("circle", "square", "diamond", "triangle", "inverted_triangle")
# None is near the orange or the blue that marks a link.
MODULE_COLOURS = (GREEN, PINK, OLIVE, "#7a5fc7", "#8c613c", "#7fd1c0", "#a8325e", "#4d6b22")
VERDICTS = {"higher": (VERMILION, "triangle"), "lower": (BLUE, "inverted_triangle")}
DIRECTIONS = {"heavier": VERDICTS["higher"], "lighter": VERDICTS["lower"]}


def module_colour(module: int) -> str:
    """Return the colour of a module, counted from 1. The many small ones share a grey."""
    return MODULE_COLOURS[module - 1] if 1 <= module <= len(MODULE_COLOURS) else GREY


def label_text(label: Hashable, longest: int = LONGEST_LABEL) -> str:
    """Return a user's label as one short line. It keeps the end, where "sp. 1" has its 1."""
    text = printable(label).encode(errors="backslashreplace").decode()
    text = text.translate(dict.fromkeys((0xFFFE, 0xFFFF), "\ufffd"))  # XML cannot hold them
    tail = longest // 4
    return text if len(text) <= longest else f"{text[: longest - tail - 1]}…{text[-tail:]}"


def text_width(texts: list[str], size: float) -> float:
    """Return room enough for the longest of these lines."""
    return size * max((sum(map(_mark_width, text)) for text in texts), default=0)


def _mark_width(mark: str) -> float:
    """Return about how wide a character is in Arial, as a share of the font's size."""
    if mark in "mwMW@%…" or mark >= "\u2e80":
        return 1.0
    return 0.3 if mark in "fijlrtI.,:;()' -" else 0.72 if mark.isupper() else 0.56
