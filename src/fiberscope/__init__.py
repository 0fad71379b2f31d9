"""Random count networks with exactly the given strengths and number of edges."""

from fiberscope.lazy import lazy_names

__version__ = "0.2.0"

_HOMES = {
    "errors": [
        "FiberscopeError",
        "InputError",
        "AmbiguousError",
        "InfeasibleError",
        "LimitError",
        "StartError",
        "ConvergenceError",
        "ConvergenceWarning",
    ],
    "model": ["Network", "Model"],
    "io": ["read", "read_pairs", "read_costs", "read_coordinates"],
    "io.many": ["read_many"],
    "kernels": ["LineKernel", "UnitKernel"],
    "sampling": ["sample", "Sampler", "Run", "load"],
    "oracle": ["enumerate_fiber"],
    "inference": ["null_test", "compare_nulls"],
    "inference.study": ["null_test_many"],
    "optimize": ["search", "Searcher"],
    "ui": ["Explorer"],
}
_MODULES = {
    "mixing": ".diagnostics.mixing",
    "examples": ".io.examples",
    "statistics": ".inference.statistics",
    "figures": ".figures",
    "oracle": ".oracle",
    "limits": ".limits",
    "ui": ".ui",
}
_HOME_OF = {name: f".{home}" for home, names in _HOMES.items() for name in names}
__all__ = [*_HOME_OF, *_MODULES]
__getattr__, __dir__ = lazy_names(__name__, _HOME_OF, _MODULES)
