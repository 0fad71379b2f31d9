"""The library's messages advise Python arguments. In a terminal they must advise flags."""

import re
import shlex
from ast import literal_eval
from collections.abc import Mapping
from functools import partial
from typing import Any

from fiberscope.cli.options import READING_OPTIONS
from fiberscope.cli.output import flag
from fiberscope.errors import AmbiguousError

_PHRASES = {
    "keep=('strengths',)": "--strengths-only",
    "keep=False; in a test, keep_draws=False": "leave out --save, --export and --checkpoint",
    ", or map your own names to options of null_test": "",
    "executor=": "--scheduler",
    "Network.without_loops": "--drop-loops",
    "ask for it to be replaced (overwrite=True in Python, --overwrite on the command line)": (
        "give --overwrite"
    ),
    "leave warmup and thin unset": "leave out --warmup and --thin",
}
_NAMES = (*READING_OPTIONS, "family", "layers", "kernel", "effort", "start", "stream", "checkpoint")
_QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_ADVICE = re.compile(
    # Quoted text is the user's own, so it is matched only to be stepped over.
    rf"{_QUOTED}|(?P<phrase>{'|'.join(map(re.escape, _PHRASES))})"
    rf"|(?<![^ (])(?P<name>{'|'.join(_NAMES)})=(?P<value>True|False|\d+|{_QUOTED})?"
    r"(?: \(--[^)]*\))?"
    r"|^The option (?P<option>\w+)"
)


def with_flags(message: object, prefix: str = "") -> str:
    """Reword a message for the command line. `prefix` goes before the name of each option.

    Examples
    --------
    >>> with_flags("Give header=False, or drop='All sites' if 'kind=x' is no node.")
    "Give --no-header, or --drop 'All sites' if 'kind=x' is no node."
    """
    if isinstance(message, AmbiguousError):
        return message.worded(partial(_flags, prefix=prefix))
    return _ADVICE.sub(partial(_reworded, prefix=prefix), str(message))


def _flags(options: Mapping[str, Any], prefix: str) -> str:
    words = []
    for name, values in options.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, bool):
                words.append(flag(f"{'' if value else 'no_'}{prefix}{name}"))
            else:
                text = "tab" if value == "\t" else str(value)
                # Apart from its flag, a value such as -x would be taken for another flag.
                joint = "=" if text.startswith("-") else " "
                words.append(f"{flag(prefix + name)}{joint}{shlex.quote(text)}")
    return " ".join(words)


def _reworded(found: re.Match[str], prefix: str) -> str:
    if found["phrase"]:
        return _PHRASES[found["phrase"]]
    if found["option"]:
        return f"The option {flag(prefix + found['option'])}"
    if found["name"] is None:
        return found[0]
    try:
        return _flags({found["name"]: literal_eval(found["value"] or "True")}, prefix)
    except (SyntaxError, ValueError):  # part of a file's name, say, and no advice
        return found[0]
