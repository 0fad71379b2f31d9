"""A view's settings, and the one check that values from widgets, addresses and code all pass."""

import reprlib
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, cast

import param

from fiberscope.errors import InputError


class Settings(param.Parameterized):
    """Declare Selectors, Booleans and bounded Numbers. A `doc` becomes the control's help.

    Subclasses combine by inheritance. Values are applied in the order of declaration, so a setting
    that resets others is declared before them.
    """

    aliases: ClassVar[Mapping[str, str]] = {}  # other names that `assign` accepts

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self.refreshers: list[Callable[[], None]] = []  # the view calls these with each frame

    @property
    def names(self) -> list[str]:
        return [name for name in self.param if name != "name"]

    def applies(self, name: str) -> bool:
        """Whether a setting matters now. The others are hidden, and left out of the address."""
        return True

    def assign(self, values: Mapping[str, Any]) -> list[str]:
        """Set the usable values, and return a sentence about each of the others."""
        faults, values = [], {self.aliases.get(k, k): v for k, v in values.items()}
        for name in self.names:
            if name in values:
                try:
                    setattr(self, name, self._parsed(name, values[name]))
                except InputError as error:
                    faults.append(str(error))
        if unknown := [name for name in values if name not in self.names]:
            known = ", ".join(self.names)
            faults.append(f"There is no setting {reprlib.repr(unknown[0])}. Use: {known}.")
        return faults

    def text(self, name: str) -> str:
        """Return a value as it is typed."""
        return _as_text(getattr(self, name))

    def query(self) -> dict[str, str]:
        """Return the text that `assign` needs to restore these settings."""
        return {name: self.text(name) for name in self.names if self.applies(name)}

    def _parsed(self, name: str, value: Any) -> Any:
        parameter, text = self.param[name], _as_text(value).strip()
        if isinstance(parameter, param.Number):
            if not text and parameter.allow_None:
                return None
            least, most = cast(tuple[float, float], parameter.bounds)
            whole = isinstance(parameter, param.Integer)
            try:
                number = float(text)
                if least <= number <= most and (number.is_integer() or not whole):
                    return int(number) if whole else number
            except ValueError:
                pass
            wanted = f"a {'whole ' * whole}number from {least:,} to {most:,}"
        else:
            choices = (True, False) if isinstance(parameter, param.Boolean) else parameter.objects
            for choice in choices:
                if _as_text(choice).lower() == text.lower():
                    return choice
            wanted = f"one of {', '.join(map(_as_text, choices))}"
        raise InputError(f"{parameter.label} must be {wanted}, not {reprlib.repr(text)}.")


def _as_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)
