"""Every error that a user can cause. Messages give the cause and the remedy.

An option is `kind='directed'` in Python, `--kind directed` in a command and a control on the page,
so no message spells one itself. It holds a `Remedy` among its words:

>>> error = InputError("The table is square. Give ", Remedy(kind="directed"), ".")
>>> str(error)
"The table is square. Give kind='directed'."
>>> error.message.remedies[0].options
{'kind': 'directed'}

An interface passes its own spelling to `worded`, and returns `str(remedy)` where it has none:

>>> worded(error, lambda remedy: f"Kind “{remedy.options['kind']}”")
'The table is square. Give Kind “directed”.'

Advice that is no error, such as `Reading.advice`, is a `Message` and is worded alike. To quote an
error or a message in another, pass it as a part: an f-string would keep only Python's spelling.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple


class Remedy:
    """Options that a message recommends together. The value `...` leaves the choice to the user.

    `in_python` replaces the usual `name=value` where Python needs other words.
    """

    def __init__(self, in_python: str | None = None, /, **options: Any) -> None:
        self.in_python, self.options = in_python, options

    def __str__(self) -> str:
        usual = (f"{k}={'' if v is ... else repr(v)}" for k, v in self.options.items())
        return self.in_python or ", ".join(usual)


class Message(str):
    """Text in Python's spelling, made of words, remedies, other messages and errors."""

    parts: tuple[str | Remedy, ...]

    def __new__(cls, *parts: object) -> Message:
        flat: list[str | Remedy] = []
        for part in parts:
            whole = part.message if isinstance(part, FiberscopeError) else part
            if isinstance(whole, Message):
                flat += whole.parts
            else:
                flat.append(whole if isinstance(whole, Remedy) else str(whole))
        message = super().__new__(cls, "".join(map(str, flat)))
        message.parts = tuple(flat)
        return message

    @property
    def remedies(self) -> list[Remedy]:
        return [part for part in self.parts if isinstance(part, Remedy)]

    def join(self, messages: Iterable[object]) -> Message:
        """Join as `str.join` does, and keep the remedies."""
        return Message(*[part for each in messages for part in (self, each)][1:])


def worded(message: object, spell: Callable[[Remedy], str]) -> str:
    """Return an error or any text, with each remedy as an interface spells it."""
    parts = Message(message).parts
    return "".join(spell(part) if isinstance(part, Remedy) else part for part in parts)


class FiberscopeError(Exception):
    """Base of every error a user can cause. Its arguments are the parts of its `message`."""

    @property
    def message(self) -> Message:
        return Message(*self.args)

    def __str__(self) -> str:
        return str(self.message)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"


class InputError(FiberscopeError, ValueError):
    """A file, table or argument cannot be used as given."""


class Choice(NamedTuple):
    """One way to read an input, and the options of `read` that ask for it."""

    meaning: str
    options: Mapping[str, Any]


class AmbiguousError(InputError):
    """An input can be read in several ways. `choices` holds the likely ones, each a remedy."""

    def __init__(self, cause: str, choices: Iterable[Choice]) -> None:
        self.cause, self.choices = cause, tuple(choices)
        super().__init__(cause, self.choices)

    @property
    def message(self) -> Message:
        ways = (
            Message(f" If {meaning}, give ", Remedy(**options), ".")
            for meaning, options in self.choices
        )
        return Message(self.cause, *ways)


class InfeasibleError(InputError):
    """No network satisfies the constraints."""


class LimitError(InputError):
    """The request is past a stated limit."""


class StartError(FiberscopeError):
    """No table of the fiber was found, though one may exist.

    If it was the number of edges that could not be met, `target` and `closest` give it.
    """

    def __init__(self, target: int | None, closest: int | None, attempts: int) -> None:
        super().__init__(target, closest, attempts)
        self.target, self.closest, self.attempts = target, closest, attempts

    @property
    def message(self) -> Message:
        if self.target is None:
            return Message(
                f"No table with all the held values was found in {self.attempts} attempts, and "
                "there may be none. Take the model from an observed network, or pass a table that "
                "has them as ",
                Remedy(start=...),
                ".",
            )
        return Message(
            f"No table with exactly {self.target:,} edges was found in {self.attempts} attempts; "
            f"the closest had {self.closest:,}. These strengths may not allow that many. Choose "
            f"an edge count nearer {self.closest:,}, or pass a table that has it as ",
            Remedy(start=...),
            ".",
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
