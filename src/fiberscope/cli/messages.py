"""The remedies of the library's messages, as flags."""

import shlex
from collections.abc import Mapping
from functools import partial

from fiberscope.cli.options import KEEP_FLAGS
from fiberscope.cli.output import flag
from fiberscope.errors import Remedy, worded

# The remedies that are not simply the flag of the same name.
_OWN_WORDS: tuple[tuple[Mapping[str, object], str], ...] = (
    *(({"keep": kept}, words) for words, kept in KEEP_FLAGS.items()),
    ({"keep": ("strengths", "edges")}, "neither --keep-degrees nor --strengths-only"),
    ({"keep_draws": False}, "leave out --save, --export and --checkpoint"),
    ({"executor": ...}, "--scheduler"),
    ({"overwrite": True}, "give --overwrite"),
    ({"warmup": None, "thin": None}, "leave out --warmup and --thin"),
    ({"nulls": {}}, ""),
)


def with_flags(message: object, prefix: str = "") -> str:
    """Word an error or advice for the command line. `prefix` goes before each option's name."""
    return worded(message, partial(_flags, prefix=prefix))


def _flags(remedy: Remedy, prefix: str) -> str:
    for options, words in _OWN_WORDS:
        if remedy.options == options:
            return words
    return " ".join(
        _flag(prefix + name, value)
        for name, values in remedy.options.items()
        for value in (values if isinstance(values, list) else [values])
    )


def _flag(name: str, value: object) -> str:
    if value is ... or isinstance(value, bool):
        return flag(name if value else f"no_{name}")
    text = "tab" if value == "\t" else str(value)
    # Apart from its flag, a value such as -x would be taken for another flag.
    return f"{flag(name)}{'=' if text.startswith('-') else ' '}{shlex.quote(text)}"
