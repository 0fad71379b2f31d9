"""The library's messages advise Python arguments. In a terminal they must advise flags."""

import re
import shlex
from ast import literal_eval

from fiberscope.cli.options import READING_OPTIONS
from fiberscope.cli.output import flag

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


def with_flags(message: object) -> str:
    """Reword a message for the command line.

    Examples
    --------
    >>> with_flags("Give header=False, or drop='All sites' if 'kind=x' is no node.")
    "Give --no-header, or --drop 'All sites' if 'kind=x' is no node."
    """
    return _ADVICE.sub(_reworded, str(message))


def _reworded(found: re.Match[str]) -> str:
    name, value = found["name"], found["value"]
    if found["phrase"]:
        return _PHRASES[found["phrase"]]
    if found["option"]:
        return f"The option {flag(found['option'])}"
    if name is None:
        return found[0]
    if value in (None, "True"):
        return flag(name)
    if value == "False":
        return flag(f"no_{name}")
    try:
        return f"{flag(name)} {shlex.quote(str(literal_eval(value)))}"
    except (SyntaxError, ValueError):  # part of a file's name, say, and no advice
        return found[0]
