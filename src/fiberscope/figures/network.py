"""A network as a sorted matrix or as a web, with its modules and unusual links marked."""

from typing import Any

from fiberscope.errors import InputError, listed, quoted
from fiberscope.figures.matrix import plot_matrix
from fiberscope.figures.panels import ready_to_show
from fiberscope.figures.scene import Scene
from fiberscope.figures.style import PAGE_WIDTH
from fiberscope.figures.web import plot_web
from fiberscope.limits import real_number
from fiberscope.model import Network

PICTURES = {"matrix": plot_matrix, "web": plot_web}
POINTS_PER_MM = 72 / 25.4


def plot_network(
    network: Network,
    which: str = "matrix",
    *,
    modules: Any = None,
    links: Any = None,
    title: str = "",
    width: float | None = None,
) -> Any:
    """Return a picture of a network, as a HoloViews object.

    Parameters
    ----------
    network : Network
    which : {"matrix", "web"}
        The table with its best-linked nodes first, or nodes and links.
    modules : DataFrame or mapping, optional
        Groups the nodes: what `statistics.modules` returns, or a group for each label.
    links : DataFrame, optional
        Cells to mark, such as `result.cells.significant()`. It has the columns source and target,
        and may have a direction, "heavier" or "lighter".
    title : str
    width : float, optional
        The most that the printed figure may take, in millimetres; by default 180.

    Examples
    --------
    >>> import fiberscope as fs
    >>> web = fs.examples.pollination_web()
    >>> figure = fs.figures.plot_network(web, "web", title="Meadow", width=120)
    """
    return ready_to_show(draw_network(network, which, modules, links, title, width))


def draw_network(
    network: Network, which: str, modules: Any, links: Any, title: str, width: float | None
) -> Any:
    """Do the work of `plot_network`, also for a report, which needs no scripts."""
    if not isinstance(network, Network):
        raise InputError(
            f"Expected a Network, not a {type(network).__name__}. Pass it through "
            "fiberscope.read() first."
        )
    if not isinstance(which, str) or which not in PICTURES:
        raise InputError(f"There is no figure {quoted(which)}. Choose from {listed(PICTURES)}.")
    if not network.n_edges:
        raise InputError("The network has no edges, so there is nothing to draw.")
    return PICTURES[which](Scene.of(network, modules, links), str(title), in_points(width))


def in_points(width: float | None) -> float:
    """Return a figure's width, which users give in millimetres."""
    if width is None:
        return PAGE_WIDTH
    real_number("width", width, 60, 2000)
    return width * POINTS_PER_MM
