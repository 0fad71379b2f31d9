"""Every colour in the app. The hues are Okabe and Ito's, and read on light and on dark."""

from bokeh.palettes import Viridis256

BLUE, ORANGE, GREEN, PINK = "#1585cc", "#e69f00", "#009e73", "#cc79a7"
SKY, VERMILION, OLIVE, GREY = "#56b4e9", "#d55e00", "#b5a90f", "#8b93a1"

CHAIN_COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, VERMILION, OLIVE, GREY)
KERNEL_COLOURS = {"line": BLUE, "unit": VERMILION}
HEAT = Viridis256
INK = "#7b8494"  # text on plots outside the app, where the background is unknown
FONT = "Roboto, system-ui, sans-serif"


def chain_colour(chain: int) -> str:
    """Return the colour that a chain, counted from 0, has everywhere."""
    return CHAIN_COLOURS[chain % len(CHAIN_COLOURS)]


def _theme(primary: str, **palette: dict) -> dict:
    return {
        "palette": {"primary": {"main": primary}, **palette},
        "shape": {"borderRadius": 8},
        "typography": {"fontSize": 13, "button": {"textTransform": "none"}},
    }


# The light theme names no background, or it would linger under the dark one's text at a switch.
THEME = {
    "light": _theme("#0b69a8"),
    "dark": _theme(SKY, background={"default": "#12171f", "paper": "#12171f"}),
}
HEADER = "#10263b"
