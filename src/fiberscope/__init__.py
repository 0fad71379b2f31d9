"""Random count networks with exactly the given strengths and number of edges."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names load on first use, so that importing the package costs almost nothing.
_HOMES = {
    "errors": [
        "FiberscopeError",
        "InputError",
        "InfeasibleError",
        "LimitError",
        "StartError",
        "ConvergenceError",
        "ConvergenceWarning",
    ],
    "model": ["Network", "Model"],
    "io": ["read", "read_pairs"],
    "kernels": ["LineKernel", "UnitKernel"],
    "sampling": ["sample", "Sampler", "Run", "load"],
    "oracle": ["enumerate_fiber"],
    "inference": ["null_test", "compare_nulls"],
    "optimize": ["search", "Searcher"],
    "ui": ["Explorer"],
}
_MODULES = {
    "mixing": "diagnostics.mixing",
    "examples": "io.examples",
    "statistics": "inference.statistics",
    "oracle": "oracle",
    "limits": "limits",
    "ui": "ui",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = [*_HOME_OF, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"{__name__}.{_MODULES[name]}")
    if name in _HOME_OF:
        return getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
