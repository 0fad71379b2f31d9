"""The two kernels, as users configure them."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Self

from fiberscope.errors import InputError, Remedy
from fiberscope.kernels.moves.rules import RULE_NAMES
from fiberscope.kernels.problem import is_extended
from fiberscope.limits import MAX_BRIDGE_CAP, real_number, whole_number
from fiberscope.model import Model

LEAST_LINE_CAP, EDGES_PER_SUBSTEP = 20_000, 5
DEGREE_CAP = 2000  # stray degrees that have not met again by then have drifted far apart
WIDEST_SIGMA, NARROWEST_SIGMA, NODES_AT_WIDEST = 4.0, 1.0, 1000


@dataclass(frozen=True)
class _Frame:
    name: ClassVar[str]
    # Only the tests' negative controls turn the Hastings term off, by subclassing.
    corrected: ClassVar[bool] = True
    rho: float
    cap: int | None

    def __post_init__(self) -> None:
        self._keep_within("rho", 0, 1)
        if self.cap is not None or self.name == "unit":
            object.__setattr__(self, "cap", whole_number("cap", self.cap, 1, MAX_BRIDGE_CAP))

    def sized(self, model: Model) -> Self:
        """Return this kernel with the parameters settled that were left to the model's size."""
        return self

    @property
    def has_tilt(self) -> bool:
        """Whether it has a θ to tune."""
        return self.name == "line" and self.rho > 0

    def _keep_within(self, name: str, least: float, most: float) -> None:
        object.__setattr__(self, name, real_number(name, getattr(self, name), least, most))

    def to_dict(self) -> dict[str, Any]:
        """Return the name and the parameters, which `as_kernel` accepts."""
        return {"name": self.name, **asdict(self)}


@dataclass(frozen=True)
class UnitKernel(_Frame):
    """The reference kernel: one event moves at a time.

    It does not apply to undirected networks, held degrees or costs.

    Parameters
    ----------
    rho : float
        The share of steps that attempt a bridge.
    cap : int
        The most substeps that a bridge may take before it is undone.
    lam : float
        λ: off the fiber, a table's weight is multiplied by exp(−λ|E − E_target|).

    Examples
    --------
    >>> UnitKernel(rho=0.2, cap=32).cap
    32
    """

    name: ClassVar[str] = "unit"
    rho: float = 0.05
    cap: int = 16
    lam: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        self._keep_within("lam", 0, 100)

    def sized(self, model: Model) -> Self:
        if is_extended(model):
            raise InputError(
                "The unit kernel is defined only for directed and bipartite models without held "
                "degrees or costs. Use ",
                Remedy(kernel="line"),
                ".",
            )
        return self


@dataclass(frozen=True)
class LineKernel(_Frame):
    """The default kernel: a move goes anywhere along a line of tables.

    Parameters
    ----------
    rho, cap
        As in `UnitKernel`. By default the cap is 20,000, or a fifth of the edges if that is more;
        with degrees held it is 2,000. Tempered chains use at most 1,000, and warm-up lowers ρ where
        most bridges are undone.
    sigma : float, optional
        σ: off the fiber, a table's weight is multiplied by exp(θΔ − Δ²/2σ²). Warm-up tunes θ.
        By default σ is 4, and falls to 1 between 1,000 and 16,000 nodes on the shorter side.
    rules : mapping, optional
        The share of substeps for each of the method's rules, such as "path" or "trade". By default
        the shares follow from the model. Any shares leave the law stationary, but without "cycle"
        some tables may be out of reach.
    tempering : bool
        Whether chains get a ladder of hotter replicas when the model can have separate basins.
        Without one, chains that share a basin can agree on a wrong answer.

    Examples
    --------
    >>> LineKernel(tempering=False).tempering
    False
    """

    name: ClassVar[str] = "line"
    rho: float = 0.9
    cap: int | None = None
    sigma: float | None = None
    rules: Mapping[str, float] | None = None
    tempering: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.tempering, bool):
            raise InputError(f"tempering must be True or False, not {self.tempering!r}.")
        if self.sigma is not None:
            self._keep_within("sigma", 0.5, 100)
        if self.rules is None:
            return
        if not isinstance(self.rules, Mapping) or not set(self.rules) <= set(RULE_NAMES):
            raise InputError(
                f"rules must give shares for some of {RULE_NAMES}, not {self.rules!r}."
            )
        shares = {rule: real_number(rule, share, 0, 10**6) for rule, share in self.rules.items()}
        if not sum(shares.values()):
            raise InputError("rules must give at least one rule a positive share.")
        object.__setattr__(self, "rules", shares)

    def sized(self, model: Model) -> Self:
        # A bridge lasts some σ² changes of E, and those grow rarer with the nodes of a sparse
        # table. Both defaults keep it within the cap, past which its work is thrown away.
        cap = min(max(LEAST_LINE_CAP, (model.n_edges or 0) // EDGES_PER_SUBSTEP), MAX_BRIDGE_CAP)
        cap = DEGREE_CAP if model.constraints.holds_degrees else cap
        sigma = WIDEST_SIGMA * math.sqrt(NODES_AT_WIDEST / max(min(model.shape), NODES_AT_WIDEST))
        sigma = max(round(sigma, 2), NARROWEST_SIGMA)
        return replace(self, cap=self.cap or cap, sigma=self.sigma or sigma)


Kernel = UnitKernel | LineKernel
KERNELS: dict[str, type[Kernel]] = {"line": LineKernel, "unit": UnitKernel}


def as_kernel(kernel: Any) -> Kernel:
    """Return the kernel that a name, a kernel object or the result of `to_dict` stands for."""
    if isinstance(kernel, UnitKernel | LineKernel):
        return kernel
    parameters = dict(kernel) if isinstance(kernel, Mapping) else {"name": kernel}
    name = str(parameters.pop("name", None))
    if name not in KERNELS:
        raise InputError(
            f"There is no kernel {kernel!r}. Use 'line', 'unit', a LineKernel or a UnitKernel."
        )
    return KERNELS[name](**parameters)
