"""The app's pages. Each is imported and built only when someone opens it."""

from typing import NamedTuple


class PageEntry(NamedTuple):
    """Where to find a page: `view` names a subclass of View in `module`.

    Pages that share a `group` share a menu in the navigation.
    """

    slug: str
    title: str
    module: str
    view: str
    group: str = ""


PAGES = (
    PageEntry("explore", "Explore", "fiberscope.ui.pages.explore", "Explorer"),
    PageEntry("compare", "Compare", "fiberscope.ui.pages.compare", "Comparer"),
)
