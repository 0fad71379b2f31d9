"""Names that load on first use, so that importing a package costs almost nothing."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any


def lazy_names(
    package: str, homes: Mapping[str, str], modules: Mapping[str, str] = {}
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """Return a package's `__getattr__` and `__dir__`.

    `homes` gives the module that holds each name, and `modules` the one that a name stands for. A
    module that begins with a dot is relative to the package.
    """

    def find(name: str) -> Any:
        if name in modules:
            return import_module(modules[name], package)
        if name in homes:
            return getattr(import_module(homes[name], package), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find, lambda: sorted([*homes, *modules])


def higher_layer(name: str) -> Any:
    """Return a subpackage for a convenience that calls upwards, such as `Network.plot`."""
    return import_module(f"fiberscope.{name}")
