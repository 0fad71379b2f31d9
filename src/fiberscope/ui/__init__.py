"""The live views, each usable alone in a notebook, and the app that gathers them."""

from fiberscope.lazy import lazy_names
from fiberscope.ui.pages import PAGES

_HOMES = {page.view: page.module for page in PAGES}
__all__ = [*_HOMES]
__getattr__, __dir__ = lazy_names(__name__, _HOMES)
