"""The live views, each usable alone in a notebook, and the app that gathers them."""

from importlib import import_module
from typing import Any

from fiberscope.ui.pages import PAGES

_HOMES = {page.view: page.module for page in PAGES}
__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
