"""Every error that a user can cause. Messages give the cause and the remedy."""

from typing import Any


class FiberscopeError(Exception):
    """Base of every error a user can cause."""


class InputError(FiberscopeError, ValueError):
    """A file, table or argument cannot be used as given."""


class InfeasibleError(InputError):
    """No network satisfies the constraints."""


class LimitError(InputError):
    """The request is past a stated limit."""


class StartError(FiberscopeError):
    """No table with the exact number of edges was found, though one may exist."""

    def __init__(self, target: int, closest: int, attempts: int) -> None:
        super().__init__(target, closest, attempts)
        self.target, self.closest, self.attempts = target, closest, attempts

    def __str__(self) -> str:
        return (
            f"No table with exactly {self.target:,} edges was found in {self.attempts} attempts; "
            f"the closest had {self.closest:,}. These strengths may not allow that many. Choose "
            f"an edge count nearer {self.closest:,}, or pass a table that has it as start=."
        )


class ConvergenceError(FiberscopeError):
    """The step budget ran out before the chains agreed. `run` holds what they drew."""

    def __init__(self, message: str, run: Any = None) -> None:
        super().__init__(message)
        self.run = run


class ConvergenceWarning(UserWarning):
    """Draws made with a chosen `warmup` or `thin` did not pass the convergence check."""
