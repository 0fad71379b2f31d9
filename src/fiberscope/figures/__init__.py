"""Figures, each defined once in HoloViews: live through Bokeh, and still through Matplotlib.

They take networks and plain tables. `result.plot` and `study.plot` hand them a test's results.
"""

from typing import TYPE_CHECKING

from fiberscope.lazy import lazy_names

if TYPE_CHECKING:
    from fiberscope.figures.network import plot_network
    from fiberscope.figures.still import inline_svg, save, to_bytes

__all__ = ["inline_svg", "plot_network", "save", "to_bytes"]

# Loaded on first use: HoloViews takes longer to import than a small test takes to run.
_HOME_OF = {
    "plot_network": ".network",
    **dict.fromkeys(("inline_svg", "save", "to_bytes"), ".still"),
}
__getattr__, __dir__ = lazy_names(__name__, _HOME_OF)
