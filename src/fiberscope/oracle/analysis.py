"""Everything exact about one tiny model and one setting of the unit kernel."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from fiberscope.display import facts_card
from fiberscope.errors import LimitError
from fiberscope.model import Model
from fiberscope.oracle.comparison import Comparison
from fiberscope.oracle.enumeration import enumerate_fiber
from fiberscope.oracle.fiber import Fiber
from fiberscope.oracle.trades import Trades
from fiberscope.oracle.transitions import Transitions, checked_settings, why_no_matrices

TOLERANCE = 1e-10


class Residuals(NamedTuple):
    """The largest absolute error in each identity that an exact kernel satisfies."""

    row_sums: float
    detailed_balance: float
    stationarity: float


class Check(NamedTuple):
    """One line of the pass/fail list."""

    name: str
    passed: bool
    detail: str

    def __str__(self) -> str:
        return f"{'Pass' if self.passed else 'FAIL'}: {self.name}. {self.detail}"


def residuals(matrix: csr_array, law: np.ndarray) -> Residuals:
    """Measure how far a transition matrix is from being stochastic and reversible for a law.

    Parameters
    ----------
    matrix : sparse array
        The chance of a step from each state to each other.
    law : ndarray
        The probability of each state.

    Examples
    --------
    >>> import fiberscope as fs
    >>> analysis = fs.oracle.analyse(fs.Model([2, 2], [2, 2]))
    >>> matrix, law = analysis.transitions.mixture, analysis.fiber.probabilities
    >>> max(fs.oracle.residuals(matrix, law)) < 1e-10
    True
    """
    flow = diags_array(law) @ matrix
    errors = matrix.sum(axis=1) - 1, (flow - flow.T).data, law @ matrix - law
    return Residuals(*(float(abs(error).max(initial=0)) for error in errors))


class Analysis:
    """The result of `analyse`.

    Attributes
    ----------
    fiber : Fiber
    transitions : Transitions or None
        None if the fiber is empty or too large for them, or if the unit kernel does not apply to
        the model; `message` then says which.
    trades : Trades or None
        What is known of connectivity where the unit kernel does not apply, within its limit.
    residuals : dict of str to Residuals
        For the local, auxiliary, bridge and mixture matrices.
    checks : list of Check
    message : str
    """

    def __init__(self, fiber: Fiber, rho: float, lam: float, cap: int) -> None:
        self.fiber, self.model, self.message = fiber, fiber.model, fiber.message
        self.rho, self.lam, self.cap = rho, lam, cap
        self.transitions: Transitions | None = None
        self.trades: Trades | None = None
        self.residuals: dict[str, Residuals] = {}
        self.checks: list[Check] = []
        if not len(fiber):
            return
        if reason := why_no_matrices(self.model):
            self.message += f" Its probabilities are exact. {reason}"
            with suppress(LimitError):
                self.trades = Trades(fiber)
                self.message += f" {self.trades.sentence}"
            return
        try:
            self.transitions = exact = Transitions(fiber, rho, lam, cap)
        except LimitError as error:
            self.message += f" Its probabilities are exact, but its kernel is not checked. {error}"
            return
        self.residuals = {
            "local": residuals(exact.local, fiber.probabilities),
            "auxiliary": residuals(exact.auxiliary, exact.auxiliary_probabilities),
            "bridge": residuals(exact.bridge, fiber.probabilities),
            "mixture": residuals(exact.mixture, fiber.probabilities),
        }
        names = ("Every row sums to 1", "Detailed balance holds", "The exact law is stationary")
        for name, worst in zip(names, np.max(list(self.residuals.values()), axis=0), strict=True):
            detail = f"The largest error is {worst:.1e}; up to {TOLERANCE:.0e} passes."
            self.checks.append(Check(name, bool(worst <= TOLERANCE), detail))
        connected = not exact.classes.any()
        self.checks.append(Check("Every table can be reached", connected, _reach(exact)))

    @property
    def passed(self) -> bool | None:
        """Whether every check passes; None if none could be made."""
        return all(check.passed for check in self.checks) if self.checks else None

    def comparison(self, chains: int = 1, start: object = None, thin: int = 1) -> Comparison:
        """Return an accumulator for chains of this kernel that knows how slow they should be."""
        if (exact := self.transitions) is None:
            return Comparison(self.fiber, chains)
        masses = np.bincount(exact.classes, self.fiber.probabilities)
        own = masses.argmax() if start is None else exact.classes[self.fiber.state_of(start)]
        out_of_reach = float(np.delete(masses, own).sum())
        return Comparison(self.fiber, chains, exact.relaxation_time(start, thin), out_of_reach)

    def facts(self) -> dict[str, str]:
        """Return the main results as text, for display."""
        facts = self.model.facts() | {"Tables": f"{len(self.fiber):,}"}
        if self.trades:
            facts["Classes by trades"] = f"{self.trades.classes.max() + 1:,}"
        if exact := self.transitions:
            facts["Kernel"] = f"ρ = {self.rho:g}, λ = {self.lam:g}, cap {self.cap:,}"
            facts["Classes"] = (
                f"{exact.classes.max() + 1:,} ({exact.local_classes.max() + 1:,} by local moves)"
            )
            facts["Smallest cap that connects"] = str(exact.smallest_cap or "none")
            facts["Spectral gap"] = f"{exact.spectral_gap:.4g}"
            facts["Per bridge attempt"] = (
                "{:.4g} departs, {:.4g} returns, {:.4g} returns to another table, {:.4g} times out"
            ).format(*exact.mean_bridge_odds)
        return facts

    def to_dict(self, max_tables: int | None = 1_000) -> dict[str, Any]:
        """Return plain values for JSON, listing the `max_tables` most probable tables."""
        fiber, exact = self.fiber, self.transitions
        listed = np.sort(np.argsort(-fiber.probabilities, kind="stable")[:max_tables])
        settings = {"rho": self.rho, "lam": self.lam, "cap": self.cap}
        summary = {
            "model": self.model.facts(),
            "kernel": None if why_no_matrices(self.model) else settings,
            "gamma": self.model.gamma,
            "message": self.message,
            "n_tables": len(fiber),
            "states": listed.tolist(),
            "tables": fiber.tables[listed].tolist(),
            "probabilities": fiber.probabilities[listed].tolist(),
            "energies": fiber.energies[listed].tolist(),
            "passed": self.passed,
            "checks": [check._asdict() for check in self.checks],
            "transitions": None,
            "trade_classes": self.trades and self.trades.classes[listed].tolist(),
        }
        if exact:
            summary["transitions"] = {
                "residuals": {name: errors._asdict() for name, errors in self.residuals.items()},
                "n_classes": int(exact.classes.max()) + 1,
                "n_local_classes": int(exact.local_classes.max()) + 1,
                "classes": exact.classes[listed].tolist(),
                "local_classes": exact.local_classes[listed].tolist(),
                "smallest_cap": exact.smallest_cap,
                "spectral_gap": exact.spectral_gap,
                "bridge": {k: float(v) for k, v in exact.mean_bridge_odds._asdict().items()},
            }
        return summary

    def __repr__(self) -> str:
        facts = (f"{name}: {value}" for name, value in self.facts().items())
        return "\n".join([*facts, self.message, *map(str, self.checks)])

    def _repr_html_(self) -> str:
        return facts_card("Exact analysis", self.facts(), self.message, *map(str, self.checks))


def analyse(model: Model | Fiber, rho: float = 0.05, lam: float = 1.0, cap: int = 16) -> Analysis:
    """Enumerate a model's fiber, and check the unit kernel on it exactly.

    Pass a Fiber to try other settings without enumerating again. LimitError is raised only if the
    fiber itself cannot be listed.

    Parameters
    ----------
    model : Model or Fiber
    rho, lam, cap
        The settings of the kernel, as in `UnitKernel`.

    Examples
    --------
    >>> analyse(Model([2, 2], [2, 2], n_edges=2), rho=0).passed
    False
    """
    settings = checked_settings(rho, lam, cap)
    return Analysis(model if isinstance(model, Fiber) else enumerate_fiber(model), *settings)


def _reach(exact: Transitions) -> str:
    """Say what joins the fiber, or what would."""
    n_classes, n_local = exact.classes.max() + 1, exact.local_classes.max() + 1
    needed = exact.smallest_cap
    if len(exact.fiber) == 1:
        return "There is only one table."
    if n_classes == 1:
        joined = f"Local moves leave {n_local:,} classes; bridges join them from cap {needed}."
        if n_local == 1:
            joined = "Local moves alone connect the fiber."
        if exact.spectral_gap < 1e-6:
            joined += f" But the spectral gap is {exact.spectral_gap:.1e}, so chains mix slowly."
        return joined
    split = f"The fiber splits into {n_classes:,} classes, and a chain never leaves its own."
    if needed is None and exact.rho == 1 and exact.fiber.model.constraints.holds_edges:
        return f"{split} Bridges alone join them at no cap; with ρ below 1, local moves may help."
    if needed is None:
        return f"{split} No cap joins them: that takes longer cycles, which the line kernel has."
    if exact.rho == 0:
        return f"{split} Turn the bridge on (ρ above 0), with a cap of at least {needed:,}."
    return f"{split} Raise the cap from {exact.cap:,} to at least {needed:,}."
