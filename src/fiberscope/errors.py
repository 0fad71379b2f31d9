"""Every error that a user can cause. Messages give the cause and the remedy."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple


class FiberscopeError(Exception):
    """Base of every error a user can cause."""


class InputError(FiberscopeError, ValueError):
    """A file, table or argument cannot be used as given."""


class Choice(NamedTuple):
    """One way to read an input, and the options of `read` that ask for it."""

    meaning: str
    options: Mapping[str, Any]


class AmbiguousError(InputError):
    """An input can be read in several ways. `choices` holds the likely ones."""

    def __init__(self, cause: str, choices: Iterable[Choice]) -> None:
        self.cause, self.choices = cause, tuple(choices)
        super().__init__(cause, self.choices)

    def worded(self, spell: Callable[[Mapping[str, Any]], str]) -> str:
        """Return the message, with each choice's options as an interface spells them."""
        ways = (f"If {choice.meaning}, give {spell(choice.options)}." for choice in self.choices)
        return " ".join([self.cause, *ways])

    def __str__(self) -> str:
        return self.worded(lambda options: ", ".join(f"{k}={v!r}" for k, v in options.items()))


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


def quoted(value: object) -> str:
    """Quote a user's text in a message, cut short if it is long."""
    return repr(value[:57] + "…" if isinstance(value, str) and len(value) > 60 else value)


def listed(values: Iterable[object], most: int = 12) -> str:
    """Quote the first few of several values."""
    every = list(values)
    more = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(map(quoted, every[:most])) + more
