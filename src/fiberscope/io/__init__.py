"""Reading networks from files and objects, and the built-in examples."""

from typing import TYPE_CHECKING

from fiberscope.lazy import lazy_names

if TYPE_CHECKING:
    from fiberscope.io.coordinates import read_coordinates
    from fiberscope.io.costs import read_costs
    from fiberscope.io.formats.files import MAX_FILE_BYTES
    from fiberscope.io.pairs import read_pairs
    from fiberscope.io.reader import examine, read
    from fiberscope.io.reading import Options, Reading

__all__ = [
    "MAX_FILE_BYTES",
    "Options",
    "Reading",
    "examine",
    "read",
    "read_coordinates",
    "read_costs",
    "read_pairs",
]

# Loaded on first use, so that the examples come without the readers.
_HOME_OF = {
    "MAX_FILE_BYTES": ".formats.files",
    "Options": ".reading",
    "Reading": ".reading",
    "examine": ".reader",
    "read": ".reader",
    "read_coordinates": ".coordinates",
    "read_costs": ".costs",
    "read_pairs": ".pairs",
}
__getattr__, __dir__ = lazy_names(__name__, _HOME_OF)
