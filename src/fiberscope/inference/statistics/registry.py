"""What a statistic is, and the register of the built-in ones."""

import math
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, cast

from fiberscope.errors import InputError, Remedy
from fiberscope.model import Kind, Network

BIPARTITE: tuple[Kind, ...] = ("bipartite",)
DIRECTED: tuple[Kind, ...] = ("directed",)
ONE_MODE: tuple[Kind, ...] = ("directed", "undirected")
ANY_KIND = ONE_MODE + BIPARTITE


@dataclass(frozen=True)
class Statistic:
    """A function of a network, with the words to report it.

    Attributes
    ----------
    kinds : tuple of str
        The kinds of network that it applies to.
    higher, lower : str
        They complete "The network is … than the null model expects", as "more nested" does.
    entry : str or None
        For a built-in statistic that returns a Series, what each entry is: "node", for example.
    """

    name: str
    function: Callable[[Network], Any]
    title: str
    kinds: tuple[Kind, ...]
    meaning: str
    higher: str
    lower: str
    entry: str | None = None

    def __call__(self, network: Network) -> Any:
        value = self.function(network)
        if hasattr(value, "iloc") and value.ndim == 1:
            return value
        try:
            return float(value)
        except TypeError, ValueError:
            raise InputError(
                f"The statistic {self.name!r} returned a {type(value).__name__}, not one number. "
                "Make it return a single number (NaN where it is undefined), or a pandas Series."
            ) from None

    def require_kind(self, kind: str) -> None:
        """Refuse a kind of network that this statistic is not defined for."""
        if kind not in self.kinds:
            fitting, own = ", ".join(available(kind)), self.kinds[0]
            raise InputError(
                f"{self.name!r} applies to {' and '.join(self.kinds)} networks, but this one is "
                f"{kind}. If it was misread, give ",
                Remedy(f"kind={own!r} (--kind {own})", kind=own),
                f". Otherwise choose from {fitting}.",
            )

    def __reduce__(self) -> tuple[Any, ...]:
        # Workers need lambdas and notebook functions too, which plain pickle cannot send.
        import cloudpickle

        return _unpickled, (cloudpickle.dumps(vars(self)),)


def _unpickled(fields: bytes) -> Statistic:
    return Statistic(**pickle.loads(fields))


REGISTRY: dict[str, Statistic] = {}


def available(kind: str | None = None) -> dict[str, Statistic]:
    """Return the built-in statistics by name: all, or those for one kind of network.

    Parameters
    ----------
    kind : {"bipartite", "directed", "undirected"}, optional

    Examples
    --------
    >>> import fiberscope as fs
    >>> fs.statistics.available("bipartite")["wnodf"].title
    'Weighted NODF'
    """
    return {name: known for name, known in REGISTRY.items() if kind in (None, *known.kinds)}


def require_network(network: object, caller: str) -> None:
    """Refuse anything but a Network."""
    if not isinstance(network, Network):
        raise InputError(
            f"{caller} takes a Network, not a {type(network).__name__}. Pass it through "
            "fiberscope.read() first."
        )


def builtin[Function: Callable[..., Any]](
    title: str, kinds: tuple[Kind, ...], quality: str, entry: str | None = None
) -> Callable[[Function], Function]:
    """Register a function under its name, with its docstring's first line as the meaning.

    A higher value means "more `quality`". The function is only ever called on a network of its
    kind; and, unless it returns a Series with a value for each `entry`, on one that has edges.
    """

    def register(function: Function) -> Function:
        name = function.__name__

        @wraps(function)
        def checked(network: Network, **options: Any) -> Any:
            require_network(network, name)
            if network.kind not in kinds:
                REGISTRY[name].require_kind(network.kind)
            return function(network, **options) if network.n_edges or entry else math.nan

        meaning = (function.__doc__ or title).splitlines()[0]
        words = (f"more {quality}", f"less {quality}")
        REGISTRY[name] = Statistic(name, checked, title, kinds, meaning, *words, entry)
        return cast(Function, checked)

    return register
