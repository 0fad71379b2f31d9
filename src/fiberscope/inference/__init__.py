"""Network statistics, and their test against a null model.

Imports run down this list: the calls that make a test (`comparison`, `procedure`), `report`, the
results (`result`, `cells`, `profiles`, `findings`), and `statistics`.
"""

from typing import TYPE_CHECKING

from fiberscope.lazy import lazy_names

if TYPE_CHECKING:
    from fiberscope.inference.comparison import NULLS, NullComparison, compare_nulls, plan_nulls
    from fiberscope.inference.findings import Finding
    from fiberscope.inference.procedure import NullTest, null_test
    from fiberscope.inference.profiles import Profile
    from fiberscope.inference.report import CellTest, NullResult

__all__ = [
    "NULLS",
    "CellTest",
    "Finding",
    "NullComparison",
    "NullResult",
    "NullTest",
    "Profile",
    "compare_nulls",
    "null_test",
    "plan_nulls",
]

# Loaded on first use, so that the statistics come without the sampler.
_HOME_OF = {
    "Finding": ".findings",
    "Profile": ".profiles",
    **dict.fromkeys(("CellTest", "NullResult"), ".report"),
    **dict.fromkeys(("NullTest", "null_test"), ".procedure"),
    **dict.fromkeys(("NULLS", "NullComparison", "compare_nulls", "plan_nulls"), ".comparison"),
}
__getattr__, __dir__ = lazy_names(__name__, _HOME_OF)
